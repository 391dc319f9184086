// What the HTML page shows. tests/cli/viewers has how it looks in a browser.
#include "analysis/write/report.hpp"
#include "support/catch.hpp"
#include "timeline_text.hpp"

using namespace frameledger::analysis;

namespace {

template <class Text>
std::string page_of(const Text& text) {
  const Capture capture = text.read();
  return to_html(summarize(capture));
}

/// From the first `from` to the next `to`.
std::string part_of(const std::string& html, const std::string& from, const std::string& to) {
  const std::size_t first = html.find(from);
  REQUIRE(first != std::string::npos);
  return html.substr(first, html.find(to, first + from.size()) - first);
}

std::string cause_in(const std::string& html, int number) {
  return part_of(html, fmt::format("id=\"cause-{}\"", number), "</section>");
}

/// The name and time of each bar with this emphasis.
std::vector<std::string> bars_in(const std::string& html, const std::string& emphasis = "culprit") {
  std::vector<std::string> bars;
  const std::string marker = " " + emphasis + "\" style";
  for (std::size_t at = html.find(marker); at != std::string::npos;
       at = html.find(marker, at + 1)) {
    bars.push_back(part_of(html.substr(at), "title=\"", "\"").substr(7));
  }
  return bars;
}

using Bars = std::vector<std::string>;

void add_loading(TimelineText& text, double ms, std::size_t count,
                 const std::string& name = "load") {
  text.add({.prepare = ms + 8},
           {{"update", 0, ms + 2}, {name, 1, ms, 2}, {"draw", ms + 2, 6}, {name, ms + 3, 1, 2}},
           count);
}

/// Everything that a capture can have many of, `size` times.
TimelineText crowded(int size) {
  TimelineText text;
  text.rows.notes = {"start: monotonic_ns=0"};
  const std::string tail(200, '&');
  for (int i = 0; i < size; ++i) {
    text.rows.notes.push_back(fmt::format("thread_{0}: name=t{0}{1}", i, tail));
    text.rows.notes.push_back(
        fmt::format("mark: monotonic_ns={} name=m{}{}", i * 70'000'000LL, i, tail));
    text.add({.prepare = 5}, {{"update", 0, 5}}, 8);
    const double ms = i < 16 ? 60 : 30;
    TestFrame frame{.prepare = ms, .gpu = 4, .spans = {{fmt::format("pass{}", i), 1}}};
    std::vector<TestScope> scopes = {{fmt::format("fault{}{}", i, tail), 0, ms - 5}};
    for (int each = 1; i < 16 && each < size; ++each) {
      scopes.push_back({fmt::format("step{}", each), ms - 5 + 5.0 * each / size, 4.0 / size});
      frame.spans.push_back({fmt::format("pass{}", each), 2.0 / size, 1, 1 + 3.0 * each / size});
    }
    for (int each = 1; i < 16 && each < size; ++each) scopes.push_back({"job", 1, 3, 1, each});
    text.add(frame, scopes);
  }
  return text;
}

}  // namespace

TEST_CASE("the page opens with the causes, and shows each beside an ordinary frame") {
  TimelineText text;
  for (const double ms : {20, 30, 25}) add_loading(text, 1, 40), add_loading(text, ms, 1);
  add_loading(text, 1, 40);
  const std::string html = page_of(text);
  CHECK_THAT(part_of(html, "<h1>", "</section>"),
             contains("3 hitches") && contains("update &gt; load") && contains("72 ms lost") &&
                 contains("href=\"#cause-1\""));
  const std::string cause = cause_in(html, 1);
  CHECK_THAT(cause, contains("Frame 81: <strong>38.00 ms") && contains("<strong>9.00 ms") &&
                        contains("takes 30.00 ms in frame 81, and 1.00 ms in the ordinary frame"));
  // The scope of the same name under another parent is not the culprit.
  CHECK(bars_in(cause) == Bars{"load: 30.00 ms"});
  CHECK(bars_in(cause, "usual") == Bars{"load: 1.00 ms"});
  CHECK(html.find(hitch_definition) > html.find("id=\"figures\""));
}

TEST_CASE("the culprit is drawn however deep it lies, and however many threads are busier") {
  TimelineText text;
  for (const double ms : {2, 30, 2}) {
    std::vector<TestScope> scopes = {{"jobs", 0, ms, 1, 0, "thread_wait"}};
    for (int thread = 4; thread < 40; ++thread)
      scopes.push_back({"busy", 0, ms + 4, 1, thread, "scope", 3});
    for (int depth = 1; depth <= 40; ++depth)
      scopes.push_back({fmt::format("level{}", depth), 0, ms - 0.1, depth, 50});
    text.add({.prepare = ms + 4}, scopes, ms > 2 ? 1 : 40);
  }
  const std::string cause = cause_in(page_of(text), 1);
  CHECK(bars_in(cause) == Bars{"level40: 29.90 ms"});
  CHECK_THAT(cause, contains("29 of the threads") && contains("deepest levels are left out"));
}

TEST_CASE("threads that live for one frame share a track, and idle ones have none") {
  TimelineText text;
  for (int frame = 0; frame < 81; ++frame) {
    const double ms = frame == 40 ? 30 : 4;
    text.rows.notes.push_back(fmt::format("thread_{}: name=helper", 10 + frame));
    text.add({.prepare = ms},
             {{"update", 0, ms}, {"mix", 0, 0.01, 1, 3}, {"job", 0, 2, 1, 10 + frame}});
  }
  const std::string cause = cause_in(page_of(text), 1);
  CHECK(cause.find(">helper<") != std::string::npos);
  CHECK(cause.find(">helper<") == cause.rfind(">helper<"));
  CHECK_THAT(cause, !contains("audio") && contains("1 of the threads"));
}

TEST_CASE("time in no scope is drawn as the culprit") {
  TimelineText text;
  for (const double ms : {1, 30, 1}) {
    text.add({.prepare = ms + 8}, {{"update", 0, 4}, {"draw", 4 + ms, 4}}, ms > 1 ? 1 : 40);
  }
  CHECK(bars_in(cause_in(page_of(text), 1)) == Bars{"in no scope: 30.00 ms"});
}

TEST_CASE("a wait for an earlier frame's pass shows that frame's work") {
  CaptureText text;
  if (GENERATE(false, true)) text.notes = {"gpu_queue_0: placement=calibrated"};
  const TestFrame usual{.prepare = 4, .wait = 4, .gpu = 6, .spans = {{"blur", 5}}};
  text.add(usual, 40).add({.prepare = 4, .wait = 4, .gpu = 36, .spans = {{"blur", 35}}}).add(usual);
  text.add({.prepare = 4, .wait = 34, .gpu = 6, .spans = {{"blur", 5}}}).add(usual, 40);
  const std::string cause = cause_in(page_of(text), 1);
  CHECK(bars_in(cause) == Bars{"blur: 35.00 ms"});
  CHECK_THAT(cause, contains("Frame 42:") && contains("takes 35.00 ms in frame 40"));
}

TEST_CASE("a capture with only totals shows the total that grew") {
  CaptureText text;
  text.add({.prepare = 8}, 40)
      .add({.prepare = 38, .more = {{"pipeline", 29}}})
      .add({.prepare = 8}, 40);
  text.add({.outside = 20, .prepare = 8}).add({.prepare = 8}, 40);
  const std::string html = page_of(text);
  CHECK(bars_in(cause_in(html, 1)) == Bars{"pipeline: 29.00 ms"});
  CHECK(bars_in(cause_in(html, 2)) == Bars{"outside: 20.00 ms"});
  CHECK_THAT(cause_in(html, 2), contains("not in the order of events"));
}

TEST_CASE("spikes and slow stretches have timelines too, beside frames that have neither") {
  CaptureText text;
  for (int frame = 0; frame < 600; ++frame) {
    const double ms = frame % 10 == 0 ? 7 : 1;
    text.add({.prepare = frame >= 300 && frame < 400 ? 50.0 : 4.0,
              .wait = 12,
              .gpu = ms + 1,
              .spans = {{"blur", ms}}});
  }
  const std::string html = page_of(text);
  CHECK_THAT(cause_in(html, 1), contains("a slow stretch") && contains("<strong>16.00 ms"));
  CHECK(bars_in(cause_in(html, 1)) == Bars{"prepare: 50.00 ms"});
  CHECK(bars_in(cause_in(html, 2)) == Bars{"blur: 7.00 ms"});
  CHECK(bars_in(cause_in(html, 2), "usual") == Bars{"blur: 1.00 ms"});
}

TEST_CASE("a function that made a hitch stands out in the timeline and in a flame graph") {
  Capture capture =
      CaptureText().add({.prepare = 8}, 40).add({.prepare = 48}).add({.prepare = 8}, 40).read();
  Summary summary = summarize(capture);
  Stacks& stacks = capture.stacks;
  stacks.threads = {{1, "game"}};
  // A chain of 100 calls, in which the 60th also calls `parse<b>`.
  for (std::uint32_t i = 0; i <= 100; ++i) {
    stacks.functions.push_back(
        {i < 100 ? fmt::format("call{}", i) : "parse<b>", "game", "src/level.cpp", true, i});
    stacks.stacks.push_back({i == 0 ? Stack::none : i < 100 ? i - 1 : 60, i, 7});
  }
  stacks.samples = {{.start_ns = 328'000'000,
                     .duration_ns = 10'000'000,
                     .due_ns = 0,
                     .row = 40,
                     .stack = 99,
                     .samples = 5},
                    {.start_ns = 338'000'000,
                     .duration_ns = 30'000'000,
                     .due_ns = 0,
                     .row = 40,
                     .stack = 100,
                     .samples = 15}};
  summary.causes.at(0).cause = {Cause::Kind::function, "parse<b>", 30e6};
  const std::string cause = cause_in(to_html(summary), 1);
  CHECK(bars_in(cause) == Bars{"parse&lt;b&gt;: 30.00 ms", "parse&lt;b&gt;: 75% (level.cpp:7)"});
  CHECK_THAT(cause, contains("call60: 100%") && contains("call61: 25%") && contains("20 samples") &&
                        !contains("call0") && !contains("call99") && !contains("<b>"));
}

TEST_CASE("a small graph shows a slow frame that is no part of the even sample") {
  TimelineText text;
  add_loading(text, 1, 50), add_loading(text, 24, 1), add_loading(text, 1, 50);
  text.details[50].weight = 0;
  const std::string graph = part_of(page_of(text), ">load</td>", "</svg>");
  CHECK_THAT(part_of(graph, "class=\"peak\"", "/>"), contains("V0H"));
  CHECK_THAT(part_of(graph, "<path d", "/>"), contains("V23") && !contains("V0H"));
}

TEST_CASE("names of scopes, threads and marks stay text in the page") {
  const std::string name = "\"><b>&";
  TimelineText text;
  text.rows.notes = {"thread_0: name=" + name, "start: monotonic_ns=0",
                     "mark: monotonic_ns=5 name=" + name};
  for (const double ms : {1, 30, 1}) add_loading(text, ms, ms > 1 ? 1 : 40, "a" + name);
  const std::string html = page_of(text);
  CHECK(bars_in(cause_in(html, 1)) == Bars{"a&quot;&gt;&lt;b&gt;&amp;: 30.00 ms"});
  CHECK_THAT(part_of(html, "class=\"flags\"", "</div>"), contains(">&quot;&gt;&lt;b&gt;&amp;<"));
  CHECK_THAT(html, !contains("<b>"));
}

TEST_CASE("the page does not grow with the scopes, threads, passes, causes and marks") {
  const std::size_t small = page_of(crowded(500)).size();
  const Capture capture = crowded(4000).read();
  const Summary summary = summarize(capture);
  REQUIRE(summary.causes.size() >= 3000);
  REQUIRE(capture.marks.size() == 4000);
  REQUIRE(capture.scope_tracks.size() == 4000);
  const std::size_t large = to_html(summary).size();
  CAPTURE(small, large);
  CHECK(large < small + small / 10);
  CHECK(large < 1'000'000);
}
