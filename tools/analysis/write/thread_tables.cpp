#include "analysis/write/thread_tables.hpp"

#include <fmt/format.h>

#include "analysis/text.hpp"
#include "analysis/threads.hpp"

namespace frameledger::analysis {
namespace {

std::string label_of(const ThreadTime& time) {
  return fmt::format("{} ({}{})", printable(time.name), time.tid,
                     time.is_frame_thread ? ", frames" : "");
}

std::string faults_cell(const ThreadTime& time) {
  return time.major_faults ? fmt::format("{:.0f}", *time.major_faults) : "-";
}

}  // namespace

Table thread_table(const Summary& summary, std::size_t most_rows) {
  Table table{"Threads", {"share of the time", "running", "runnable", "blocked", "major faults"}};
  const std::vector<ThreadTime> threads = busy_threads(summary.capture);
  for (const ThreadTime& time : std::span(threads).first(std::min(most_rows, threads.size()))) {
    const auto percent = [&time](std::optional<double> ns) {
      return ns ? fmt::format("{:.1f}%", 100 * share(*ns, time.wall_ns)) : "-";
    };
    table.rows.push_back({{label_of(time), percent(time.running_ns), percent(time.runnable_ns),
                           percent(time.blocked_ns()), faults_cell(time)}});
  }
  if (threads.empty()) return table;
  table.notes.emplace_back("A runnable thread is ready to run, but waits for a CPU.");
  if (threads.size() > most_rows) {
    table.notes.push_back(fmt::format("These are the {} busiest of {}. --json lists them all.",
                                      most_rows, threads.size()));
  }
  return table;
}

Table hitch_thread_table(const Summary& summary, std::size_t most_hitches) {
  Table table{"Threads in the longest hitches",
              {"ms", "over", "running", "runnable", "blocked", "major faults"}};
  const Capture& capture = summary.capture;
  bool has_others = false;
  for (const Hitch& hitch : longest_hitches(summary.hitches, most_hitches)) {
    const std::vector<ThreadTime> threads = threads_in(capture, hitch.row);
    if (threads.empty()) continue;
    table.rows.push_back({{fmt::format("frame {}", capture.first_frame + hitch.row)}});
    for (const ThreadTime& time : threads) {
      has_others |= !time.is_frame_thread;
      table.rows.push_back(
          {{label_of(time), ms_cell(time.wall_ns), ms_cell(time.running_ns),
            ms_cell(time.runnable_ns), ms_cell(time.blocked_ns()), faults_cell(time)},
           1});
    }
  }
  if (has_others) {
    table.notes.emplace_back(
        "The other threads are measured over a longer time, around the hitch.");
  }
  return table;
}

}  // namespace frameledger::analysis
