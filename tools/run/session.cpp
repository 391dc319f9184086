#include "run/session.hpp"

#include <frameledger/partial.hpp>

#include "analysis/text.hpp"

namespace frameledger::run {

namespace fs = std::filesystem;
using analysis::printable;
using analysis::printable_path;
using Cause = Ending::Cause;

std::string describe_early_end(const Family& family, const Ending& ending) {
  if (ending.cause == Cause::interrupted) return "the run was interrupted";
  if (ending.cause == Cause::watch) {
    return fmt::format("the --watch limit ended the run after {:.0f} s", ending.seconds);
  }
  const std::optional<int> status = family.status_of(family.program());
  return "the program " + (status.value_or(0) == 0 ? "ended" : describe_end(*status));
}

std::string check_build(const Options& options, const std::string& of_what,
                        const std::string& build) {
  if (!options.expect_build || *options.expect_build == build) return {};
  return fmt::format(
      "wrong build: {} {}, and --expect-build asks for '{}'. Check that the program was rebuilt, "
      "and that this is the copy that you meant.",
      of_what, build.empty() ? "names no build" : "is of build '" + printable(build) + "'",
      printable(*options.expect_build));
}

void keep_earlier_capture(const Options& options, Outcome& result) {
  const fs::path kept = set_aside(options.output);
  if (!kept.empty()) result.notes.push_back("the earlier capture is now " + printable_path(kept));
}

void add_warning(std::string& warnings, const std::string& warning) {
  if (!warning.empty()) warnings += (warnings.empty() ? "" : "; ") + warning;
}

}  // namespace frameledger::run
