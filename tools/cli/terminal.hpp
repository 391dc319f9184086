// Standard output and error.
#pragma once

#include <chrono>
#include <cstdio>
#include <string>
#include <string_view>

namespace frameledger::cli {

bool is_terminal(std::FILE* stream);
/// On a terminal only, and not under `NO_COLOR` or `TERM=dumb`.
bool wants_colour(std::FILE* stream);

/// Throws `analysis::Error` if standard output cannot take it all.
void print(std::string_view text);
void print_note(std::string_view text);
void print_warning(std::string_view text);
void print_error(std::string_view text);

/// A line on standard error that shows how far long work has got, and goes when this does. It
/// appears on a terminal only, and only once the work has taken a while.
class ProgressLine {
 public:
  explicit ProgressLine(std::string task) : task_(std::move(task)) {}
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() { clear(); }

  void show(double share_done);
  /// Shows this in place of the task and its share.
  void show_text(const std::string& text);
  /// Makes room for other output. The line comes back when it is next shown.
  void clear();

 private:
  using Clock = std::chrono::steady_clock;
  std::string task_;
  bool is_wanted_ = is_terminal(stderr);
  Clock::time_point due_ = Clock::now() + std::chrono::milliseconds(250);
  std::size_t shown_width_ = 0;
};

}  // namespace frameledger::cli
