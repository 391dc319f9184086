#include "run/enter_key.hpp"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include "frameledger/clock.hpp"

namespace frameledger::run {

bool is_in_foreground(int terminal) {
  const pid_t group = tcgetpgrp(terminal);
  return group < 0 || group == getpgrp();  // it has no jobs, unless it is our controlling one
}

/// Opened anew, since to make standard input non-blocking would change it for the program too.
EnterKey::EnterKey() {
  if (isatty(STDIN_FILENO) == 0) return;
  terminal_ = open("/proc/self/fd/0", O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
}

EnterKey::~EnterKey() {
  if (terminal_ >= 0) close(terminal_);
}

/// A program that has asked for single keys wants all of them.
bool EnterKey::is_listening() const {
  termios modes{};
  return terminal_ >= 0 && is_in_foreground(terminal_) && tcgetattr(terminal_, &modes) == 0 &&
         (modes.c_lflag & ICANON) != 0;
}

std::vector<std::uint64_t> EnterKey::poll() {
  constexpr std::uint64_t program_first_ns = 400'000'000;
  // This counts the bytes of whole lines, so an empty line adds exactly one.
  int unread = 0;
  if (!is_listening() || ioctl(terminal_, FIONREAD, &unread) != 0) unread = 0;
  const std::uint64_t now_ns = MonotonicClock::now();
  if (unread < unread_bytes_) pressed_ns_.clear();
  if (unread == unread_bytes_ + 1) pressed_ns_.push_back(now_ns);
  unread_bytes_ = unread;

  std::vector<std::uint64_t> presses;
  while (!pressed_ns_.empty() && now_ns - pressed_ns_.front() >= program_first_ns) {
    // Behind a line of text it cannot be taken out.
    char key = 0;
    const bool is_first = unread_bytes_ == std::ssize(pressed_ns_);
    if (is_first && read(terminal_, &key, 1) == 1) --unread_bytes_;
    presses.push_back(pressed_ns_.front());
    pressed_ns_.pop_front();
  }
  return presses;
}

}  // namespace frameledger::run
