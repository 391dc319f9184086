#include <random>

#include "analysis/summary.hpp"
#include "capture_text.hpp"
#include "frameledger/row.hpp"
#include "support/catch.hpp"

using namespace frameledger::analysis;

namespace {

Verdict verdict_of(const CaptureText& text) {
  const Capture capture = text.read();
  return summarize(capture).verdict;
}

std::string limit_of(const TestFrame& frame, std::vector<std::string> notes = {}) {
  const Verdict verdict = verdict_of(CaptureText{std::move(notes)}.add(frame, 240));
  UNSCOPED_INFO(verdict.reason);
  return std::string(name_of(verdict.limited_by));
}

const std::vector<std::string> fifo_60 = {"present_mode: fifo", "refresh_hz: 60"};

std::string thread_note(double running, bool presenting = true) {
  return fmt::format(
      "thread_cpu: first_frame=0 frames=240 wall_ns=1000000 cpu_ns={:.0f} presenting={} tid={} "
      "name=a thread",
      running * 1e6, presenting ? 1 : 0, presenting ? 1 : 2);
}

}  // namespace

TEST_CASE("the block may be in any call, and the display is still the limit") {
  const std::vector<std::string> notes(fifo_60.begin(), fifo_60.begin() + GENERATE(0, 1, 2));
  CHECK(limit_of({.prepare = 2, .wait = 14.667, .gpu = 3}, notes) == "display");
  CHECK(limit_of({.prepare = 2, .present = 14.667, .gpu = 3}, notes) == "display");
  CHECK(limit_of({.outside = 14.667, .prepare = 2, .more = {{"outside_wait", 14.667}}, .gpu = 3},
                 notes) == "display");
  CHECK(limit_of({.prepare = 2, .present = 14.667}, notes) == "display");
  CHECK(limit_of({.prepare = 8, .wait = 8.667, .gpu = 8.6}, notes) == "display");
}

TEST_CASE("a fence wait with no GPU time cannot be told, and the verdict says what would") {
  const Verdict verdict = verdict_of(CaptureText{fifo_60}.add({.prepare = 2, .wait = 14.667}, 240));
  CHECK(verdict.limited_by == Limit::unknown);
  CHECK_THAT(verdict.reason, contains("14.67 ms") && contains("GPU timing"));
}

TEST_CASE("the verdict gives its figures and the headroom") {
  const Verdict verdict =
      verdict_of(CaptureText{fifo_60}.add({.prepare = 2, .wait = 14.667, .gpu = 3}, 240));
  CHECK_THAT(verdict.reason, contains("60 Hz") && contains("2.00 ms") && contains("3.00 ms"));
  CHECK(verdict.cpu_headroom_ns.value() == Approx(14.667e6));
  CHECK(verdict.gpu_headroom_ns.value() == Approx(13.667e6));
}

TEST_CASE("a capture whose calls were not hooked is not taken to be limited by the CPU") {
  const TestFrame frame{.prepare = 16.667, .presents = 0};
  CHECK(limit_of(frame) == "cpu");
  CHECK(limit_of(frame, {std::string("warning: ") + frameledger::no_calls_warning}) == "unknown");
}

TEST_CASE("a long present alone is not the display") {
  CHECK(limit_of({.prepare = 1, .present = 6.3}, {"present_mode: fifo"}) == "unknown");
  CHECK(limit_of({.prepare = 1, .present = 6.3, .gpu = 5.5}, {"present_mode: fifo"}) == "gpu");
  CHECK(limit_of({.prepare = 2, .present = 14.667, .gpu = 3}, {"present_mode: immediate"}) ==
        "unknown");
  CHECK(limit_of({.prepare = 2, .wait = 14.667, .presents = 0, .gpu = 3}) == "unknown");
}

TEST_CASE("a busy GPU is the limit, even at a rate that a display could have") {
  CHECK(limit_of({.prepare = 2, .wait = 8, .gpu = 9.9}) == "gpu");
  CHECK(limit_of({.prepare = 2, .wait = 8, .gpu = 7.9}) == "gpu");
  CHECK(limit_of({.prepare = 2, .wait = 14.667, .gpu = 16.5, .spans = {{"a", 7}, {"b", 9}}}) ==
        "gpu");
  CHECK(limit_of({.prepare = 2, .present = 23, .gpu = 24.8}, fifo_60) == "gpu");
  CHECK(limit_of({.outside = 11, .prepare = 2, .more = {{"other_wait", 11}}, .gpu = 12.5}) ==
        "gpu");
}

TEST_CASE("a GPU frame that waits for the swapchain image is not taken for a busy GPU") {
  TestFrame frame{.prepare = 2, .wait = 14.667, .gpu = 16.5};
  CHECK(limit_of(frame) == "unknown");
  CHECK(limit_of(frame, {"present_mode: fifo"}) == "display");
  CHECK(limit_of(frame, {"present_mode: immediate"}) == "gpu");
  const Verdict verdict = verdict_of(CaptureText{fifo_60}.add(frame, 240));
  CHECK(verdict.limited_by == Limit::display);
  CHECK_THAT(verdict.reason, contains("16.50 ms may include a wait"));
  CHECK_FALSE(verdict.gpu_headroom_ns);
  frame.spans = {{"scene", 3}};
  CHECK(limit_of(frame) == "display");

  CHECK(limit_of({.prepare = 2, .wait = 14.667, .gpu = 15}) == "display");
  CHECK(limit_of({.prepare = 1, .wait = 5.944, .gpu = 6.9, .spans = {{"blit", 6.8}}},
                 {"present_mode: fifo"}) == "unknown");
  CHECK(limit_of({.prepare = 20, .wait = 13.333, .gpu = 33, .spans = {{"a", 3}}}, fifo_60) ==
        "cpu");
  CHECK(limit_of({.prepare = 3, .wait = 30.333, .gpu = 33, .spans = {{"a", 3}}}, fifo_60) ==
        "unknown");
  CHECK(limit_of({.prepare = 3, .wait = 30.333, .gpu = 33, .spans = {{"a", 25}}}, fifo_60) ==
        "gpu");
}

TEST_CASE("a driver that blocks in a submit is not taken for CPU work or for sleep") {
  const TestFrame vsync{.prepare = 2, .submit = 14.667, .gpu = 3};
  CHECK(limit_of(vsync) == "display");
  CHECK(limit_of(vsync, {thread_note(0.13)}) == "display");
  CHECK(limit_of(vsync, {thread_note(0.99)}) == "cpu");
  CHECK(limit_of({.prepare = 2, .submit = 14.667}) == "unknown");
  CHECK(limit_of({.prepare = 2, .submit = 23, .gpu = 24.8}) == "gpu");
  CHECK(limit_of({.prepare = 2, .submit = 23, .gpu = 3}) == "cpu");
}

TEST_CASE("work that never waits is the CPU") {
  CHECK(limit_of({.prepare = 19, .present = 1}) == "cpu");
  CHECK(limit_of({.prepare = 16.467, .present = 0.2, .gpu = 3}, fifo_60) == "cpu");
  CHECK(limit_of({.prepare = 20, .gpu = 19}) == "cpu");
  CHECK(limit_of({.prepare = 7, .wait = 4, .gpu = 3.9}) == "cpu");
  CHECK(limit_of({.prepare = 7, .wait = 6}) == "unknown");
}

TEST_CASE("at half the refresh rate, the limit is whatever misses a refresh") {
  CHECK(limit_of({.prepare = 3, .wait = 30.333, .gpu = 20}, fifo_60) == "gpu");
  CHECK(limit_of({.prepare = 20, .wait = 13.333, .gpu = 3}, fifo_60) == "cpu");
  CHECK(limit_of({.prepare = 3, .wait = 30.333, .gpu = 4}, fifo_60) == "display");
  CHECK(limit_of({.prepare = 10, .present = 6.667, .presents = 2, .gpu = 4}, {"refresh_hz: 120"}) ==
        "display");
}

TEST_CASE("time between callbacks is work or sleep only on evidence") {
  const TestFrame frame{.outside = 11, .prepare = 2, .gpu = 1};
  CHECK(limit_of(frame) == "unknown");
  CHECK(limit_of(frame, {thread_note(0.98)}) == "cpu");
  CHECK(limit_of(frame, {thread_note(0.14)}) == "pacing");
  CHECK(limit_of(frame, {thread_note(0.14), thread_note(0.97, false)}) == "cpu");
  CHECK(limit_of({.outside = 11, .prepare = 2, .more = {{"sleep", 10.9}}}) == "pacing");
  CHECK(limit_of({.outside = 11, .prepare = 2, .more = {{"sleep", 0.1}}}) == "cpu");
  CHECK(limit_of({.outside = 11, .prepare = 2, .more = {{"scope_physics", 10.9}}}) == "cpu");
  CHECK(limit_of({.outside = 1, .prepare = 12}, {thread_note(0.1)}) == "pacing");
}

TEST_CASE("a player that paces itself at 60 Hz is not taken for the display") {
  const std::string asleep = replaced(thread_note(0.12), "tid=", "looks=40 asleep=21 tid=");
  CHECK(limit_of({.outside = 8.667, .prepare = 1, .present = 7, .gpu = 6},
                 {"present_mode: fifo", asleep}) == "pacing");
}

TEST_CASE(
    "a limiter shows in callbacks that start evenly, and a starved thread is not taken for one") {
  std::minstd_rand random(3);
  CaptureText limited;
  CaptureText working;
  CaptureText starved{{thread_note(0.3)}};
  double last_callback = 3;
  for (int i = 0; i < 240; ++i) {
    const double callback = 2 + static_cast<double>(random() % 2000) / 1000;
    limited.add({.outside = 14 - std::exchange(last_callback, callback), .prepare = callback});
    working.add({.outside = 11, .prepare = callback});
    starved.add({.outside = 3 + static_cast<double>(random() % 20), .prepare = callback});
  }
  CHECK(verdict_of(limited).limited_by == Limit::pacing);
  CHECK(verdict_of(working).limited_by == Limit::unknown);
  CHECK(verdict_of(starved).limited_by == Limit::unknown);
  starved.notes = {replaced(thread_note(0.1), "tid=", "queued_ns=880000 tid=")};
  CHECK(verdict_of(starved).limited_by == Limit::cpu);
  starved.notes = {replaced(thread_note(0.3), "tid=", "queued_ns=1000 tid=")};
  CHECK(verdict_of(starved).limited_by == Limit::unknown);  // Blocked is not asleep.
  starved.notes = {replaced(thread_note(0.3), "tid=", "queued_ns=1000 looks=40 asleep=27 tid=")};
  CHECK(verdict_of(starved).limited_by == Limit::pacing);
}

TEST_CASE("one long stall does not decide the verdict, but a regular wait does") {
  const TestFrame usual{.prepare = 2, .wait = 14.667, .gpu = 3};
  const Verdict stalled =
      verdict_of(CaptureText().add(usual, 100).add({.prepare = 3000}).add(usual, 20));
  CHECK(stalled.limited_by == Limit::display);
  CaptureText batches;
  for (int i = 0; i < 30; ++i)
    batches.add({.prepare = 1, .gpu = 7}, 7).add({.prepare = 1, .wait = 50, .gpu = 7});
  CHECK(verdict_of(batches).limited_by == Limit::gpu);
  CHECK(verdict_of(batches).load.frames == 240);
}

TEST_CASE("a limit that changes is given for each window") {
  CaptureText text;
  text.add({.prepare = 25, .gpu = 3}, 200).add({.prepare = 2, .wait = 38, .gpu = 39}, 252);
  const Capture capture = text.read();
  const Summary summary = summarize(capture);
  CHECK(summary.verdict.limited_by == Limit::gpu);
  CHECK(summary.windows.at(0).limited_by == Limit::cpu);
  REQUIRE(summary.limit_changes.size() == 2);
  CHECK(summary.limit_changes[1].rows.first == 200);
  CHECK(summary.limit_changes[1].rows.last == 452);
}

TEST_CASE("an import's verdict goes only as far as its data") {
  const auto limit = [](const char* sync_frame_gpu) {
    std::string text = "ProcessID,SyncInterval,MsBetweenPresents,MsGPUBusy\n";
    for (int i = 0; i < 240; ++i) text += fmt::format("1,{}\n", sync_frame_gpu);
    const Capture capture = read_text(text);
    return summarize(capture).verdict.limited_by;
  };
  CHECK(limit("0,12,11.8") == Limit::gpu);
  CHECK(limit("1,16.667,4") == Limit::display);
  CHECK(limit("0,16.667,4") == Limit::unknown);
  CHECK(limit("1,16.667,NA") == Limit::unknown);
}
