#include "run/run.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include "analysis/error.hpp"
#include "run/marks.hpp"
#include "run/output.hpp"
#include "run/waiting.hpp"
#include "run/watch.hpp"

namespace frameledger::run {
namespace {

void check_times(const Options& options) {
  if (options.seconds.value_or(1) < layer::least_seconds) {
    throw analysis::UsageError(
        fmt::format("give --seconds of at least {:g}.", layer::least_seconds));
  }
  const double least = options.capture_seconds() + Watch::least_extra_seconds;
  if (options.watch_seconds.value_or(least) >= least) return;
  throw analysis::UsageError(
      fmt::format("--watch must leave {:g} s beyond the capture, for start-up and warmup. Give at "
                  "least {:g}, or leave it out.",
                  Watch::least_extra_seconds, least));
}

/// Settings that the user's shell holds must not get mixed with ours.
std::vector<std::string> environment_for(const Session& session) {
  Environment environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const std::string_view name = text.substr(0, text.find('='));
    if (name == text || name.starts_with(layer::switch_variable)) continue;
    environment.emplace(name, text.substr(name.size() + 1));
  }
  session.add_to(environment);
  std::vector<std::string> entries;
  entries.reserve(environment.size());
  for (const auto& [name, value] : environment) entries.push_back(name + "=" + value);
  return entries;
}

}  // namespace

Outcome run(Options options, const Console& console) {
  check_times(options);
  options.output = checked_output(options.output);
  const RunLock lock(options.output, options.concurrent);
  Interrupts interrupts;
  const RunFolder folder(options.output);
  const std::unique_ptr<Session> session =
      options.control.empty() ? start_layer_session(options, console, folder.path())
                              : start_control_session(options, folder.path());

  const MachineLoad load;
  Family family(options.command, environment_for(*session), interrupts, options.until_exit);
  Waiter waiter(options, console, *session, family, interrupts, folder.path());
  Ending ending = waiter.wait_for_capture();
  waiter.stop_capture();
  if (!options.until_exit) waiter.end_processes();
  const std::vector<Member> running = family.is_alive() ? family.members() : std::vector<Member>();
  ending.warning = load.warning(cpu_seconds_of(running));
  Outcome outcome = session->conclude(family, ending);
  outcome.was_interrupted = interrupts.count() > 0;
  if (options.until_exit && !running.empty()) {
    outcome.notes.push_back(
        fmt::format("the recording is over, and {} still runs.", describe_members(running)));
  }
  return outcome;
}

}  // namespace frameledger::run
