// What the layer adds to a program, beside MangoHud, over the null driver.
//
// Each figure is the median of several processes, which take turns. A frame is wait, acquire,
// record, submit and present. Both layers log every frame: ours to a file, MangoHud to memory.
#include <fmt/core.h>

#include <algorithm>
#include <frameledger/clock.hpp>
#include <functional>

#include "layer/null_app.hpp"
#include "support/process.hpp"

namespace {

using frameledger::MonotonicClock;

constexpr int rounds = 7;
constexpr int hour_of_frames = 216'000;
constexpr int batch_count = 200;

struct Figures {
  double frame_ns = 0;      ///< on the presenting thread
  double process_ns = 0;    ///< CPU time of all threads, a frame
  double start_up_ms = 0;   ///< from the loader to the second present
  double memory_kib = 0;    ///< resident, after a tenth of the frames
  double growth_bytes = 0;  ///< a frame, from there on
  double dropped = 0;       ///< frames that the writer was too slow for
};

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

void be_the_program(int frames, int submits) {
  const auto ns_since = [](std::uint64_t then) { return double(MonotonicClock::now() - then); };
  const std::uint64_t started = MonotonicClock::now();
  const NullApp app;
  const VkSwapchainKHR swapchain = app.create_swapchain();
  const auto draw = [&](int count) {
    for (int frame = 0; frame < count; ++frame) app.frame(swapchain, submits);
  };
  draw(2);
  const double start_up_ms = ns_since(started) / 1e6;

  // MangoHud starts its log a second after its first frame.
  for (const std::uint64_t then = MonotonicClock::now(); ns_since(then) < 1.2e9; usleep(10'000)) {
    draw(1);
  }
  draw(frames / 10);
  usleep(20'000);
  const long before_kib = resident_kib();
  const std::clock_t cpu_before = std::clock();
  std::vector<double> batches(batch_count);
  const int batch_frames = frames / batch_count;
  for (double& frame_ns : batches) {
    const std::uint64_t then = MonotonicClock::now();
    draw(batch_frames);
    frame_ns = ns_since(then) / batch_frames;
  }
  const double cpu_ns = double(std::clock() - cpu_before) * 1e9 / CLOCKS_PER_SEC;
  fmt::print("{} {} {} {} {}\n", median(batches), cpu_ns / frames, start_up_ms, before_kib,
             double(resident_kib() - before_kib) * 1024 / frames);
  std::fflush(stdout);
}

struct Contender {
  const char* name;
  std::vector<std::string> environment;
  std::vector<Figures> runs = {};

  double operator[](double Figures::*figure) const {
    std::vector<double> values(runs.size());
    std::transform(runs.begin(), runs.end(), values.begin(), std::mem_fn(figure));
    return median(values);
  }

  void run(int frames, int submits) {
    const ScratchFolder folder;
    ProcessOptions options{.environment = environment, .folder = folder.path()};
    options.environment.emplace_back("VK_ICD_FILENAMES=" BUILD_FOLDER "/null-driver.json");
    options.environment.emplace_back("XDG_DATA_DIRS=" BUILD_FOLDER "/share:/usr/share");
    options.environment.push_back("HOME=" + folder.path().string());
    const ProcessResult result = run_program(
        {BUILD_FOLDER "/bin/bench-layer", std::to_string(frames), std::to_string(submits)},
        options);
    Figures& figures = runs.emplace_back();
    std::istringstream out(result.out);
    out >> figures.frame_ns >> figures.process_ns >> figures.start_up_ms >> figures.memory_kib >>
        figures.growth_bytes;
    const bool logged = !std::filesystem::is_empty(folder.path()) ||
                        result.err.find("[MANGOHUD]") != std::string::npos;
    if (!out || (!environment.empty() && !logged)) {
      fmt::print(stderr, "{} did not run, or logged nothing. Is it installed?\n{}", name,
                 result.err);
      std::exit(1);
    }
    const std::string capture = read_file(folder / "frameledger.tsv");
    const std::string_view counter = " overrun_frames=";
    if (const std::size_t at = capture.find(counter); at != std::string::npos) {
      figures.dropped = std::atof(&capture[at + counter.size()]);
    }
  }
};

std::vector<Contender> measure(int frames, int submits, int round_count) {
  std::vector<Contender> all = {
      {"no layer", {}},
      {"MangoHud",
       {"MANGOHUD=1",
        "MANGOHUD_CONFIG=no_display,permit_upload=0,autostart_log=1,log_interval=0,output_folder="
        "."}},
      {"--no-gpu", {"FRAMELEDGER_LAYER=1", "FRAMELEDGER_LAYER_GPU=off"}},
      {"default", {"FRAMELEDGER_LAYER=1"}},
      {"--passes", {"FRAMELEDGER_LAYER=1", "FRAMELEDGER_LAYER_GPU=passes"}}};
  for (int round = 0; round < round_count; ++round) {
    for (Contender& contender : all) contender.run(frames, submits);
  }
  const Contender& bare = all[0];
  fmt::print("\n{} frames of {} submit(s): {:.0f} ns a frame with no layer. Added by each layer:\n",
             frames, submits, bare[&Figures::frame_ns]);
  constexpr auto row = "{:<10}{:>10.0f}{:>13.0f}{:>13.2f}{:>12.0f}{:>16.1f}{:>9.0f}\n";
  fmt::print(
      "            ns/frame  all threads  start-up ms  memory KiB  growth B/frame  dropped\n");
  for (std::size_t index = 1; index < all.size(); ++index) {
    const auto added = [&](double Figures::*figure) { return all[index][figure] - bare[figure]; };
    fmt::print(row, all[index].name, added(&Figures::frame_ns), added(&Figures::process_ns),
               added(&Figures::start_up_ms), added(&Figures::memory_kib),
               added(&Figures::growth_bytes), added(&Figures::dropped));
  }
  return all;
}

void compare_with_targets(const std::vector<Contender>& all) {
  enum { bare, mangohud, no_gpu, with_gpu };
  const auto added = [&](int who, double Figures::*of) { return all[who][of] - all[bare][of]; };
  const auto share = [&](int who, double Figures::*of) {
    return added(who, of) / added(mangohud, of);
  };
  const auto judge = [](const char* what, double figure, double most) {
    fmt::print("{:<44}{:>7.2f}   target {:.2f}  {}\n", what, figure, most,
               figure <= most ? "met" : "MISSED");
  };
  fmt::print("\n");
  judge("time a frame, --no-gpu, over MangoHud's", share(no_gpu, &Figures::frame_ns), 1.0 / 3);
  judge("time a frame, default, over MangoHud's", share(with_gpu, &Figures::frame_ns), 1);
  judge("memory, default, over MangoHud's", share(with_gpu, &Figures::memory_kib), 0.25);
  judge("growth over an hour's frames, bytes a frame", added(with_gpu, &Figures::growth_bytes), 1);
  judge("start-up, default, ms", added(with_gpu, &Figures::start_up_ms), 5);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc == 3) {
    be_the_program(std::atoi(argv[1]), std::atoi(argv[2]));
    return 0;
  }
  compare_with_targets(measure(hour_of_frames, 1, rounds));
  measure(4000, 200, 3);
}
