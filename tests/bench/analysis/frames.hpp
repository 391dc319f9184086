// Made-up frames, with noise and hitches so that no statistic has an easy time.
#pragma once

#include <array>
#include <cstdint>
#include <numeric>
#include <random>

struct Shape {
  std::int64_t frames = 1'000'000;
  int passes = 0;  ///< In each frame, beside the span for the whole of it.
  int depth = 1;   ///< The passes nest in chains of this many.
  int queues = 1;  ///< Each has all those passes, and runs late into the next frame.
  int scopes = 0;
  /// One frame in this many is a hitch. Past one in four, they would no longer stand out.
  unsigned hitch_rarity = 500;

  int cpu_spans = 0;  ///< On each thread, in each frame that has a timeline. They nest like passes.
  int threads = 1;
  int timeline_rarity = 1;  ///< One ordinary frame in this many has a timeline, as each hitch has.

  int stack_samples =
      0;  ///< Of each thread, in each hitch. The threads also have the layer's notes.
  int stack_depth = 30;
  int functions = 20'000;
  int marks = 0;
};

inline constexpr std::int64_t hitch_ns = 30'000'000;

/// The interval, then the seven phases.
using Times = std::array<std::int64_t, 8>;

/// The same frames each time that it is made.
class FrameSource {
 public:
  explicit FrameSource(unsigned hitch_rarity = Shape().hitch_rarity) : rarity_(hitch_rarity) {}

  Times next() {
    Times times = {0, 3'000'000, 400'000, 2'500'000, 30'000, 300'000, 200'000, 9'000'000};
    for (std::int64_t& time : times) time = varied(time);
    if (random_() % rarity_ == 0) times[++hitches_ % 2 == 0 ? 3 : 7] += hitch_ns;
    times[0] = std::accumulate(times.begin(), times.end(), std::int64_t{0});
    return times;
  }

  /// Up to a fifth more.
  std::int64_t varied(std::int64_t time) {
    return time + time * static_cast<std::int64_t>(random_() % 20'000) / 100'000;
  }

 private:
  unsigned rarity_;
  unsigned hitches_ = 0;
  std::minstd_rand random_;
};

struct Frame {
  std::int64_t number = 0;
  std::int64_t start_ns = 0;
  Times times{};

  std::int64_t prepare_ns() const { return times[3]; }
  std::int64_t wait_ns() const { return times[7]; }
  std::int64_t prepare_start_ns() const { return start_ns + times[1] + times[2]; }
  bool is_hitch() const { return times[0] > hitch_ns; }
  /// The part of `prepare` that made it a hitch.
  std::int64_t stall_ns() const { return prepare_ns() > hitch_ns ? hitch_ns : 0; }
};

template <class Visit>
void for_each_frame(const Shape& shape, Visit visit) {
  FrameSource source(shape.hitch_rarity);
  for (Frame frame; frame.number < shape.frames; ++frame.number) {
    frame.start_ns += frame.times[0];
    frame.times = source.next();
    visit(frame);
  }
}
