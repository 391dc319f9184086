// The flight recorder and the live figures.
#include <ctime>
#include <vector>

#include "frameledger/flight_file.hpp"
#include "frameledger/gpu/spans.hpp"
#include "frameledger/hud.hpp"
#include "frameledger/live.hpp"
#include "scripted_host.hpp"
#include "support/files.hpp"

namespace {

/// A GPU frame with one pass.
template <class Store>
void add_gpu_frame(Store& store, std::uint32_t serial, LabelId label, std::uint16_t pass_ns,
                   WhenFull when_full = WhenFull::overwrite) {
  const Span spans[] = {
      {.duration_ns = 9, .own_ns = Span::unknown, .serial = serial},
      {.duration_ns = pass_ns, .own_ns = pass_ns, .serial = serial, .label = label, .depth = 1}};
  store.add(spans, when_full, [](LabelId same) { return same; });
}

template <class RecorderType>
struct Flying : ScriptedHost<RecorderType> {
  ScratchFolder folder;

  Flying() {
    REQUIRE(this->recorder.arm_flight({.threshold_ms = 50, .frames_after = 3}));
    this->start({.when_full = WhenFull::overwrite});
  }

  std::string saved() {
    REQUIRE(save_flight(folder / "hitch.tsv", this->recorder));
    return read_file(folder / "hitch.tsv");
  }

  std::vector<std::uint64_t> frozen_ms() const {
    REQUIRE(this->recorder.flight_frozen());
    const auto& rows = this->recorder.frozen_flight().rows;
    std::vector<std::uint64_t> intervals;
    for (auto at = rows.begin(); at < rows.end(); ++at)
      intervals.push_back(rows[at].interval_ns / ms);
    return intervals;
  }
};

using CpuFlight = Flying<Recorder<FakeClock, 16, Flight<8>>>;
using GpuFlight = Flying<Recorder<FakeClock, 16, gpu::Spans<64>, Flight<8, 12>>>;
using Overlay = ScriptedHost<Recorder<FakeClock, 1, gpu::Spans<8, 8>, Live<100, 8>>>;
using Times = std::vector<std::uint64_t>;

}  // namespace

TEST_CASE_METHOD(CpuFlight, "a hitch freezes the frames before and after it") {
  frames(100, 10 * ms);
  frame(50 * ms);  // not over the threshold
  CHECK(save_flight(folder / "none.tsv", recorder).error == Error::nothing_frozen);
  const std::time_t before = std::time(nullptr);
  frame(80 * ms);
  frames(2, 20 * ms);
  CHECK_FALSE(recorder.flight_frozen());
  frames(100, 30 * ms);  // it keeps recording, and the frozen frames stay

  CHECK(frozen_ms() == Times{10, 10, 10, 50, 80, 20, 20, 30});
  CHECK(recorder.frozen_flight().trigger.unix_time_ms / 1000 >= before);
  const std::string text = saved();
  CHECK_THAT(text, contains("# trigger: frame=4 cause=threshold unix_time_ms="));
  CHECK_THAT(text, contains("# frames=8 elapsed_ns=230000000 capacity_reached=0 api_failures=0\n"));
  CHECK_THAT(text, contains("\n0\t10000000\t0\t0\t10000000\t0\t0\t0\t0\t0\t0\t0\t0\n"));
}

TEST_CASE_METHOD(CpuFlight, "triggers are missed only while frozen frames wait") {
  frame(60 * ms);
  frame(70 * ms);  // among the frozen ones
  frames(5, 10 * ms);
  CHECK(recorder.missed_triggers() == 0);
  frame(90 * ms);
  CHECK(recorder.missed_triggers() == 1);
  CHECK(save_flight(folder / "no/such/folder.tsv", recorder).error == Error::cannot_open);
  CHECK(frozen_ms() == Times{60, 70, 10, 10});
  CHECK_THAT(saved(), contains("missed_triggers=1"));

  CHECK_FALSE(recorder.flight_frozen());
  recorder.trigger_flight();
  frames(4, 5 * ms);
  CHECK(frozen_ms() == Times{10, 10, 10, 90, 5, 5, 5, 5});
  CHECK_THAT(saved(), contains("frame=4 cause=request"));
}

TEST_CASE_METHOD(CpuFlight, "a failure long ago does not taint the frozen frames") {
  frame_of([&] { call(Call::submit, ms, -1); });
  recorder.begin_frame();
  frames(50, 10 * ms);
  frame(60 * ms);
  frames(3, 10 * ms);
  CHECK_THAT(saved(), contains(" api_failures=0\n"));

  frame_of([&] { call(Call::submit, ms, -1); });
  frame(60 * ms);
  frames(3, 10 * ms);
  CHECK_THAT(saved(), contains(" api_failures=1\n"));
}

TEST_CASE_METHOD(CpuFlight, "a trigger just before shutdown can still be frozen") {
  frame(60 * ms);
  recorder.stop();
  recorder.freeze_waiting(recorder);
  CHECK(frozen_ms() == Times{60});
  CHECK(recorder.arm_flight({.frames_after = 8}).error == Error::over_capacity);
  CHECK_FALSE(recorder.arm_flight({.threshold_ms = -1}));
}

TEST_CASE_METHOD(GpuFlight,
                 "freezing waits for late GPU spans, and keeps the passes around the trigger") {
  const LabelId label = recorder.gpu().labels.intern("main");
  recorder.gpu().queue_names.intern("graphics");
  recorder.gpu().queues[0].period_ns.store(1);
  for (unsigned index = 0; index < 60; ++index) {
    frame(index == 40 ? 80 * ms : 10 * ms);
    const auto serial = static_cast<std::uint32_t>(last_row().serial - 3);
    add_gpu_frame(recorder.gpu(), serial, label, static_cast<std::uint16_t>(index - 3));
  }
  const std::string text = saved();
  CHECK_THAT(text, contains("gpu_spans_thinned="));
  CHECK_THAT(text, !contains("gpu_spans_dropped"));
  for (int row = 0; row < 8; ++row) {
    CHECK_THAT(text, contains(fmt::format("\n{}\t0\t0\tframe\t0\t9", row)));
  }
  for (int row = 3; row <= 5; ++row) {
    CHECK_THAT(text, contains(fmt::format("\n{}\t0\t1\tmain\t0\t{}", row, 36 + row)));
  }
}

TEST_CASE("a flight capture counts the GPU spans that the recorder had no room for") {
  Flying<Recorder<FakeClock, 64, gpu::Spans<44>, Flight<8, 64>>> host;
  auto& store = host.recorder.gpu();
  const LabelId label = store.labels.intern("main");
  store.queue_names.intern("graphics");
  store.queues[0].period_ns.store(1);
  const bool overwrite = GENERATE(true, false);
  const WhenFull when_full = overwrite ? WhenFull::overwrite : WhenFull::drop;
  const std::uint32_t hitch = overwrite ? 40 : 14;
  // Each frame has 2 spans that come 3 frames late, and 2 that come 1 or 3 frames late.
  const auto add = [&](std::uint32_t index, std::uint32_t lag) {
    const auto serial = static_cast<std::uint32_t>(host.last_row().serial - lag);
    if (index >= lag) add_gpu_frame(store, serial, label, 4, when_full);
  };
  for (std::uint32_t index = 0; index < 60; ++index) {
    host.frame(index == hitch ? 80 * ms : 10 * ms);
    add(index, 3);
    add(index, overwrite ? 1 : 3);
  }
  const auto& frozen = host.recorder.frozen_flight();
  CHECK(frozen.spans.accounted_for() > 0);
  CHECK(frozen.spans.accounted_for() < 32);
  CHECK_THAT(host.saved(), contains(fmt::format("gpu_spans={} gpu_spans_dropped={}\n",
                                                frozen.spans.accounted_for(),
                                                32 - frozen.spans.accounted_for())));
}

TEST_CASE_METHOD(GpuFlight, "frames in flight are missing only if they are among the frozen") {
  recorder.gpu().queue_names.intern("graphics");
  recorder.gpu().queues[0].period_ns.store(1);
  recorder.gpu().queues[0].frames_in_flight.store(2);
  frame(60 * ms);
  frames(11, 10 * ms);
  CHECK_THAT(saved(), !contains("frames_missing"));
  frame(60 * ms);
  recorder.freeze_waiting(recorder);
  CHECK_THAT(saved(), contains(" frames_missing=2 "));
}

TEST_CASE_METHOD(Overlay, "live figures are absent until there is something to show") {
  start({.when_full = WhenFull::overwrite});
  CHECK_FALSE(recorder.recent_frames().p50_ns());
  for (unsigned index = 1; index <= 99; ++index) frame(index * ms);
  CHECK_FALSE(recorder.last_window());
  for (unsigned index = 100; index <= 120; ++index) frame(index * ms);

  const auto recent = recorder.recent_frames();
  REQUIRE(recent.intervals_ns().size() == 100);
  CHECK(recent.intervals_ns().front() == 21 * ms);
  CHECK(recent.intervals_ns().back() == 120 * ms);
  CHECK(recent.p50_ns() == 70 * ms);
  CHECK(recent.p99_ns() == 119 * ms);
  CHECK(recorder.last_window()->frames == 100);
  CHECK(recorder.last_window()->max_ms(0) == 100);

  start();
  CHECK(recorder.recent_frames().count == 0);
  CHECK_FALSE(recorder.last_window());
}

TEST_CASE_METHOD(Overlay, "a live pass shows its latest sample until it stops running") {
  start({.when_full = WhenFull::overwrite});
  recorder.live_figures().add_pass(recorder.gpu().labels.intern("shadow"), 380'000);
  char buffer[hud_buffer_size];
  frames(128, ms);
  CHECK(hud_text(buffer, LivePassView(recorder)).text == "PASSES\nshadow 380 us\n");
  frames(32, ms);
  CHECK(hud_text(buffer, LivePassView(recorder)).text.empty());
}

TEST_CASE("overwritten GPU passes leave their frames' own times, and a warning") {
  ScriptedHost<Recorder<FakeClock, 4, gpu::Spans<5>>> host;
  auto& store = host.recorder.gpu();
  const LabelId label = store.labels.intern("main");
  store.queue_names.intern("graphics");
  store.queues[0].period_ns.store(1);
  host.start({.when_full = WhenFull::overwrite});
  const int frames = GENERATE(2, 3);
  for (int frame = 0; frame < frames; ++frame) {
    host.frame(10);
    const auto serial = static_cast<std::uint32_t>(host.last_row().serial);
    add_gpu_frame(store, serial, label, 4);
  }
  host.recorder.stop();
  std::string text;
  REQUIRE(render_capture([&](std::string_view piece) { text += piece; }, host.recorder));
  CHECK_THAT(text, contains(frames == 2 ? "gpu_spans=4\n" : "gpu_spans=5\n"));
  CHECK_THAT(text, contains("duration_ns\n0\t0\t0\tframe\t"));
  CHECK((text.find("were overwritten, up to frame 0:") != std::string::npos) == (frames == 3));
}
