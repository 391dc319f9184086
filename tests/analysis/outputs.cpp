#include <algorithm>
#include <nlohmann/json.hpp>

#include "analysis/derive.hpp"
#include "analysis/text.hpp"
#include "analysis/write/export.hpp"
#include "analysis/write/report.hpp"
#include "analysis/write/text_buffer.hpp"
#include "capture_text.hpp"
#include "full_text.hpp"
#include "json_text.hpp"
#include "support/catch.hpp"

using namespace frameledger::analysis;
using nlohmann::json;

namespace {

template <class Write>
std::string written(const Capture& capture, Write write) {
  std::string text;
  write(capture, [&text](std::string_view piece) { text += piece; }, {});
  return text;
}

const std::vector<std::string> awkward = {"a\"b", "a\tb", "a\nb",    "a,b",       "</script><b>",
                                          "=1+1", "\xFF", "\x1b[2J", "\xC2\x9BJ", "影{}"};

/// Each awkward name is a pass, a scope and a note, and is blamed for a hitch.
Capture awkward_capture(double prepare_ms = 10) {
  CaptureText text;
  for (const std::string& name : awkward) {
    const std::string cell = escaped(name);
    text.notes.push_back(fmt::format("{}: {}",
                                     name[0] == '<'      ? "device"
                                     : name[0] == '\x1b' ? "warning"
                                                         : "other",
                                     cell));
    text.add({.prepare = prepare_ms, .gpu = 2, .spans = {{cell, 1}}}, 9);
    text.add({.prepare = 50, .more = {{"scope_" + cell, 40}}});
  }
  return text.read();
}

}  // namespace

TEST_CASE("the JSON has the keys that other programs rely on") {
  CaptureText text;
  text.add({.outside = 1, .prepare = 2, .wait = 7, .gpu = 9.5, .spans = {{"shadow", 3}}}, 50);
  text.frames[20].prepare = 32;
  const Capture capture = text.read();
  const json out = json::parse(to_json(summarize(capture, 144)));
  CHECK(out.at("frames") == 50);
  CHECK(out.at("seconds").get<double>() == Approx(0.53));
  CHECK(out.at("fps").get<double>() == Approx(50 / 0.53));
  CHECK(out.at("phases").size() == 9);
  CHECK(out.at("phases").at("prepare") ==
        json{{"samples", 50}, {"mean_ms", 2.6}, {"p50_ms", 2}, {"p99_ms", 32}, {"max_ms", 32}});
  const json& presentation = out.at("presentation");
  CHECK(presentation.at("completion_intervals_over_20ms") == 1);
  CHECK(presentation.at("completion_intervals_over_25ms") == 1);
  CHECK(presentation.at("estimated_extra_60hz_intervals") == 1);
  CHECK(presentation.at("estimated_extra_refresh_intervals") == 5);
  CHECK_THAT(presentation.at("limitation").get<std::string>(), contains("not vblank counts"));
  CHECK(out.at("slowest_frames").size() == 10);
  CHECK(out.at("slowest_frames").at(0).at("frame") == 20);
  CHECK(out.at("slowest_frames").at(0).at("prepare_ns") == 32'000'000);
  CHECK(out.at("gpu").at("frame").at("p99_ms") == 9.5);
  CHECK(out.at("gpu").at("passes").at(0).at("name") == "shadow");
  CHECK(out.at("gpu").at("passes").at(0).at("samples") == 50);
  CHECK(out.at("hitches").at(0).at("frame") == 20);
  CHECK(out.at("hitches").at(0).at("interval_ms") == 40);
  CHECK(out.at("hitches").at(0).at("phase") == "prepare");
  CHECK(out.at("verdict").at("limited_by") == "gpu");

  const Capture base = CaptureText().add({.prepare = 10}, 50).read();
  CHECK_FALSE(json::parse(to_json(summarize(base))).contains("gpu"));
  const json change = json::parse(
      to_json(compare(Runs(base), Runs(CaptureText().add({.prepare = 10, .end = 1}, 50).read()))));
  CHECK(change.at("change_percent").get<double>() == Approx(10));
  CHECK(change.at("regressed") == true);
  CHECK(change.at("cause") == "end");
}

TEST_CASE("awkward names stay text in JSON and in a trace") {
  const Capture capture = awkward_capture();
  const std::string text = to_json(summarize(capture));
  const json passes = json::parse(text).at("gpu").at("passes");
  REQUIRE(passes.size() == awkward.size());
  for (std::size_t i = 0; i < awkward.size(); ++i) {
    CHECK(passes[i].at("name") == (awkward[i] == "\xFF" ? "\xEF\xBF\xBD" : awkward[i]));
  }
  CHECK_THAT(text, !contains("\x1b") && !contains("\xC2\x9B"));
  const json events = json::parse(written(capture, write_trace)).at("traceEvents");
  CHECK(std::count_if(events.begin(), events.end(),
                      [](const json& event) { return event.at("ph") == "X"; }) == 100 + 2 * 90);
}

TEST_CASE("awkward names stay text on a terminal and on a page") {
  const Capture base = awkward_capture();
  const Capture changed = awkward_capture(12);
  const Comparison comparison = compare(Runs(base), Runs(changed));
  for (const std::string& text : {full_text(summarize(base)), full_text(comparison)}) {
    CHECK_THAT(text,
               contains("a\\nb") && contains("\\x1b[2J") && contains("影{}") && contains("\\xff"));
    CHECK_THAT(text,
               !contains("\x1b") && !contains("\t") && !contains("\xC2\x9B") && !contains("\xFF"));
  }
  for (const std::string& html :
       {to_html(summarize(base)), to_html(comparison, summarize(base), summarize(changed))}) {
    CHECK_THAT(html, contains("&lt;/script&gt;&lt;b&gt;") && contains("a&quot;b"));
    CHECK_THAT(html,
               !contains("</script") && !contains("<b>") && !contains("\xFF") && !contains("\x1b"));
  }
}

TEST_CASE("awkward names stay one cell of CSV, and never a formula") {
  const Capture capture = awkward_capture();
  const std::string spans = written(capture, write_spans_csv);
  CHECK(std::count(spans.begin(), spans.end(), '\n') == 1 + 2 * 90);
  CHECK_THAT(spans, contains(",\"a,b\",") && contains(",\\x3d1+1,") && contains(",a\\x22b,"));
  const std::string frames = written(capture, write_frames_csv);
  CHECK(std::count(frames.begin(), frames.end(), '\n') == 1 + 100);
  CHECK_THAT(frames, contains(",\"scope_a,b_ns\","));
}

TEST_CASE("the CSV has a row for each frame, and leaves what is unknown empty") {
  const Capture capture =
      CaptureText().add({.prepare = 1, .wait = 2, .gpu = 2}).add({.outside = 1}).read();
  CHECK(written(capture, write_frames_csv) ==
        "frame,interval_ns,outside_ns,texture_ns,prepare_ns,end_ns,submit_ns,present_ns,wait_ns,"
        "present_interval_ns,present_calls,start_ns,cpu_work_ns,gpu_frame_ns,gpu_busy_ns\n"
        "0,3000000,0,0,1000000,0,0,0,2000000,3000000,1,0,1000000,2000000,2000000\n"
        "1,1000000,1000000,0,0,0,0,0,0,1000000,1,3000000,1000000,,\n");
}

TEST_CASE("a trace gives phases as totals, and GPU work that overlaps a track of its own") {
  CaptureText text;
  text.add({.outside = 1.000001,
            .prepare = 19,
            .gpu = 13,
            .spans = {{"A", 6, 1, 0}, {"B", 6, 1, 4}, {"C", 1, 1, 12}}});
  std::map<std::string, json> events;
  const json trace = json::parse(written(text.read(), write_trace));
  for (const json& event : trace.at("traceEvents")) events[event.at("name")] = event;
  CHECK(events.at("frame").at("dur") == 20000.001);
  CHECK(events.at("phases (ns)").at("args").at("prepare") == 19'000'000);
  CHECK(events.count("prepare") == 0);
  CHECK(events.at("A").at("tid") == events.at("GPU frame").at("tid"));
  CHECK(events.at("C").at("tid") == events.at("GPU frame").at("tid"));
  CHECK(events.at("B").at("tid") != events.at("A").at("tid"));
  CHECK_THAT(events.at("thread_name").dump(), contains("start times are a guess"));
}

TEST_CASE("a trace leaves out a counter's value only where it stays 0") {
  CaptureText text;
  for (const double ms : {0.0, 0.0, 1.0, 1.0, 0.0, 0.0}) {
    text.add({.prepare = 2, .more = {{"pipeline", ms}}});
  }
  const json trace = json::parse(written(text.read(), write_trace));
  std::map<double, std::int64_t> values;
  for (const json& event : trace.at("traceEvents")) {
    if (event.at("name") != "inside the phases (ns)") continue;
    values[event.at("ts")] = event.at("args").at("pipeline");
  }
  CHECK(values == decltype(values){{0, 0}, {4000, 1'000'000}, {6000, 1'000'000}, {8000, 0}});
}

TEST_CASE("a table on a terminal lines up under names of double width") {
  const Capture capture =
      CaptureText()
          .add({.prepare = 2, .gpu = 2, .spans = {{"影影影影", 1}, {"abcdefgh", 1}}})
          .read();
  CHECK_THAT(full_text(summarize(capture)),
             contains("影影影影      1.000") && contains("abcdefgh      1.000"));
}

TEST_CASE("a distortion that is no number is unknown") {
  CaptureText text{{"gpu_queue_0: distortion_ns=nan"}};
  const Capture capture = text.add({.prepare = 2, .gpu = 2}).read();
  CHECK_THAT(full_text(summarize(capture)), !contains("nan"));
}

TEST_CASE("the report of a million frames is small, and thinning hides no spike") {
  Capture capture;
  capture.format = Format::mangohud;
  Column intervals;
  for (std::int64_t row = 0; row < 1'000'000; ++row) {
    intervals.push_back(row == 777'777        ? 900'000'000
                        : row % 50'000 == 123 ? 30'000'000
                                              : 10'000'000 + row % 977);
  }
  capture.columns.push_back({"interval_ns", intervals});
  derive_columns(capture);
  const std::string html = to_html(summarize(capture));
  CHECK(html.size() < 200'000);
  CHECK_THAT(html,
             contains("<title>frame 777777: 900.0 ms</title>") && contains("run off the scale"));
  for (int row = 123; row < 1'000'000; row += 50'000) {
    CHECK(html.find(fmt::format("<title>frame {}: 30.00 ms</title>", row)) != std::string::npos);
  }
}

TEST_CASE("an export's buffer passes on text of any length, in order") {
  std::string written;
  const Sink sink = [&written](std::string_view text) { written += text; };
  const Progress no_progress;
  TextBuffer buffer(sink, no_progress, 1);
  std::string expected;
  for (const std::size_t size : {200'000U, 200'001U, 200'002U, 900'003U, 4U}) {
    const std::string piece(size, static_cast<char>('a' + size % 10));
    buffer << piece << std::int64_t{7};
    expected += piece + "7";
  }
  buffer.flush();
  const bool is_same = written == expected;  // Too long to print.
  CHECK(is_same);
}
