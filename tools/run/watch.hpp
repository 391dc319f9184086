// How long a run waits for a capture that is not complete.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <utility>

namespace frameledger::run {

/// Times are seconds since the program started.
class Watch {
 public:
  static constexpr double least_extra_seconds = 15;
  /// With no terminal, nobody can interrupt a program that hangs.
  static constexpr double unattended_seconds = 600;
  /// For processes that outlive the program, and that the run does not measure.
  static constexpr double idle_leftover_seconds = 5;
  static constexpr double leftover_seconds = 60;

  enum class Expiry : std::uint8_t { none, limit, no_frames, leftovers };

  /// What is left running after the program has ended, while none of it is measured.
  struct Leftovers {
    bool game_is_due = false;  ///< The program was a launcher, so an idle one may yet be the game.
    double cpu_seconds = 0;
  };

  Watch(std::optional<double> limit_seconds, bool is_attended)
      : limit_seconds_(limit_seconds), is_attended_(is_attended) {}

  /// For --until-exit: only idle helpers that outlive a game are given up on.
  static Watch until_exit() { return {std::numeric_limits<double>::infinity(), true}; }

  Expiry check(double now, std::uint64_t frames_seen, std::optional<Leftovers> leftovers = {}) {
    if (frames_seen != frames_seen_) last_frame_ = now;
    frames_seen_ = frames_seen;
    if (limit_seconds_ && now >= *limit_seconds_) return Expiry::limit;
    if (leftovers) return has_waited_for(*leftovers, now) ? Expiry::leftovers : Expiry::none;
    has_leftovers_ = false;
    const bool gives_up =
        !limit_seconds_ && !is_attended_ && seconds_without_frames(now) >= unattended_seconds;
    return gives_up ? Expiry::no_frames : Expiry::none;
  }

  double seconds_without_frames(double now) const { return now - last_frame_; }

 private:
  /// One that works may be a game that is loading. One that sleeps is a helper.
  bool has_waited_for(const Leftovers& leftovers, double now) {
    constexpr double sign_of_work_seconds = 0.25;
    const bool are_new = !std::exchange(has_leftovers_, true);
    if (are_new) leftovers_since_ = now;
    if (are_new || leftovers.cpu_seconds >= cpu_seconds_ + sign_of_work_seconds) {
      last_work_ = now;
      cpu_seconds_ = leftovers.cpu_seconds;
    }
    if (!leftovers.game_is_due && now - last_work_ >= idle_leftover_seconds) return true;
    return !limit_seconds_ && now - leftovers_since_ >= leftover_seconds;
  }

  std::optional<double> limit_seconds_;
  bool is_attended_;
  std::uint64_t frames_seen_ = 0;
  double last_frame_ = 0;
  bool has_leftovers_ = false;
  double leftovers_since_ = 0;
  double last_work_ = 0;
  double cpu_seconds_ = 0;
};

}  // namespace frameledger::run
