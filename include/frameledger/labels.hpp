// Names given at run time, copied into fixed storage and told apart by their text.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "frameledger/detail/platform.hpp"

namespace frameledger {

/// 1 to the table's capacity. 0 is no label.
using LabelId = std::uint16_t;

inline constexpr std::size_t max_label_bytes = 63;

namespace detail {

template <class Word>
FRAMELEDGER_INLINE Word word_at(const char* bytes) noexcept {
  Word word;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

/// Long names and partial captures hold it, so it must not change.
inline std::uint32_t hash(std::string_view bytes) noexcept {
  std::uint64_t state = bytes.size();
  const auto mix = [&state](std::uint64_t word) {
    state = (state ^ word) * 0x9E3779B97F4A7C15U;
    state ^= state >> 32U;
  };
  for (; bytes.size() >= 8; bytes.remove_prefix(8)) mix(word_at<std::uint64_t>(bytes.data()));
  std::uint64_t tail = 0;
  for (const char byte : bytes) tail = tail << 8U | static_cast<unsigned char>(byte);
  mix(tail);
  return static_cast<std::uint32_t>(state);
}

/// memcmp for a few bytes, where the call would cost more than the comparison.
FRAMELEDGER_INLINE bool same_bytes(const char* a, const char* b, std::size_t size) noexcept {
  using std::uint32_t, std::uint64_t;
  if (size >= 8) {
    for (size -= 8; word_at<uint64_t>(a + size) == word_at<uint64_t>(b + size); size -= 8) {
      if (size <= 8) return word_at<uint64_t>(a) == word_at<uint64_t>(b);
    }
    return false;
  }
  if (size >= 4) {
    return ((word_at<uint32_t>(a) ^ word_at<uint32_t>(b)) |
            (word_at<uint32_t>(a + size - 4) ^ word_at<uint32_t>(b + size - 4))) == 0;
  }
  return size == 0 || (a[0] == b[0] && a[size / 2] == b[size / 2] && a[size - 1] == b[size - 1]);
}

/// Cuts a long name between characters, and ends it in a hash of the whole.
template <std::size_t MaxBytes>
std::string_view shorten(std::string_view name, char (&out)[MaxBytes]) noexcept {
  if (name.size() <= MaxBytes) return name;
  constexpr std::size_t digits = 8;
  std::size_t size = MaxBytes - digits - 1;
  for (int back = 0; back < 3 && (static_cast<unsigned char>(name[size]) & 0xC0U) == 0x80; ++back) {
    --size;
  }
  std::memcpy(out, name.data(), size);
  out[size++] = '~';
  for (std::uint32_t rest = hash(name), digit = 0; digit < digits; ++digit, rest <<= 4U) {
    out[size++] = "0123456789abcdef"[rest >> 28U];
  }
  return {out, size};
}

}  // namespace detail

/// Any thread may add and read, with no lock. Labels are never removed. A label may have another
/// as its parent, and the same text under two parents is two labels.
template <std::size_t Capacity, std::size_t MaxBytes = max_label_bytes>
class Labels {
 public:
  static_assert(Capacity > 0 && Capacity < 0xFFFF && MaxBytes < 0xFF);
  static constexpr std::size_t capacity = Capacity;

  /// The label with this text and parent. A new one is added if there are fewer than `room`, and
  /// is 0 otherwise.
  LabelId intern(std::string_view text, LabelId parent = 0, std::size_t room = Capacity) noexcept {
    char shortened[MaxBytes];
    const std::string_view name = detail::shorten(text, shortened);
    LabelId added = 0;
    const std::size_t home = (detail::hash(name) + parent * 0x9E3779B9U) % buckets;
    for (std::size_t at = home;; at = (at + 1) % buckets) {
      LabelId id = index_[at].acquire();
      if (id == 0) {
        if (added == 0) added = add(name, parent, room);
        if (added == 0) return 0;
        if (index_[at].replace(id, added)) return added;
      }
      if (is(id, name, parent)) return id;
    }
  }

  /// `id` is 0, or one that intern() gave. False for a text that has to be shortened.
  FRAMELEDGER_INLINE bool is(LabelId id, std::string_view text, LabelId parent = 0) const noexcept {
    const Entry& entry = entries_[id];
    return entry.size_with_nul.load() == text.size() + 1 && entry.parent == parent &&
           detail::same_bytes(entry.text, text.data(), text.size());
  }

  /// False while another thread is still copying the text of this label.
  bool has(LabelId id) const noexcept { return entries_[id].size_with_nul.acquire() != 0; }

  /// Followed by a NUL, and valid as long as the table.
  std::string_view operator[](LabelId id) const noexcept {
    return has(id) ? std::string_view(entries_[id].text, entries_[id].size_with_nul.load() - 1U)
                   : std::string_view("");
  }

  /// These are for 0, or a label that is whole. A parent's id is lower than its child's.
  const char* c_str(LabelId id) const noexcept { return entries_[id].text; }
  LabelId parent(LabelId id) const noexcept { return entries_[id].parent; }
  /// 1 with no parent.
  std::uint8_t depth(LabelId id) const noexcept { return entries_[id].depth; }

  /// Enough of a label to compare a short text with it.
  FRAMELEDGER_INLINE void prefetch(LabelId id) const noexcept {
    detail::prefetch(&entries_[id]);
    detail::prefetch(&entries_[id].text[detail::smaller<std::size_t>(MaxBytes, 24)]);
  }

  /// The highest id so far.
  LabelId count() const noexcept {
    return static_cast<LabelId>(detail::smaller<std::size_t>(count_.load(), Capacity));
  }

 private:
  struct alignas(8) Entry {
    LabelId parent;
    std::uint8_t depth;
    detail::Shared<std::uint8_t> size_with_nul;
    char text[MaxBytes + 1];
  };

  static constexpr std::size_t buckets = 2 * Capacity + 1;  // never full, so a search ends

  LabelId add(std::string_view name, LabelId parent, std::size_t room) noexcept {
    if (count_.load() >= room) return 0;
    const std::uint32_t id = count_.fetch_add(1) + 1;
    if (id > Capacity) return 0;
    Entry& entry = entries_[id];
    name.copy(entry.text, name.size());
    entry.parent = parent;
    entry.depth = static_cast<std::uint8_t>(depth(parent) + 1);
    entry.size_with_nul.release(static_cast<std::uint8_t>(name.size() + 1));
    return static_cast<LabelId>(id);
  }

  detail::Shared<std::uint32_t> count_;
  detail::Shared<LabelId> index_[buckets];
  Entry entries_[1 + Capacity];
};

}  // namespace frameledger
