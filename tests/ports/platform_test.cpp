// What differs from one platform to the next: the clock, files and Vulkan's handles.
#include <vulkan/vulkan_core.h>

#include <memory>
#include <thread>

#include "frameledger/capture.hpp"
#include "frameledger/recorder.hpp"
#include "frameledger/stream.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

#if defined(_WIN32)
#include <windows.h>
#endif

namespace {

using namespace frameledger;
namespace fs = std::filesystem;

static_assert(std::is_integral_v<VkQueryPool> == (sizeof(void*) == 4));

struct Files {
  Files() {
    fs::create_directory(folder);
    recorder->start({.warmup_frames = 1, .frames = 3});
    run_frames();
  }

  void run_frames() const {
    while (!recorder->finished()) {
      recorder->begin_frame();
      recorder->clock().advance_ns(1000);
      recorder->end_frame();
    }
  }

  std::string text() const {
    std::ifstream file(path, std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
  }
  auto files() const { return std::distance(fs::directory_iterator(folder), {}); }

  const std::unique_ptr<Recorder<FakeClock, 8>> recorder =
      std::make_unique<Recorder<FakeClock, 8>>();
  ScratchFolder scratch;
  // No one code page of Windows has all of these.
  fs::path folder = scratch.path() / u8"профиль";
  fs::path path = folder / u8"café 計測 🎮.tsv";
};

TEST_CASE_METHOD(Files, "a capture replaces a file whose name is not ASCII, with bare newlines") {
  std::ofstream(path) << "# frameledger 1\n";
  SECTION("written at once") { REQUIRE(write_capture(path, *recorder)); }
  SECTION("streamed") {
    Stream stream(*recorder);
    REQUIRE(stream.start(path, {.warmup_frames = 1, .frames = 3}));
    run_frames();
    REQUIRE(stream.finish());
  }
  CHECK(text().starts_with("# frameledger 1\n"));
  CHECK_THAT(text(), contains("# frames=3 ") && !contains("\r"));
  CHECK(files() == 1);
  CHECK(fs::directory_iterator(folder)->path().filename() == path.filename());
}

#if defined(_WIN32)

TEST_CASE_METHOD(Files, "a file that another program holds open stays whole") {
  std::ofstream(path) << "earlier";
  const HANDLE held =
      CreateFileW(path.c_str(), GENERIC_READ, FILE_SHARE_READ, nullptr, OPEN_EXISTING, 0, nullptr);
  REQUIRE(held != INVALID_HANDLE_VALUE);
  CHECK(write_capture(path, *recorder).error == Error::cannot_rename);
  CHECK(text() == "earlier");
  CHECK(files() == 1);
  CloseHandle(held);
  CHECK(write_capture(path, *recorder));
}

TEST_CASE("on Windows the clock is the performance counter, in nanoseconds") {
  const auto counter_ns = [] {
    LARGE_INTEGER count{};
    LARGE_INTEGER hz{};
    QueryPerformanceCounter(&count);
    QueryPerformanceFrequency(&hz);
    return static_cast<long double>(count.QuadPart) * 1e9L / static_cast<long double>(hz.QuadPart);
  };
  DefaultClock clock{};
  const long double before_ns = counter_ns();
  const auto now_ns = static_cast<long double>(clock.now());
  CHECK(before_ns - 1 <= now_ns);
  CHECK(now_ns <= counter_ns() + 1);
  CHECK(clock.counts_ns());
}

#elif defined(__aarch64__)

TEST_CASE("on aarch64 the clock is the virtual counter, and a capture is scaled from it") {
  const auto counter = [] {
    std::uint64_t ticks = 0;
    __asm__ volatile("isb; mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
  };
  const auto recorder = std::make_unique<Recorder<DefaultClock, 8>>();
  const std::uint64_t before = counter();
  const Ticks now = recorder->now();
  CHECK(before <= now);
  CHECK(now <= counter());

  constexpr std::chrono::nanoseconds frame_time = std::chrono::milliseconds(20);
  const std::uint64_t began_ns = MonotonicClock::now();
  recorder->start({.warmup_frames = 1, .frames = 1});
  while (!recorder->finished()) {
    recorder->begin_frame();
    std::this_thread::sleep_for(frame_time);
    recorder->end_frame();
  }
  CHECK(recorder->clock().name() == std::string("cpu-counter"));
  CHECK(recorder->row(0).interval_ns > frame_time.count() * 9 / 10);
  CHECK(recorder->row(0).interval_ns < MonotonicClock::now() - began_ns);
}

#endif

}  // namespace
