#include "run/stacks/stream_sampler.hpp"

#include <algorithm>
#include <frameledger/clock.hpp>
#include <tuple>

namespace frameledger::run {
namespace {

using analysis::Activity;
using analysis::Role;

constexpr std::int64_t shortest_period_ns = 1'500'000;
constexpr std::int64_t longest_period_ns = 10'000'000;
/// Other threads are watched for this many rounds after a wait, to see whose work ended with it.
constexpr int aftermath_rounds = 2;
constexpr std::size_t most_other_threads = 32;
constexpr std::uint64_t map_lifetime_ns = 100'000'000;

/// A thread that has run, but changed no register except for a flag, is in a spin lock.
bool is_stuck(const ThreadLook& before, const ThreadLook& now) {
  constexpr std::int64_t least_cpu_ns = 100'000;
  constexpr std::uint64_t loop_bytes = 128;
  if (!before.stack.has_all_registers || !now.stack.has_all_registers) return false;
  if (before.thread != now.thread || now.cpu_ns - before.cpu_ns < least_cpu_ns) return false;
  const auto& [old, fresh] = std::tie(before.stack.registers, now.stack.registers);
  const auto [low, high] = std::minmax(old.back(), fresh.back());
  return high - low < loop_bytes &&
         std::equal(old.begin(), old.end() - 1, fresh.begin(),
                    [](std::uint64_t a, std::uint64_t b) { return (a ^ b) <= 1; });
}

}  // namespace

StreamSampler::StreamSampler(std::unique_ptr<BeaconReader> beacon, std::string beacon_name,
                             double even_hz, Deliver deliver)
    : beacon_(std::move(beacon)),
      beacon_name_(std::move(beacon_name)),
      process_(beacon_->page().pid),
      onlooker_(process_),
      deliver_(std::move(deliver)),
      even_hz_(even_hz) {}

std::uint64_t StreamSampler::tick(Tracer& tracer) {
  const std::uint64_t now_ns = MonotonicClock::now();
  const std::optional<FrameState> frame = has_ended_ ? std::nullopt : beacon_->read();
  if (!frame) {
    flush();
    return now_ns + (has_ended_ ? ns_per_second : watch_period_ns);
  }
  if (now_ns >= next_look_ns_) {
    const bool wait_is_over = rounds_after_wait_ > 0 && frame->overrun != wait_->overrun;
    const std::int64_t pause_ns = frame->overrun ? sample_overrun(*frame, tracer)
                                  : wait_is_over ? sample_aftermath(*frame, tracer)
                                                 : 0;
    if (pause_ns == 0) close_round({}, frame);
    // Most short stretches end in time, so only a long one's limit is worth waking for.
    const std::int64_t watch_ns = frame->usual_ns < watch_period_ns
                                      ? watch_period_ns
                                      : std::min(watch_period_ns, frame->until_late_ns);
    next_look_ns_ = pause_ns != 0 ? MonotonicClock::now() + std::uint64_t(pause_ns)
                                  : now_ns + std::uint64_t(watch_ns);
  }
  if (even_hz_ == 0) return next_look_ns_;
  if (now_ns >= next_even_ns_) {
    sample_evenly(*frame, tracer);
    // At random, or the samples could keep step with the frames.
    const double periods = std::uniform_real_distribution(0.5, 1.5)(random_);
    next_even_ns_ = now_ns + static_cast<std::uint64_t>(periods * 1e9 / even_hz_);
  }
  return std::min(next_look_ns_, next_even_ns_);
}

/// False once the process has ended or called exec, after which the beacon is out of date.
bool StreamSampler::refresh_map(pid_t thread, bool is_new_overrun) {
  const std::uint64_t now_ns = MonotonicClock::now();
  const bool has_code_changed = onlooker_.has_code_changed(thread);
  if (!is_new_overrun && !has_code_changed && now_ns - map_read_ns_ < map_lifetime_ns) return true;
  map_read_ns_ = now_ns;
  onlooker_.read_map(thread);
  const MemoryMap& map = *onlooker_.map();
  has_ended_ =
      process_.threads().empty() || (!map.all().empty() && !map.has_file_named(beacon_name_));
  return !has_ended_;
}

std::int64_t StreamSampler::sample_overrun(const FrameState& frame, Tracer& tracer) {
  FrameState seen = frame;
  std::optional<ThreadLook> look = onlooker_.look(frame.thread, tracer, [&](const ThreadLook&) {
    const std::optional<FrameState> now = beacon_->read();
    if (now) seen = *now;
    return now && now->overrun == frame.overrun && now->thread == frame.thread;
  });
  RawSample sample{.row = frame.row,
                   .is_in_wait = seen.is_in_wait,
                   .start_ns = frame.now_ns,
                   .overrun = frame.overrun};
  std::vector<RawSample> round;
  if (look && !round_.empty() && is_stuck(round_.back().look, *look)) {
    look->activity = Activity::spinning;
  }
  const bool earlier_wait_is_open = rounds_after_wait_ > 0 && wait_->overrun != frame.overrun;
  if (look && analysis::may_wait_for_thread(look->activity) && !earlier_wait_is_open) {
    wait_ = sample;
    wait_->look = {look->thread, look->name, look->activity};
    wait_->look.stack.registers = look->stack.registers;
    rounds_after_wait_ = aftermath_rounds + 1;
  }
  if (rounds_after_wait_ > 0) {
    --rounds_after_wait_;
    RawSample like = sample;
    like.row = wait_->row;
    like.overrun = wait_->overrun;
    look_at_others(like, frame.thread, tracer, round);
  }
  if (look) {
    sample.look = std::move(*look);
    round.push_back(std::move(sample));
  }
  const bool is_new = round_.empty() || round_.back().row != frame.row;
  if (!refresh_map(frame.thread, is_new && !round.empty())) round.clear();
  close_round(std::move(round), frame);
  // A long stall needs no more samples than a short one to show its cause.
  const std::int64_t late_ns = frame.now_ns - frame.overrun->due_ns;
  return period_ns_ = std::clamp(late_ns / 24, shortest_period_ns, longest_period_ns);
}

std::int64_t StreamSampler::sample_aftermath(const FrameState& frame, Tracer& tracer) {
  --rounds_after_wait_;
  RawSample like = *wait_;
  like.start_ns = frame.now_ns;
  std::vector<RawSample> round;
  look_at_others(like, frame.thread, tracer, round);
  if (!refresh_map(frame.thread, false)) round.clear();
  close_round(std::move(round), frame);
  return period_ns_ = shortest_period_ns;
}

void StreamSampler::look_at_others(const RawSample& like, pid_t frame_thread, Tracer& tracer,
                                   std::vector<RawSample>& round) {
  const auto is_busy = [](const ThreadLook& of) {
    const bool is_idle = of.activity == Activity::waiting || of.activity == Activity::blocked;
    return !is_idle && of.name != "frameledger";  // The layer's own writer has that name.
  };
  // Only if this last look was taken does a thread's absence from it mean anything.
  if (rounds_after_wait_ == 0) {
    round.push_back(*wait_);
    round.back().role = Role::after;
    round.back().start_ns = like.start_ns;
  }
  for (const pid_t thread : process_.threads()) {
    if (thread == frame_thread || round.size() == most_other_threads) continue;
    std::optional<ThreadLook> look = onlooker_.look(thread, tracer, is_busy);
    if (!look) continue;
    round.push_back({.look = std::move(*look),
                     .row = like.row,
                     .role = rounds_after_wait_ == 0 ? Role::after : Role::other,
                     .start_ns = like.start_ns,
                     .overrun = like.overrun});
  }
}

/// A sample stands for the time until the next round, or until its overrun ended.
void StreamSampler::close_round(std::vector<RawSample> next,
                                const std::optional<FrameState>& frame) {
  for (RawSample& sample : round_) {
    const bool goes_on = frame && frame->overrun == sample.overrun;
    std::int64_t end_ns =
        goes_on ? frame->now_ns : sample.start_ns + sample.look.stop_delay_ns + period_ns_ / 2;
    if (frame) end_ns = std::min(end_ns, frame->now_ns);
    if (frame && !goes_on && frame->stretch_start_ns > sample.start_ns) {
      end_ns = std::min(end_ns, frame->stretch_start_ns);
    }
    sample.duration_ns = std::max<std::int64_t>(end_ns - sample.start_ns, 1);
    const auto later = std::find_if(next.begin(), next.end(), [&sample](const RawSample& of) {
      return of.look.thread == sample.look.thread && of.look.cpu_ns != 0;
    });
    std::int64_t runnable_ns = sample.look.stop_delay_ns;
    if (later != next.end() && !analysis::is_blocked(sample.look.activity)) {
      runnable_ns += later->look.queued_ns - later->look.stop_delay_ns - sample.look.queued_ns;
    }
    sample.runnable_ns = std::clamp<std::int64_t>(runnable_ns, 0, sample.duration_ns - 1);
    deliver_(std::move(sample));
  }
  round_ = std::move(next);
  for (RawSample& sample : round_) sample.map = onlooker_.map();
}

void StreamSampler::sample_evenly(const FrameState& frame, Tracer& tracer) {
  FrameState seen = frame;
  std::optional<ThreadLook> look = onlooker_.look(frame.thread, tracer, [&](const ThreadLook&) {
    const std::optional<FrameState> now = beacon_->read();
    if (now) seen = *now;
    return now.has_value();
  });
  if (!refresh_map(frame.thread, false) || !look) return;
  deliver_({.look = std::move(*look),
            .map = onlooker_.map(),
            .row = seen.row,
            .is_in_wait = seen.is_in_wait,
            .start_ns = seen.now_ns,
            .duration_ns = static_cast<std::int64_t>(1e9 / even_hz_)});
}

}  // namespace frameledger::run
