// bench-layer [frames|long|submits|passes]: what the layer adds, beside MangoHud and a floor.
//
// Each figure is the median of several processes of program.cpp, which take turns. Both layers log
// every frame: ours to a file, MangoHud to memory.
#include <fmt/format.h>

#include <functional>
#include <sstream>

#include "figures.hpp"
#include "support/process.hpp"

namespace {

constexpr const char* program = BUILD_FOLDER "/bin/bench-layer-program";
constexpr int rounds = 7;
constexpr int hour_of_frames = 216'000;

struct Load {
  int frames = 0;
  int submits = 1;
  int passes = 0;
  int threads = 0;
  int work_us = 0;
  int sleep_us = 0;
};

struct Contender {
  const char* name;
  std::vector<std::string> environment;
  bool logs = true;
  std::vector<Figures> runs = {};

  double operator[](double Figures::*figure) const {
    std::vector<double> values(runs.size());
    std::transform(runs.begin(), runs.end(), values.begin(), std::mem_fn(figure));
    return median(values);
  }

  double fastest_ns() const {
    const auto is_faster = [](const Figures& a, const Figures& b) {
      return a.frame_ns < b.frame_ns;
    };
    return std::min_element(runs.begin(), runs.end(), is_faster)->frame_ns;
  }

  void run(const Load& load) {
    const ScratchFolder folder;
    ProcessOptions options{.environment = environment, .folder = folder.path()};
    options.environment.emplace_back("VK_ICD_FILENAMES=" BUILD_FOLDER "/null-driver.json");
    options.environment.emplace_back("XDG_DATA_DIRS=" BUILD_FOLDER "/share:/usr/share");
    options.environment.push_back("HOME=" + folder.path().string());
    const ProcessResult result =
        run_program({program, std::to_string(load.frames), std::to_string(load.submits),
                     std::to_string(load.passes), std::to_string(load.threads),
                     std::to_string(load.work_us), std::to_string(load.sleep_us)},
                    options);
    Figures& figures = runs.emplace_back();
    std::istringstream out(result.out);
    out >> figures.frame_ns >> figures.process_ns >> figures.start_up_ms >> figures.memory_kib >>
        figures.growth_bytes;
    const bool logged = !std::filesystem::is_empty(folder.path()) ||
                        result.err.find("[MANGOHUD]") != std::string::npos;
    if (!out || (logs && !logged)) {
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

/// Contenders that have run one load. The first has no layer.
class Race {
 public:
  Race(const Load& load, std::vector<Contender> contenders) : all_(std::move(contenders)) {
    all_.insert(all_.begin(), {"no layer", {}, false});
    for (int round = 0; round < rounds; ++round) {
      for (Contender& contender : all_) contender.run(load);
    }
  }

  double added(std::string_view name, double Figures::*figure = &Figures::frame_ns) const {
    return find(name)[figure] - all_[0][figure];
  }

  /// For comparing one race with another, when the machine may have been slower in between.
  double least_added_ns(std::string_view name) const {
    return find(name).fastest_ns() - all_[0].fastest_ns();
  }

  double over(std::string_view name, std::string_view other,
              double Figures::*figure = &Figures::frame_ns) const {
    return added(name, figure) / added(other, figure);
  }

  void print(std::string_view title) const {
    fmt::print("\n{}: {:.0f} ns a frame with no layer. Added by each:\n", title,
               all_[0][&Figures::frame_ns]);
    fmt::print(
        "              ns/frame  all threads  start-up ms  memory KiB  growth B/frame  dropped\n");
    for (std::size_t index = 1; index < all_.size(); ++index) {
      const char* name = all_[index].name;
      fmt::print("{:<12}{:>10.0f}{:>13.0f}{:>13.2f}{:>12.0f}{:>16.1f}{:>9.0f}\n", name, added(name),
                 added(name, &Figures::process_ns), added(name, &Figures::start_up_ms),
                 added(name, &Figures::memory_kib), added(name, &Figures::growth_bytes),
                 added(name, &Figures::dropped));
    }
    fmt::print("\n");
  }

 private:
  const Contender& find(std::string_view name) const {
    const auto is_it = [name](const Contender& each) { return each.name == name; };
    return *std::find_if(all_.begin(), all_.end(), is_it);
  }

  std::vector<Contender> all_;
};

void judge(const char* what, double figure, double most) {
  fmt::print("{:<48}{:>7.2f}   target {:.2f}  {}\n", what, figure, most,
             figure <= most ? "met" : "MISSED");
}

void show(const char* what, double figure) { fmt::print("{:<48}{:>7.2f}\n", what, figure); }

std::vector<Contender> main_contenders() {
  return {{"floor", {"BENCH_FLOOR=1"}, false},
          {"MangoHud",
           {"MANGOHUD=1",
            "MANGOHUD_CONFIG=no_display,permit_upload=0,autostart_log=1,log_interval=0,"
            "output_folder=."}},
          {"--no-gpu", {"FRAMELEDGER_LAYER=1", "FRAMELEDGER_LAYER_GPU=off"}},
          {"default", {"FRAMELEDGER_LAYER=1"}}};
}

void judge_time(const Race& race) {
  judge("time a frame, --no-gpu, over MangoHud's", race.over("--no-gpu", "MangoHud"), 1.0 / 3);
  judge("time a frame, default, over MangoHud's", race.over("default", "MangoHud"), 1);
  show("the floor, over MangoHud's", race.over("floor", "MangoHud"));
}

Race race_for_frames(const Load& load, std::string_view title) {
  std::vector<Contender> contenders = main_contenders();
  contenders.push_back({"one in 8", {"FRAMELEDGER_LAYER=1", "FRAMELEDGER_LAYER_GPU_ONE_IN=8"}});
  contenders.push_back({"--passes", {"FRAMELEDGER_LAYER=1", "FRAMELEDGER_LAYER_GPU=passes"}});
  Race race(load, std::move(contenders));
  race.print(title);
  judge_time(race);
  show("--no-gpu, over the floor", race.over("--no-gpu", "floor"));
  show("default, over the floor", race.over("default", "floor"));
  judge("memory, default, over MangoHud's", race.over("default", "MangoHud", &Figures::memory_kib),
        0.25);
  judge("start-up, default, ms", race.added("default", &Figures::start_up_ms), 5);
  return race;
}

void frames() {
  const Race race = race_for_frames({hour_of_frames}, "1 submit");
  judge("growth over an hour's frames, bytes a frame",
        race.added("default", &Figures::growth_bytes), 1);
}

/// The layer reads how long its thread waited for a core only if that thread has left it.
void long_frames() {
  for (const int sleep_us : {0, 1000}) {
    const Race race({.frames = 100, .work_us = 4000 - sleep_us, .sleep_us = sleep_us},
                    main_contenders());
    fmt::print("\n4 ms with cold caches, {} ms of it asleep. Added ns a frame:\n", sleep_us / 1000);
    for (const Contender& each : main_contenders()) {
      fmt::print("{:<12}{:>10.0f}\n", each.name, race.added(each.name));
    }
    judge_time(race);
  }
}

void submits() { race_for_frames({.frames = 16'000, .submits = 200}, "200 submits"); }

/// Stamps cost the null driver's GPU a tenth of a pass, so the default budget makes them rotate.
void passes() {
  const auto ns_a_pass = [](const char* title, const Load& load) {
    const std::vector<std::string> rotating = {
        "FRAMELEDGER_LAYER=1", "FRAMELEDGER_LAYER_GPU=passes", "NULL_DRIVER_STAMP_NS=500"};
    std::vector<std::string> every = rotating;
    every.emplace_back("FRAMELEDGER_LAYER_BUDGET=0");
    const Race race(load, {{"rotating", rotating}, {"every", every}});
    const std::pair ns(race.least_added_ns("rotating") / load.passes,
                       race.least_added_ns("every") / load.passes);
    fmt::print("{:<40}{:>10.1f}{:>12.1f}\n", title, ns.first, ns.second);
    return ns;
  };
  const auto worse_ratio = [](auto of, auto to) {
    return std::max(of.first / to.first, of.second / to.second);
  };
  fmt::print("\nleast ns that --passes adds to a pass     rotating  every pass\n");
  ns_a_pass("1 pass, with all of its frame", {.frames = 100'000, .passes = 1});
  const auto few = ns_a_pass("64 passes, likewise", {.frames = 10'000, .passes = 64});
  const auto many = ns_a_pass("2,000 passes, likewise", {.frames = 600, .passes = 2000});
  const auto alone =
      ns_a_pass("recording alone, 1 thread", {.frames = 4000, .passes = 250, .threads = 1});
  const auto eight =
      ns_a_pass("recording alone, 8 threads", {.frames = 4000, .passes = 250, .threads = 8});
  fmt::print("\n");
  judge("a pass of 2,000, over one of 64", worse_ratio(many, few), 1.25);
  judge("a pass with 8 threads, over one with 1", worse_ratio(eight, alone), 1.25);
}

}  // namespace

int main(int argc, char** argv) {
  const auto is_wanted = [&](std::string_view part) { return argc == 1 || argv[1] == part; };
  if (is_wanted("frames")) frames();
  if (is_wanted("long")) long_frames();
  if (is_wanted("submits")) submits();
  if (is_wanted("passes")) passes();
}
