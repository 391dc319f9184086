// Keeps a stream's BeaconPage up to date, and learns how long each part of its frames usually is.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <frameledger/recorder.hpp>

#include "layer/beacon_page.hpp"

namespace frameledger::layer {

/// A running mean and mean deviation, in ticks. Stalls leave it alone, or each would hide the next.
class UsualLength {
 public:
  std::int64_t mean() const noexcept { return mean_; }
  std::int64_t limit(std::int64_t least_margin) const noexcept { return high_ + least_margin; }

  void learn(std::int64_t length, std::int64_t least_margin) noexcept {
    if ((length | high_) < least_margin >> 4) [[likely]]
      return;  // too short to move the limit
    if (length > limit(least_margin)) [[unlikely]] {
      // Lengths that are over the limit more than a third of the time are the new usual ones.
      lateness_ = std::min(lateness_ + 2, 8);
      if (lateness_ < 6) return;
      length = limit(least_margin);
    } else if (lateness_ != 0) [[unlikely]] {
      --lateness_;
    }
    const std::int64_t error = length - mean_;
    set(mean_ + (error >> 3), deviation_ + ((std::abs(error) - deviation_) >> 3));
  }

  /// For a program's first frames, where the shortest length so far is the best guess.
  void settle(std::int64_t length) noexcept {
    const std::int64_t mean = mean_ == 0 ? length : std::min(mean_, length);
    set(mean, mean / 16);
  }

 private:
  void set(std::int64_t mean, std::int64_t deviation) noexcept {
    mean_ = mean;
    deviation_ = deviation;
    high_ = mean + std::max(4 * deviation, mean >> 4);
  }

  std::int64_t mean_ = 0;
  std::int64_t deviation_ = 0;
  std::int64_t high_ = 0;
  int lateness_ = 0;
};

/// Does nothing unless `frameledger run --stacks` started the program. A stretch is the time in a
/// wait or a present, or after one of those or a submit. It is known by that call, and by how many
/// of its kind came before.
class Beacon {
 public:
  Beacon();
  Beacon(const Beacon&) = delete;
  Beacon& operator=(const Beacon&) = delete;
  ~Beacon();

  /// On the writer's thread, once the stream has its file.
  void announce(std::string_view path) noexcept;
  void note_thread(pid_t thread) noexcept;
  /// On any thread.
  void end_capture() noexcept;

  FRAMELEDGER_INLINE void begin_call(const OpenCall& open) noexcept {
    // A submit is part of the work before it. Only a wait is a stretch of its own.
    if (open.call == Call::submit || !bounds_stretch(open)) [[likely]]
      return;
    begin_stretch<true>(open.since, open.call);
  }
  template <class Recorder>
  FRAMELEDGER_INLINE void end_call(const OpenCall& open, const Recorder& recorder) noexcept {
    if (!bounds_stretch(open) || !recorder.owns_frame()) [[likely]]
      return;
    begin_stretch<false>(recorder.last_event(), open.call);
  }
  template <class Recorder>
  void end_frame(const Recorder& recorder) noexcept {
    if (page_ == nullptr) return;
    begin_frame(recorder.capturing() ? recorder.rows().end() : BeaconPage::no_row,
                recorder.position().frame_start_ns, recorder.ns_per_tick());
  }

 private:
  static constexpr auto relaxed = std::memory_order_relaxed;
  static constexpr std::size_t kinds = 4;  // Call::end to Call::wait
  static constexpr std::size_t calls_told_apart = 8;
  static constexpr std::uint64_t settling_frames = 4;

  /// Pipelines and allocations come now and then, so their own lengths would pass for usual. The
  /// ends of command buffers are many, and their number varies.
  bool bounds_stretch(const OpenCall& open) const noexcept {
    return page_ != nullptr && open.kind == OpenCall::Kind::owner && open.call >= Call::submit &&
           open.call <= Call::wait;
  }

  template <bool IsInCall>
  FRAMELEDGER_INLINE void begin_stretch(Ticks now, Call call) noexcept {
    if (call == Call::present) return begin_stretch<Call::present, IsInCall>(now);
    if (IsInCall || call == Call::wait) return begin_stretch<Call::wait, IsInCall>(now);
    begin_stretch<Call::submit, false>(now);
  }
  template <Call Kind, bool IsInCall>
  FRAMELEDGER_NOINLINE void begin_stretch(Ticks now) noexcept;
  FRAMELEDGER_NOINLINE void begin_frame(std::uint64_t row, std::uint64_t start_ns,
                                        double ns_per_tick) noexcept;
  void learn(UsualLength& usual, Ticks length) const noexcept;
  BasicStretch<Ticks> describe(const UsualLength& usual, Ticks since) const noexcept;
  template <class Write>
  void change_page(Write write) noexcept;

  BeaconPage* page_ = nullptr;
  std::int64_t least_margin_ = 0;
  double ns_per_tick_ = 0;  ///< that gave `least_margin_`
  std::uint64_t frames_ = 0;
  std::uint64_t sequence_ = 0;  ///< The page's, which the sampler may have in its own cache.
  Ticks stretch_since_ = 0;
  Ticks frame_since_ = 0;
  UsualLength* stretch_ = nullptr;
  std::uint8_t calls_[kinds]{};  ///< in this frame
  UsualLength frame_;
  UsualLength stretches_[calls_told_apart][kinds][2];
};

}  // namespace frameledger::layer
