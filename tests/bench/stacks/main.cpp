// bench-stacks [traced|cost|stops|calls|size SECONDS]...: `run --stacks` beside its targets.
#include <fmt/format.h>

#include <algorithm>

#include "analysis/hitches.hpp"
#include "analysis/read/read.hpp"
#include "stacks/hammer.hpp"

namespace {

using namespace frameledger::analysis;
using Words = std::vector<std::string>;

const std::string programs = BUILD_FOLDER "/bin/";
const ScratchFolder folder;
const std::string output = folder / "bench.tsv";

Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

ProcessOptions on_null_driver(const Words& more = {}) {
  return {.environment = more + Words{"VK_ICD_FILENAMES=" BUILD_FOLDER "/null-driver.json",
                                      "VK_DRIVER_FILES=" BUILD_FOLDER "/null-driver.json"},
          .deadline_seconds = 3600};
}

Words run(bool stacks, const Words& program) {
  return Words{programs + "frameledger",
               "run",
               "--concurrent",
               "--warmup",
               "9",
               "--seconds",
               "9999",
               "-o",
               output} +
         (stacks ? Words{"--stacks", "--"} : Words{"--"}) + program;
}

double figure(bool stacks, const Words& arguments) {
  return std::stod(run_program(run(stacks, Words{programs + "bench-stacks-program"} + arguments),
                               on_null_driver())
                       .out);
}

/// The medians without and with stacks, from runs that take turns.
std::pair<double, double> race(const Words& arguments) {
  std::vector<double> figures[2];
  for (int round = 0; round < 10; ++round)
    figures[round % 2].push_back(figure(round % 2 != 0, arguments));
  for (auto& each : figures) std::sort(each.begin(), each.end());
  return {figures[0][2], figures[1][2]};
}

/// Under vsync, 8 ms of work after the submit make even the short stall miss a refresh.
void measure_tracing() {
  constexpr int planted = 20;
  for (const bool vsync : {false, true}) {
    for (const std::string kind : {"running", "sleeping"}) {
      for (const std::string stall_ms : {"8", "30"}) {
        const int every = vsync ? 6 : 10;
        run_program(
            run(true, {programs + "stall-program", kind, std::to_string(every * (planted + 2) - 1),
                       std::to_string(every), stall_ms, "2", vsync ? "8" : "0"}),
            on_null_driver({vsync ? "NULL_DRIVER_REFRESH_HZ=60" : "NULL_DRIVER_REFRESH_HZ=0"}));
        const Capture capture = read_capture(output);
        const std::vector<Hitch> hitches = find_hitches(capture);
        const auto traced = std::count_if(hitches.begin(), hitches.end(), [&](const Hitch& hitch) {
          const bool is_planted = (hitch.row + 10) % std::size_t(every) == 0 &&
                                  hitch.row + 10 > std::size_t(2 * every - 1);
          return is_planted && hitch.cause && hitch.cause->name == "stall_" + kind;
        });
        fmt::print("{:>2} ms {:8} {:8}: {} of {} traced (target: 95%)\n", stall_ms, kind,
                   vsync ? "vsync" : "no vsync", traced, planted);
      }
    }
  }
}

double cpu_seconds_of(pid_t process, std::initializer_list<std::string_view> thread_names) {
  const frameledger::run::ObservedProcess observed(process);
  double ns = 0;
  for (const pid_t thread : observed.threads()) {
    if (std::count(thread_names.begin(), thread_names.end(),
                   observed.thread_file(thread, "comm")) == 0)
      continue;
    ns += std::stod(observed.thread_file(thread, "schedstat"));
  }
  return ns / 1e9;
}

void measure_cost() {
  const auto [plain_ns, sampled_ns] = race({"calls"});
  fmt::print("a timed call: {:.1f} ns, and {:.1f} ns more with stacks (target: 10)\n", plain_ns,
             sampled_ns - plain_ns);
  for (const std::string steps : {"15000000", "75000000"}) {
    const auto [plain, sampled] = race({"hitches", steps});
    fmt::print("a hitch of {:.1f} ms: {:.1f}% longer (target: 5%)\n", plain / 1e6,
               100 * (sampled / plain - 1));
  }
  Process ordinary(run(true, {programs + "bench-stacks-program", "ordinary"}), on_null_driver());
  const auto used = [&ordinary] {
    std::this_thread::sleep_for(std::chrono::seconds(1));
    return cpu_seconds_of(ordinary.pid(), {"sampler\n", "unwinder\n"});
  };
  const double before = used();
  fmt::print("the sampler in ordinary frames: {:.2f}% of a core (target: 2%)\n",
             100 * (used() - before));
  fmt::print("ordinary frames that were stopped: {:.0f} of 1000 (target: 0)\n",
             std::stod(ordinary.wait().out));
}

/// As the thread itself sees them.
void measure_stops() {
  for (const int kibibytes : {8, 512}) {
    Words command =
        run(true, {programs + "bench-stacks-program", "stops", std::to_string(kibibytes << 10)});
    command.insert(command.begin() + 2, {"--stacks-rate", "500"});
    fmt::print("a stop, with {} KiB of stack: {:.0f} us (median)\n", kibibytes,
               std::stod(run_program(command, on_null_driver()).out) / 1e3);
  }
}

void measure_calls() {
  const Hammered result = hammer("block", 100'000, 600);
  fmt::print(
      "{} samples, {} of them stops: {} (target: none)\n", result.looks, result.stops,
      result.program.status == 0 ? "no call failed" : "a call failed: " + result.program.err);
}

/// At 60 Hz, with 4 ms of work in a frame and a stall of 30 ms once a second.
void measure_size(int seconds) {
  const Words program = {
      programs + "stall-program", "running", std::to_string(58 * seconds), "58", "30", "4"};
  const ProcessOptions options = on_null_driver({"NULL_DRIVER_REFRESH_HZ=60"});
  Process ours(run(true, program), options);
  Process perf(Words{"perf", "record", "-q", "-N", "-e", "cpu-clock", "--call-graph", "dwarf", "-F",
                     "1000", "-o", folder / "perf.data", "--"} +
                   program,
               options);
  fmt::print("the run's own memory, KiB, at each tenth (target: flat):");
  for (int tenth = 1; tenth < 10; ++tenth) {
    std::this_thread::sleep_for(std::chrono::milliseconds(100 * seconds));
    const std::string status = read_file(fmt::format("/proc/{}/status", ours.pid()));
    fmt::print(" {}", std::stol(status.substr(status.find("RssAnon:") + 8)));
  }
  ours.wait();
  if (const ProcessResult ended = perf.wait(); ended.status != 0)
    throw std::runtime_error("perf failed: " + ended.err);
  const auto megabytes = [](const std::string& path) {
    return double(std::filesystem::file_size(path)) / 1e6;
  };
  fmt::print("\n{} s: {:.2f} MB, and perf's {:.0f} MB: {:.0f} times smaller (target: 100)\n",
             seconds, megabytes(output), megabytes(folder / "perf.data"),
             megabytes(folder / "perf.data") / megabytes(output));
}

}  // namespace

int main(int argc, char** argv) {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  const Words asked =
      argc > 1 ? Words(argv + 1, argv + argc) : Words{"traced", "cost", "stops", "calls"};
  for (auto word = asked.begin(); word != asked.end(); ++word) {
    if (*word == "traced") measure_tracing();
    if (*word == "cost") measure_cost();
    if (*word == "stops") measure_stops();
    if (*word == "calls") measure_calls();
    if (*word == "size") measure_size(word + 1 != asked.end() ? std::stoi(word[1]) : 600);
  }
}
