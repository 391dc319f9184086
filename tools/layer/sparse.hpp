// Keeps a large table from taking memory for the parts that are never used.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstring>
#include <new>

namespace frameledger::layer {

/// A base for `Table`, which gets pages of its own when it is made with `new`.
template <class Table>
class Sparse {
 public:
  static void* operator new(std::size_t bytes) {
    void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED) throw std::bad_alloc();
    return pages;
  }
  static void operator delete(void* pages) noexcept { munmap(pages, sizeof(Table)); }

  /// Gives back the pages that hold only zeros. They still read the same. No other thread may
  /// write to the table meanwhile.
  void release_zero_pages() noexcept {
    const auto size = static_cast<std::size_t>(getpagesize());
    char* const first = reinterpret_cast<char*>(static_cast<Table*>(this));
    const auto is_zero = [&](std::size_t at) {
      if (at + size > sizeof(Table)) return false;
      // No early exit: a branch on padding that was copied here would trouble users of valgrind.
      std::uint64_t bits = 0;
      for (std::size_t word = at; word < at + size; word += sizeof bits) {
        std::uint64_t value = 0;
        std::memcpy(&value, first + word, sizeof value);
        bits |= value;
      }
      return bits == 0;
    };
    for (std::size_t at = 0; at < sizeof(Table); at += size) {
      const std::size_t from = at;
      while (is_zero(at)) at += size;
      if (at != from) madvise(first + from, at - from, MADV_DONTNEED);
    }
  }
};

}  // namespace frameledger::layer
