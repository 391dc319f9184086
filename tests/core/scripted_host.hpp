// A host whose time is spent exactly as a test says.
#pragma once

#include <memory>
#include <thread>

#include "frameledger/recorder.hpp"
#include "support/catch.hpp"

using namespace frameledger;

inline constexpr std::uint64_t ms = 1'000'000;

inline std::uint64_t sum_of_phases(const Row& row) {
  return row.outside_ns + row.texture_ns + row.prepare_ns + row.end_ns + row.submit_ns +
         row.present_ns + row.wait_ns;
}

/// A counter of its own rate, beside the clock that it is scaled against.
struct ScriptedCounter {
  double ticks = 1e12;
  double ns = 5e9;
  double ticks_per_ns = 2.596;

  Ticks now() const { return static_cast<Ticks>(ticks); }
  std::uint64_t reference_ns() const { return static_cast<std::uint64_t>(ns); }
  void advance_ns(std::uint64_t amount) {
    ns += static_cast<double>(amount);
    ticks += static_cast<double>(amount) * ticks_per_ns;
  }
};

template <class RecorderType = Recorder<FakeClock>>
struct ScriptedHost {
  std::unique_ptr<RecorderType> storage = std::make_unique<RecorderType>();
  RecorderType& recorder = *storage;

  /// Starts a capture and spends its anchor, so that the next frame is row 0.
  void start(Request request = {}) {
    request.warmup_frames = 0;
    REQUIRE(recorder.start(request));
    frame(1);
  }

  void spend(std::uint64_t ns) { recorder.clock().advance_ns(ns); }

  int call(Call kind, std::uint64_t ns, int result = 0) {
    return recorder.timed(kind, [&] {
      spend(ns);
      return result;
    });
  }

  template <class Body>
  void frame_of(Body&& body) {
    recorder.begin_frame();
    body();
    recorder.end_frame();
  }

  void frame(std::uint64_t ns) {
    frame_of([&] { spend(ns); });
  }

  void frames(int count, std::uint64_t ns) {
    while (count-- > 0) frame(ns);
  }

  const typename RecorderType::RowType& last_row() const {
    REQUIRE(recorder.row_count() > 0);
    const auto& row = recorder.row(recorder.row_count() - 1);
    REQUIRE(sum_of_phases(row) == row.interval_ns);
    return row;
  }
};

template <class Body>
void on_another_thread(Body&& body) {
  std::thread(body).join();
}
