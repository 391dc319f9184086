// The sizes of a timeline.
#pragma once

#include <cstddef>
#include <cstdint>

namespace frameledger {

/// A span takes 16 bytes. In a static recorder, memory that is never used is never touched.
struct TimelineOptions {
  /// Room for the frames that keep their detail. One frame may take an eighth of it.
  std::size_t spans = 1U << 20U;
  /// Of one frame, on all threads together. At most 65,536.
  std::size_t frame_spans = 32768;
  /// That are alive at once.
  std::size_t threads = 80;
  /// What one thread can write in one frame: a power of two. A span takes three, of 8 bytes each.
  std::size_t thread_events = 32768;
  std::size_t names = 4096;
  /// For a recorder inside another's process, such as a layer's. It does not take the macros.
  /// After a frame of under 20 µs, the next one's first 20 µs are left out unless it is in the
  /// sample.
  bool calls_only = false;
};

}  // namespace frameledger
