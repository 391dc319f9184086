// vkcube under real vsync, held to the log of a compositor that knows which refreshes it missed.
#include <fmt/format.h>

#include <iterator>
#include <sstream>

#include "analysis/read/read.hpp"
#include "analysis/summary.hpp"
#include "support/catch.hpp"
#include "support/process.hpp"

using namespace frameledger::analysis;

namespace {

const std::string programs = PROGRAMS;
constexpr std::size_t warmup = 30;

struct Shown {
  Capture capture;
  double missed = 0;  ///< By the compositor's log, over the frames of the capture.
};

Shown run_cube(int hz, int work_ms, int every) {
  const ScratchFolder folder;
  const std::string runtime = "XDG_RUNTIME_DIR=" + folder.path().string();
  const Process compositor({programs + "/grid-compositor", "grid", std::to_string(hz)},
                           {.environment = {runtime}});
  REQUIRE(wait_until([&] { return std::filesystem::exists(folder / "grid"); }, 20));
  const ProcessResult run = run_program(
      {programs + "/frameledger", "run", "--concurrent", "--seconds", "5", "--warmup",
       std::to_string(warmup), "-o", folder / "cube.tsv", "--", "env",
       std::string("LD_PRELOAD=") + ADDED_WORK, "vkcube-wayland", "--width", "200", "--height",
       "200", "--present_mode", "2"},
      {.environment = {runtime, "WAYLAND_DISPLAY=grid", fmt::format("WORK_MS={}", work_ms),
                       fmt::format("WORK_EVERY={}", every)}});
  INFO(run.err);
  REQUIRE(run.status == 0);
  Shown shown{read_capture(folder / "cube.tsv")};
  std::istringstream log(compositor.out());
  const std::vector<double> refreshes(std::istream_iterator<double>(log), {});
  const std::size_t last = std::min(refreshes.size() - 1, warmup + shown.capture.frames());
  REQUIRE(last + 2 >= warmup + shown.capture.frames());
  shown.missed = refreshes[last] - refreshes[warmup] - static_cast<double>(last - warmup);
  return shown;
}

void check_missed(const Summary& summary, const Shown& shown) {
  const double missed = summary.presentation.value().missed_refreshes.value();
  fmt::print("missed refreshes: {} counted, {} in the log\n", missed, shown.missed);
  CHECK(missed == Approx(shown.missed).margin(3));
}

}  // namespace

TEST_CASE("with spikes, the rate is found, the display is the limit, and the misses are counted") {
  const auto [hz, spike_ms] = GENERATE(table<int, int>({{60, 31}, {75, 45}}));
  const Shown shown = run_cube(hz, spike_ms, 30);
  const Summary summary = summarize(shown.capture);
  INFO(summary.verdict.reason);
  CHECK(summary.verdict.limited_by == Limit::display);
  CHECK(summary.presentation.value().refresh.value().hz == hz);
  check_missed(summary, shown);
}

TEST_CASE("steady work that is longer than a refresh is the limit, and its misses are counted") {
  const Shown shown = run_cube(60, 22, 1);
  const Summary summary = summarize(shown.capture, 60);
  INFO(summary.verdict.reason);
  CHECK(summary.verdict.limited_by == Limit::cpu);
  CHECK(shown.missed >= 70);
  check_missed(summary, shown);
}
