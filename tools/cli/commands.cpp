#include "cli/commands.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iostream>
#include <new>

#include "analysis/error.hpp"
#include "analysis/read/capture_notes.hpp"
#include "analysis/read/runs.hpp"
#include "analysis/text.hpp"
#include "analysis/warnings.hpp"
#include "analysis/write/export.hpp"
#include "analysis/write/json.hpp"
#include "analysis/write/markdown.hpp"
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

/// Calls `take(capture)` for each run in turn, so that only one is in memory.
template <class Take>
void for_each_run(const analysis::RunFiles& folder, analysis::ReadOptions options, Take take) {
  ProgressLine line("Reading");
  double runs_done = 0;
  options.progress = [&](double done) {
    line.show((runs_done + done) / static_cast<double>(folder.files.size()));
  };
  for (const fs::path& file : folder.files) {
    take(read(file, options));
    runs_done += 1;
  }
}

/// Which of a folder's files are no runs. These warnings matter least, so they come last.
std::vector<std::string> left_out(const analysis::RunFiles& folder) {
  constexpr std::size_t most_notes = 40;
  std::vector<std::string> notes = folder.notes;
  if (notes.size() <= most_notes) return notes;
  notes.resize(most_notes);
  notes.back() = fmt::format("{} more files were left out", folder.notes.size() - most_notes + 1);
  return notes;
}

analysis::Runs load_runs(const analysis::RunFiles& folder, const analysis::ReadOptions& options) {
  analysis::Runs runs;
  for_each_run(folder, options, [&runs](const Capture& capture) { runs.add(capture); });
  return runs;
}

/// A file, or a folder of runs with its typical one.
struct Input {
  std::optional<analysis::ManyRuns> many;
  std::vector<fs::path> files;  ///< Of the runs.
  Capture capture;

  /// Each run is added to `pooled` as well, if that is given.
  Input(const fs::path& path, const analysis::ReadOptions& options,
        std::optional<double> refresh_hz, const std::vector<analysis::Budget>& budgets,
        analysis::Runs* pooled = nullptr) {
    if (std::error_code error; !fs::is_directory(path, error)) {
      capture = load(path, options);
      if (pooled != nullptr) pooled->add(capture);
      return;
    }
    const analysis::RunFiles folder = analysis::files_of_runs(path, options.process);
    files = folder.files;
    many.emplace(analysis::printable_path(path), left_out(folder));
    analysis::ReadOptions whole = options;
    whole.accept_capacity_reached = false;
    for_each_run(folder, whole, [&](const Capture& run) {
      many->add(analysis::summarize(run, refresh_hz), budgets);
      if (pooled != nullptr) pooled->add(run);
    });
    capture = load(folder.files[many->typical()], options);
  }

  /// For a command whose output is a file, which nobody may look into.
  void print_warnings() const {
    for (const std::string& text : many ? many->warnings() : analysis::warnings_of(capture))
      print_warning(text);
  }
  /// `summary` is that of `capture`. All arguments must outlive the result.
  analysis::Subject subject(const analysis::Summary& summary, const ReportOptions& options) const {
    return {summary, many ? &*many : nullptr,
            [this, &options](std::size_t run, const analysis::Subject::Visit& visit) {
              const Capture again = load(files[run], options.read);
              visit(analysis::summarize(again, options.refresh_hz));
            }};
  }
};

void print_document(const analysis::Document& document, const PrintOptions& options) {
  print(options.markdown ? analysis::to_markdown(document)
                         : analysis::to_text(document, {wants_colour(stdout), options.full}));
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
  const Input input(options.file, read, options.refresh_hz, budgets);
  const analysis::Summary summary = analysis::summarize(input.capture, options.refresh_hz);
  const std::vector<analysis::BudgetResult> results =
      input.many ? input.many->budgets() : analysis::check_budgets(summary, budgets);
  if (options.print.json) {
    input.many ? analysis::write_json(*input.many, summary, print)
               : analysis::write_json(summary, results, print);
  } else {
    print_document(analysis::document_of(summary, results, input.many ? &*input.many : nullptr),
                   options.print);
  }
  refuse_partial(input.capture, options.read);
  return exit_status(analysis::outcome_of(results));
}

int compare(const CompareOptions& options) {
  const analysis::Limits limits = analysis::parse_limits(options.limits);
  const analysis::RunFiles base = analysis::files_of_runs(options.base, options.read.process);
  const analysis::RunFiles changed = analysis::files_of_runs(options.changed, options.read.process);
  const analysis::Runs base_runs = load_runs(base, options.read);
  analysis::Comparison result =
      analysis::compare(base_runs, load_runs(changed, options.read), limits);
  for (const analysis::RunFiles* side : {&base, &changed}) {
    for (std::string& note : left_out(*side)) result.warnings.push_back(std::move(note));
  }
  options.print.json ? analysis::write_json(result, print)
                     : print_document(analysis::document_of(result), options.print);
  return limits.any() ? exit_status(result.gate) : exit_done;
}

int report(const ReportOptions& options) {
  refuse_to_overwrite(options.file, options.output);
  refuse_to_overwrite(options.changed, options.output);
  refuse_another_kind(options.output, OutputKind::report);
  const bool compares = !options.changed.empty();
  analysis::Runs base_runs;
  const Input base(options.file, options.read, options.refresh_hz, {},
                   compares ? &base_runs : nullptr);
  base.print_warnings();
  const analysis::Summary summary = analysis::summarize(base.capture, options.refresh_hz);
  std::string html;
  if (compares) {
    analysis::Runs changed_runs;
    const Input changed(options.changed, options.read, options.refresh_hz, {}, &changed_runs);
    changed.print_warnings();
    const analysis::Summary changed_summary =
        analysis::summarize(changed.capture, options.refresh_hz);
    html = analysis::to_html(analysis::compare(base_runs, changed_runs),
                             base.subject(summary, options),
                             changed.subject(changed_summary, options));
  } else {
    html = analysis::to_html(base.subject(summary, options));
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
  for (const std::string& text : analysis::warnings_of(capture)) print_warning(text);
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
