#include "analysis/warnings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <frameledger/row.hpp>

#include "analysis/coverage.hpp"
#include "analysis/statistics.hpp"
#include "analysis/text.hpp"

namespace frameledger::analysis {
namespace {

/// Pass timing that surely adds more than this share of the interval gets a warning.
constexpr double distortion_that_matters = 0.02;
/// With fewer passes than this, nobody could do without enough of them.
constexpr std::int64_t many_passes = 8;

void add_queue_warnings(const Capture& capture, std::int64_t queue, double interval_ns,
                        std::vector<std::string>& warnings) {
  std::string losses;
  for (const char* name : {"frames_untimed", "frames_lost", "frames_missing", "passes_dropped",
                           "passes_invalid", "passes_incomplete"}) {
    const std::int64_t count = capture.queue_count(queue, name);
    if (count > 0) losses += fmt::format(" {}={}", name, count);
  }
  if (!losses.empty()) {
    warnings.push_back(
        fmt::format("some GPU work of {} has no times:{}", capture.queue_name(queue), losses));
  }
  const std::optional<Distortion> distortion = capture.distortion(queue);
  if (!distortion) return;
  const double sure_ns = distortion->ns - 2 * distortion->error_ns.value_or(0);
  if (share(sure_ns, interval_ns) <= distortion_that_matters) return;
  const bool has_budget = !note_field(capture.queue_note(queue), "budget_percent").empty();
  const bool has_many = capture.queue_count(queue, "passes") >= many_passes;
  warnings.push_back(
      fmt::format("timing the passes of {} added {} ms of GPU time to frames of {} ms{}",
                  capture.queue_name(queue), format_ms(distortion->ns), format_ms(interval_ns),
                  !has_many    ? ""
                  : has_budget ? ". Time fewer passes"
                               : ". Set an overhead budget"));
}

/// For frames that no timer saw. Where a count explains most of them, that has its own warning.
void add_gpu_gap_warning(const Capture& capture, std::int64_t counted,
                         std::vector<std::string>& warnings) {
  const Column& times = capture.gpu_frame_ns;
  const std::int64_t missing = std::count(times.begin(), times.end(), absent);
  if (missing == std::ssize(times) || counted >= missing / 2) return;
  if (capture.counter("gpu_spans_dropped") > 0) return;
  if (const auto gap = gap_in_column(capture, times, "GPU time")) {
    warnings.push_back(*gap + ", so the GPU's figures leave them out");
  }
}

void add_untimed_warning(const Capture& capture, std::vector<std::string>& warnings) {
  const RowSet& untimed = capture.account.untimed;
  // Where no call was ever timed, the capture has its own warning.
  if (untimed.empty() || capture.note("warning").find(no_calls_warning) != std::string_view::npos) {
    return;
  }
  const Rows rows = *std::max_element(untimed.begin(), untimed.end(),
                                      [](Rows a, Rows b) { return a.size() < b.size(); });
  warnings.push_back(fmt::format(
      "calls stopped being timed from frame {} {}, so any waiting there counts as CPU work. If the "
      "program went on drawing, it reloaded its function pointers: call refresh() on the hooks "
      "after that",
      capture.first_frame + rows.first,
      rows.last == capture.frames() ? "on"
                                    : fmt::format("to {}", capture.first_frame + rows.last - 1)));
}

void add_early_end_warning(const Capture& capture, std::vector<std::string>& warnings) {
  constexpr double nearly_all = 0.99;
  const std::optional<double> reached = capture.share_of_request();
  if (!reached || *reached >= nearly_all) return;
  // These say for themselves why they are short. A full ring has only the newest of its frames.
  const std::optional<std::int64_t> capacity =
      to_integer(note_field(capture.note("request"), "capacity"));
  if (capture.is_growing || !capture.partial_because.empty() || !capture.note("trigger").empty() ||
      (capacity && capture.counter("frames") + 1 >= *capacity)) {
    return;
  }
  warnings.push_back(fmt::format(
      "it ended after {} frames and {:.3f} s, which is {:.0f}% of the length that was asked for",
      capture.counter("frames"), static_cast<double>(capture.counter("elapsed_ns")) / 1e9,
      100 * *reached));
}

}  // namespace

std::vector<std::string> warnings_of(const Capture& capture) {
  std::vector<std::string> warnings;
  for (const std::string& cause : capture.partial_because) {
    warnings.push_back("partial capture: " + cause);
  }
  warnings.insert(warnings.end(), capture.warnings.begin(), capture.warnings.end());
  if (!capture.note("warning").empty()) warnings.push_back(printable(capture.note("warning")));
  if (auto short_range = describe_short_range(capture)) warnings.push_back(*short_range);
  add_early_end_warning(capture, warnings);
  add_untimed_warning(capture, warnings);
  for (const auto& [name, meaning] : {
           std::pair("dropped_frames", "callbacks left no row"),
           std::pair("abandoned_frames", "callbacks began and never ended"),
           std::pair("clock_faults", "the clock stepped back or jumped"),
           std::pair("overrun_frames", "the reader of the stream fell behind"),
           std::pair("swapchain_changes", "the window was resized, or lost the screen"),
           std::pair("columns_refused", "CPU scopes or counters found no free column"),
           std::pair("missed_triggers", "triggers came while an earlier one waited to be saved"),
           std::pair("stack_samples_dropped", "stacks could not be sampled, as under a debugger"),
           std::pair("stacks_shortened", "there were too many different stacks to keep all whole"),
           std::pair("gpu_spans_dropped", "GPU spans found no room"),
       }) {
    if (capture.counter(name) <= 0) continue;
    warnings.push_back(fmt::format("{}={}: {}", name, capture.counter(name), meaning));
  }
  for (const auto& [name, count] : capture.counters) {
    if (count <= 0 || !name.starts_with("cpu_") || !name.ends_with("_dropped")) continue;
    warnings.push_back(
        fmt::format("{}={}: some CPU scopes found no room, and their time counts as that of the "
                    "scope around them",
                    printable(name), count));
  }
  const double interval_ns = totals(capture.interval_ns()).mean();
  std::int64_t most_lost = 0;
  for (const auto& note : capture.notes) {
    if (!note.first.starts_with("gpu_queue_")) continue;
    const std::optional<std::int64_t> queue = to_integer(std::string_view(note.first).substr(10));
    if (!queue) continue;
    add_queue_warnings(capture, *queue, interval_ns, warnings);
    for (const char* name : {"frames_untimed", "frames_lost", "frames_missing"}) {
      most_lost = std::max(most_lost, capture.queue_count(*queue, name));
    }
  }
  add_gpu_gap_warning(capture, most_lost, warnings);
  return warnings;
}

}  // namespace frameledger::analysis
