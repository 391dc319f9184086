// Decides which of a frame's batches get stamps, on one queue.
//
// Stamps round a batch take a GPU about 2 µs. Where that would add up, most frames get only a span:
// a stamp before their first batch, and one after their last.
#pragma once

#include <algorithm>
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

  void end_frame(std::uint32_t batches, std::optional<double> mean_batch_ns) noexcept {
    mean_batches_ += (std::min<double>(batches, 2 * many_batches) - mean_batches_) / 32;
    const double margin = is_high_ ? 0.8 : 1;
    const bool are_short = mean_batch_ns && *mean_batch_ns * margin < short_batch_ns;
    is_high_ = mean_batches_ > margin * (are_short ? few_batches : many_batches);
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
    latest_ = &kinds_[kind.index()];
    const std::uint32_t place = ++latest_->seen;
    if (could_close_) return place + 1 >= latest_->ended_at && place <= latest_->ended_at + 2;
    return place >= std::min(latest_->earliest_end, latest_->earliest_end_before);
  }

  /// `could_close` says that a stamp of the layer's own could have made up for a wrong guess. Where
  /// none can, the guesses cover every place at which a frame has lately ended.
  void end_frame(bool could_close) noexcept {
    could_close_ = could_close;
    if (latest_ != nullptr) {
      latest_->ended_at = latest_->seen;
      latest_->earliest_end = std::min(latest_->earliest_end, latest_->seen);
    }
    latest_ = nullptr;
    const bool forgets = ++frames_ % frames_remembered == 0;
    for (Kind& kind : kinds_) {
      kind.seen = 0;
      if (forgets) kind.earliest_end_before = std::exchange(kind.earliest_end, never);
    }
  }

 private:
  static constexpr std::uint32_t never = 1U << 30U;
  static constexpr std::uint32_t frames_remembered = 256;

  /// Places count a frame's batches of this kind, from 1.
  struct Kind {
    std::uint32_t seen = 0;
    std::uint32_t ended_at = never;
    std::uint32_t earliest_end = never;
    std::uint32_t earliest_end_before = never;
  };

  Kind kinds_[BatchKind::count];
  Kind* latest_ = nullptr;
  std::uint32_t frames_ = 0;
  bool could_close_ = false;
};

}  // namespace frameledger::layer
