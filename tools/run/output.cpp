#include "run/output.hpp"

#include <unistd.h>

#include <frameledger/capture.hpp>

#include "analysis/error.hpp"
#include "analysis/read/capture_notes.hpp"
#include "analysis/text.hpp"

namespace frameledger::run {
namespace {

namespace fs = std::filesystem;
using analysis::printable_path;

/// Why `analyze` would refuse the capture. Empty if it would not.
std::string fault_in(const fs::path& capture) {
  try {
    const auto found = analysis::shortfalls(analysis::read_capture(capture, {.partial = true}));
    return found.empty() ? "" : fmt::format("{}. {}.", found.front().cause, found.front().remedy);
  } catch (const analysis::Error& error) {
    return error.what();
  }
}

}  // namespace

fs::path checked_output(const fs::path& given) {
  std::error_code error;
  const fs::path output = fs::absolute(given, error);
  Result usable = check_destination(output);
  if (usable && access(output.parent_path().c_str(), W_OK | X_OK) != 0) {
    usable = {Error::cannot_open, errno};
  }
  if (!usable) {
    throw analysis::Error(
        fmt::format("{}: {}. Give -o another path.", printable_path(given), describe(usable)));
  }
  if (holds_another_kind(output, is_capture)) {
    throw analysis::UsageError(fmt::format(
        "{} exists and is not a capture, so it was left alone. Give -o another path, or remove it.",
        printable_path(given)));
  }
  return fs::canonical(output.parent_path()) / output.filename();
}

fs::path staging_path(const fs::path& output) { return numbered_path(follow_link(output), ".new"); }

void put_in_place(const fs::path& staged, const Options& options, const Ending& ending,
                  Outcome& outcome) {
  const bool may_replace = !options.until_exit && ending.cause != Ending::Cause::interrupted;
  const fs::path place = follow_link(options.output);
  if (outcome.failure.empty()) outcome.failure = fault_in(staged);
  const bool is_sound = outcome.failure.empty() && may_replace;
  // The program may have written a file of its own there meanwhile.
  const bool is_earlier_capture = !holds_another_kind(place, is_capture);
  if (fs::exists(place) && !(is_sound && is_earlier_capture)) {
    const fs::path kept = numbered_path(place);
    fs::rename(place, kept);
    outcome.notes.push_back(fmt::format(
        "the earlier {} is now {}", is_earlier_capture ? "capture" : "file", printable_path(kept)));
  }
  fs::rename(staged, place);
  outcome.has_capture = true;
}

}  // namespace frameledger::run
