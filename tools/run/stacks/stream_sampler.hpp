// Decides when to look at which threads of one stream's process.
#pragma once

#include <functional>
#include <random>

#include "run/stacks/beacon_reader.hpp"
#include "run/stacks/onlooker.hpp"

namespace frameledger::run {

/// A look, with the time that it stands for. Times are on the axis of the capture's `start_ns`.
struct RawSample {
  ThreadLook look;
  std::shared_ptr<const MemoryMap> map;
  std::uint64_t row = 0;
  analysis::Role role = analysis::Role::frame;
  bool is_in_wait = false;
  std::int64_t start_ns = 0;
  std::int64_t duration_ns = 0;
  std::int64_t runnable_ns = 0;    ///< the part of it in which the thread waited for a CPU
  std::optional<Overrun> overrun;  ///< Nothing in the even sample of all frames.
};

class StreamSampler {
 public:
  using Deliver = std::function<void(RawSample)>;
  /// While no frame runs long, the beacon is read this often.
  static constexpr std::int64_t watch_period_ns = 2'000'000;

  /// `even_hz` is 0 to leave ordinary frames alone.
  StreamSampler(std::unique_ptr<BeaconReader> beacon, std::string beacon_name, double even_hz,
                Deliver deliver);

  const ObservedProcess& process() const { return process_; }
  const std::shared_ptr<const MemoryMap>& map() const { return onlooker_.map(); }
  std::int64_t refusals() const { return onlooker_.refusals(); }
  /// Whether the process with the beacon's pid is the one that keeps the beacon.
  bool has_found_process() {
    return refresh_map(beacon_->page().thread, true) && !onlooker_.map()->all().empty();
  }

  /// Takes the samples that are due. Returns when to call it again, on the monotonic clock.
  std::uint64_t tick(Tracer& tracer);
  /// Delivers those that are held back until their length is known.
  void flush() { close_round({}, std::nullopt); }

 private:
  std::int64_t sample_overrun(const FrameState& frame, Tracer& tracer);
  std::int64_t sample_aftermath(const FrameState& frame, Tracer& tracer);
  void sample_evenly(const FrameState& frame, Tracer& tracer);
  void look_at_others(const RawSample& like, pid_t frame_thread, Tracer& tracer,
                      std::vector<RawSample>& round);
  void close_round(std::vector<RawSample> next, const std::optional<FrameState>& frame);
  bool refresh_map(pid_t thread, bool is_new_overrun);

  std::unique_ptr<BeaconReader> beacon_;
  std::string beacon_name_;
  ObservedProcess process_;
  Onlooker onlooker_;
  Deliver deliver_;
  double even_hz_;
  std::minstd_rand random_;

  std::uint64_t next_look_ns_ = 0;
  std::uint64_t next_even_ns_ = 0;
  std::uint64_t map_read_ns_ = 0;
  bool has_ended_ = false;
  std::int64_t period_ns_ = 0;
  std::vector<RawSample> round_;   ///< the last looks, whose lengths the next ones settle
  std::optional<RawSample> wait_;  ///< the frame's thread's last wait, with no stack
  int rounds_after_wait_ = 0;
};

}  // namespace frameledger::run
