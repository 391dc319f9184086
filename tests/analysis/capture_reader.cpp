#include <algorithm>
#include <cctype>

#include "analysis/limits.hpp"
#include "analysis/summary.hpp"
#include "capture_text.hpp"
#include "json_text.hpp"
#include "support/catch.hpp"

using namespace frameledger::analysis;

namespace {

/// Its rows are lines 6 to 8, and its spans lines 11 to 16.
CaptureText sample() {
  CaptureText capture{{"build: abc", "device: Fast, Inc; GPU"}};
  for (const double ms : {10.0, 20.0, 30.0}) {
    capture.add({.outside = 1,
                 .prepare = ms - 3,
                 .wait = 2,
                 .more = {{"scope_AI", 0.5}},
                 .gpu = ms / 2,
                 .spans = {{"Shadow, far", ms / 4}}});
  }
  return capture;
}

std::string json_of(const std::string& text) {
  const Capture capture = read_text(text);
  return to_json(summarize(capture));
}

}  // namespace

TEST_CASE("a capture's rows, notes and spans are read") {
  const Capture capture = sample().read();
  CHECK(capture.frames() == 3);
  CHECK(capture.interval_ns()[2] == 30'000'000);
  CHECK(capture.account.work_ns[1] == 18'000'000);
  CHECK(capture.start_ns[2] == 30'000'000);
  CHECK((*capture.times("scope_AI"))[0] == 500'000);
  CHECK(capture.note("build") == "abc");
  CHECK(capture.gpu_busy_ns[1] == 10'000'000);
  CHECK(capture.passes.zones.at(1).name == "Shadow, far");
}

TEST_CASE("a file with only windows, counters and eleven columns is read") {
  const std::string text =
      replaced(CaptureText().add({.prepare = 10}, 2).text(), "# frameledger 1",
               "gpu timing: frames=2 seconds=0.020 fps=100.000 ms_avg/max interval=10.000/10.000");
  CHECK(read_text(text).frames() == 2);
}

TEST_CASE("numbers of every length are read exactly") {
  const std::string one = CaptureText().add({.prepare = 7.654321, .presents = 0}).text();
  for (std::size_t digits = 1; digits <= 17; ++digits) {
    const std::string number = std::string("98765432109876543").substr(0, digits);
    CHECK(read_text(replaced(one, "7654321", number)).interval_ns()[0] == std::stoll(number));
  }
}

TEST_CASE("notes, counters and columns that are unknown are ignored") {
  CaptureText text{{"weather: fine"}, "capacity_reached=0 api_failures=0 future=7"};
  const Capture capture = text.add({.prepare = 10, .more = {{"future", 1}}}).read();
  CHECK(summarize(capture).details.empty());
}

TEST_CASE("each fault is refused with its cause and line") {
  const auto [from, to, message] = GENERATE(table<std::string, std::string, std::string>({
      {"# frames=3", "# framez=3", "line 5: missing header"},
      {" api_failures=0", "", "line 4: missing header: there is no counter 'api_failures'"},
      {"frame\tinterval_ns", "frame\tlength_ns", "line 5: the header has no column 'interval_ns'"},
      {"frames=3", "frames=4", "line 10: the row count is 3, but the header says frames=4"},
      {"frames=3", "frames=2", "line 8: wrong row count"},
      {"frames=3", "frames=x", "line 4: bad counter 'frames=x'"},
      {"elapsed_ns=60000000", "elapsed_ns=60000001", "line 4: wrong elapsed time"},
      {"\n1\t20000000", "\n2\t20000000", "line 7: rows out of sequence"},
      {"\t17000000", "\t17000001", "line 7: the phases of frame 1 sum to 20000001 ns"},
      {"\t17000000", "\t-17000000", "line 7: bad cell '-17000000' in column 'prepare_ns'"},
      {"\t17000000", "\t", "line 7: bad cell ''"},
      {"\t17000000", "\t17000000\t1", "line 7: bad cell: the row has 13 cells"},
      {"\t17000000", "\t1.7E+07", "If a spreadsheet formatted it"},
      {"\t17000000", "\t17000000.5", "If a spreadsheet formatted it"},
      {"\t17000000", "\t1,70,00,000", "If a spreadsheet formatted it"},
      {"\t500000", "\t500,000", "line 6: bad cell '500,000'"},
      {"\t500000", "\t500.000", "line 6: bad cell '500.000'"},
      {"\t500000", "\tchecked", "line 6: bad cell 'checked' in column 'scope_AI_ns'"},
      {"\tShadow", "\t\"Sha\ndow", "line 12: a quoted cell holds a line break"},
      {"\t17000000", "\t18446744073726551616", "line 7: bad cell"},
      {"\t17000000", "\t\x1b[2J", "bad cell '\\x1b[2J'"},
      {"capacity_reached=0", "capacity_reached=1", "line 4: capacity_reached"},
      {"api_failures=0", "api_failures=2", "line 4: api_failures=2"},
      {"api_failures=0", "api_failures=0 incomplete=1", "line 4: incomplete"},
      {"gpu_spans=6", "gpu_spans=7", "line 16: the file is cut"},
      {"gpu_spans=6", "gpu_spans=5", "line 16: wrong row count"},
      {" gpu_spans=6", "", "line 10: missing header"},
      {"\n2\t0\t1", "\n3\t0\t1", "line 16: bad cell: a span of frame 3"},
      {"frameledger 1", "frameledger 2", "line 1: this capture is in format 2"},
      {"scope_AI_ns", "wait_ns", "line 5: the header has the column 'wait_ns' twice"},
  }));
  CHECK_THAT(refusal(replaced(sample().text(), from, to)), contains(message));
}

TEST_CASE("an unknown counter may be negative, and no spans need no table") {
  CaptureText text{{}, "capacity_reached=0 api_failures=0 skew=-2 gpu_spans=0"};
  text.add({.prepare = 12}, 3);
  CHECK(text.read().counter("skew") == -2);
  CHECK(refusal(text.text() + "\nframe\tqueue\tdepth\tlabel\tstart_ns\tduration_ns\n") ==
        "accepted");
  CHECK_THAT(refusal(replaced(text.text(), "api_failures=0", "api_failures=-1")),
             contains("bad counter"));
}

TEST_CASE("a thread's CPU time may be NA, but a cell that cannot be read is no NA") {
  const std::string text =
      CaptureText().add({.prepare = 5, .more = {{"thread_cpu", 0.249142}}}, 3).text();
  CHECK(read_text(replaced(text, "249142", "n/a")).times("thread_cpu") == nullptr);
  CHECK_THAT(refusal(replaced(text, "249142", "249,142")), contains("bad cell '249,142'"));
  CHECK_THAT(refusal(replaced(text, "249142", "#REF!")), contains("bad cell '#REF!'"));
}

TEST_CASE("a column of remarks is ignored") {
  CaptureText text;
  const std::string plain = text.add({.prepare = 1}, 2).text();
  text.frames[0].more = {{"remark", 7}};
  CHECK(json_of(replaced(replaced(text.text(), "\t7000000", "\tchecked duration_ns"), "\t1\t0\n",
                         "\t1\t\n")) == json_of(plain));
}

TEST_CASE("numbers that a spreadsheet formatted are read if they kept every digit") {
  const auto [long_one, short_one] = GENERATE(table<std::string, std::string>({
      {"17,000,000", "500,000"},
      {"17.000.000,00", "500.000"},
      {"17 000 000", "500\u00a0000"},
      {"17'000'000",
       "500\xA0"
       "000"},
      {"17000000.0", "500000,00"},
      {"1.7000000E+07", "5.000000e+05"},
  }));
  CaptureText text;
  text.add({.prepare = 17, .more = {{"sleep", 0.5}}});
  CHECK(json_of(replaced(replaced(text.text(), "\t17000000", "\t" + long_one), "\t500000",
                         "\t" + short_one)) == json_of(text.text()));
}

TEST_CASE("UTF-16 with a byte-order mark reads the same, in either byte order") {
  const bool is_big_endian = GENERATE(false, true);
  const auto bytes_of = [is_big_endian](const std::u16string& units) {
    std::string bytes;
    for (const char16_t unit : u'\uFEFF' + units) {
      for (const bool high : {is_big_endian, !is_big_endian}) {
        bytes += static_cast<char>(high ? unit >> 8U : unit);
      }
    }
    return bytes;
  };
  // A pair of units in this note lies across two reads, with one start or the other.
  const std::string start = GENERATE("# device: ", "# device:  ");
  std::u16string units(start.begin(), start.end());
  std::string device;
  for (int i = 0; i < 20'000; ++i) {
    units += u"\U0001F600";
    device += "\U0001F600";
  }
  const std::string rest =
      "\r\n" + replaced(CaptureText().add({.prepare = 1}, 3).text(), "\n", "\r\n");
  units += u"\u5F71" + std::u16string(rest.begin(), rest.end());
  const bool is_same = json_of(bytes_of(units)) == json_of(start + device + "\u5F71" + rest);
  CHECK(is_same);
  CHECK_THAT(refusal(bytes_of(units).substr(0, 2 * units.size() + 1)), contains("the file is cut"));
  units[start.size()] = u'x';
  CHECK_THAT(refusal(bytes_of(units)), contains("not valid UTF-16"));
}

TEST_CASE("a read that fails is never taken for the end of the file") {
  struct FailsAtEnd : std::stringbuf {
    using std::stringbuf::stringbuf;
    int_type underflow() override { throw std::ios::failure("the disk failed"); }
  };
  const bool is_utf16 = GENERATE(false, true);
  std::string bytes = is_utf16 ? "\xFF\xFE" : "";
  for (const char letter : std::string_view("ProcessID,FrameTime\n1,5\n1,5\n")) {
    bytes.append(1, letter).append(is_utf16 ? 1 : 0, '\0');
  }
  FailsAtEnd file(bytes, std::ios::in);
  std::istream input(&file);
  CHECK_THROWS_WITH(read_capture(input, "test", {}), contains("cannot be read any further"));
}

TEST_CASE("what is no capture is refused") {
  CHECK_THAT(refusal(""), contains("the file is empty"));
  CHECK_THAT(refusal("hello\n"), contains("missing header"));
  CHECK_THAT(refusal(std::string("PK\3\4\0\0", 6)), contains("save it as CSV"));
  CHECK_THAT(refusal(CaptureText().text()), contains("no frames"));
  CHECK_THAT(refusal(sample().text() + sample().text()), contains("line 17"));
}

TEST_CASE("the build must be the one expected, even for a partial read") {
  CHECK(refusal(sample().text(), {.expect_build = "abc"}) == "accepted");
  CHECK_THAT(refusal(sample().text(), {.partial = true, .expect_build = "ab"}),
             contains("line 2: wrong build: expected 'ab', but the capture is from 'abc'"));
  CHECK_THAT(refusal(CaptureText().add({.prepare = 1}).text(), {.expect_build = "ab"}),
             contains("names no build"));
}

TEST_CASE("a full buffer is refused with the capacity that would have been enough") {
  CaptureText full{{"request: seconds=10 capacity=100"}, "capacity_reached=1 api_failures=0"};
  full.add({.prepare = 4}, 100);
  CHECK_THAT(refusal(full.text()), contains("a capacity of 2500 rows would have been enough"));
  full.notes = {"request: seconds=10 frames=300"};
  CHECK_THAT(refusal(full.text()), contains("a capacity of 300 rows"));
  full.notes = {};
  CHECK_THAT(refusal(full.text()), contains("2500 rows for 10 s, or 15000 for 60 s"));
  CHECK_THAT(read_text(full.text(), {.partial = true}).partial_because.at(0),
             contains("capacity_reached"));
}

TEST_CASE("a partial read forgives what is missing, not what is wrong") {
  CHECK_THAT(refusal(replaced(sample().text(), "\t17000000", "\t17000001"), {.partial = true}),
             contains("sum to"));
  CHECK(read_text(sample().text(), {.partial = true}).partial_because.empty());
}

TEST_CASE("a capture cut at any byte is refused, and its partial read has no wrong row") {
  const std::string no_spans = CaptureText().add({.prepare = 12}, 3).text();
  const std::string text =
      GENERATE_COPY(sample().text(), no_spans, replaced(sample().text(), "\n", "\r\n"));
  const Capture whole = read_text(text);
  std::size_t most_frames = 0;
  for (std::size_t size = 0; size < text.size(); ++size) {
    CAPTURE(size);
    const std::string cut = text.substr(0, size);
    REQUIRE(refusal(cut) != "accepted");
    if (refusal(cut, {.partial = true}) != "accepted") {
      REQUIRE(most_frames == 0);
      continue;
    }
    const Capture part = read_text(cut, {.partial = true});
    REQUIRE_FALSE(part.partial_because.empty());
    REQUIRE(part.frames() >= most_frames);
    most_frames = part.frames();
    for (std::size_t column = 0; column < whole.columns.size(); ++column) {
      for (std::size_t row = 0; row < part.frames(); ++row) {
        REQUIRE(part.columns.at(column).values[row] == whole.columns[column].values[row]);
      }
    }
    for (std::size_t i = 0; i < part.passes.spans.size(); ++i) {
      REQUIRE(part.passes.spans[i].duration_ns == whole.passes.spans.at(i).duration_ns);
    }
  }
  CHECK(most_frames >= 2);
}

TEST_CASE("a capture that an editor or a spreadsheet saved again reads the same") {
  const std::string text = sample().text();
  const std::string again = GENERATE_COPY(
      "\xEF\xBB\xBF" + text, replaced(text, "\n", "\r\n"), replaced(text, "\n", "\r"),
      text + "\n\r\n\n", replaced(text, "\n", "\n\n"), resaved(text, '\t', '\t'),
      resaved(text, '\t', ','), resaved(text, '\t', ';'), resaved(text, '\t', ',', "\""),
      resaved("Run of Tuesday\n\n" + text, '\t', ';'), replaced(text, "\t", " \t "),
      resaved(replaced("\t" + text, "\n", "\n\t"), '\t', ','),
      replaced(replaced(replaced(text, "_ns", "_NS"), "frame\t", "Frame\t"), "scope_", "SCOPE_"));
  CAPTURE(again);
  CHECK(json_of(again) == json_of(text));
}

TEST_CASE("input past a limit is refused by that limit") {
  const std::string text = sample().text();
  CHECK_THAT(refusal(std::string(2 * limits::line_bytes, 'x')),
             contains("line 1: the line is longer than the limit"));
  CHECK(refusal(replaced(text, "abc", std::string(limits::line_bytes - 9, 'x'))) == "accepted");
  CHECK_THAT(refusal(replaced(text, "frames=3", "frames=200000001")),
             contains("over the limit of 200000000"));
  CHECK_THAT(refusal(replaced(text, "gpu_spans=6", "gpu_spans=1000000001")),
             contains("over the limit"));
  CHECK_THAT(refusal(replaced(text, "\n2\t0\t1", "\n2\t0\t256")),
             contains("deeper than the limit of 255"));
  CHECK_THAT(refusal(replaced(text, "Shadow", std::string(2000, 'x'))),
             contains("label is longer than the limit"));
  CHECK_THAT(refusal(std::string(limits::title_lines, '\n') + text), contains("missing header"));

  std::string columns;
  for (std::size_t i = 0; i < limits::columns; ++i) columns += fmt::format("\tc{}", i);
  CHECK_THAT(refusal(replaced(text, "present_calls", "present_calls" + columns)),
             contains("more than the limit of 4096"));

  TestFrame labels{.prepare = 1};
  for (std::size_t i = 0; i <= limits::labels; ++i) labels.spans.push_back({std::to_string(i), 1});
  CHECK_THAT(refusal(CaptureText().add(labels).text()),
             contains("more GPU labels than the limit of 65535"));
  TestFrame queues{.prepare = 1};
  for (int queue = 0; queue <= 64; ++queue) queues.spans.push_back({.label = "a", .queue = queue});
  CHECK_THAT(refusal(CaptureText().add(queues).text()),
             contains("more GPU queues than the limit of 64"));
}
