#include "analysis/read/lines.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <istream>
#include <utility>

#include "analysis/error.hpp"
#include "analysis/limits.hpp"

namespace frameledger::analysis {
namespace {
/// Small enough to stay in the CPU's cache between the read and the parse.
constexpr std::size_t read_bytes = std::size_t{128} << 10;

/// Excel's "Macintosh" formats end lines in CR alone.
char line_end_of(std::string_view start) {
  const bool is_cr =
      start.find('\n') == std::string_view::npos && start.find('\r') != std::string_view::npos;
  return is_cr ? '\r' : '\n';
}
}  // namespace

Lines::Lines(std::istream& input, std::string name, std::uint64_t size_bytes, Progress progress)
    : input_(input),
      name_(std::move(name)),
      size_bytes_(size_bytes),
      progress_(std::move(progress)) {}

bool Lines::next() {
  const auto unread = [this] { return std::string_view(buffer_.data() + begin_, end_ - begin_); };
  std::size_t length = unread().find(line_end_);
  while (length == std::string_view::npos && end_ - begin_ <= limits::line_bytes && refill()) {
    length = unread().find(line_end_);
  }
  if (begin_ == end_) return false;

  ++number_;
  is_whole_ = length != std::string_view::npos;
  text_ = unread().substr(0, length);
  if (text_.size() > limits::line_bytes) {
    fail(fmt::format("the line is longer than the limit of {} bytes", limits::line_bytes));
  }
  begin_ += text_.size() + (is_whole_ ? 1 : 0);
  while (text_.ends_with('\r')) text_.remove_suffix(1);
  if (number_ == 1 && text_.starts_with("\xEF\xBB\xBF")) text_.remove_prefix(3);
  return true;
}

std::string_view Lines::start() {
  if (bytes_read_ == 0) refill();
  return {buffer_.data(), end_};
}

std::string_view Lines::take_bytes() {
  if (begin_ == end_) refill();
  const std::size_t first = std::exchange(begin_, end_);
  return {buffer_.data() + first, end_ - first};
}

bool Lines::refill() {
  if (begin_ > 0) std::memmove(buffer_.data(), buffer_.data() + begin_, end_ - begin_);
  end_ -= begin_;
  begin_ = 0;
  const std::size_t wanted =
      size_bytes_ == 0 ? read_bytes : std::min<std::uint64_t>(read_bytes, size_bytes_);
  buffer_.resize(std::max(buffer_.size(), end_ + wanted + slack));
  input_.read(buffer_.data() + end_, static_cast<std::streamsize>(wanted));
  if (input_.bad())
    fail_at(number_ + 1, "the file cannot be read any further. Check its disk, or copy it again");
  const auto count = static_cast<std::size_t>(input_.gcount());
  end_ += count;
  buffer_[end_] = '\n';
  if (bytes_read_ == 0) line_end_ = line_end_of({buffer_.data(), end_});
  bytes_read_ += count;
  if (progress_ && size_bytes_ > 0) {
    progress_(std::min(1.0, static_cast<double>(bytes_read_) / static_cast<double>(size_bytes_)));
  }
  return count > 0;
}

bool Lines::has_more_lines_than(std::uint64_t count) {
  const auto lines_in = [this](const char* text, std::size_t size) {
    std::uint32_t found = 0;
    for (std::size_t at = 0; at < size; ++at) found += text[at] == line_end_ ? 1 : 0;
    return std::uint64_t{found};
  };
  std::uint64_t lines = lines_in(buffer_.data() + begin_, end_ - begin_);
  if (size_bytes_ / bytes_read_ * (number_ + lines) < count / 2) return false;
  const std::streampos place = input_.tellg();
  if (place == std::streampos(-1)) return false;
  std::vector<char> piece(read_bytes);
  while (input_ && lines <= count) {
    input_.read(piece.data(), read_bytes);
    lines += lines_in(piece.data(), static_cast<std::size_t>(input_.gcount()));
  }
  input_.clear();
  input_.seekg(place);
  return lines > count;
}

void Lines::fail_at(std::size_t line, std::string_view cause) const {
  throw Error(fmt::format("{}: line {}: {}.", name_, line, cause));
}

}  // namespace frameledger::analysis
