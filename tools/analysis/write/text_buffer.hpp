// Text for exports, which are so long that turning numbers into digits is most of their work.
#pragma once

#include <charconv>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

#include "analysis/callbacks.hpp"

namespace frameledger::analysis {

/// A count of thousandths, written with three decimals: nanoseconds as microseconds.
struct Thousandths {
  std::int64_t count = 0;
};

class TextBuffer {
 public:
  /// `items` is how often `end_item` will be called.
  TextBuffer(const Sink& output, const Progress& progress, std::size_t items)
      : output_(output), progress_(progress), items_(items), text_(2 * flush_bytes) {}

  TextBuffer& operator<<(std::string_view text) {
    if (text.size() > flush_bytes) [[unlikely]] {
      flush();
      output_(text);
      return *this;
    }
    std::memcpy(room(text.size()), text.data(), text.size());
    used_ += text.size();
    return *this;
  }
  TextBuffer& operator<<(char letter) { return *this << std::string_view(&letter, 1); }
  TextBuffer& operator<<(std::int64_t number) {
    constexpr std::size_t longest = 20;
    char* const at = room(longest);
    used_ += static_cast<std::size_t>(std::to_chars(at, at + longest, number).ptr - at);
    return *this;
  }
  TextBuffer& operator<<(Thousandths number) {
    if (number.count < 0) *this << '-';
    const std::int64_t size = number.count < 0 ? -number.count : number.count;
    const auto rest = static_cast<unsigned>(size % 1000);
    const auto digit = [](unsigned value) { return static_cast<char>('0' + value % 10); };
    const char decimals[] = {'.', digit(rest / 100), digit(rest / 10), digit(rest)};
    return *this << size / 1000 << std::string_view(decimals, sizeof decimals);
  }

  void end_item() {
    ++items_done_;
    if (used_ < flush_bytes) return;
    flush();
    if (progress_) progress_(static_cast<double>(items_done_) / static_cast<double>(items_));
  }

  /// Call it last.
  void flush() {
    output_({text_.data(), used_});
    used_ = 0;
  }

 private:
  static constexpr std::size_t flush_bytes = std::size_t{256} << 10;

  /// For at most `flush_bytes`.
  char* room(std::size_t bytes) {
    if (used_ + bytes > text_.size()) [[unlikely]]
      flush();
    return text_.data() + used_;
  }

  const Sink& output_;
  const Progress& progress_;
  std::size_t items_;
  std::size_t items_done_ = 0;
  std::vector<char> text_;
  std::size_t used_ = 0;
};

}  // namespace frameledger::analysis
