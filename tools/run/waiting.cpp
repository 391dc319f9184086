#include "run/waiting.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "analysis/error.hpp"
#include "run/marks.hpp"
#include "run/watch.hpp"

namespace frameledger::run {
namespace {

using Cause = Ending::Cause;

/// A wait that is shorter than this needs no word.
constexpr double quiet_capture_seconds = 5;
constexpr double quiet_end_seconds = 1;
/// What a process gets after SIGTERM, before it is killed by the watch or left as a helper.
constexpr double grace_seconds = 3;

}  // namespace

bool Waiter::matters(const Member& member) const {
  return member.pid == family_.program() || session_.measures(member.pid);
}

/// Empty while the program, or any process that is measured, still runs.
std::vector<Member> Waiter::leftovers() const {
  if (!family_.status_of(family_.program())) return {};
  std::vector<Member> members = family_.members();
  if (std::any_of(members.begin(), members.end(), [this](auto& of) { return matters(of); })) {
    members.clear();
  }
  return members;
}

void Waiter::take_marks() {
  try {
    for (const std::uint64_t at_ns : enter_.poll()) console_.note(add_mark(run_folder_, "", at_ns));
  } catch (const analysis::Error& error) {
    console_.note(error.what());
  }
}

void Waiter::note_once(const std::string& text) {
  if (noted_.insert(text).second) console_.note(text);
}

std::string Waiter::way_out() const {
  if (options_.until_exit) return "The run lasts until the program exits";
  if (options_.watch_seconds) {
    return fmt::format("--watch ends the run at {:g} s", *options_.watch_seconds);
  }
  if (console_.is_terminal) return "Ctrl-C ends the run";
  return fmt::format("The run gives up after {:g} minutes with no frame",
                     Watch::unattended_seconds / 60);
}

Ending Waiter::wait_for_capture() {
  Watch watch = options_.until_exit ? Watch::until_exit()
                                    : Watch(options_.watch_seconds, console_.is_terminal);
  Stopwatch since_leftovers;
  for (;;) {
    interrupts_.pause();
    take_marks();
    const bool is_alive = family_.is_alive();
    // The Ctrl-C that ended the program may reach us a moment later.
    if (!is_alive && interrupts_.count() == 0) interrupts_.pause();
    const Progress progress = session_.poll(family_);
    const double now = since_start_.seconds();
    // Looking through all processes costs too much to do for hours beside a launcher's game.
    const bool may_have_leftovers = is_alive && !progress.is_alive;
    const std::vector<Member> left = may_have_leftovers ? leftovers() : std::vector<Member>();
    const bool game_is_due = !progress.has_begun && family_.status_of(family_.program()) == 0;
    std::optional<Watch::Leftovers> watched;
    if (!left.empty()) watched = {game_is_due, cpu_seconds_of(left)};
    const Watch::Expiry expiry = watch.check(now, progress.frames_seen, watched);
    const auto ending = [&](Cause cause) {
      return Ending{cause, now, watch.seconds_without_frames(now)};
    };

    interrupts_.look();  // the Ctrl-C that has just ended the program
    if (interrupts_.count() > 0) return ending(Cause::interrupted);
    if (!is_alive) return ending(Cause::program_ended);
    if (progress.is_done) return ending(Cause::done);
    if (expiry == Watch::Expiry::no_frames) return ending(Cause::no_frames);
    if (expiry != Watch::Expiry::none) {
      return ending(left.empty() ? Cause::watch : Cause::program_ended);
    }

    if (left.empty()) since_leftovers = {};
    if (since_leftovers.seconds() > quiet_end_seconds) {
      note_once(fmt::format(
          "the program has ended, and left {} running. Waiting {} in case that starts the game.",
          describe_members({left.front()}), game_is_due ? "a while" : "a few seconds"));
    } else if (left.empty() && watch.seconds_without_frames(now) > quiet_capture_seconds) {
      note_once(fmt::format("waiting for {}. {}.", progress.awaited, way_out()));
    }
    if (is_in_foreground(STDERR_FILENO)) console_.show(progress.text);
  }
}

void Waiter::stop_capture() {
  constexpr double stopping_seconds = 5;
  for (const Stopwatch since; !session_.stop() && since.seconds() < stopping_seconds;) {
    if (!family_.is_alive() || interrupts_.count() > 1) break;
    interrupts_.pause();
  }
}

void Waiter::end_processes() {
  // What a process starts after this may be part of its saving, so that is asked only at the end.
  family_.ask_to_end(family_.members());
  const Stopwatch since_asked;
  for (Stopwatch since_helpers; family_.is_alive(); interrupts_.pause()) {
    const std::vector<Member> members = family_.members();
    std::vector<Member> awaited = members;
    std::erase_if(awaited, [this](const Member& member) { return !matters(member); });
    const std::optional<double> watch = options_.watch_seconds;
    const double waited = since_asked.seconds();
    if (interrupts_.count() > 1) return kill_all("on the second interrupt");
    if (watch && since_start_.seconds() > *watch && waited > grace_seconds) {
      return kill_all("since --watch ran out");
    }

    if (awaited.empty()) {
      family_.ask_to_end(members);
    } else {
      since_helpers = {};
    }
    const bool gives_up = !watch && !console_.is_terminal && waited > Watch::unattended_seconds;
    if (gives_up || since_helpers.seconds() > grace_seconds) {
      return console_.note(
          fmt::format("{} did not end when asked, and still runs.", describe_members(members)));
    }
    if (awaited.empty() || waited < quiet_end_seconds) continue;
    note_once(fmt::format(
        "waiting for {} to end, since it may be saving. To kill it, press Ctrl-C {}.",
        describe_members({awaited.back()}), interrupts_.count() == 0 ? "twice" : "again"));
  }
}

void Waiter::kill_all(const char* reason) {
  console_.note(fmt::format("killing {}, {}.", describe_members(family_.members()), reason));
  constexpr double killing_seconds = 10;  // one that is stuck in the kernel cannot be ended
  for (const Stopwatch since; family_.is_alive() && since.seconds() < killing_seconds;) {
    for (const Member& member : family_.members()) kill(member.pid, SIGKILL);
    interrupts_.pause();
  }
}

}  // namespace frameledger::run
