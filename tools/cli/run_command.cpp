#include "cli/commands.hpp"
#include "cli/terminal.hpp"
#include "run/run.hpp"

namespace frameledger::cli {

int run_program(const run::Options& options) {
  const run::Outcome result = [&options] {
    ProgressLine line("");
    return run::run(options, [&line](const std::string& text) { line.show_text(text); });
  }();
  int status = exit_failed;
  if (result.has_capture) {
    const AnalyzeOptions summary{.file = options.output,
                                 .read = {.partial = !result.failure.empty()}};
    status = run_reporting_errors([&summary] { return analyze(summary); });
  }
  for (const std::string& note : result.notes) print_note(note);
  if (result.failure.empty()) return status;
  print_error(result.failure);
  return exit_failed;
}

}  // namespace frameledger::cli
