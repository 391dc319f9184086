// Samples restless-program with no pause, far harder than a run does.
#pragma once

#include "run/stacks/onlooker.hpp"
#include "run/system.hpp"
#include "support/process.hpp"

struct Hammered {
  ProcessResult program;
  long looks = 0;
  long stops = 0;  ///< the looks that found a thread running
};

/// It ends after `stops` of them, or on a busy machine after `seconds` and a few.
inline Hammered hammer(const std::string& habit, long stops, double seconds) {
  using namespace frameledger::run;
  constexpr long few = 20;
  const ScratchFolder folder;
  Process program({BUILD_FOLDER "/bin/restless-program", habit, folder / "stop"},
                  {.deadline_seconds = 60});
  const ObservedProcess process(program.pid());
  Onlooker onlooker(process);
  Hammered result;
  const Stopwatch since;
  const auto goes_on = [&] {
    return result.stops < stops && since.seconds() < (result.stops < few ? 60 : seconds);
  };
  const auto is_wanted = [](const ThreadLook& look) { return look.name != "env"; };
  const std::atomic<bool> must_quit = false;
  while (goes_on() && program.running()) {
    std::thread([&] {
      Tracer tracer{must_quit};
      for (int round = 0; round < 100 && goes_on() && !tracer.must_retire; ++round) {
        for (const pid_t thread : process.threads()) {
          const std::optional<ThreadLook> look = onlooker.look(thread, tracer, is_wanted);
          result.looks += look ? 1 : 0;
          result.stops += look && look->stack.has_all_registers ? 1 : 0;
        }
      }
    }).join();
    // join() returns a moment before the kernel lets go of what the thread traced.
    wait_until(
        [&] {
          return process.thread_file(program.pid(), "status").find("TracerPid:\t0") !=
                 std::string::npos;
        },
        5);
  }
  write_file(folder / "stop", "");
  result.program = program.wait();
  return result;
}
