// Times the tool's commands beside mawk, interleaved, and prints each figure beside its target.
// It needs about 2 GB in the temporary folder. `--quick` leaves out the 10 million frames.
#include <fcntl.h>
#include <fmt/core.h>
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
    fmt::print("{:<38}{:>8.3f} s{:>8.3f} s{:>7.0f} MB", each.name,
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

void benchmark(bool quick) {
  const std::string tool = FRAMELEDGER_TOOL;
  const ScratchFolder folder;
  const std::string million = folder / "million.tsv";
  const std::string other = folder / "other";
  const std::string out = folder / "out";
  const auto mawk = [](const std::string& file) {
    return Command{"mawk", "{s+=$2}END{print s}", file};
  };
  const auto all_commands = [&](const std::string& file, const std::string& suffix,
                                double mawk_target) {
    const std::string analyze = "analyze" + suffix;
    return std::vector<Case>{{"mawk" + suffix, mawk(file)},
                             {analyze, {tool, "analyze", file}, "mawk" + suffix, 1, mawk_target},
                             {"analyze --json" + suffix,
                              {tool, "analyze", file, "--json"},
                              "mawk" + suffix,
                              1,
                              mawk_target},
                             {"compare" + suffix, {tool, "compare", file, file}, analyze, 2, 3},
                             {"report" + suffix, {tool, "report", file, "-o", out}, analyze, 1, 3},
                             {"export csv" + suffix,
                              {tool, "export", file, "--format", "csv", "-o", out},
                              analyze,
                              1,
                              3},
                             {"export trace" + suffix,
                              {tool, "export", file, "--format", "trace", "-o", out},
                              analyze,
                              1,
                              3}};
  };
  const int rounds = quick ? 3 : 7;

  write_capture_file(million, 1'000'000);
  write_presentmon_file(folder / "presentmon.csv", 1'000'000);
  write_mangohud_file(folder / "mangohud.csv", 1'000'000);
  write_capture_file(folder / "small.tsv", 100);
  sync();
  const auto megabytes = [](const std::string& file) {
    return std::filesystem::file_size(file) / 1'000'000;
  };
  fmt::print(
      "A million frames: {} MB, as PresentMon {} MB, as MangoHud {} MB. analyze may take 256 MB.\n"
      "{:<38}{:>10}{:>10}{:>10}\n",
      megabytes(million), megabytes(folder / "presentmon.csv"), megabytes(folder / "mangohud.csv"),
      "", "wall", "CPU", "memory");
  std::vector<Case> cases = all_commands(million, "", 2.5);
  // What the disk and the page cache cost varies far more than our own work does.
  cases.push_back(
      {"dd of as many bytes as the trace",
       {"dd", "if=/dev/zero", "of=" + out, "bs=256k", "count=1217", "conv=fsync", "status=none"}});
  cases.push_back(
      {"analyze PresentMon", {tool, "analyze", folder / "presentmon.csv"}, "analyze", 1, 3});
  cases.push_back(
      {"analyze MangoHud", {tool, "analyze", folder / "mangohud.csv"}, "analyze", 1, 3});
  cases.push_back({"analyze, 100 frames", {tool, "analyze", folder / "small.tsv"}});
  race(cases, rounds, out);

  for (const int passes : {64, 2000}) {
    write_capture_file(other, 2'000'000 / passes, passes);
    race(all_commands(other, fmt::format(", 2M spans of {}", passes), 2.5), rounds, out);
  }
  if (quick) return;

  write_capture_file(other, 10'000'000);
  sync();
  race({{"analyze", {tool, "analyze", million}},
        {"analyze, 10M frames", {tool, "analyze", other}, "analyze", 10, 1.25},
        {"report", {tool, "report", million, "-o", out}},
        {"report, 10M frames", {tool, "report", other, "-o", out}, "report", 10, 1.25}},
       3, out);
}

}  // namespace

int main(int argc, char** argv) try {
  benchmark(argc > 1 && std::string_view(argv[1]) == "--quick");
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
