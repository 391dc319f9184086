#include "analysis/limits.hpp"
#include "analysis/summary.hpp"
#include "capture_text.hpp"
#include "json_text.hpp"
#include "support/catch.hpp"

using namespace frameledger::analysis;

namespace {

template <class Row>
std::string csv(std::string header, int rows, Row row) {
  for (int i = 0; i < rows; ++i) header += "\n" + row(i);
  return header + "\n";
}

/// 90 frames of 10.5 and 12 ms in turn, of which every third is never shown.
std::string presentmon(int schema) {
  const std::array<const char*, 3> headers = {
      "SyncInterval,Dropped,TimeInSeconds,msInPresentAPI,msBetweenPresents,msUntilDisplayed,"
      "msBetweenDisplayChange,msUntilRenderStart,msGPUActive",
      "SyncInterval,FrameType,FrameTime,CPUBusy,CPUWait,GPUTime,GPUBusy,DisplayedTime",
      "SyncInterval,FrameType,MsBetweenPresents,MsBetweenDisplayChange,MsInPresentAPI,"
      "MsUntilDisplayed,MsCPUBusy,MsGPUTime,MsGPUBusy"};
  const std::string header =
      "Application,ProcessID,SwapChainAddress," + std::string(headers.at(schema));
  return csv(header, 90, [schema](int i) {
    const double ms = i % 2 == 0 ? 10.5 : 12;
    const bool shown = i % 3 != 0;
    const char* display = shown ? "16.6" : schema == 0 ? "0.0" : "NA";
    if (schema == 0)
      return fmt::format("game,7,0x000000AB,0,{},1.5,0.5,{},{},{},-9.3,4.25", shown ? 0 : 1, ms,
                         display, display);
    if (schema == 1)
      return fmt::format("game,7,0xAB,0,Application,{},9.5,0.5,6.5,4.25,{}", ms, display);
    // The change of display can be unknown for a frame that was shown.
    return fmt::format("game,7,0xAB,0,Application,{},{},0.5,{},9.5,6.5,4.25", ms,
                       i == 1 ? "NA" : display, display);
  });
}

std::string mangohud(double frametime, double fps, double step_ns) {
  return "os,cpu,gpu,ram,kernel,driver,cpuscheduler\nLinux,CPU,Big GPU,1,6,1,\n" +
         csv("fps,frametime,cpu_load,elapsed", 100, [=](int i) {
           return fmt::format("{},{},50,{:.0f}", fps, frametime, (i + 1) * step_ns);
         });
}

std::string json_of(const std::string& text) {
  const Capture capture = read_text(text);
  return to_json(summarize(capture));
}

const std::string short_header = "Application,ProcessID,SwapChainAddress,MsBetweenPresents";

}  // namespace

TEST_CASE("the three PresentMon schemas give the same figures") {
  const Capture capture = read_text(presentmon(GENERATE(0, 1, 2)), {.process = "7:0xab"});
  const Summary summary = summarize(capture);
  CHECK(capture.frames() == 90);
  CHECK(summary.fps.value() == Approx(88.8889));
  CHECK(summary.phases.front().statistics.p99 == 12'000'000);
  CHECK(summary.gpu.value().busy.value().mean == 4'250'000);
  CHECK(summary.display.value().not_shown == 30);
  CHECK(summary.display->interval.value().mean == 16'600'000);
}

TEST_CASE("what a format lacks is absent, not 0") {
  const std::string json = json_of(GENERATE(presentmon(1), mangohud(10, 100, 1e7)));
  for (const char* key :
       {"\"outside\"", "\"wait\"", "\"present\"", "\"cpu_work\"", "\"blocked_ms\""}) {
    CHECK_THAT(json, !contains(key));
  }
  CHECK_THAT(json_of(mangohud(10, 100, 1e7)), !contains("\"gpu\""));
}

TEST_CASE("columns are found by name") {
  const auto file = [](const std::string& header, const std::string& row) {
    return json_of(csv(header, 5, [&row](int) { return row; }));
  };
  CHECK(file("New,MsBetweenPresents,SwapChainAddress,Application,ProcessID", "x,10,0x1,a,7") ==
        file(short_header, "a,7,0x1,10"));
  CHECK_THAT(
      refusal("Application,ProcessID,SwapChainAddress,GPUBusy\na,7,0x1,3\n"),
      contains("line 1: no frame-time column: the header needs MsBetweenPresents or FrameTime"));
}

TEST_CASE("an import that a spreadsheet saved again reads the same") {
  const std::string text = GENERATE(presentmon(0), presentmon(2), mangohud(12.5, 80, 12.5e6));
  for (const std::string& again :
       {"\xEF\xBB\xBF" + replaced(text, "\n", "\r\n"), resaved(text, ',', '\t'),
        resaved(text, ',', ',', "\""), replaced(resaved(text, ',', ';'), ".", ","),
        replaced(resaved(text, ',', ',', "\""), ".", ","),
        resaved("Benchmark\n\n" + replaced(text, "\n", "\n\n"), ',', ';'),
        replaced(text, ",", ", "), replaced(text, "\n", "\r"),
        replaced(text, "game,7,", "game,7.0,"),
        replaced(replaced(text, "Between", "BETWEEN"), "fps,frametime", "FPS,FrameTime")}) {
    CAPTURE(again.substr(0, 600));
    CHECK(json_of(again) == json_of(text));
  }
}

TEST_CASE("numbers that could mean two things are refused") {
  const std::string header = replaced(short_header, ",", ";");
  CHECK_THAT(refusal(header + "\na;7;0x1;16.5\na;7;0x1;1,234\n"),
             contains("line 3: bad cell '1,234'"));
  CHECK_THAT(refusal(header + "\na;7;0x1;16,5\na;7;0x1;1.234\n"), contains("both '.' and ','"));
  CHECK(read_text(header + "\na;7;0x1;16.5\na;7;0x1;16,6267\n").interval_ns()[1] == 16'626'700);
  for (const char* sure : {"1.234,5", "1,234.5", "1 234,5", "1'234.5"}) {
    CHECK(read_text(header + "\na;7;0x1;" + sure + "\n").interval_ns()[0] == 1'234'500'000);
  }
  CHECK_THAT(refusal(header + "\na;7;0x1;1,234\na;7;0x1;1,234,567\n"),
             contains("both '.' and ','"));
  CHECK_THAT(refusal(header + "\na;7;0x1;12.34,5\n"), contains("no thousands separator"));
  CHECK_THAT(refusal(short_header + "\na,7,0x1,16,5\n"), contains("line 2: bad cell"));
}

TEST_CASE("a process name may hold the separator") {
  const Capture capture =
      read_text(short_header + "\nHello, world.exe,7,0x1,10\n", {.process = "hello, world"});
  CHECK(capture.interval_ns()[0] == 10'000'000);
}

TEST_CASE("streams are listed, and never pooled") {
  const std::string text = csv(short_header, 100, [](int i) -> std::string {
    if (i < 2) return fmt::format("helper.exe,{},0x0,100", 20 + i);
    if (i == 2) return "game.exe,7,0x0,100";
    return i % 3 == 0 ? "game.exe,7,0xA,10" : "dwm.exe,1,0xB,16";
  });
  CHECK_THAT(refusal(text), contains("5 streams") && contains("dwm.exe") && contains("--process"));
  for (const char* process : {"game.exe", "GAME", "7", "7:0x000a"}) {
    const Capture capture = read_text(text, {.process = process});
    CHECK(capture.frames() == 33);
    CHECK(summarize(capture).fps.value() == Approx(100));
  }
  CHECK_THAT(read_text(text, {.process = "7"}).warnings.at(0), contains("2 swapchains"));
  CHECK_THAT(read_text("ProcessID,FrameTime\n7,10\n").warnings.at(0),
             contains("may mix several streams"));
  CHECK(read_text(text, {.process = "7:0x0"}).frames() == 1);
  CHECK_THAT(refusal(text, {.process = "helper.exe"}), contains("several processes"));
  CHECK_THAT(refusal(text, {.process = "other"}), contains("no stream is from 'other'"));
  CHECK_THAT(refusal(csv(short_header, limits::streams + 1,
                         [](int i) { return fmt::format("a,{},0x0,1", i); })),
             contains("more streams than the limit"));
}

TEST_CASE(
    "too many rows are refused before they are parsed, and a few less are read from the start") {
  const std::string start = "fps,frametime\n100,10\n";
  CHECK_THAT(refusal(start + std::string(limits::import_rows, '\n')),
             contains("line 1: more rows than the limit"));
  CHECK(read_text(start + std::string(limits::import_rows * 2 / 3, '\n') + "50,20\n").frames() ==
        2);
}

TEST_CASE("values that are no numbers do not spread") {
  const std::string header = short_header + ",MsGPUBusy,MsCPUBusy";
  const Capture capture =
      read_text(header +
                "\na,7,0x1,10,4,NA\na,7,0x1,10,NA,NA\na,7,0x1,10,6,NA\n"
                "a,7,0x1,nan,9,NA\na,7,0x1,inf,9,NA\na,7,0x1,0,9,NA\na,7,0x1,-1,9,NA\n");
  const Summary summary = summarize(capture);
  CHECK(capture.frames() == 3);
  CHECK(capture.counter("rejected_rows") == 4);
  CHECK(summary.gpu.value().busy.value().mean == 5e6);
  CHECK(summary.gpu->busy->samples == 2);
  CHECK(summary.details.empty());

  const Capture unavailable = read_text(header + "\na,7,0x1,10,NA,1\n");
  CHECK_FALSE(summarize(unavailable).gpu);
  CHECK_THAT(unavailable.warnings.at(0), contains("GPU busy time is unavailable"));
}

TEST_CASE("the machine's uptime is no frame") {
  const std::string first = GENERATE("0", "1000000000");
  const Capture capture = read_text(csv(short_header + ",TimeInSeconds", 101, [&first](int i) {
    return fmt::format("a,7,0x1,{},{:.2f}", i == 0 ? first : "10", 1e6 + i * 0.01);
  }));
  CHECK(capture.frames() == 100);
  CHECK(totals(capture.interval_ns()).max == 10'000'000);
}

TEST_CASE("generated frames are shown, but not rendered") {
  const int first_rendered = GENERATE(0, 1);
  const Capture capture =
      read_text(csv(short_header + ",FrameType,MsGPUBusy,MsUntilDisplayed,MsBetweenDisplayChange",
                    200, [=](int i) {
                      return fmt::format("a,7,0x1,8.333,{},5,8.333",
                                         i % 2 == first_rendered ? "Application,13" : "AMD AFMF,2");
                    }));
  const Summary summary = summarize(capture);
  CHECK(capture.frames() == 100);
  CHECK(summary.fps.value() == Approx(60).epsilon(1e-3));
  CHECK(summary.display.value().shown_fps == Approx(120).epsilon(1e-3));
  CHECK(summary.display->generated == 100);
  CHECK(summary.gpu.value().busy.value().mean == 13e6);
}

TEST_CASE("presents and displays are two series") {
  const std::string text =
      csv(short_header + ",MsUntilDisplayed,MsBetweenDisplayChange", 100,
          [](int i) { return fmt::format("a,7,0x1,{},5,8.333", i % 2 == 0 ? 1 : 15.667); });
  const Capture capture = read_text(text);
  CHECK(summarize(capture).pacing.present_difference.value() == Approx(14.667e6));
  CHECK(summarize(capture).pacing.display_difference.value() == 0);
  const Capture later = read_text(text, {.skip_seconds = 0.41});
  CHECK(summarize(later).display.value().shown == 50);
}

TEST_CASE("an import that is cut in a row needs --partial") {
  const std::string whole = presentmon(2);
  const std::string cut = whole.substr(0, whole.size() - 15);
  CHECK_THAT(refusal(cut), contains("line 91: the file is cut"));
  CHECK(read_text(cut, {.partial = true}).frames() == 89);
  CHECK_THAT(read_text(whole.substr(0, whole.size() - 1)).warnings.at(0), contains("no newline"));
}

TEST_CASE("MangoHud's units are told apart") {
  const std::string text =
      GENERATE(mangohud(16.667, 60, 16'667'000), mangohud(16667, 60, 16'667'000),
               replaced(mangohud(16667, 60, 16'667'000), ",16667,", ",1.6667e+04,"),
               "v1\n0.8.0\n-----SYSTEM INFO-----\n" +
                   replaced(mangohud(16.667, 60, 16'667'000), "fps,", "---FRAME METRICS---\nfps,"));
  const Capture capture = read_text(text);
  CHECK(capture.interval_ns()[0] == 16'667'000);
  CHECK(capture.note("device") == "Big GPU");
  CHECK(capture.warnings.empty());

  const Capture oldest = read_text("fps,cpu_load,elapsed\n50,1,20000\n50,1,40000\n50,1,60000\n");
  CHECK(oldest.interval_ns()[0] == 20'000'000);
  CHECK_FALSE(oldest.sampled);
  CHECK_THAT(refusal("0.1% Min FPS,1% Min FPS,Average FPS\n1,2,3"), contains("MangoHud's summary"));
}

TEST_CASE("a sampled log is not taken for every frame") {
  const Capture capture = read_text(mangohud(10, 100, 1e8));
  const Summary summary = summarize(capture);
  CHECK_THAT(summary.warnings.at(0), contains("about 10% of the frames are present"));
  CHECK(summary.seconds == Approx(10));
  CHECK(summary.fps.value() == Approx(100));
  CHECK(summary.windows.size() == 2);
  CHECK_FALSE(summary.pacing.interval_difference);
}

TEST_CASE("a file that holds no frames is refused as what it is, with advice only if that fits") {
  const auto [text, message] = GENERATE(table<std::string, std::string>({
      {"TimeStamp,Application,Log Name,GPU0,Avg FPS\n1,a,b,c,4\n", "this is FrameView's summary"},
      {"Duration,Total Frames,Average FPS,Minimum FPS\n1,2,3,4\n", "this is PresentMon's summary"},
      {std::string("PK\x03\x04\0", 5), "a zip archive. Unpack it or, if it is a workbook"},
      {std::string("\x1F\x8B\x08\0", 4), "compressed. Unpack it"},
      {std::string("\177ELF\0", 5), "with a byte-order mark."},
      {short_header + "\n", "only a header"},
      {short_header + "\na,7,0x1,0\n", "no row has a frame time above 0"},
      {short_header + "\na,7,0x1,ms\n", "not a number. Keep only rows of frames."},
      {"ProcessID,FrameTime\n7,1,5\n", "If its numbers hold commas"},
      {"ProcessID;FrameTime\n7;1;5\n", "but the header has 2."},
  }));
  CHECK_THAT(refusal(text), contains(message));
}
