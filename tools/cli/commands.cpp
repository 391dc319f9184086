#include "cli/commands.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iostream>
#include <new>

#include "analysis/error.hpp"
#include "analysis/read/capture_notes.hpp"
#include "analysis/read/runs.hpp"
#include "analysis/warnings.hpp"
#include "analysis/write/export.hpp"
#include "analysis/write/json.hpp"
#include "analysis/write/report.hpp"
#include "analysis/write/terminal_text.hpp"
#include "cli/output.hpp"
#include "cli/terminal.hpp"

namespace frameledger::cli {
namespace {

namespace fs = std::filesystem;
using analysis::Capture;

Capture read(const fs::path& file, const analysis::ReadOptions& options) {
  return file == "-" ? analysis::read_capture(std::cin, "standard input", options)
                     : analysis::read_capture(file, options);
}

Capture load(const fs::path& file, analysis::ReadOptions options) {
  ProgressLine line("Reading");
  options.progress = [&line](double done) { line.show(done); };
  return read(file, options);
}

analysis::Runs load_runs(const analysis::RunFiles& folder, analysis::ReadOptions options) {
  const std::vector<fs::path>& files = folder.files;
  analysis::Runs runs;
  for (const std::string& note : folder.notes) runs.warn(note);
  ProgressLine line("Reading");
  options.progress = [&](double done) {
    line.show((static_cast<double>(runs.count()) + done) / static_cast<double>(files.size()));
  };
  for (const fs::path& file : files) {
    runs.add(read(file, options));
  }
  return runs;
}

/// For commands whose output is a file, which nobody may look into.
void print_warnings(const Capture& capture) {
  for (const std::string& warning : analysis::warnings_of(capture)) print_warning(warning);
}

/// A capture whose rows ran out has its figures printed, but passes for whole only on request.
void refuse_partial(const Capture& capture, const analysis::ReadOptions& options) {
  const std::vector<analysis::Shortfall> found = analysis::shortfalls(capture);
  if (options.partial || found.empty()) return;
  throw analysis::Error(fmt::format("{}: {}. {}, or use --partial to accept these figures.",
                                    capture.path, found.front().cause, found.front().remedy));
}

int exit_status(analysis::Gate outcome) {
  if (outcome != analysis::Gate::cannot_tell) {
    return outcome == analysis::Gate::tripped ? exit_gate_tripped : exit_done;
  }
  print_error("cannot tell whether the gate holds. The output says why.");
  return exit_failed;
}

}  // namespace

int analyze(const AnalyzeOptions& options) {
  std::vector<analysis::Budget> budgets(options.budgets.size());
  std::transform(options.budgets.begin(), options.budgets.end(), budgets.begin(),
                 analysis::parse_budget);
  analysis::ReadOptions read = options.read;
  read.accept_capacity_reached = true;
  const Capture capture = load(options.file, read);
  const analysis::Summary summary = analysis::summarize(capture, options.refresh_hz);
  const std::vector<analysis::BudgetResult> results = analysis::check_budgets(summary, budgets);
  print(options.json ? analysis::to_json(summary, results)
                     : analysis::to_text(summary, results, wants_colour(stdout)));
  refuse_partial(capture, options.read);
  return exit_status(analysis::outcome_of(results));
}

int compare(const CompareOptions& options) {
  const analysis::RunFiles base = analysis::files_of_runs(options.base, options.read.process);
  const analysis::RunFiles changed = analysis::files_of_runs(options.changed, options.read.process);
  const analysis::Runs base_runs = load_runs(base, options.read);
  const analysis::Comparison result =
      analysis::compare(base_runs, load_runs(changed, options.read), options.fail_over_percent);
  print(options.json ? analysis::to_json(result) : analysis::to_text(result, wants_colour(stdout)));
  return options.fail_over_percent ? exit_status(result.gate) : exit_done;
}

int report(const ReportOptions& options) {
  refuse_to_overwrite(options.file, options.output);
  refuse_to_overwrite(options.changed, options.output);
  refuse_another_kind(options.output, OutputKind::report);
  const Capture capture = load(options.file, options.read);
  print_warnings(capture);
  const analysis::Summary summary = analysis::summarize(capture, options.refresh_hz);
  std::string html;
  if (options.changed.empty()) {
    html = analysis::to_html(summary);
  } else {
    const Capture changed = load(options.changed, options.read);
    print_warnings(changed);
    html = analysis::to_html(analysis::compare(analysis::Runs(capture), analysis::Runs(changed)),
                             summary, analysis::summarize(changed, options.refresh_hz));
  }
  write_output(options.output, [&html](const analysis::Sink& put) { put(html); });
  return exit_done;
}

int export_capture(const ExportOptions& options) {
  const bool wants_spans = options.table == "spans";
  if (wants_spans && options.format != "csv") {
    throw analysis::UsageError("a trace holds both frames and spans. Leave out --table.");
  }
  refuse_to_overwrite(options.file, options.output);
  refuse_another_kind(options.output,
                      options.format == "csv" ? OutputKind::csv : OutputKind::trace);
  const Capture capture = load(options.file, options.read);
  if (wants_spans && capture.passes.spans.empty()) {
    throw analysis::Error(
        fmt::format("{}: it has no GPU spans. Leave out --table to get its frames.", capture.path));
  }
  print_warnings(capture);
  const auto write = options.format == "trace" ? analysis::write_trace
                     : wants_spans             ? analysis::write_spans_csv
                                               : analysis::write_frames_csv;
  ProgressLine line("Writing");
  write_output(options.output, [&](const analysis::Sink& put) {
    write(capture, put, [&line](double done) { line.show(done); });
  });
  return exit_done;
}

int run_reporting_errors(const std::function<int()>& command) {
  try {
    return command();
  } catch (const analysis::UsageError& error) {
    print_error(error.what());
    return exit_usage;
  } catch (const std::bad_alloc&) {
    print_error("out of memory.");
  } catch (const std::exception& error) {
    print_error(error.what());
  }
  return exit_failed;
}

}  // namespace frameledger::cli
