#include "analysis/write/findings.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/text.hpp"
#include "analysis/write/tables.hpp"

namespace frameledger::analysis {
namespace {

constexpr std::size_t most_causes = 8;
constexpr std::size_t most_stretches = 2;
constexpr std::size_t most_spikes = 3;
constexpr std::size_t most_frames = 5;

/// `sentence` is like "10 hitches, +22 ms each: update > load_assets".
Finding described(Finding::Kind kind, const std::string& sentence) {
  const std::size_t colon = sentence.find(": ");
  if (colon == std::string::npos) return {kind, sentence};
  return {kind, sentence.substr(colon + 2), sentence.substr(0, colon)};
}

RowSet row_set_of(const CauseGroup& group) {
  RowSet rows;
  for (const std::size_t row : group.rows) extend(rows, {row, row + 1});
  return rows;
}

Finding of_cause(const Subject& subject, const SharedCause& shared) {
  const CauseGroup& group = shared.group;
  Finding finding = described(Finding::Kind::hitches, describe_group(group));
  finding.when += subject.in_runs(shared);
  finding.cause = group.cause;
  finding.phase = group.phase;
  finding.run = shared.worst_frame_run;
  finding.row = group.worst_row;
  finding.rows = row_set_of(group);
  finding.lost_ns = group.total_ns();
  return finding;
}

/// Turns a finding from another run into one that points out its hitches in this one.
void move_to(const Summary& summary, Finding& finding) {
  finding.row = Finding::elsewhere;
  finding.rows.clear();
  if (finding.kind != Finding::Kind::hitches) return;
  const CauseKey key = key_of(finding.cause, finding.phase);
  const auto same = std::find_if(
      summary.causes.begin(), summary.causes.end(),
      [&key](const CauseGroup& each) { return key_of(each.cause, each.phase) == key; });
  if (same != summary.causes.end()) finding.rows = row_set_of(*same);
}

/// A run that is still being recorded may have other frames when it is read again.
bool has_its_frames(const Subject& subject, std::size_t run, const Capture& capture) {
  if (subject.many() == nullptr) return true;
  const RunDigest& first_read = subject.many()->runs()[run];
  return capture.first_frame == first_read.first_frame && capture.frames() >= first_read.frames;
}

Finding of_spikes(const Spikes& spikes) {
  Finding finding = described(Finding::Kind::spikes, describe_spikes(spikes));
  finding.when += ", with no hitch";
  finding.cause = spikes.where;
  finding.row = spikes.worst_row;
  return finding;
}

Finding of_stretch(const Subject& subject, const PlacedStretch& stretch) {
  const auto frames = static_cast<double>(stretch.rows.size());
  return {.kind = Finding::Kind::stretch,
          .what = stretch.phase.empty()
                      ? "a slow stretch"
                      : fmt::format("a slow stretch, in the {} phase", stretch.phase),
          .when = fmt::format("{} frames of {} ms, from {:.2f} s on{}", stretch.rows.size(),
                              format_ms(stretch.ns / frames), stretch.start_seconds,
                              subject.in_run(stretch.run)),
          .cause = {Cause::Kind::unknown},
          .phase = stretch.phase,
          .run = stretch.run,
          .row = stretch.rows.first + stretch.rows.size() / 2,
          .rows = {stretch.rows},
          .lost_ns = stretch.lost_ns};
}

Finding of_frame(const Summary& summary, std::size_t row) {
  const Capture& capture = summary.capture;
  Finding finding{.what = fmt::format("Frame {}", capture.first_frame + row),
                  .when = fmt::format("at {:.2f} s", capture.start_seconds(row)),
                  .cause = {Cause::Kind::unknown},
                  .row = row,
                  .rows = {{row, row + 1}}};
  if (row == summary.slowest_rows.front()) finding.what += ", the slowest";
  if (row == trigger_row(capture)) finding.what += ", the trigger";
  const Hitch* hitch = hitch_at(summary, row);
  if (hitch == nullptr) return finding;
  finding.when += ": " + describe_blame(*hitch);
  finding.cause = hitch->cause.value_or(finding.cause);
  finding.phase = hitch->phase;
  return finding;
}

/// Finds a frame that is typical of those near a slow one, and has the same kinds of detail.
class OrdinaryFrames {
 public:
  explicit OrdinaryFrames(const Summary& summary)
      : capture_(summary.capture), traits_(capture_.frames()) {
    for (const Span& span : capture_.scopes.spans) traits_[span.row] |= has_scopes;
    for (const Span& span : capture_.passes.spans) {
      traits_[span.row] |= has_gpu;
      if (capture_.passes.zone_of(span).depth > 0) traits_[span.row] |= has_passes;
    }
    for (const Hitch& hitch : summary.hitches) traits_[hitch.row] |= is_slow;
    for (const SlowStretch& stretch : summary.slow_stretches) {
      for (std::size_t row = stretch.rows.first; row < stretch.rows.last; ++row) {
        traits_[row] |= is_slow;
      }
    }
  }

  std::optional<std::size_t> beside(const Finding& finding) const {
    const int own = (traits_[finding.row] & ~is_slow) | (is_on_gpu(finding.cause) ? has_passes : 0);
    for (const int wanted :
         {own, own & (is_on_gpu(finding.cause) ? has_passes : has_scopes), own & has_gpu, 0}) {
      std::vector<std::pair<double, std::size_t>> near = nearest(finding, wanted);
      if (!near.empty()) return median(near).second;
    }
    return std::nullopt;
  }

 private:
  static constexpr std::uint8_t has_scopes = 1, has_gpu = 2, has_passes = 4, is_slow = 8;

  /// Each with a time to rank it by. That counts the cause too, since a spike need not lengthen
  /// its frame.
  std::vector<std::pair<double, std::size_t>> nearest(const Finding& finding, int wanted) const {
    constexpr std::size_t enough = 24;
    std::vector<std::pair<double, std::size_t>> near;
    for (std::size_t step = 1; step < traits_.size() && near.size() < enough; ++step) {
      for (const std::size_t row : {finding.row - step, finding.row + step}) {
        if (row >= traits_.size() || (traits_[row] & (wanted | is_slow)) != wanted) continue;
        near.emplace_back(static_cast<double>(capture_.interval_ns()[row]) +
                              blamed_ns(capture_, finding.cause, row),
                          row);
      }
    }
    return near;
  }

  const Capture& capture_;
  std::vector<std::uint8_t> traits_;
};

}  // namespace

std::string Finding::id() const {
  return number > 0 ? fmt::format("cause-{}", number) : fmt::format("row-{}", row);
}

std::vector<Finding> findings_of(const Subject& subject, std::size_t run, const Summary& summary) {
  std::vector<Finding> findings;
  for (const SharedCause& cause : subject.causes(most_causes))
    findings.push_back(of_cause(subject, cause));
  for (const PlacedStretch& stretch : subject.slow_stretches(most_stretches))
    findings.push_back(of_stretch(subject, stretch));
  for (Finding& finding : findings) {
    if (finding.run != run || !has_its_frames(subject, run, summary.capture))
      move_to(summary, finding);
  }
  const auto add_own = [&](Finding finding) {
    if (run != subject.typical()) return;
    finding.run = run;
    finding.when += subject.in_run(run);
    findings.push_back(std::move(finding));
  };
  for (std::size_t i = 0; i < std::min(most_spikes, summary.spikes.size()); ++i)
    add_own(of_spikes(summary.spikes[i]));
  const std::size_t numbered = findings.size();
  for (std::size_t i = 0; i < numbered; ++i) findings[i].number = i + 1;

  std::vector<std::size_t> rows = summary.slowest_rows;
  if (const auto trigger = trigger_row(summary.capture)) rows.insert(rows.begin(), *trigger);
  for (const std::size_t row : rows) {
    const bool is_shown = std::any_of(findings.begin(), findings.end(),
                                      [row](const Finding& each) { return each.row == row; });
    if (!is_shown && findings.size() < numbered + most_frames) {
      add_own(of_frame(summary, row));
    }
  }
  const OrdinaryFrames ordinary(summary);
  for (Finding& finding : findings) {
    if (finding.is_here()) finding.ordinary_row = ordinary.beside(finding);
  }
  return findings;
}

const Finding* finding_for(const std::vector<Finding>& findings, std::size_t row) {
  for (const Finding& finding : findings) {
    if (finding.row == row) return &finding;
  }
  for (const Finding& finding : findings) {
    const auto rows = std::partition_point(finding.rows.begin(), finding.rows.end(),
                                           [row](Rows each) { return each.last <= row; });
    if (rows != finding.rows.end() && rows->first <= row) return &finding;
  }
  return nullptr;
}

const Hitch* hitch_at(const Summary& summary, std::size_t row) {
  const auto hitch = std::partition_point(summary.hitches.begin(), summary.hitches.end(),
                                          [row](const Hitch& each) { return each.row < row; });
  return hitch != summary.hitches.end() && hitch->row == row ? &*hitch : nullptr;
}

std::optional<std::size_t> trigger_row(const Capture& capture) {
  const auto frame = to_integer(note_field(capture.note("trigger"), "frame"));
  if (!frame) return std::nullopt;
  const std::size_t row = static_cast<std::size_t>(*frame) - capture.first_frame;
  return row < capture.frames() ? std::optional(row) : std::nullopt;
}

bool is_on_gpu(const Cause& cause) {
  return cause.kind == Cause::Kind::gpu || cause.kind == Cause::Kind::gpu_pass;
}

bool is_blamed(const Capture& capture, const Zones& table, const Zone& zone, const Cause& cause) {
  if (is_on_gpu(cause) != (&table == &capture.passes)) return false;
  if (cause.kind == Cause::Kind::gpu || zone.depth == 0) {
    return cause.kind == Cause::Kind::gpu && zone.depth == 0;
  }
  if (cause.kind != Cause::Kind::gpu_pass) {
    if (cause.kind != (zone.is_named() ? Cause::Kind::scope : Cause::Kind::call)) return false;
    const std::string& thread = capture.scope_tracks[static_cast<std::size_t>(zone.track)];
    const bool is_its_thread = cause.is_waited_for    ? zone.track != 0
                               : cause.thread.empty() ? zone.track == 0
                                                      : thread == cause.thread;
    if (!is_its_thread) return false;
  }
  if (!cause.path.empty())
    return zone.name == cause.path.back() && table.path_of(zone) == cause.path;
  return cause.name == (zone.is_named() ? std::string_view(zone.name)
                                        : zone_kind_names[static_cast<std::size_t>(zone.kind)]);
}

bool is_blamed(const Stacks& stacks, const StackSample& sample, const Cause& cause) {
  if (cause.kind != Cause::Kind::function || sample.is_even() ||
      sample.role != (cause.is_waited_for ? Role::other : Role::frame)) {
    return false;
  }
  const std::vector<const Stack*> path = stacks.path_to(sample.stack);
  return std::any_of(path.begin(), path.end(), [&](const Stack* call) {
    return stacks.functions[call->function].name == cause.name;
  });
}

double blamed_ns(const Capture& capture, const Cause& cause, std::size_t row) {
  const Zones& table = is_on_gpu(cause) ? capture.passes : capture.scopes;
  std::vector<ZoneTime> times;
  Zones::sum_by_zone(table.spans_of(row), times);
  double ns = 0;
  for (const ZoneTime& time : times) {
    if (is_blamed(capture, table, table.zones[time.zone], cause))
      ns += static_cast<double>(time.ns);
  }
  return ns;
}

}  // namespace frameledger::analysis
