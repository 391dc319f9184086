// What the tests of `run --stacks` share.
#pragma once

#include <map>

#include "analysis/blame_stacks.hpp"
#include "layer/harness.hpp"

inline const std::string stall_program = BUILD_FOLDER "/bin/stall-program";
inline const Words with_stacks = {"--stacks", "--warmup", "10", "--seconds", "200"};

/// Ten stalls of 60 ms, long enough to stand out on a busy machine.
inline Words stalls(const std::string& kind, const std::string& program = stall_program) {
  return {"--", program, kind, "215", "20", "60", "0.3"};
}

/// For each name, the causes that the stacks gave to hitches of about that length.
inline std::map<std::string, std::vector<frameledger::analysis::Cause>> functions_blamed(
    const Capture& capture) {
  using namespace frameledger::analysis;
  const std::vector<Hitch> hitches = detect_hitches(capture.interval_ns());
  std::map<std::string, std::vector<Cause>> by_name;
  for (auto& [row, causes] : blame_stacks(capture, mark_rows(hitches, capture.frames()), hitches)) {
    if (capture.interval_ns()[row] < 55'000'000) continue;
    for (const Cause& cause : causes) by_name[std::string(cause.name)].push_back(cause);
  }
  return by_name;
}

inline Capture capture_of(const Workplace& place, const Words& arguments,
                          const Words& environment = {}) {
  const ProcessResult result = place.run(with_stacks + arguments, environment);
  INFO(result.err);
  REQUIRE(result.status == 0);
  return place.read();
}
