// Puts an object of the C interface into storage that the host owns.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>

namespace frameledger::c_interface {

/// Storage holds a header of zeros, then the object at the alignment that it needs. The header's
/// first word is set while the object lives, and the word before the object points back to it.
inline constexpr std::size_t header_words = 32;

template <class Object, std::size_t BytesAfter = 0, class Storage>
Object* place(Storage* storage, std::size_t size) noexcept {
  constexpr std::size_t needed =
      8 * (header_words + 1) + alignof(Object) + sizeof(Object) + BytesAfter;
  static_assert(needed <= sizeof(Storage), "the storage in frameledger.h must grow");
  if (storage == nullptr || size < needed) return nullptr;
  std::uint64_t* const header = storage->opaque;
  if (std::any_of(header, header + header_words, [](std::uint64_t word) { return word != 0; })) {
    return nullptr;
  }
  header[0] = 1;
  void* at = header + header_words + 1;
  std::align(alignof(Object), sizeof(Object), at, size);
  static_cast<std::uint64_t**>(at)[-1] = header;
  return new (at) Object;
}

template <class Object>
void displace(Object* object) noexcept {
  std::uint64_t* const header = reinterpret_cast<std::uint64_t**>(object)[-1];
  std::destroy_at(object);
  header[0] = 0;
}

}  // namespace frameledger::c_interface
