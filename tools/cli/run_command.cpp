#include <frameledger/control.hpp>

#include "analysis/text.hpp"
#include "cli/commands.hpp"
#include "cli/terminal.hpp"
#include "run/marks.hpp"
#include "run/run.hpp"

namespace frameledger::cli {

run::Outcome capture_program(const run::Options& options, const std::string& place) {
  ProgressLine line("");
  return run::run(options, {.is_terminal = is_terminal(stderr),
                            .show = [&](const std::string& text) { line.show_text(place + text); },
                            .note =
                                [&line](const std::string& text) {
                                  line.clear();
                                  print_note(text);
                                }});
}

int run_program(const run::Options& options, const PrintOptions& print) {
  const run::Outcome outcome = capture_program(options, "");
  int status = exit_failed;
  if (outcome.has_capture) {
    const AnalyzeOptions summary{
        .file = options.output, .read = {.partial = !outcome.failure.empty()}, .print = print};
    status = run_reporting_errors([&summary] { return analyze(summary); });
  }
  for (const std::string& note : outcome.notes) print_note(note);
  if (outcome.failure.empty()) return status;
  print_error(outcome.failure);
  return exit_failed;
}

std::string check_warmup(const std::string& text) {
  if (Request request; parse_warmup(text, request)) return {};
  return "give a whole number of frames, or seconds such as 5s, not " + analysis::quote_cell(text);
}

std::string steam_launch_options() {
  std::error_code error;
  const std::string path = std::filesystem::read_symlink("/proc/self/exe", error);
  std::string quoted;
  for (const char letter : error ? "frameledger" : path) {
    quoted += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
  }
  return "'" + quoted + "' run --until-exit -o ~/game.tsv -- %command%";
}

int mark(const std::string& name) {
  for (const std::string& sentence : run::mark_runs(name)) print(sentence + '\n');
  return exit_done;
}

}  // namespace frameledger::cli
