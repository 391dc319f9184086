#include "layer/slow_frame_threads.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace frameledger::layer {
namespace {

constexpr std::size_t recent_readings = 16;
constexpr std::size_t most_other_threads = 4;
/// Less than a hitch takes, which is judged later against the frames on both sides.
constexpr double slow_ratio = 1.5;
constexpr double least_excess_ns = 1.5e6;

double mean_interval_ns(const ScheduleMeter::Reading& reading) {
  return double(reading.wall_ns) / double(reading.frames);
}

}  // namespace

/// The lower quartile, so that slow frames in a row all count as slow. 0 at first.
double SlowFrameThreads::usual_interval_ns() const {
  std::array<double, recent_readings> intervals{};
  const auto end =
      std::transform(recent_.begin(), recent_.end(), intervals.begin(), mean_interval_ns);
  const auto quartile = intervals.begin() + std::ptrdiff_t(recent_.size() / 4);
  std::nth_element(intervals.begin(), quartile, end);
  return *quartile;
}

bool SlowFrameThreads::is_slow(const Reading& reading) const {
  const double usual_ns = usual_interval_ns();
  return double(reading.last_interval_ns) >=
         std::max(slow_ratio * usual_ns, usual_ns + least_excess_ns);
}

/// The means of one ordinary frame.
std::string SlowFrameThreads::usual_fields() const {
  const double slow_ns = slow_ratio * usual_interval_ns();
  Reading sum;
  for (const Reading& reading : recent_) {
    if (mean_interval_ns(reading) >= slow_ns) continue;
    sum.frames += reading.frames;
    sum.cpu_ns += reading.cpu_ns;
    sum.queued_ns += reading.queued_ns;
  }
  if (sum.frames == 0) return {};
  return fmt::format(" usual_cpu_ns={} usual_queued_ns={}", sum.cpu_ns / sum.frames,
                     sum.queued_ns / sum.frames);
}

void SlowFrameThreads::add_notes(const Reading& slow, const ThreadSnapshot& now,
                                 std::vector<std::string>& notes) {
  // As notes run short, only longer frames get them. The other threads are seen too seldom to tell
  // anything about a short frame.
  const double scarcity = std::clamp(1 - 2 * saved_notes_ / most_saved_notes, 0.0, 1.0);
  const double excess_ms = (double(slow.last_interval_ns) - usual_interval_ns()) / 1e6;
  if (saved_notes_ < 1 || notes_ >= most_notes || excess_ms < 50 * scarcity) return;
  const bool has_others = excess_ms >= 5 + 200 * scarcity;
  const auto add = [&](const ThreadUse& use, const std::string& more) {
    notes.push_back(fmt::format("frame={} {}", slow.last_frame, use.note(more)));
    saved_notes_ -= 1;
    ++notes_;
  };
  ThreadUse own{slow.thread, true,         slow.last_frame + 1 - slow.frames,
                slow.frames, slow.wall_ns, {slow.cpu_ns, slow.queued_ns}};

  // A snapshot with as many rows as the frame's number was taken in the middle of it.
  const ThreadSnapshot& before = latest_.rows < slow.last_frame ? latest_ : earlier_;
  std::vector<ThreadUse> uses;
  if (before.at_ns != 0) uses = uses_between(before, now, slow.thread);
  if (!uses.empty() && uses.front().presenting) {
    own.times.major_faults = uses.front().times.major_faults;
  }
  add(own, usual_fields());
  std::erase_if(uses, [&slow](const ThreadUse& use) {
    const bool is_busy = 10 * use.times.awake_ns() >= slow.last_interval_ns;
    return use.presenting || !(is_busy || use.times.major_faults > 0U);
  });
  uses.resize(has_others ? std::min(uses.size(), most_other_threads) : 0);
  for (const ThreadUse& use : uses) add(use, {});
}

std::vector<std::string> SlowFrameThreads::notes(std::span<const Reading> readings,
                                                 ThreadSnapshot now) {
  const double seconds = double(now.at_ns - latest_.at_ns) / 1e9;
  saved_notes_ = std::min(most_saved_notes, saved_notes_ + notes_a_second * seconds);
  std::vector<std::string> notes;
  for (const Reading& reading : readings) {
    if (is_slow(reading)) add_notes(reading, now, notes);
    if (recent_.size() == recent_readings) recent_.pop_front();
    recent_.push_back(reading);
  }
  if (now.rows > latest_.rows) earlier_ = std::move(latest_);
  latest_ = std::move(now);
  return notes;
}

}  // namespace frameledger::layer
