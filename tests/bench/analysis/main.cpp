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

#include "inputs.hpp"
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
      fmt::print("{:>7.2f} x (CPU {:.2f} x) {}{}", ratio(&Cost::seconds), ratio(&Cost::cpu_seconds),
                 each.against, each.units > 1 ? fmt::format(" x {:g}", each.units) : "");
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

class Benchmark {
 public:
  explicit Benchmark(std::vector<std::string> wanted) : wanted_(std::move(wanted)) {
    write_capture_file(million_, {});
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
    other_format("PresentMon", [&] { write_presentmon_file(input_, million); });
    other_format("MangoHud", [&] { write_mangohud_file(input_, million); });
    other_format("a killed stream", [&] { write_partial_file(input_, million); });
    other_format("UTF-16", [&] { write_utf16_copy(input_, million_); });
    ten_times();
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

  /// mawk, and then analyze, are first.
  std::vector<Case> commands(const std::string& file, double mawk_target) const {
    const auto tool = [&file](const char* name, Command words) {
      words.insert(words.begin(), {FRAMELEDGER_TOOL, name, file, "--partial"});
      return words;
    };
    return {
        {"mawk", {"mawk", "{s+=$2}END{print s}", file}},
        {"analyze", tool("analyze", {}), "mawk", 1, mawk_target},
        {"analyze --json", tool("analyze", {"--json"}), "mawk", 1, mawk_target},
        {"compare", tool("compare", {file}), "analyze", 2, 3},
        {"report", tool("report", {"-o", output_}), "analyze", 1, 3},
        {"export csv", tool("export", {"--format", "csv", "-o", output_}), "analyze", 1, 3},
        {"export trace", tool("export", {"--format", "trace", "-o", output_}), "analyze", 1, 3}};
  }

  void capture(const std::string& title, const Shape& shape, double mawk_target = 2.5) const {
    if (!begin(title, [&] { write_capture_file(input_, shape); })) return;
    race(commands(input_, mawk_target), 5, output_);
  }

  /// A million frames, held against the same as a capture.
  template <class Write>
  void other_format(const std::string& title, Write write_input) const {
    if (!begin(title, write_input)) return;
    std::vector<Case> cases = commands(input_, 3);
    cases[0] = {"analyze of a capture", commands(million_, 0)[1].command};
    cases[1].against = cases[2].against = cases[0].name;
    race(cases, 5, output_);
  }

  /// mawk shows how far the machine itself is from linear.
  void ten_times() const {
    const auto write_input = [this] { write_capture_file(input_, {.frames = 10'000'000}); };
    if (!begin("10 million frames", write_input)) return;
    const std::vector<Case> once = commands(million_, 0);
    const std::vector<Case> tenfold = commands(input_, 0);
    std::vector<Case> cases;
    for (std::size_t i = 0; i < once.size(); ++i) {
      cases.push_back({once[i].name, once[i].command});
      cases.push_back(
          {once[i].name + ", 10 million", tenfold[i].command, once[i].name, 10, i == 0 ? 0 : 1.25});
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
