// Times the tool's commands beside mawk, interleaved, and prints each figure beside its target.
// It needs about 4 GB in the temporary folder. Arguments pick the parts whose titles hold them.
#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <map>
#include <stdexcept>
#include <vector>

#include "capture_input.hpp"
#include "other_inputs.hpp"
#include "support/files.hpp"

namespace {

using Command = std::vector<std::string>;

struct Cost {
  double seconds = 0;
  double cpu_seconds = 0;
  double megabytes = 0;
};

Cost run(Command command) {
  std::vector<char*> arguments(command.size() + 1);
  for (std::size_t i = 0; i < command.size(); ++i) arguments[i] = command[i].data();
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, 1, "/dev/null", O_WRONLY, 0);
  posix_spawn_file_actions_adddup2(&files, 1, 2);
  const auto start = std::chrono::steady_clock::now();
  pid_t child = 0;
  int status = posix_spawnp(&child, arguments[0], &files, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&files);
  rusage usage{};
  if (status != 0 || wait4(child, &status, 0, &usage) != child || status != 0) {
    throw std::runtime_error(fmt::format("failed: {}", fmt::join(command, " ")));
  }
  const auto seconds = [](timeval time) {
    return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
  };
  return {std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(),
          seconds(usage.ru_utime) + seconds(usage.ru_stime),
          static_cast<double>(usage.ru_maxrss) / 1024};
}

struct Case {
  std::string name;
  Command command;
  std::string against;  ///< The case that it is held against, if any.
  double units = 1;     ///< How many times as much input it reads.
  double target = 0;    ///< The most that it may take for each of those, as a ratio. 0 for none.
};

/// The median of each case over interleaved rounds.
void race(const std::vector<Case>& cases, int rounds, const std::string& output) {
  std::map<std::string, std::vector<Cost>> costs;
  for (int round = 0; round < rounds; ++round) {
    for (const Case& each : cases) {
      costs[each.name].push_back(run(each.command));
      std::filesystem::remove(output);
    }
  }
  const auto median = [&costs](const std::string& name, double Cost::*figure) {
    std::vector<Cost>& all = costs.at(name);
    std::sort(all.begin(), all.end(),
              [figure](const Cost& a, const Cost& b) { return a.*figure < b.*figure; });
    return all[all.size() / 2].*figure;
  };
  for (const Case& each : cases) {
    fmt::print("{:<30}{:>8.3f} s{:>8.3f} s{:>7.0f} MB", each.name,
               median(each.name, &Cost::seconds), median(each.name, &Cost::cpu_seconds),
               median(each.name, &Cost::megabytes));
    if (!each.against.empty()) {
      const auto ratio = [&](double Cost::*figure) {
        return median(each.name, figure) / median(each.against, figure) / each.units;
      };
      fmt::print("{:>7.2f} x (CPU {:.2f} x, memory {:.2f} x) {}{}", ratio(&Cost::seconds),
                 ratio(&Cost::cpu_seconds), ratio(&Cost::megabytes), each.against,
                 each.units > 1 ? fmt::format(" x {:g}", each.units) : "");
      if (each.target > 0) {
        fmt::print(", target {:g} x: {}", each.target,
                   ratio(&Cost::seconds) <= each.target ? "met" : "MISSED");
      }
    }
    fmt::print("\n");
  }
  fmt::print("\n");
  std::fflush(stdout);
}

/// An hour at 240 fps with a hitch a second, as a stream keeps it.
constexpr Shape engine = {.frames = 864'000,
                          .depth = 5,
                          .hitch_rarity = 2400,
                          .cpu_spans = 125,
                          .threads = 8,
                          .timeline_rarity = 1024};
/// An hour at 60 fps under `run --stacks`, with two hitches a second.
constexpr Shape sampled = {
    .frames = 216'000, .hitch_rarity = 30, .threads = 8, .stack_samples = 20, .marks = 50};

class Benchmark {
 public:
  explicit Benchmark(std::vector<std::string> wanted) : wanted_(std::move(wanted)) {
    CaptureInput::write(million_, {});
  }

  void run_all() {
    constexpr std::int64_t million = 1'000'000;
    capture("a million frames; analyze may take 200 MB", {}, 2);
    capture("100 frames", {.frames = 100}, 0);
    capture("64 passes", {.frames = 31'250, .passes = 64});
    capture("2,000 passes", {.frames = 1000, .passes = 2000});
    capture("60,000 labels", {.frames = 30, .passes = 60'000});
    capture("one pass on each of two queues", {.frames = 500'000, .passes = 1, .queues = 2});
    capture("nesting 250 deep", {.frames = 2000, .passes = 500, .depth = 250, .queues = 2});
    capture("1,000 scopes", {.frames = 12'000, .scopes = 1000});
    capture("a hitch in every five frames", {.hitch_rarity = 5});
    capture("a hitch in every five frames, with 16 passes and 64 scopes",
            {.frames = 60'000, .passes = 16, .scopes = 64, .hitch_rarity = 5});
    capture("timelines of an engine's hour", engine);
    capture("timelines of 100 frames",
            {.frames = 100, .passes = 16, .hitch_rarity = 20, .cpu_spans = 10, .threads = 2}, 0);
    capture("timelines of every frame, and a hitch in five",
            {.frames = 60'000, .hitch_rarity = 5, .cpu_spans = 10, .threads = 2});
    capture("timelines of 200 threads",
            {.frames = 400, .hitch_rarity = 10, .cpu_spans = 20, .threads = 200});
    capture("timelines of 50,000 scopes, 250 deep",
            {.frames = 30, .depth = 250, .hitch_rarity = 6, .cpu_spans = 25'000, .threads = 2});
    capture("stacks of an hour", sampled);
    capture("stacks of 64 threads, 500 deep", {.frames = 10'000,
                                               .hitch_rarity = 30,
                                               .threads = 64,
                                               .stack_samples = 30,
                                               .stack_depth = 500,
                                               .functions = 100'000});
    capture("stacks of long stalls, and 10,000 marks",
            {.frames = 10'000, .threads = 16, .stack_samples = 6000, .marks = 10'000});
    other_format("PresentMon", [&] { write_presentmon_file(input_, million); });
    other_format("MangoHud", [&] { write_mangohud_file(input_, million); });
    other_format("a killed stream", [&] { write_partial_file(input_, million); });
    other_format("UTF-16", [&] { write_utf16_copy(input_, million_); });
    folder_of_runs();
    ten_times("ten times the frames", {});
    ten_times("ten times the engine's hour", engine);
    ten_times("ten times the sampled hour", sampled);
  }

 private:
  /// False if the part is not wanted.
  template <class Write>
  bool begin(const std::string& title, Write write_input) const {
    const auto picks = [&title](const std::string& word) { return title.find(word) != title.npos; };
    if (!wanted_.empty() && std::none_of(wanted_.begin(), wanted_.end(), picks)) return false;
    write_input();
    sync();
    fmt::print("{} ({:.3g} MB)\n{:>40}{:>10}{:>10}\n", title,
               static_cast<double>(std::filesystem::file_size(input_)) / 1e6, "wall", "CPU",
               "memory");
    return true;
  }

  static Command tool(const char* name, const std::string& file, Command words = {}) {
    words.insert(words.begin(), {FRAMELEDGER_TOOL, name, file, "--partial"});
    return words;
  }

  /// mawk, and then analyze, are first.
  std::vector<Case> commands(const std::string& file, double mawk_target) const {
    const auto beside_analyze = [](const char* name, Command command, double files = 1) {
      return Case{name, std::move(command), "analyze", files, 3};
    };
    return {
        {"mawk", {"mawk", "{s+=$2}END{print s}", file}},
        {"analyze", tool("analyze", file), "mawk", 1, mawk_target},
        beside_analyze("analyze --json", tool("analyze", file, {"--json"})),
        beside_analyze("analyze --full", tool("analyze", file, {"--full"})),
        beside_analyze(
            "a gate on a range",
            tool("analyze", file, {"--markdown", "--budget", "interval=99", "--from", "0.1"})),
        beside_analyze("compare", tool("compare", file, {file}), 2),
        beside_analyze("report", tool("report", file, {"-o", output_})),
        beside_analyze("export csv", tool("export", file, {"--format", "csv", "-o", output_})),
        beside_analyze("export trace", tool("export", file, {"--format", "trace", "-o", output_}))};
  }

  void capture(const std::string& title, const Shape& shape, double mawk_target = 2.5) const {
    if (!begin(title, [&] { CaptureInput::write(input_, shape); })) return;
    race(commands(input_, mawk_target), 3, output_);
  }

  /// A million frames, held against the same as a capture.
  template <class Write>
  void other_format(const std::string& title, Write write_input) const {
    if (!begin(title, write_input)) return;
    std::vector<Case> cases = commands(input_, 3);
    cases[0] = {"analyze of a capture", tool("analyze", million_)};
    cases[1].against = cases[0].name;
    race(cases, 3, output_);
  }

  void folder_of_runs() const {
    constexpr int count = 200;
    const Shape shape = {.frames = 1200, .passes = 16, .hitch_rarity = 100, .cpu_spans = 20};
    if (!begin("a folder of 200 runs", [&] { CaptureInput::write(input_, shape); })) return;
    const std::string runs = folder_ / "runs";
    std::filesystem::create_directory(runs);
    for (int run = 0; run < count; ++run) {
      std::filesystem::copy_file(input_, fmt::format("{}/{}.tsv", runs, run));
    }
    race({{"analyze of one", tool("analyze", input_)},
          {"analyze", tool("analyze", runs, {"--budget", "interval=99"}), "analyze of one", count,
           3},
          {"compare", tool("compare", runs, {runs}), "analyze of one", 2 * count, 3},
          {"report", tool("report", runs, {runs, "-o", output_}), "analyze of one", 2 * count, 3}},
         3, output_);
    std::filesystem::remove_all(runs);
  }

  /// mawk shows how far the machine itself is from linear.
  void ten_times(const std::string& title, Shape shape) const {
    const std::string usual = folder_ / "usual.tsv";
    const auto write_inputs = [&] {
      CaptureInput::write(usual, shape);
      shape.frames *= 10;
      CaptureInput::write(input_, shape);
    };
    if (!begin(title, write_inputs)) return;
    const std::vector<Case> once = commands(usual, 0);
    const std::vector<Case> tenfold = commands(input_, 0);
    std::vector<Case> cases;
    for (std::size_t i = 0; i < once.size(); ++i) {
      cases.push_back({once[i].name, once[i].command});
      cases.push_back(
          {once[i].name + ", ten times", tenfold[i].command, once[i].name, 10, i == 0 ? 0 : 1.25});
    }
    race(cases, 3, output_);
  }

  std::vector<std::string> wanted_;
  ScratchFolder folder_;
  std::string million_ = folder_ / "million.tsv";
  std::string input_ = folder_ / "input";
  std::string output_ = folder_ / "output";
};

}  // namespace

int main(int argc, char** argv) try {
  Benchmark({argv + 1, argv + argc}).run_all();
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
