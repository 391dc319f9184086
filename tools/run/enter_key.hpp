// Notices Enter in the terminal that the run shares with its program.
#pragma once

#include <cstdint>
#include <deque>
#include <vector>

namespace frameledger::run {

/// The program's input comes first. An Enter counts only if it is alone on its line and the program
/// has left it unread for a while. No other input is ever taken.
class EnterKey {
 public:
  EnterKey();
  EnterKey(const EnterKey&) = delete;
  EnterKey& operator=(const EnterKey&) = delete;
  ~EnterKey();

  /// Call it often. Gives the monotonic times of the presses that now count.
  std::vector<std::uint64_t> poll();

 private:
  bool is_listening() const;

  int terminal_ = -1;
  int unread_bytes_ = 0;
  std::deque<std::uint64_t> pressed_ns_;  ///< of those among the unread bytes that do not count yet
};

/// False in a background job, which may neither read the terminal nor draw on it.
bool is_in_foreground(int terminal);

}  // namespace frameledger::run
