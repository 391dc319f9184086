#include "run/session.hpp"

#include <fmt/format.h>

#include "analysis/text.hpp"

namespace frameledger::run {

using analysis::printable;
using Cause = Ending::Cause;

bool program_failed(const Family& family, const Ending& ending) {
  return ending.cause == Cause::program_ended && family.status_of(family.program()) != 0;
}

std::string describe_early_end(const Family& family, const Ending& ending) {
  if (ending.cause == Cause::interrupted) return "the run was interrupted";
  if (ending.cause == Cause::watch) {
    return fmt::format("the --watch limit ended the run after {:.0f} s", ending.seconds);
  }
  if (ending.cause == Cause::no_frames) {
    return fmt::format("the run gave up after {:.0f} minutes with no frame",
                       ending.seconds_without_frames / 60);
  }
  const std::optional<int> status = family.status_of(family.program());
  return "the program " + (status.value_or(0) == 0 ? "ended" : describe_end(*status));
}

std::string check_build(const Options& options, const std::string& of_what,
                        const std::string& build) {
  if (!options.expect_build || *options.expect_build == build) return {};
  return fmt::format("wrong build: {} {}, and --expect-build asks for '{}'.", of_what,
                     build.empty() ? "names no build" : "is of build '" + printable(build) + "'",
                     printable(*options.expect_build));
}

void add_warning(std::string& warnings, const std::string& warning) {
  if (!warning.empty()) warnings += (warnings.empty() ? "" : "; ") + warning;
}

}  // namespace frameledger::run
