// Names given at run time, copied into fixed storage and told apart by their text.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <type_traits>

#include "frameledger/detail/platform.hpp"

namespace frameledger {

/// 1 to the table's capacity. 0 is no label.
using LabelId = std::uint16_t;

inline constexpr std::size_t max_label_bytes = 63;

namespace detail {

template <class Text>
concept TextObject =
    std::is_convertible_v<Text, std::string_view> && !std::is_scalar_v<std::decay_t<Text>>;

template <class Text>
concept StandardString = std::is_same_v<typename Text::traits_type, std::string_view::traits_type>;

}  // namespace detail

/// A label as a host gives it: any text that makes a string_view. That class is no use on the hot
/// path, since in a debug build each of its members is a call.
struct LabelText {
  // NOLINTBEGIN(google-explicit-constructor)
  FRAMELEDGER_INLINE LabelText(const char* bytes, std::size_t count) noexcept
      : data(bytes), size(count) {}
  FRAMELEDGER_INLINE LabelText(const char* text) noexcept : data(text), size(std::strlen(text)) {}
  template <detail::TextObject Text>
  // NOLINTNEXTLINE(bugprone-forwarding-reference-overload): a LabelText is no TextObject
  FRAMELEDGER_INLINE LabelText(Text&& text) noexcept {
    // Other classes' data() and size() may be those of a buffer that the text does not fill.
    if constexpr (detail::StandardString<std::remove_cvref_t<Text>>) {
      *this = {text.data(), text.size()};
    } else {
      const std::string_view view = static_cast<Text&&>(text);
      *this = {view.data(), view.size()};
    }
  }
  template <class Iterator>
  LabelText(Iterator first, Iterator end) noexcept : LabelText(std::string_view(first, end)) {}
  // NOLINTEND(google-explicit-constructor)

  const char* data;
  std::size_t size;
};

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
    uint64_t differ = word_at<uint64_t>(a + size - 8) ^ word_at<uint64_t>(b + size - 8);
    for (std::size_t at = 0; at + 8 < size; at += 8) {
      differ |= word_at<uint64_t>(a + at) ^ word_at<uint64_t>(b + at);
    }
    return differ == 0;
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

/// Any thread may add and read, with no lock. Labels are never removed.
template <std::size_t Capacity, std::size_t MaxBytes = max_label_bytes>
class Labels {
 public:
  static_assert(Capacity > 0 && Capacity < 0xFFFF);
  static constexpr std::size_t capacity = Capacity;

  /// The label with this text, added if it is new. 0 if there is no room for it.
  FRAMELEDGER_NOINLINE LabelId intern(LabelText whole) noexcept {
    char shortened[MaxBytes];
    const std::string_view name = detail::shorten({whole.data, whole.size}, shortened);
    LabelId added = 0;
    for (std::size_t at = detail::hash(name) % buckets;; at = (at + 1) % buckets) {
      LabelId id = index_[at].acquire();
      if (id == 0) {
        if (added == 0) added = add(name);
        if (added == 0 || index_[at].replace(id, added)) return added;
      }
      if (is(id, name)) return id;
    }
  }

  /// A quick check of a guess, which may be 0. False for names that were shortened.
  FRAMELEDGER_INLINE bool is(LabelId id, LabelText name) const noexcept {
    const Entry& entry = entries_[id];
    return name.size <= MaxBytes && entry.size_with_nul.load() == name.size + 1 &&
           detail::same_bytes(entry.text, name.data, name.size);
  }

  /// False while another thread is still copying the text of this label.
  bool has(LabelId id) const noexcept { return entries_[id].size_with_nul.acquire() != 0; }

  /// Followed by a NUL, and valid as long as the table.
  std::string_view operator[](LabelId id) const noexcept {
    return has(id) ? std::string_view(entries_[id].text, entries_[id].size_with_nul.load() - 1U)
                   : std::string_view("");
  }

  /// The highest id so far.
  FRAMELEDGER_INLINE LabelId count() const noexcept {
    return static_cast<LabelId>(detail::smaller<std::size_t>(count_.load(), Capacity));
  }

 private:
  struct Entry {
    detail::Shared<std::uint32_t> size_with_nul;
    char text[MaxBytes + 1];
  };

  static constexpr std::size_t buckets = 2 * Capacity + 1;  // never full, so a search ends

  LabelId add(std::string_view name) noexcept {
    if (count_.load() >= Capacity) return 0;
    const std::uint32_t id = count_.fetch_add(1) + 1;
    if (id > Capacity) return 0;
    name.copy(entries_[id].text, name.size());
    entries_[id].size_with_nul.release(static_cast<std::uint32_t>(name.size() + 1));
    return static_cast<LabelId>(id);
  }

  detail::Shared<std::uint32_t> count_;
  detail::Shared<LabelId> index_[buckets];
  Entry entries_[Capacity + 1];
};

}  // namespace frameledger
