// The file that a capture becomes, and what happens when it cannot.
#include <csignal>
#include <locale>

#if !defined(_WIN32)
#include <sys/resource.h>
#endif

#include "frameledger/capture.hpp"
#include "frameledger/scopes.hpp"
#include "frameledger/stream.hpp"
#include "scripted_host.hpp"
#include "support/files.hpp"

namespace {

struct Writing : ScriptedHost<Recorder<FakeClock, 1024, Scopes<2>>> {
  ScratchFolder folder;
  std::string path = folder / "capture.tsv";

  void capture_some() {
    start({.seconds = 6});
    frames(600, 10 * ms);
  }
  std::string text(const CaptureInfo& info = {}) {
    REQUIRE(write_capture(path, recorder, info));
    return read_file(path);
  }
  auto files() const {
    return std::distance(std::filesystem::directory_iterator(folder.path()), {});
  }
};

std::string escaped(std::string_view text) {
  std::string out;
  escape(text, [&](std::string_view piece) { out += piece; });
  return out;
}

}  // namespace

TEST_CASE_METHOD(Writing, "a capture is written exactly as the format says") {
  start({.seconds = 0.03});
  for (const std::uint64_t wait_ns : {4 * ms, 14 * ms}) {
    spend(ms);
    frame_of([&] {
      call(Call::wait, wait_ns);
      spend(3 * ms);
      call(Call::present, 2 * ms + 500);
    });
  }
  CHECK(
      text(
          {.build = "abc", .present_mode = "fifo", .refresh_hz = 59.94, .width = 4, .height = 3}) ==
      "# frameledger 1\n# build: abc\n# present_mode: fifo\n# refresh_hz: 59.94\n"
      "# resolution: 4x3\n# clock: fake\n# request: seconds=0.03 warmup_frames=0 capacity=1024\n"
      "gpu timing: frames=2 seconds=0.030 fps=66.664 ms_avg/max interval=15.001/20.000 "
      "outside=1.000/1.000 texture=0.000/0.000 prepare=3.000/3.000 end=0.000/0.000 "
      "submit=0.000/0.000 present=2.001/2.001 wait=9.000/14.000\n"
      "# frames=2 elapsed_ns=30001000 capacity_reached=0 api_failures=0\n"
      "frame\tinterval_ns\toutside_ns\ttexture_ns\tprepare_ns\tend_ns\tsubmit_ns\tpresent_ns\t"
      "wait_ns\tpresent_interval_ns\tpresent_calls\tstart_ns\tdropped_before\n"
      "0\t10000500\t1000000\t0\t3000000\t0\t0\t2000500\t4000000\t0\t1\t0\t0\n"
      "1\t20000500\t1000000\t0\t3000000\t0\t0\t2000500\t14000000\t20000500\t1\t10000500\t0\n");
}

TEST_CASE_METHOD(Writing, "a further column appears only if something was measured in it") {
  recorder.add_scope("never entered");
  start();
  frame(1);
  frame_of([&] {
    recorder.count(recorder.add_counter("draw\tcalls"), 42);
    call(Call::pipeline, 7);
  });
  recorder.stop();
  CHECK_THAT(text(), contains("\tdropped_before\tpipeline_ns\tcounter_draw\\tcalls\n"
                              "0\t1\t0\t0\t1\t0\t0\t0\t0\t0\t0\t0\t0\t0\t0\n"
                              "1\t7\t0\t0\t7\t0\t0\t0\t0\t0\t0\t1\t0\t7\t42\n"));
}

TEST_CASE("a host's text stays one cell of valid text") {
  CHECK(escaped("a\tb\nc\rd\\e\"f") == R"(a\tb\nc\rd\\e\x22f)");
  CHECK(escaped("=SUM(A1)-1 ") == R"(\x3dSUM(A1)-1\x20)");
  CHECK(escaped("\x1b[2J\x7f") == R"(\x1b[2J\x7f)");
  CHECK(escaped("\xe5\xbd\xb1 \xf0\x9f\x8e\xae") == "\xe5\xbd\xb1 \xf0\x9f\x8e\xae");
  CHECK(escaped("\xff\xe5\xbd") == R"(\xff\xe5\xbd)");
  CHECK(escaped("\xc0\xaf\xed\xa0\x80\xc2\x9b") == R"(\xc0\xaf\xed\xa0\x80\xc2\x9b)");
}

TEST_CASE_METHOD(Writing, "nothing is written before the end") {
  const bool written = write_capture(path, recorder);
  CHECK_FALSE(written);
  STATIC_REQUIRE(!std::is_convertible_v<Result, int>);
  CHECK(write_capture(path, recorder).error == Error::not_started);
  recorder.start({.seconds = -1});
  CHECK(write_capture(path, recorder).error == Error::bad_seconds);
  recorder.start();
  frames(3, ms);
  recorder.stop();
  CHECK(write_capture(path, recorder).error == Error::no_frames);
  start();
  frame(1);
  CHECK(write_capture(path, recorder).error == Error::capture_running);
  CHECK(files() == 0);
}

TEST_CASE_METHOD(Writing, "an unwritable path is named, and the rows can be written elsewhere") {
  capture_some();
  const Result missing = write_capture(folder / "no/such/folder.tsv", recorder);
  CHECK(missing.error == Error::cannot_open);
  CHECK_THAT(describe(missing), contains("No such file"));
  CHECK(write_capture("", recorder).error == Error::cannot_open);
  CHECK(write_capture(folder.path(), recorder).error == Error::not_a_file);
  write_file(path, "# frameledger 1\n");
  write_file(path + ".tmp0", "somebody else's");
  CHECK_THAT(text(), contains("# frames=600 "));
  CHECK(read_file(path + ".tmp0") == "somebody else's");
  CHECK(files() == 2);
}

#if !defined(_WIN32)  // these need a file size limit, and links

TEST_CASE_METHOD(Writing, "a full disk leaves the earlier file whole") {
  capture_some();
  write_file(path, "earlier");
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit small{4096, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small);
  const Result status = write_capture(path, recorder);
  setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, handler);

  CHECK(status.error == Error::cannot_write);
  CHECK(status.system_error == EFBIG);
  CHECK(read_file(path) == "earlier");
  CHECK(files() == 1);
  CHECK_THAT(text(), contains("\n599\t"));
}

TEST_CASE_METHOD(Writing, "a link is written through, not replaced") {
  capture_some();
  write_file(folder / "real.tsv", "earlier");
  std::filesystem::create_symlink("real.tsv", path);
  REQUIRE(write_capture(path, recorder));
  CHECK(read_file(folder / "real.tsv").starts_with("# frameledger 1"));
  CHECK(std::filesystem::is_symlink(path));
}

#endif

TEST_CASE_METHOD(Writing, "the host's locale changes no byte") {
  struct German : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    char do_thousands_sep() const override { return '.'; }
    std::string do_grouping() const override { return "\3"; }
  };
  capture_some();
  const std::string plain = text({.refresh_hz = 1234.5});
  const std::locale usual = std::locale::global(std::locale(std::locale(), new German));
  const std::string german = text({.refresh_hz = 1234.5});
  std::locale::global(usual);
  CHECK(german == plain);
  CHECK_THAT(plain, contains("1234.5"));
}

TEST_CASE("a capture in which no call was timed says that waits count as work") {
  struct OwnClock {
    Ticks now() noexcept { return now_ns += 10; }
    Ticks now_ns = 0;
  };
  Recorder<OwnClock, 4> recorder;
  const bool hooked = GENERATE(true, false);
  recorder.start({.warmup_frames = 0, .frames = 3});
  while (!recorder.finished()) {
    const FrameScope frame(recorder);
    if (hooked) recorder.timed(Call::wait, [] {});
  }
  std::string text;
  REQUIRE(render_capture([&](std::string_view piece) { text += piece; }, recorder));
  CHECK((text.find("\n# warning: no submit, present or wait") == std::string::npos) == hooked);
}

TEST_CASE("a host's warning is kept beside the library's") {
  const ScratchFolder folder;
  const auto recorder = std::make_unique<Recorder<MonotonicClock, 8>>();
  const auto stream = std::make_unique<Stream<Recorder<MonotonicClock, 8>>>(*recorder);
  REQUIRE(stream->start(folder / "a.tsv", {.warmup_frames = 0, .frames = 2}));
  stream->note("warning", "hot");
  while (!recorder->finished()) const FrameScope frame(*recorder);
  REQUIRE(stream->finish());
  const std::string text = read_file(folder / "a.tsv");
  CHECK(text.substr(text.rfind("# warning: "))
            .starts_with(std::string("# warning: ") + no_calls_warning + "; hot\n"));
}

TEST_CASE("the null recorder renders no text") {
  std::string text;
  CHECK(render_capture([&](std::string_view piece) { text += piece; }, NullRecorder{}));
  CHECK(text.empty());
}
