// The tables and sentences that the terminal and the report share. All text in them is printable.
#pragma once

#include <string>
#include <vector>

#include "analysis/budget.hpp"
#include "analysis/compare.hpp"
#include "analysis/summary.hpp"
#include "analysis/write/subject.hpp"

namespace frameledger::analysis {

enum class Tone { plain, good, doubtful, bad };

struct Table {
  struct Row {
    std::vector<std::string> cells;
    int indent = 0;
    Tone tone = Tone::plain;
  };
  std::string title;
  std::vector<std::string> head;
  /// Figures align to the right. The first column and the last `text_columns` hold words.
  std::size_t text_columns = 0;
  std::vector<Row> rows;
  std::vector<std::string> notes;

  bool empty() const { return rows.empty() && notes.empty(); }
  bool is_text(std::size_t column) const {
    return column == 0 || column + text_columns >= head.size();
  }
};

/// Milliseconds with three decimals, or a dash for what is unknown or `absent`.
std::string ms_cell(std::optional<double> ns);
std::string ms_cell(std::int64_t ns);
inline std::string ms_cell(double ns) { return ms_cell(std::optional(ns)); }

/// A budget's figure, with as many digits as show on which side of the limit it lies.
std::string describe_measured(const BudgetResult& result);

/// "3597 frames in 60.01 s, 59.94 fps"
std::string describe_length(const Subject& subject);
/// "device: ...", one for each note that says what was measured.
std::vector<std::string> describe_source(const Capture& capture);
/// "Limited by the GPU"
std::string_view describe_limit(Limit limit);
/// The reason, the headroom, and how the limit changes.
std::vector<std::string> describe_verdict(const Summary& summary);
/// "prepare +38.2 ms, pipeline +37.9 ms"
std::string describe_blame(const Hitch& hitch);
/// "update > load_assets, blocked", or "GPU pass bloom > blur"
std::string describe_cause(const Cause& cause);
/// "10 hitches, +22 ms each, every 110 frames: update > load_assets, blocked"
std::string describe_group(const CauseGroup& group);
std::string describe_spikes(const Spikes& spikes);
/// The costliest.
std::vector<std::string> describe_causes(const Subject& subject, std::size_t most);
/// The longest of them, and then what they all come to.
std::vector<std::string> describe_slow_stretches(const Subject& subject, std::size_t most = 10);
/// ", 412 draws", or nothing.
std::string describe_work(const PassWork& work);
/// Whether missed refreshes mean something: a program that paces itself skips them on purpose.
bool counts_refreshes(const Summary& summary);

/// A name, then its mean, p50, p99 and maximum.
Table::Row statistics_row(std::string_view name, const Statistics& times, int indent = 0);

Table phase_table(const Summary& summary);
Table detail_table(const Summary& summary);
Table counter_table(const Summary& summary);
Table pacing_table(const Summary& summary);
Table pass_table(const Summary& summary, std::size_t most_rows);
/// A tree for each thread. The longest, if there are more than `most_rows`.
Table scope_table(const Summary& summary, std::size_t most_rows);
Table cause_table(const Subject& subject, std::size_t most_rows);
Table spike_table(const Summary& summary, std::size_t most_rows);
Table slow_stretch_table(const Subject& subject);
/// Empty for one capture.
Table run_table(const Subject& subject, std::size_t most_rows);
Table hitch_table(const Summary& summary, std::size_t most_rows);
Table slowest_table(const Summary& summary);
/// The slowest windows, if there are more than `most_rows`.
Table window_table(const Summary& summary, std::size_t most_rows);
Table budget_table(const std::vector<BudgetResult>& results);

/// The headline, such as "Regressed".
std::string describe_outcome(const Comparison& comparison);
std::vector<std::string> describe_comparison(const Comparison& comparison);
/// The phases, scopes, passes and counters that changed beyond their noise, the greatest first.
std::vector<std::string> describe_changes(const Comparison& comparison);
/// The largest changes, if there are more than `most_rows`.
Table change_table(const Comparison& comparison, Measure measure, std::size_t most_rows);

}  // namespace frameledger::analysis
