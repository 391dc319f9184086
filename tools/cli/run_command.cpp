#include "cli/commands.hpp"
#include "cli/terminal.hpp"
#include "run/run.hpp"

namespace frameledger::cli {

int run_program(const run::Options& options) {
  const run::Outcome outcome = [&options] {
    ProgressLine line("");
    return run::run(options, {.is_terminal = is_terminal(stderr),
                              .show = [&line](const std::string& text) { line.show_text(text); },
                              .note =
                                  [&line](const std::string& text) {
                                    line.clear();
                                    print_note(text);
                                  }});
  }();
  int status = exit_failed;
  if (outcome.has_capture) {
    const AnalyzeOptions summary{.file = options.output,
                                 .read = {.partial = !outcome.failure.empty()}};
    status = run_reporting_errors([&summary] { return analyze(summary); });
  }
  for (const std::string& note : outcome.notes) print_note(note);
  if (outcome.failure.empty()) return status;
  print_error(outcome.failure);
  return exit_failed;
}

}  // namespace frameledger::cli
