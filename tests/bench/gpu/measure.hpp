// Runs one scene with each way of timing it, in turns, and measures every frame from outside.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "scenes.hpp"

enum Mode { no_timing, frame_pair_only, every_pass, by_default, by_default_command_reset };
inline constexpr std::size_t mode_count = 5;
inline constexpr const char* mode_names[mode_count] = {"no timing", "frame pair only", "every pass",
                                                       "default", "default, command reset"};

struct FrameSample {
  double outer_ns;  ///< between the benchmark's own stamps, around all of the timer's commands
  double inner_ns;  ///< what the timer read
  std::size_t timed_passes;
};

struct Measured {
  std::vector<FrameSample> frames;
  std::vector<std::vector<double>> pass_ns;
  std::size_t longest_wait_frames = 0;  ///< of any pass, from one sample to the next

  // What a capture of these frames states.
  std::optional<double> distortion_ns;
  double distortion_error_ns = 0;
  std::uint32_t window = 0;
  bool over_budget = false;
};

/// `frames` for each mode, after a capture's usual warmup.
std::array<Measured, mode_count> measure(const example::Device& device, const Scenes& scenes,
                                         Scene scene, std::uint32_t frames);
