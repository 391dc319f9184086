// Decides which of a frame's batches get stamps, on one queue.
//
// Stamps round a batch take a GPU about 2 µs. Where that would add up, most frames get only a span:
// a stamp before their first batch, and one after their last.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <utility>

namespace frameledger::layer {

/// Where a queue's batches are costly to stamp, one frame in so many has them timed one by one.
inline constexpr std::uint32_t batch_sample_one_in = 64;

/// Whether stamps round every batch of every frame would cost too much. The answer changes slowly,
/// so that what a frame holds has no say in whether it is sampled.
class StampCost {
 public:
  bool is_high() const noexcept { return is_high_; }

  /// `mean_batch_ns()` gives an optional, and is asked only where that decides.
  template <class Ask>
  void end_frame(std::uint32_t batches, Ask mean_batch_ns) noexcept {
    mean_batches_ += (std::min<double>(batches, 2 * many_batches) - mean_batches_) / 32;
    const double margin = is_high_ ? 0.8 : 1;
    const auto are_short = [&] {
      const std::optional<double> ns = mean_batch_ns();
      return ns && *ns * margin < short_batch_ns;
    };
    is_high_ = mean_batches_ > margin * few_batches &&
               (mean_batches_ > margin * many_batches || are_short());
  }

 private:
  static constexpr double few_batches = 4.5;         ///< a span alone would save little
  static constexpr double many_batches = 32;         ///< too much work for the CPU
  static constexpr double short_batch_ns = 400'000;  ///< its stamps add 0.5%

  double mean_batches_ = 0;
  bool is_high_ = false;
};

/// What often sets a frame's last batch apart from the others.
struct BatchKind {
  static constexpr std::size_t count = 8;

  bool ends_submit = false;
  bool signals_fence = false;
  bool signals_semaphore = false;

  std::size_t index() const noexcept {
    return (ends_submit ? 1U : 0U) | (signals_fence ? 2U : 0U) | (signals_semaphore ? 4U : 0U);
  }
};

/// Guesses from earlier frames, as in "the third batch with a fence", which batch ends a frame.
class LastBatchGuess {
 public:
  /// Call it for each batch. True if the frame may well end with this one.
  bool add(BatchKind kind) noexcept {
    latest_ = kind.index();
    const Ends& ends = ends_[latest_];
    const std::uint32_t place = ++seen_[latest_];
    if (could_close_) return place + 1 >= ends.latest && place <= ends.latest + 2;
    return place >= std::min(ends.earliest, ends.earliest_before);
  }

  /// `could_close` says that a stamp of the layer's own could have made up for a wrong guess. Where
  /// none can, the guesses cover every place at which a frame has lately ended.
  void end_frame(bool could_close) noexcept {
    could_close_ = could_close;
    if (const std::uint32_t place = seen_[latest_]; place != 0) {
      Ends& ends = ends_[latest_];
      ends.latest = place;
      ends.earliest = std::min(ends.earliest, place);
    }
    seen_ = {};
    if (++frames_ % frames_remembered != 0) return;
    for (Ends& ends : ends_) ends.earliest_before = std::exchange(ends.earliest, never);
  }

 private:
  static constexpr std::uint32_t never = 1U << 30U;
  static constexpr std::uint32_t frames_remembered = 256;

  /// The places at which frames have ended. They count a frame's batches of one kind, from 1.
  struct Ends {
    std::uint32_t latest = never;
    std::uint32_t earliest = never;
    std::uint32_t earliest_before = never;
  };

  std::size_t latest_ = 0;  ///< the kind of the latest batch
  std::uint32_t frames_ = 0;
  bool could_close_ = false;
  std::array<std::uint32_t, BatchKind::count> seen_{};
  Ends ends_[BatchKind::count];
};

}  // namespace frameledger::layer
