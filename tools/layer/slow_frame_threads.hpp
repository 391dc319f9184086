// Notes what the threads did in each frame that may turn out to be a hitch.
#pragma once

#include <deque>
#include <span>

#include "layer/schedule_meter.hpp"
#include "layer/thread_times.hpp"

namespace frameledger::layer {

class SlowFrameThreads {
 public:
  using Reading = ScheduleMeter::Reading;

  /// Values for `thread_slow` notes. `readings` are the new ones, all from before `now`.
  std::vector<std::string> notes(std::span<const Reading> readings, ThreadSnapshot now);

 private:
  double usual_interval_ns() const;
  bool is_slow(const Reading& reading) const;
  std::string usual_fields() const;
  void add_notes(const Reading& slow, const ThreadSnapshot& now, std::vector<std::string>& notes);

  /// A program that stutters for hours must not fill the file, so notes are earned with time.
  static constexpr double most_saved_notes = 2000;
  static constexpr double notes_a_second = 10;
  static constexpr std::size_t most_notes = 250'000;

  std::deque<Reading> recent_;
  ThreadSnapshot latest_;
  ThreadSnapshot earlier_;  ///< the last one with fewer rows than `latest_`
  double saved_notes_ = most_saved_notes;
  std::size_t notes_ = 0;
};

}  // namespace frameledger::layer
