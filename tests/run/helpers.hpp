// What the tests of `run` share.
#pragma once

#include "layer/harness.hpp"

inline const Words endless = {"--", null_program, "paced", "1000000"};
inline const Words no_warmup = {"--warmup", "0"};
inline const Words long_capture = no_warmup + Words{"--seconds", "200"};
/// Enough of a capture for a run to take it for one.
inline const std::string earlier_capture = "# frameledger 1\n# build: earlier\n";

/// A wrapper script, in which $0 is null-program.
inline Words script(const std::string& text) { return {"--", "sh", "-c", text, null_program}; }

inline pid_t pid_in(const Capture& capture) {
  return std::stoi(std::string(frameledger::analysis::note_field(capture.note("process"), "pid")));
}

inline bool exists(pid_t process) {
  const std::string state = read_file("/proc/" + std::to_string(process) + "/stat");
  return !state.empty() && state.find(") Z ") == std::string::npos;
}

inline bool wait_for_note(const Process& run, const std::string& words) {
  return wait_until([&] { return run.err().find(words) != std::string::npos; });
}
