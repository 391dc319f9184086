// What a real process goes through: a kill, a full disk, fork, and exit under running threads.
#include <sys/resource.h>
#include <sys/time.h>

#include <atomic>
#include <random>

#include "frameledger/stream.hpp"
#include "frameledger/vulkan/hooks.hpp"
#include "scripted_host.hpp"
#include "support/null_driver.hpp"
#include "support/process.hpp"

namespace {

using Small = Recorder<FakeClock, 256>;

/// Row N lasts 1000 + N ns.
struct Streaming : ScriptedHost<Small> {
  ScratchFolder folder;
  std::string path = folder / "capture.tsv";
  std::string partial = path + ".partial";
  std::unique_ptr<Stream<Small>> stream = std::make_unique<Stream<Small>>(recorder);
  std::uint64_t rows = 0;

  Streaming() { write_file(path, "earlier"); }

  Result open() {
    const Result status = stream->start(path, {.warmup_frames = 0});
    frame(1);
    return status;
  }

  Result play_and_drain() {
    for (int index = 0; index < 200; ++index) frame(1000 + rows++);
    return stream->drain();
  }
};

/// The rows that the tool finds in a file, after checking their count against their time.
std::uint64_t sound_rows(const std::string& file) {
  const ProcessResult analysed = run_program({TOOL, "analyze", "--partial", "--json", file});
  INFO(analysed.err);
  REQUIRE(analysed.status == 0);
  const auto number_after = [&](const std::string& key) {
    return std::stod(analysed.out.substr(analysed.out.find(key) + key.size()));
  };
  const double rows = number_after("\n  \"frames\": ");
  const double elapsed_ns = 1000 * rows + rows * (rows - 1) / 2;
  CHECK(number_after("\n  \"seconds\": ") == Approx(elapsed_ns / 1e9).margin(1e-6));
  return static_cast<std::uint64_t>(rows);
}

/// `body` gives the child's exit status.
template <class Body>
pid_t in_child(Body&& body) {
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) {
    alarm(240);
    _exit(body());
  }
  REQUIRE(child > 0);
  return child;
}

int status_of(pid_t child) {
  int raw = 0;
  REQUIRE(waitpid(child, &raw, 0) == child);
  return WIFEXITED(raw) ? WEXITSTATUS(raw) : 128 + WTERMSIG(raw);
}

}  // namespace

TEST_CASE_METHOD(Streaming, "a kill at any moment leaves right rows, and no half of a capture") {
  constexpr std::uint64_t all_rows = 8000;
  // In even rounds the kill comes while it streams, and in odd ones while it finishes the file.
  const unsigned round = GENERATE(range(0U, 16U));
  std::mt19937 random(round);
  const std::uint64_t drained = round % 2 == 0 ? 200 * (1 + random() % 30) : all_rows;
  const auto delay_us = static_cast<suseconds_t>(1 + random() % (round % 2 == 0 ? 2000 : 20000));

  const pid_t child = in_child([&] {
    std::signal(SIGALRM, [](int /*signal*/) { raise(SIGKILL); });
    if (!open()) return 1;
    while (rows < all_rows) {
      if (!play_and_drain()) return 1;
      const itimerval once{{}, {0, delay_us}};
      if (rows == drained) setitimer(ITIMER_REAL, &once, nullptr);
    }
    if (!stream->finish()) return 1;
    for (;;) pause();
  });
  REQUIRE(status_of(child) == 128 + SIGKILL);

  if (read_file(path) == "earlier") {
    CHECK(sound_rows(partial) >= drained);
  } else {
    CHECK(sound_rows(path) == all_rows);
  }
  CHECK(open());  // the dead writer does not hold the path
}

TEST_CASE_METHOD(Streaming, "a full disk under a stream is named, and stops no frame") {
  const pid_t child = in_child([&] {
    const rlimit small{20000, 20000};
    std::signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &small);
    Result status = open();
    while (status) status = play_and_drain();
    if (status.error != Error::cannot_write || status.system_error != EFBIG) return 1;
    if (play_and_drain().error != Error::cannot_write) return 2;
    if (recorder.counters().overrun_frames != 400 - Small::capacity) return 3;
    if (stream->finish().error != Error::cannot_write) return 4;
    write_file(folder / "drained", std::to_string(stream->rows_written()));
    return 0;
  });
  REQUIRE(status_of(child) == 0);
  CHECK(read_file(path) == "earlier");
  CHECK(sound_rows(partial) == std::stoull(read_file(folder / "drained")));
}

TEST_CASE_METHOD(Streaming, "a child of fork leaves its parent's stream alone") {
  REQUIRE(open());
  REQUIRE(play_and_drain());
  const pid_t child = in_child([&] {
    if (play_and_drain().error != Error::other_process) return 1;
    if (stream->finish().error != Error::other_process) return 2;
    if (open().error != Error::path_in_use) return 3;
    path = folder / "child.tsv";
    rows = 0;
    return open() && play_and_drain() && stream->finish() ? 0 : 4;
  });
  REQUIRE(status_of(child) == 0);
  REQUIRE(play_and_drain());
  REQUIRE(stream->finish());
  CHECK(sound_rows(path) == 400);
  CHECK(sound_rows(folder / "child.tsv") == 200);
}

TEST_CASE("a program may exit while its threads still present") {
  static std::atomic<std::uint64_t> presents;
  static const auto await_presents = [] {
    for (const std::uint64_t until = presents + 1000; presents < until;) std::this_thread::yield();
  };
  const pid_t child = in_child([]() -> int {
    // Handlers run in reverse, so this one runs after the hooks and the recorder are destroyed.
    std::atexit([] {
      await_presents();
      _exit(42);
    });
    static Recorder<> recorder;
    static NullTable table = null_table();
    static const auto hooks = vulkan::instrument(table, recorder);
    recorder.start({.warmup_frames = 0, .when_full = WhenFull::overwrite});
    for (const bool marks_frames : {true, false}) {
      std::thread([marks_frames, present = table.vkQueuePresentKHR] {
        for (const VkPresentInfoKHR info{};; ++presents) {
          if (marks_frames) recorder.begin_frame();
          if (present(nullptr, &info) != VK_SUCCESS) _exit(1);
          if (marks_frames) recorder.end_frame();
        }
      }).detach();
    }
    await_presents();
    std::exit(0);  // NOLINT(concurrency-mt-unsafe): that is the test
  });
  CHECK(status_of(child) == 42);
}
