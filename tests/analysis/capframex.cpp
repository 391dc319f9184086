// CapFrameX's JSON.
#include "analysis/limits.hpp"
#include "analysis/summary.hpp"
#include "capture_text.hpp"
#include "support/catch.hpp"

using namespace frameledger::analysis;

namespace {

std::string run(const std::string& arrays) {
  return R"({"Hash":"x","CaptureData":{)" + arrays +
         R"(},"SensorData2":{"MsBetweenPresents":{"Values":[1,2]}},"RTSSFrameTimes":null})";
}

std::string session(const std::string& runs) {
  return R"({"Hash":"x","Info":{"ProcessName":"game.exe","GPU":"Big GPU","Comment":null},"Runs":[)" +
         runs + "]}";
}

const std::string three_frames = run(
    R"("TimeInSeconds":[0,0.02,0.03],"MsBetweenPresents":[10,20.0,1e1],"MsInPresentAPI":[12,1,1],)"
    R"("MsUntilDisplayed":[5,0,5],"MsBetweenDisplayChange":[10,0,30],"SyncInterval":[0,0,0],)"
    R"("Dropped":[false,false,false],"GpuActive":[4,"NaN",6],"CpuActive":[0,0,0],"PcLatency":null)");

}  // namespace

TEST_CASE("CapFrameX's arrays are read as PresentMon's columns") {
  const std::string text = session(three_frames);
  const Capture capture =
      read_text(GENERATE_COPY(std::string(text), "\xEF\xBB\xBF" + text,
                              replaced(replaced(text, "{", " {\r\n  "), ",", ",\r\n")),
                {.process = "Game"});
  const Summary summary = summarize(capture);
  CHECK(name_of(capture.format) == "capframex");
  CHECK(summary.fps.value() == Approx(75));
  CHECK((*capture.times("present"))[1] == 12'000'000);
  CHECK(summary.gpu.value().busy.value().mean == 5e6);
  CHECK(summary.display.value().not_shown == 1);
  CHECK(capture.note("device") == "Big GPU");
  CHECK(capture.note("present_mode") == "immediate");
  CHECK(capture.times("cpu_busy") == nullptr);
  CHECK(capture.warnings.empty());
  CHECK_THAT(refusal(text, {.process = "other"}), contains("its one stream is from 'game.exe'"));
}

TEST_CASE("an array of zeros was not recorded") {
  const Capture capture = read_text(session(
      run(R"("MsBetweenPresents":[10,10],"TimeInSeconds":[0,0],"MsUntilDisplayed":[0,0],)"
          R"("Dropped":[false,false],"SyncInterval":[0,0],"GpuActive":[0,0],"FrameType":[])")));
  CHECK(capture.frames() == 2);
  CHECK_FALSE(capture.display);
  CHECK(capture.gpu_busy_ns.empty());
  CHECK(capture.note("present_mode").empty());
}

TEST_CASE("CapFrameX's generated frames are not rendered ones") {
  const Capture capture = read_text(session(run(
      R"("MsBetweenPresents":[5,5,5,5],"FrameType":["Intel XeSS-FG","Application","Intel XeSS-FG",null])")));
  CHECK(summarize(capture).fps.value() == Approx(100));
}

TEST_CASE("several runs in one file follow each other, and that is said") {
  const Capture capture = read_text(session(three_frames + "," + three_frames));
  CHECK(capture.frames() == 6);
  CHECK((*capture.times("present"))[3] == absent);
  CHECK_THAT(capture.warnings.at(0), contains("holds 2 runs"));
}

TEST_CASE("JSON on one long line is no line over the limit") {
  std::string values = "10";
  while (values.size() < 2 * limits::line_bytes) values += ",10";
  CHECK(read_text(session(run("\"MsBetweenPresents\":[" + values + "]"))).frames() ==
        (values.size() + 1) / 3);
}

TEST_CASE("bad JSON is refused with its cause") {
  const std::string whole = session(three_frames);
  const auto [text, message] = GENERATE_COPY(table<std::string, std::string>({
      {R"({"traceEvents":[]})", "not a CapFrameX capture"},
      {whole.substr(0, 150), "the file is cut"},
      {replaced(whole, "[12,1,1]", "[12,,1]"), "bad JSON at byte"},
      {replaced(whole, "[12,1,1]", "[12,1]"), "MsInPresentAPI has 2 values"},
      {replaced(whole, "[12,1,1]", R"([12,"x",1])"), "MsInPresentAPI[1]: 'x' is not a number"},
      {replaced(whole, "[12,1,1]", "[[12]]"), "MsInPresentAPI[0]: a list or object"},
      {replaced(whole, "CpuActive", "GpuActive"), "GpuActive twice"},
      {R"({"a":)" + std::string(1000, '['), "nests deeper than the limit"},
  }));
  CHECK_THAT(refusal(text), contains(message));
}

TEST_CASE("a JSON value past the limit is refused") {
  CHECK_THAT(refusal(R"({"a":")" + std::string(limits::json_value_bytes + 300'000, 'x')),
             contains("a value is longer than the limit"));
}
