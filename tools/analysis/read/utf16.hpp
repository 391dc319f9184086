// UTF-16, as PowerShell's `>` and Excel's "Unicode text" write it, read as UTF-8.
#pragma once

#include <istream>
#include <streambuf>
#include <string>

namespace frameledger::analysis {

class Utf16Text : public std::streambuf {
 public:
  /// Whether the next byte is the first of a UTF-16 byte-order mark, which UTF-8 never holds.
  static bool comes_next(std::istream& input) {
    return input.peek() == 0xFF || input.peek() == 0xFE;
  }

  /// `input` is at that byte. Reading throws `Error` for what is not UTF-16.
  Utf16Text(std::istream& input, std::string name);

 private:
  int_type underflow() override;

  std::istream& input_;
  std::string name_;
  bool is_big_endian_;
  std::u16string units_;  ///< Between reads, at most the first half of a pair.
  std::u8string text_;
};

}  // namespace frameledger::analysis
