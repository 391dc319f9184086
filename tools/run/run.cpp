#include "run/run.hpp"

#include <unistd.h>

#include <frameledger/capture.hpp>

#include "analysis/error.hpp"
#include "analysis/text.hpp"
#include "run/session.hpp"
#include "run/system.hpp"
#include "run/watch.hpp"

namespace frameledger::run {
namespace {

namespace fs = std::filesystem;
using analysis::printable_path;
using Cause = Ending::Cause;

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

/// Absolute, since the program may change folder.
fs::path checked_output(const fs::path& given) {
  std::error_code error;
  fs::path output = fs::absolute(given, error);
  Result status = detail::check_destination(output);
  if (status && access(output.parent_path().c_str(), W_OK | X_OK) != 0) {
    status = {Error::cannot_open, errno};
  }
  if (status) return fs::canonical(output.parent_path()) / output.filename();
  throw analysis::Error(
      fmt::format("{}: {}. Give -o another path.", printable_path(given), describe(status)));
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

Ending wait_for_end(const Options& options, Session& session, Family& family,
                    const Interrupts& interrupts,
                    const std::function<void(const std::string&)>& show) {
  const Stopwatch since;
  Watch watch(options.capture_seconds(), options.watch_seconds);
  while (!interrupts.pause()) {
    const bool is_alive = family.is_alive();
    const Progress progress = session.poll(family);
    const double now = since.seconds();
    if (!is_alive) return {Cause::program_ended, now};
    if (progress.is_done) return {Cause::done, now};
    if (watch.has_expired(now, progress.frames_seen)) return {Cause::watch, now};
    show(progress.text);
  }
  return {Cause::interrupted, since.seconds()};
}

}  // namespace

Outcome run(Options options, const std::function<void(const std::string&)>& show) {
  check_times(options);
  options.output = checked_output(options.output);
  const RunLock lock(options.output, options.concurrent);
  const Interrupts interrupts;
  const std::unique_ptr<Session> session =
      options.control.empty() ? start_layer_session(options) : start_control_session(options);

  const MachineLoad load;
  Family family(options.command, environment_for(*session), interrupts);
  Ending ending = wait_for_end(options, *session, family, interrupts, show);
  constexpr double stopping_seconds = 5;
  for (const Stopwatch since; !session->stop() && since.seconds() < stopping_seconds;) {
    if (!family.is_alive() || interrupts.pause()) break;
  }
  family.end();
  ending.warning = load.warning();
  return session->conclude(family, ending);
}

}  // namespace frameledger::run
