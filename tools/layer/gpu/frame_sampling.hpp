// Decides which frames get GPU time, in a program with too many batches to stamp in every frame.
//
// A frame is timed whole or not at all, since stamps round only some batches give no busy time.
// The rate is fixed when warmup ends and the choice is random, so the timed frames are a fair
// sample of the capture, whatever the program does later.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <random>

namespace frameledger::layer {

class FrameSampling {
 public:
  /// A program with no more batches in a frame is never sampled.
  static constexpr std::uint32_t few_batches = 32;
  static constexpr std::uint32_t sparsest_one_in = 32;

  FrameSampling() = default;
  /// Stamps may take this share of a frame's time. With 0, every frame is timed.
  explicit FrameSampling(double budget_fraction) : budget_fraction_(budget_fraction) {}

  /// A frame of warmup has ended, with `frames_left` still to come.
  void watch(std::uint32_t batches, std::uint64_t now_ns, std::uint32_t frames_left) noexcept {
    if (frames_left > most_watched) return;
    if (watched_++ == 0) {
      watched_since_ns_ = now_ns;
      return;
    }
    fewest_batches_ = std::min(fewest_batches_, batches);
    if (frames_left != 0 || watched_ <= least_watched) return;
    if (fewest_batches_ <= few_batches || budget_fraction_ == 0) return;
    const double frame_ns = double(now_ns - watched_since_ns_) / (watched_ - 1);
    const double over = fewest_batches_ * bracket_ns / (budget_fraction_ * frame_ns);
    one_in_ = std::uint32_t(std::min<double>(std::ceil(over), sparsest_one_in));
    std::iota(places_, places_ + one_in_, std::uint8_t{0});
  }

  std::uint32_t one_in() const noexcept { return one_in_; }

  /// True for one of every one_in() frames in a row, and for the very first.
  bool next_is_timed() noexcept {
    if (one_in_ == 1) return true;
    const bool is_timed = place_ == places_[turn_];
    if (++place_ == one_in_) next_turn();
    return is_timed;
  }

 private:
  /// Each place in a row has its turn, in a shuffled order, so a short rhythm evens out soon.
  void next_turn() noexcept {
    place_ = 0;
    turn_ = (turn_ + 1) % one_in_;
    std::swap(places_[turn_], places_[turn_ + random_() % (one_in_ - turn_)]);
  }

  /// What two stamps are taken to cost a real GPU. It cannot be measured without them.
  static constexpr double bracket_ns = 2000;
  static constexpr std::uint32_t least_watched = 16;
  static constexpr std::uint32_t most_watched = 32;

  double budget_fraction_ = 0;
  std::uint32_t watched_ = 0;
  std::uint64_t watched_since_ns_ = 0;
  std::uint32_t fewest_batches_ = ~std::uint32_t{0};
  std::uint32_t one_in_ = 1;
  std::uint32_t place_ = 0;
  std::uint32_t turn_ = 0;
  std::uint8_t places_[sparsest_one_in]{};
  std::minstd_rand random_;  // NOLINT(cert-msc32-c, cert-msc51-cpp): runs may repeat each other
};

}  // namespace frameledger::layer
