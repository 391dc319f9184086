// The shape of the frames in submit_scenarios.cpp. Rows count from the first frame after warmup.
#pragma once

namespace many_submits {

inline constexpr int warmup = 40;
inline constexpr int frames = 640;
inline constexpr int batch_us = 25;

/// One frame has a spike, at its very end.
constexpr int last_batch_us(int row) { return row == 333 ? 9000 : batch_us + (row + warmup) % 7; }

/// From three quarters of `most` up, in no short rhythm.
constexpr int varying_batches(int most, int row) {
  const auto scrambled = static_cast<unsigned>(row + 1000) * 2654435761U >> 16U;
  return most - static_cast<int>(scrambled % static_cast<unsigned>(most / 4));
}

}  // namespace many_submits
