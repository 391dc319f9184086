// The two waits of a run: for its capture, and then for its processes to end.
#pragma once

#include "run/enter_key.hpp"
#include "run/session.hpp"
#include "run/system.hpp"

namespace frameledger::run {

/// Says what it waits for whenever that takes a while.
class Waiter {
 public:
  /// Keeps references to all. The run's time counts from here.
  Waiter(const Options& options, const Console& console, Session& session, Family& family,
         Interrupts& interrupts, const std::filesystem::path& run_folder)
      : options_(options),
        console_(console),
        session_(session),
        family_(family),
        interrupts_(interrupts),
        run_folder_(run_folder) {}

  Ending wait_for_capture();

  /// Has the streams close their files.
  void stop_capture();

  /// Asks every process to end, and waits for the program and those that were measured. It kills
  /// only when the user's watch has run out, or on a second interrupt.
  void end_processes();

 private:
  bool matters(const Member& member) const;
  std::vector<Member> leftovers() const;
  void take_marks();
  void note_once(const std::string& text);
  std::string way_out() const;
  void kill_all(const char* reason);

  const Options& options_;
  const Console& console_;
  Session& session_;
  Family& family_;
  Interrupts& interrupts_;
  const std::filesystem::path& run_folder_;
  EnterKey enter_;
  Stopwatch since_start_;
  std::set<std::string> noted_;
};

}  // namespace frameledger::run
