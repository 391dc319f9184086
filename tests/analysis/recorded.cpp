// Captures from the library's own recorder and writers.
#include <chrono>
#include <frameledger/capture.hpp>
#include <frameledger/recorder.hpp>
#include <frameledger/scopes.hpp>
#include <frameledger/stream.hpp>
#include <memory>
#include <thread>

#include "analysis/summary.hpp"
#include "analysis/text.hpp"
#include "capture_text.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

using namespace frameledger::analysis;
using namespace std::chrono_literals;
using frameledger::Call;

namespace {

using FakeRecorder = frameledger::Recorder<frameledger::FakeClock, 256, frameledger::Scopes<4>>;
using RealRecorder = frameledger::Recorder<frameledger::DefaultClock, 256>;

/// Runs `frame(recorder)` until there are `frames` rows, and reads the capture back.
template <class Recorder, class Frame>
Capture record(std::uint64_t frames, Frame frame) {
  const auto recorder = std::make_unique<Recorder>();
  REQUIRE(recorder->start({.warmup_frames = 2, .frames = frames}));
  while (!recorder->finished()) frame(*recorder);
  const ScratchFolder folder;
  REQUIRE(frameledger::write_capture(folder / "capture.tsv", *recorder));
  return read_capture(folder / "capture.tsv");
}

void fake_frame(FakeRecorder& recorder, std::uint64_t ns) {
  recorder.begin_frame();
  recorder.clock().advance_ns(ns);
  recorder.timed(Call::present, [] {});
  recorder.end_frame();
}

void spin(std::chrono::microseconds time) {
  const auto end = std::chrono::steady_clock::now() + time;
  while (std::chrono::steady_clock::now() < end) continue;
}

template <class Frame>
Limit real_limit(Frame frame) {
  const Capture capture = record<RealRecorder>(40, frame);
  const Verdict verdict = summarize(capture).verdict;
  UNSCOPED_INFO(verdict.reason);
  return verdict.limited_by;
}

}  // namespace

TEST_CASE("waiting is not CPU work, on the frame's thread or beside it") {
  const Capture capture = record<FakeRecorder>(20, [](FakeRecorder& recorder) {
    const auto takes = [&recorder](std::uint64_t ns) {
      return [&recorder, ns] { recorder.clock().advance_ns(ns); };
    };
    recorder.begin_frame();
    std::thread([&] { recorder.timed(Call::wait, takes(5'000'000)); }).join();
    recorder.timed(Call::wait, takes(14'000'000));
    recorder.timed(Call::present, takes(1'000'000));
    recorder.end_frame();
  });
  const Summary summary = summarize(capture);
  CHECK(summary.account.value().work.mean == 5e6);
  CHECK(summary.verdict.load.wait_ns == 15e6);
  CHECK(summary.details.at(0).name == "other_wait");

  const Capture parallel =
      CaptureText()
          .add({.prepare = 5, .present = 1, .wait = 14, .more = {{"other_wait", 20}}})
          .read();
  CHECK(parallel.account.work_ns[0] == 5'000'000);
}

TEST_CASE("a clock that starts at a long uptime adds no frame") {
  const Capture capture = record<FakeRecorder>(100, [first = true](FakeRecorder& recorder) mutable {
    if (std::exchange(first, false)) recorder.clock().advance_ns(1'000'000'000'000'000);
    fake_frame(recorder, 10'000'000);
  });
  CHECK(totals(capture.interval_ns()).max == 10'000'000);
  CHECK(totals(*capture.times("present_interval")).max == 10'000'000);
}

TEST_CASE("any bytes survive the capture's escaping") {
  std::string bytes = "=\\x41 ";
  for (int byte = 0; byte < 256; ++byte) bytes += static_cast<char>(byte);
  CHECK(unescaped(escaped(bytes)) == bytes);
  const Capture capture = record<FakeRecorder>(3, [](FakeRecorder& recorder) {
    recorder.count(recorder.add_counter("Draws, \"all\"\t"), 7);
    fake_frame(recorder, 1000);
  });
  const Summary summary = summarize(capture);
  CHECK(summary.counters.at(0).name == "Draws, \"all\"\t");
  CHECK(summary.counters[0].statistics.mean == 7);
}

TEST_CASE("a name that was cut at its length limit still has whole characters") {
  for (std::size_t letters = 52; letters < 55; ++letters) {
    const Capture capture = record<FakeRecorder>(3, [letters](FakeRecorder& recorder) {
      recorder.count(recorder.add_counter(std::string(letters, 'a') + "影影影影影"));
      fake_frame(recorder, 1000);
    });
    const std::string name(summarize(capture).counters.at(0).name);
    CHECK_THAT(name, contains("~"));
    CHECK(printable(name) == name);
  }
}

TEST_CASE("a streamed file cut at any byte is refused, and its partial read has no wrong row") {
  const ScratchFolder folder;
  const auto recorder = std::make_unique<FakeRecorder>();
  const auto stream = std::make_unique<frameledger::Stream<FakeRecorder>>(*recorder);
  REQUIRE(stream->start(folder / "run.tsv", {.warmup_frames = 0}));
  for (std::uint64_t frame = 0; frame <= 6; ++frame) {
    fake_frame(*recorder, 1000 * frame);
    if (frame % 2 == 0) REQUIRE(stream->drain());
  }
  CHECK(read_capture(folder / "run.tsv").frames() == 6);  // its writer is alive
  std::filesystem::copy(folder / "run.tsv.partial", folder / "left.tsv.partial");
  CHECK_THROWS_WITH(read_capture(folder / "left.tsv"), contains("left.tsv.partial: incomplete"));
  CHECK(read_capture(folder / "run.tsv", {.partial = true}).frames() == 6);

  const std::string bytes = read_file(folder / "run.tsv.partial");
  std::size_t most_frames = 0;
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    write_file(folder / "cut", bytes.substr(0, size));
    REQUIRE_THROWS_AS(read_capture(folder / "cut"), Error);
    try {
      const Capture part = read_capture(folder / "cut", {.partial = true});
      REQUIRE_FALSE(part.partial_because.empty());
      most_frames = part.frames();
      for (std::size_t row = 0; row < part.frames(); ++row) {
        REQUIRE(part.interval_ns()[row] == static_cast<std::int64_t>(1000 * (row + 1)));
      }
    } catch (const Error&) {
      REQUIRE(most_frames == 0);
    }
  }
  CHECK(most_frames == 4);
}

TEST_CASE("a newer partial file is pointed out, whatever the state of the capture") {
  const ScratchFolder folder;
  const std::string path = folder / "run.tsv";
  write_file(path, CaptureText().add({.prepare = 1}).text());
  write_file(path + ".partial", "");
  std::filesystem::last_write_time(path + ".partial", std::filesystem::last_write_time(path) - 1h);
  CHECK(read_capture(path).warnings.empty());
  std::filesystem::last_write_time(path + ".partial", std::filesystem::last_write_time(path) + 1h);
  CHECK_THAT(read_capture(path).warnings.at(0), contains("run.tsv.partial is newer"));
  write_file(path, "damaged");
  CHECK_THROWS_WITH(read_capture(path),
                    contains("missing header") && contains("run.tsv.partial is newer"));
}

TEST_CASE("on the real clock, a callback that spins is limited by the CPU") {
  CHECK(real_limit([](RealRecorder& recorder) {
          recorder.begin_frame();
          spin(3ms);
          recorder.timed(Call::present, [] {});
          recorder.end_frame();
        }) == Limit::cpu);
}

TEST_CASE("on the real clock, a marked sleep is pacing, and an unmarked one is never called work") {
  const auto sleeper = [](bool marked) {
    return [marked](RealRecorder& recorder) {
      if (marked) recorder.begin_sleep();
      std::this_thread::sleep_for(12ms);
      if (marked) recorder.end_sleep();
      recorder.begin_frame();
      spin(200us);
      recorder.end_frame();
    };
  };
  CHECK(real_limit(sleeper(true)) == Limit::pacing);
  CHECK(real_limit(sleeper(false)) == Limit::unknown);
}

TEST_CASE("on the real clock, a wait with no GPU time is not guessed at") {
  CHECK(real_limit([](RealRecorder& recorder) {
          recorder.begin_frame();
          recorder.timed(Call::wait, [] { std::this_thread::sleep_for(12ms); });
          recorder.timed(Call::present, [] {});
          recorder.end_frame();
        }) == Limit::unknown);
}
