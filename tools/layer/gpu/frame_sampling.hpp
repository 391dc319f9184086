// Chooses one frame in N, at random, so that the chosen frames are a fair sample of the capture.
#pragma once

#include <cstdint>
#include <numeric>
#include <random>
#include <utility>

namespace frameledger::layer {

class FrameSampling {
 public:
  static constexpr std::uint32_t sparsest = 64;

  /// `one_in` is from 1 to `sparsest`.
  explicit FrameSampling(std::uint32_t one_in = 1) : one_in_(one_in) {
    std::iota(places_, places_ + one_in_, std::uint8_t{0});
  }

  bool skips_frames() const noexcept { return one_in_ > 1; }

  /// True for one of every `one_in` frames in a row, and for the very first.
  bool next_is_chosen() noexcept {
    if (one_in_ == 1) return true;
    const bool is_chosen = place_ == places_[turn_];
    if (++place_ == one_in_) next_turn();
    return is_chosen;
  }

 private:
  /// Each place in a row has its turn, in a shuffled order, so a short rhythm evens out soon.
  void next_turn() noexcept {
    place_ = 0;
    turn_ = (turn_ + 1) % one_in_;
    std::swap(places_[turn_], places_[turn_ + random_() % (one_in_ - turn_)]);
  }

  std::uint32_t one_in_;
  std::uint32_t place_ = 0;
  std::uint32_t turn_ = 0;
  std::uint8_t places_[sparsest]{};
  std::minstd_rand random_;  // NOLINT(cert-msc32-c, cert-msc51-cpp): runs may repeat each other
};

}  // namespace frameledger::layer
