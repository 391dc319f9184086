// How a stream of any length keeps its CPU spans and GPU passes to a bounded size.
//
// A partial file can only grow, so its even sample becomes sparser as it goes. When it is turned
// into a capture, the early part is thinned to match the late.
#pragma once

#include <cstdint>
#include <vector>

#include "frameledger/detail/capture/detail_policy.hpp"
#include "frameledger/detail/capture/span.hpp"

namespace frameledger::detail {

/// A file has room for more slow frames than memory has.
using StreamPolicy = DetailPolicy<2048>;

/// Tells a policy of the frames in which the GPU was slow.
class SlowGpuFrames {
 public:
  void note(const Span& span, std::uint64_t serial, StreamPolicy& policy) noexcept {
    if (span.depth != 0) return;
    const std::uint64_t excess_ns =
        queues_[span.queue % max_queues].excess_ns(span.busy_or_whole_ns());
    if (excess_ns != 0) policy.note_slow(serial, excess_ns);
  }

 private:
  SlowFrameDetector queues_[max_queues];
};

/// Chooses the GPU passes that a stream writes.
class PassSampler {
 public:
  void add_row(std::uint64_t serial, std::uint64_t interval_ns) noexcept {
    policy_.note_frame(serial, interval_ns);
    allowance_.earn(interval_ns);
  }

  /// False if a row that is yet to come could change the answer.
  bool can_decide(std::uint64_t serial, std::uint64_t last_row_serial) const noexcept {
    return one_in() == 1 || serial + neighbours_before <= last_row_serial;
  }

  /// A frame's own span is always taken.
  bool takes(const Span& span, std::uint64_t serial) noexcept {
    slow_.note(span, serial, policy_);
    if (span.depth == 0 || serial != serial_) decide(serial);
    if (span.depth == 0) return true;
    ++passes_;
    if (keep_ == Keep::no) ++thinned_;
    if (keep_ == Keep::in_turn) ++in_turn_;
    return keep_ != Keep::no;
  }

  std::uint32_t one_in() const noexcept { return policy_.one_in(); }
  std::uint64_t thinned() const noexcept { return thinned_; }

 private:
  static constexpr std::uint64_t all_up_to = 800'000;
  static constexpr std::uint64_t halved_after = 250'000;

  void decide(std::uint64_t serial) noexcept {
    if (in_turn_ > all_up_to) {
      policy_.sample_one_in(std::uint64_t{2} * one_in());
      in_turn_ -= halved_after;
    }
    keep_ = policy_.keeps(serial, 1);
    if (keep_ == Keep::extra && !allowance_.spend(passes_)) keep_ = Keep::no;
    serial_ = serial;
    passes_ = 0;
  }

  StreamPolicy policy_;
  SlowGpuFrames slow_;
  Allowance allowance_;
  Keep keep_{};
  std::uint64_t serial_ = 0;
  std::uint64_t passes_ = 0;  // of that frame
  std::uint64_t in_turn_ = 0;
  std::uint64_t thinned_ = 0;
};

/// Chooses what a capture gets of a partial file's detail. It is told of all that, then settled.
class DetailChoice {
 public:
  void add_row(std::uint64_t serial, std::uint64_t interval_ns) noexcept {
    cpu_.note_frame(serial, interval_ns);
    gpu_.note_frame(serial, interval_ns);
  }

  void add_cpu_frame(std::uint64_t serial, std::size_t rows, std::uint32_t weight) {
    cpu_frames_.push_back({serial, static_cast<std::uint32_t>(rows), weight});
    if (weight > cpu_.one_in()) cpu_.sample_one_in(weight);
  }

  /// A file that never says this, as one of release 0.1.1, keeps all its passes.
  void set_pass_sampling(std::uint32_t one_in) noexcept {
    samples_passes_ = true;
    gpu_.sample_one_in(larger(one_in, 1U));
  }

  void add_span(const Span& span, std::uint64_t serial) {
    slow_gpu_.note(span, serial, gpu_);
    if (span.depth == 0 || !samples_passes_) return;
    if (gpu_frames_.empty() || gpu_frames_.back().serial != serial) {
      gpu_frames_.push_back({serial, 0, 1});
    }
    ++gpu_frames_.back().rows;
  }

  void settle() {
    const std::uint64_t cpu_rows = fit(cpu_, cpu_frames_, cpu_room);
    fit(gpu_, gpu_frames_, room - cpu_rows);
  }

  const StreamPolicy& cpu() const noexcept { return cpu_; }
  const StreamPolicy& gpu() const noexcept { return gpu_; }

 private:
  // In rows of text, which take about 55 bytes each.
  static constexpr std::uint64_t room = 1'200'000;
  static constexpr std::uint64_t cpu_room = 850'000;

  struct Frame {
    std::uint64_t serial;
    std::uint32_t rows;
    std::uint32_t weight;
  };

  static std::uint64_t fit(StreamPolicy& policy, const std::vector<Frame>& frames,
                           std::uint64_t rows) {
    return policy.fit(rows, [&] {
      StreamPolicy::Sizes sizes;
      for (const Frame& frame : frames)
        sizes.add(policy.keeps(frame.serial, frame.weight), frame.rows);
      return sizes;
    });
  }

  StreamPolicy cpu_;
  StreamPolicy gpu_;
  SlowGpuFrames slow_gpu_;
  std::vector<Frame> cpu_frames_;
  std::vector<Frame> gpu_frames_;
  bool samples_passes_ = false;
};

}  // namespace frameledger::detail
