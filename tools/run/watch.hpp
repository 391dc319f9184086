// The bound on a whole run.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

namespace frameledger::run {

/// Times are seconds since the program started.
class Watch {
 public:
  static constexpr double default_extra_seconds = 20;
  static constexpr double least_extra_seconds = 15;

  /// A limit that the user gave is final. The default one moves on while frames keep coming.
  Watch(double capture_seconds, std::optional<double> limit_seconds)
      : is_final_(limit_seconds.has_value()),
        limit_(limit_seconds.value_or(capture_seconds + default_extra_seconds)) {}

  bool has_expired(double now, std::uint64_t frames_seen) {
    if (frames_seen != frames_seen_ && !is_final_) {
      limit_ = std::max(limit_, now + default_extra_seconds);
    }
    frames_seen_ = frames_seen;
    return now >= limit_;
  }

 private:
  bool is_final_;
  double limit_;
  std::uint64_t frames_seen_ = 0;
};

}  // namespace frameledger::run
