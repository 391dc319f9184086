#include "cli/terminal.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "analysis/error.hpp"

#ifdef _WIN32
#include <io.h>
#else
#include <sys/ioctl.h>
#include <unistd.h>
#endif

namespace frameledger::cli {
namespace {

void print_to_stderr(const std::string& text) { std::fputs(text.c_str(), stderr); }

void print_labelled(std::string_view label, std::string_view colour, std::string_view text) {
  print_to_stderr(wants_colour(stderr)
                      ? fmt::format("frameledger: \x1b[{}m{}:\x1b[0m {}\n", colour, label, text)
                      : fmt::format("frameledger: {}: {}\n", label, text));
}

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

/// A line that wraps cannot be drawn over. No character takes more columns than bytes.
std::string_view cut_to_terminal(std::string_view text) {
  std::size_t columns = 80;
#ifndef _WIN32
  if (winsize size{}; ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col != 0) {
    columns = size.ws_col;
  }
#endif
  std::size_t end = std::min(text.size(), columns - 1);
  while (end > 0 && end < text.size() && (text[end] & 0xC0) == 0x80) --end;
  return text.substr(0, end);
}

}  // namespace

bool is_terminal(std::FILE* stream) {
#ifdef _WIN32
  return _isatty(_fileno(stream)) != 0;
#else
  return isatty(fileno(stream)) != 0;
#endif
}

bool wants_colour(std::FILE* stream) {
  // Windows' own console sets no TERM, and prints escape sequences as they are.
  const std::string_view kind = environment("TERM");
  return is_terminal(stream) && environment("NO_COLOR").empty() && !kind.empty() && kind != "dumb";
}

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw analysis::Error(
        fmt::format("cannot write the output: {}.", std::generic_category().message(errno)));
  }
}

void print_note(std::string_view text) { print_labelled("note", "1", text); }
void print_warning(std::string_view text) { print_labelled("warning", "1;33", text); }
void print_error(std::string_view text) { print_labelled("error", "1;31", text); }

void ProgressLine::clear() {
  if (shown_width_ > 0) print_to_stderr('\r' + std::string(shown_width_, ' ') + '\r');
  shown_width_ = 0;
}

void ProgressLine::show(double share_done) {
  if (is_wanted_) show_text(fmt::format("{} {:3.0f}%", task_, 100 * share_done));
}

void ProgressLine::show_text(const std::string& text) {
  if (!is_wanted_ || Clock::now() < due_) return;
  due_ = Clock::now() + std::chrono::milliseconds(100);
  print_to_stderr('\r' + std::string(cut_to_terminal(fmt::format("{:{}}", text, shown_width_))));
  shown_width_ = cut_to_terminal(text).size();
}

}  // namespace frameledger::cli
