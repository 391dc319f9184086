// Text as numbered lines, in constant memory.
#pragma once

#include <cstdint>
#include <iosfwd>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/callbacks.hpp"

namespace frameledger::analysis {

class Lines {
 public:
  /// Bytes past the end of a line that may be read. The first of them is a line end.
  static constexpr std::size_t slack = 16;

  /// `size_bytes` is 0 where unknown, as for a pipe.
  Lines(std::istream& input, std::string name, std::uint64_t size_bytes, Progress progress);

  /// Moves to the next line. False at the end of the input.
  bool next();

  /// Without its line end, or a byte-order mark. Valid until `next`.
  std::string_view text() const { return text_; }
  std::size_t number() const { return number_; }
  /// False for a last line with no newline.
  bool is_whole() const { return is_whole_; }
  const std::string& name() const { return name_; }
  std::uint64_t size_bytes() const { return size_bytes_; }

  /// The first bytes of the input, which stay unread. Only before the first `next`.
  std::string_view start();
  /// The next bytes, for input that is not read as lines. Empty at the end.
  std::string_view take_bytes();

  /// Whether more than `count` lines follow. It counts them, far quicker than they could be parsed,
  /// but only if the lines so far make that likely. False where the input cannot be read twice.
  bool has_more_lines_than(std::uint64_t count);

  [[noreturn]] void fail(std::string_view cause) const { fail_at(number_, cause); }
  [[noreturn]] void fail_at(std::size_t line, std::string_view cause) const;

 private:
  bool refill();

  std::istream& input_;
  std::string name_;
  std::uint64_t size_bytes_;
  std::uint64_t bytes_read_ = 0;
  Progress progress_;
  std::vector<char> buffer_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  std::string_view text_;
  std::size_t number_ = 0;
  bool is_whole_ = true;
  char line_end_ = '\n';
};

}  // namespace frameledger::analysis
