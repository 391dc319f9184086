#include "analysis/blame_scheduler.hpp"

#include <algorithm>

#include "analysis/threads.hpp"

namespace frameledger::analysis {
namespace {

/// Whether growth by itself would make a hitch of something that usually takes `usual_ns`.
bool is_much(double growth_ns, double usual_ns) {
  return growth_ns >= std::max(2e6, 0.75 * usual_ns);
}

}  // namespace

std::optional<Cause> scheduler_cause(const Capture& capture, const Hitch& hitch,
                                     const UsualFrames& usual) {
  const ThreadSample* const sample = own_sample_of(capture, hitch.row);
  if (sample == nullptr || sample->queued_ns == absent) return std::nullopt;
  // The sample may begin a few short frames earlier. With no usual figures, all counts as growth.
  const auto frames = static_cast<double>(sample->frames);
  const double usual_running_ns = std::max(0.0, static_cast<double>(sample->usual_cpu_ns));
  const double usual_runnable_ns = std::max(0.0, static_cast<double>(sample->usual_queued_ns));
  const double running_ns = static_cast<double>(sample->cpu_ns) - frames * usual_running_ns;
  const double runnable_ns = static_cast<double>(sample->queued_ns) - frames * usual_runnable_ns;
  const double excess_ns = hitch.excess_ns();
  if (runnable_ns < 0.5 * excess_ns || is_much(running_ns, usual_running_ns)) return std::nullopt;

  // Longer waits for the GPU or the display are no doing of the frame's: a frame that is late
  // misses a refresh, and the driver's threads are kept from running too.
  const double blocked_ns = std::min(excess_ns - runnable_ns - running_ns,
                                     excess_ns - usual.growth(&capture.account.wait_ns));
  if (is_much(blocked_ns, hitch.usual_ns - usual_runnable_ns) && blocked_ns > 0.1 * excess_ns) {
    return std::nullopt;
  }
  return Cause{.kind = Cause::Kind::scheduler,
               .name = "scheduler",
               .growth_ns = std::min(runnable_ns, excess_ns),
               .thread = sample->name,
               .state = Cause::State::runnable};
}

}  // namespace frameledger::analysis
