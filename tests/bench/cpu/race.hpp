// Times contenders in turns, so that the machine's noise falls on all of them alike.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "frameledger/clock.hpp"

struct Contender {
  std::string name;
  std::function<void(int)> run;  ///< does the work this many times
  std::string target{};
  std::function<void()> between_turns{};  ///< not timed
};

inline double median(std::vector<double> values) {
  std::nth_element(values.begin(), values.begin() + std::ssize(values) / 2, values.end());
  return values[values.size() / 2];
}

/// The first contender is the floor. A ratio is the median of those within each round.
inline void race(const std::string& title, int repeats, const std::vector<Contender>& contenders,
                 int rounds = 301) {
  std::vector<std::vector<double>> ns(contenders.size());
  for (int round = -rounds / 4; round < rounds; ++round) {  // the first ones touch all storage
    for (std::size_t index = 0; index < contenders.size(); ++index) {
      if (contenders[index].between_turns) contenders[index].between_turns();
      const frameledger::Ticks before = frameledger::MonotonicClock::now();
      contenders[index].run(repeats);
      const auto passed = static_cast<double>(frameledger::MonotonicClock::now() - before);
      if (round >= 0) ns[index].push_back(passed / repeats);
    }
  }
  fmt::print("\n{}\n", title);
  const bool slow = median(ns[0]) > 1e6;
  const double scale = slow ? 1e6 : 1;
  const char* unit = slow ? "ms" : "ns";
  for (std::size_t index = 0; index < contenders.size(); ++index) {
    std::vector<double> ratios;
    std::vector<double> added;
    for (std::size_t round = 0; round < ns[index].size(); ++round) {
      ratios.push_back(ns[index][round] / ns[0][round]);
      added.push_back(ns[index][round] - ns[0][round]);
    }
    const Contender& contender = contenders[index];
    fmt::print("  {:<40}{:>10.1f} {}{:>8.2f} x{:>+10.1f} {}{}{}\n", contender.name,
               median(ns[index]) / scale, unit, median(ratios), median(added) / scale, unit,
               contender.target.empty() ? "" : "   target: ", contender.target);
  }
}
