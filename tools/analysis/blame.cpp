#include "analysis/blame.hpp"

#include <algorithm>
#include <map>

#include "analysis/blame_gpu.hpp"
#include "analysis/blame_scheduler.hpp"
#include "analysis/blame_stacks.hpp"
#include "analysis/blame_timeline.hpp"
#include "analysis/statistics.hpp"

namespace frameledger::analysis {
namespace {

constexpr std::size_t reach = 32;

void blame_phase(Hitch& hitch, const UsualFrames& usual, const std::vector<TimeColumn>& phases) {
  // Without all the phases, the one that grew most may be among the missing.
  double most_ns =
      phases.size() == phase_names.size() ? 0 : least_share_of_excess * hitch.excess_ns();
  for (const TimeColumn& phase : phases) {
    if (const double growth = usual.growth(phase.values); growth > most_ns) {
      hitch.phase = phase.name;
      most_ns = growth;
      hitch.phase_growth_ns = std::min(growth, hitch.excess_ns());
    }
  }
}

/// Blame from the totals of a row, for a frame that has no timeline.
class TotalsBlame {
 public:
  TotalsBlame(const Capture& capture, const std::vector<bool>& is_hitch, GpuBlame& gpu)
      : capture_(capture),
        is_hitch_(is_hitch),
        gpu_(gpu),
        details_(capture.details()),
        submit_(capture.times("submit")),
        between_polls_(capture.times("between_polls")) {}

  std::optional<Cause> cause_of(const Hitch& hitch, const UsualFrames& usual) {
    std::optional<Cause> cause = column_that_grew(hitch, usual);
    if (cause && (cause->name == "pipeline" || cause->name == "allocate")) return cause;
    // Other tools' files cannot tell where a wait for the GPU would show.
    const double waited_ns = capture_.account.work_ns.empty()
                                 ? hitch.excess_ns()
                                 : usual.growth(&capture_.account.wait_ns) + usual.growth(submit_) +
                                       usual.growth(between_polls_);
    if (waited_ns < least_share_of_excess * hitch.excess_ns()) return cause;
    const std::optional<Cause> gpu =
        gpu_.cause_of_wait(hitch.row, std::min(waited_ns, hitch.excess_ns()));
    return gpu ? gpu : cause;
  }

 private:
  std::optional<Cause> column_that_grew(const Hitch& hitch, const UsualFrames& usual) {
    std::optional<Cause> cause;
    double best_score = 0;
    for (const TimeColumn& detail : details_) {
      // A thread that waits for the frame is held up by the hitch, and is not its cause.
      if (detail.name == "other_wait") continue;
      const double growth = std::min(usual.growth(detail.values), hitch.excess_ns());
      // A call says more than the scope around it, which grows as much.
      const bool is_scope = detail.name.starts_with("scope_");
      const double score = growth * (is_scope ? 0.8 : detail.name == "thread_wait" ? 0.4 : 1);
      if (growth < least_share_of_excess * hitch.excess_ns() || score <= best_score) continue;
      const bool may_be_any_thread = is_scope || detail.name.starts_with("other_");
      if (may_be_any_thread && !comes_with_hitches(*detail.values, hitch.row)) continue;
      best_score = score;
      cause = is_scope ? Cause{Cause::Kind::scope, detail.name.substr(6), growth}
                       : Cause{Cause::Kind::call, detail.name, growth};
    }
    return cause;
  }

  /// A total does not say whether the frame waited for it. But a background thread is as long in
  /// other frames, so one is blamed only if most frames in which it is about as long are hitches.
  bool comes_with_hitches(const Column& values, std::size_t row) {
    const auto [place, is_new] = sorted_.try_emplace(&values);
    auto& [in_others, in_hitches] = place->second;
    if (is_new) {
      for (std::size_t each = 0; each < values.size(); ++each) {
        if (is_hitch_[each]) in_hitches.push_back(values[each]);
      }
      std::sort(in_hitches.begin(), in_hitches.end(), std::greater());
      // No more of the others can matter than there are hitches.
      in_others.resize(in_hitches.size() + 1);
      Column others = values;
      for (std::size_t each = 0; each < values.size(); ++each) {
        if (is_hitch_[each]) others[each] = 0;
      }
      std::partial_sort_copy(others.begin(), others.end(), in_others.begin(), in_others.end(),
                             std::greater());
    }
    const auto as_long = [least = values[row] - values[row] / 8](const Column& sorted) {
      return std::upper_bound(sorted.begin(), sorted.end(), least, std::greater()) - sorted.begin();
    };
    return as_long(in_hitches) > as_long(in_others);
  }

  const Capture& capture_;
  const std::vector<bool>& is_hitch_;
  GpuBlame& gpu_;
  std::vector<TimeColumn> details_;
  const Column* submit_;
  const Column* between_polls_;
  std::map<const Column*, std::pair<Column, Column>> sorted_;  ///< Longest first.
};

/// `causes` are the greatest first.
void set_causes(Hitch& hitch, std::vector<Cause> causes) {
  const auto named = std::find_if(causes.begin(), causes.end(), [](const Cause& cause) {
    return cause.kind != Cause::Kind::unknown;
  });
  if (named != causes.end()) {
    hitch.cause = std::move(*named);
    causes.erase(named);
  }
  hitch.other_causes = std::move(causes);
}

}  // namespace

UsualFrames::UsualFrames(std::size_t row, const std::vector<bool>& is_hitch) : row_(row) {
  for (std::size_t step = 1; step <= reach && count_ + 2 <= rows_.size(); ++step) {
    if (step <= row && !is_hitch[row - step]) rows_[count_++] = row - step;
    if (row + step < is_hitch.size() && !is_hitch[row + step]) rows_[count_++] = row + step;
  }
}

std::optional<double> UsualFrames::mean(const Column& values) const {
  double sum = 0;
  double known = 0;
  for (const std::size_t row : std::span(rows_.data(), count_)) {
    if (values[row] == absent) continue;
    sum += static_cast<double>(values[row]);
    known += 1;
  }
  return known > 0 ? std::optional(sum / known) : std::nullopt;
}

double UsualFrames::growth(const Column* values) const {
  if (values == nullptr || values->empty() || (*values)[row_] == absent) return 0;
  const auto own = static_cast<double>((*values)[row_]);
  return own - mean(*values).value_or(own);
}

void blame(const Capture& capture, const std::vector<bool>& is_hitch, std::vector<Hitch>& hitches) {
  const std::vector<TimeColumn> phases = capture.phases();
  GpuBlame gpu(capture);
  TimelineBlame timeline(capture, is_hitch, gpu);
  TotalsBlame totals(capture, is_hitch, gpu);
  const FunctionCauses functions = blame_stacks(capture, is_hitch, hitches);
  for (Hitch& hitch : hitches) {
    const UsualFrames usual(hitch.row, is_hitch);
    blame_phase(hitch, usual, phases);
    // Each source of evidence in turn, until one has an answer.
    hitch.cause = scheduler_cause(capture, hitch, usual);
    if (!hitch.cause) set_causes(hitch, timeline.causes_of(hitch, usual));
    if (!hitch.cause && !timeline.has_scopes(hitch.row)) {
      hitch.cause = totals.cause_of(hitch, usual);
      if (hitch.cause) hitch.other_causes.clear();
    }
    if (functions.contains(hitch.row)) add_functions(hitch, functions.at(hitch.row));
    const bool is_gpu = hitch.cause && (hitch.cause->kind == Cause::Kind::gpu ||
                                        hitch.cause->kind == Cause::Kind::gpu_pass);
    if (!is_gpu && !is_blocking(hitch.phase)) gpu.note_cpu_stall(hitch.row, hitch.excess_ns());
  }
}

}  // namespace frameledger::analysis
