// How PresentMon's rows become frames: generated and repeated ones, and which row a time is of.
#include "analysis/summary.hpp"
#include "capture_text.hpp"
#include "support/catch.hpp"

using namespace frameledger::analysis;

namespace {

std::string header(const std::string& columns) {
  return "Application,ProcessID,SwapChainAddress," + columns + "\n";
}

template <class... Cells>
std::string row(const Cells&... cells) {
  return "game.exe,7,0x1" + (fmt::format(",{}", cells) + ...) + "\n";
}

/// FrameView's log of frames of 20 ms, each presented `multiplier` times. Frame 50 takes 60 ms more
/// if `has_hitch`.
std::vector<std::string> frameview_rows(int multiplier, bool in_bursts, bool has_hitch = false) {
  std::vector<std::string> rows;
  for (int frame = 0; frame < 100; ++frame) {
    for (int present = 0; present < multiplier; ++present) {
      double ms = !in_bursts ? 20.0 / multiplier : present > 0 ? 0.25 : 20.25 - 0.25 * multiplier;
      if (has_hitch && frame == 50 && present == 0) ms += 60;
      rows.push_back(row(0, ms, 20.0 / multiplier, multiplier));
    }
  }
  return rows;
}

Capture read_frameview(const std::vector<std::string>& rows) {
  std::string text =
      header("Dropped,MsBetweenPresents,MsBetweenDisplayChange,Frame Gen Multiplier");
  for (const std::string& each : rows) text += each;
  return read_text(text);
}

}  // namespace

TEST_CASE("rows with one present time are one present") {
  const std::string extra_type = GENERATE("AMD AFMF", "Application");
  const std::string clock = GENERATE("TimeInMs", "TimeInQPC");
  const int rendered_row = GENERATE(0, 2);
  std::string text =
      header("FrameType," + clock +
             ",MsBetweenPresents,MsInPresentAPI,MsUntilDisplayed,MsCPUBusy,MsGPUBusy");
  for (int present = 0; present < 100; ++present) {
    for (int i = 0; i < 3; ++i) {
      text += i == rendered_row ? row("Application", present * 30, 30, 1, 10 * i + 5, 29, 16)
                                : row(extra_type, present * 30, 30, 1, 10 * i + 5, 0, 0);
    }
  }
  const Capture capture = read_text(text);
  const Summary summary = summarize(capture);
  CHECK(capture.frames() == 100);
  CHECK(summary.seconds == Approx(3));
  CHECK(summary.gpu.value().busy.value().mean == 16e6);
  CHECK(summary.display.value().shown_fps == Approx(100));
  CHECK(summary.display->interval.value().mean == 10e6);
  CHECK(capture.warnings.empty());
}

TEST_CASE("with FrameTime, the further rows of a present have none") {
  std::string text = header("FrameType,CPUStartTime,FrameTime,GPUBusy,DisplayedTime");
  for (int frame = 0; frame < 100; ++frame) {
    text += row("Application", frame * 20, 0, 0, 10) + row("Application", frame * 20, 20, 16, 10);
  }
  const Capture capture = read_text(text);
  CHECK(capture.frames() == 100);
  CHECK(summarize(capture).display.value().shown_fps == Approx(100));
  CHECK(capture.warnings.empty());
}

TEST_CASE("times that a spreadsheet rounded do not make one present of several") {
  const std::string columns = header("TimeInQPC,MsBetweenPresents");
  CHECK(read_text(columns + row("2.46696E+12", 10) + row("2.46696E+12", 10)).frames() == 2);
  CHECK(read_text(columns + row("12:03.5", 10.01) + row("12:03.5", 10.02)).frames() == 2);
  std::string repeated = header("TimeInQPC,MsBetweenPresents,MsCPUBusy");
  for (const double ms : {10.01, 10.02}) repeated += row("2.4E+12", ms, 0) + row("2.4E+12", ms, 9);
  CHECK(read_text(repeated).frames() == 2);
}

TEST_CASE("a long Present is the cause of the interval that holds it") {
  const bool ends_at_call = GENERATE(true, false);
  std::string text = header(std::string(ends_at_call ? "MsBetweenPresents" : "FrameTime") +
                            ",MsInPresentAPI,MsCPUWait");
  for (int frame = 0; frame < 300; ++frame) {
    const int present_ms = frame == 150 ? 61 : 1;
    text += row(frame == (ends_at_call ? 151 : 150) ? 70 : 10, present_ms, present_ms);
  }
  const Capture capture = read_text(text);
  const Summary summary = summarize(capture);
  REQUIRE(summary.hitches.size() == 1);
  CHECK(summary.hitches[0].phase == "present");
  CHECK((*capture.times("cpu_wait"))[summary.hitches[0].row] == 61'000'000);
}

TEST_CASE("a rendered frame takes in the generated presents before it") {
  std::string text = header("FrameType,MsBetweenPresents,MsCPUBusy");
  for (int frame = 0; frame < 100; ++frame) {
    text += row("Application", 10, frame == 51 ? 79 : 19);
    text += row("Intel XeSS-FG", frame == 50 ? 70 : 10, 0);
  }
  const Capture capture = read_text(text);
  CHECK(capture.interval_ns()[0] == 20'000'000);
  CHECK(capture.interval_ns()[51] == 80'000'000);
  CHECK((*capture.times("cpu_busy"))[51] == 79'000'000);
}

TEST_CASE("display intervals add up to the capture, whichever row carries them") {
  // The last frame of each three reaches the screen with the first, or 10 ms after it.
  const int last_until_ms = GENERATE(5, 15);
  std::string text = header("MsBetweenPresents,MsBetweenDisplayChange,MsUntilDisplayed");
  for (int i = 0; i < 300; ++i) {
    text += row(10, 35 - last_until_ms, 25) + row(10, 30, "NA") + row(10, 0, last_until_ms);
  }
  const Capture capture = read_text(text);
  const Summary summary = summarize(capture);
  const auto interval = summary.display.value().interval.value();
  CHECK(static_cast<double>(interval.samples) * interval.mean == Approx(9e9));
  CHECK(summary.display->not_shown == 300);
}

TEST_CASE("FrameView's multiplier tells rendered frames from shown ones") {
  const int multiplier = GENERATE(1, 2, 3, 4);
  const bool in_bursts = GENERATE(true, false);
  const bool has_hitch = GENERATE(false, true);
  const int cut_rows = GENERATE(0, 1);
  CAPTURE(multiplier, in_bursts, has_hitch, cut_rows);
  std::vector<std::string> rows = frameview_rows(multiplier, in_bursts, has_hitch);
  rows.erase(rows.begin(), rows.begin() + cut_rows);
  const Capture capture = read_frameview(rows);
  const Summary summary = summarize(capture);
  CHECK(summary.fps.value() == Approx(has_hitch ? 48.5 : 50).epsilon(0.01));
  CHECK(summary.display.value().shown_fps == Approx(multiplier * *summary.fps).epsilon(0.02));
  REQUIRE(summary.hitches.size() == (has_hitch ? 1 : 0));
  if (has_hitch) CHECK(summary.hitches[0].interval_ns == Approx(80e6));
}

TEST_CASE("a burst that lacks a row, or a change of multiplier, makes no hitch") {
  std::vector<std::string> rows = frameview_rows(GENERATE(2, 4), true);
  rows.erase(rows.begin() + 41);
  for (const int multiplier : {1, 3}) {
    const std::vector<std::string> later = frameview_rows(multiplier, true);
    rows.insert(rows.end(), later.begin(), later.end());
  }
  const Capture capture = read_frameview(rows);
  CHECK(capture.frames() == 300);
  CHECK(summarize(capture).hitches.empty());
}
