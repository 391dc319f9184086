// Stands in for a game's simulation, and can plant a stutter for the profiler to find.
#pragma once

#include <cstdint>

namespace example {

class Game {
 public:
  /// With `stutter_frames` above 0, one frame in so many waits for a slow disk.
  explicit Game(uint32_t stutter_frames) : stutter_frames_(stutter_frames) {}

  void update();

 private:
  uint32_t stutter_frames_;
  uint64_t frames_ = 0;
  float heights_[4096] = {};
};

}  // namespace example
