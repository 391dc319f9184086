// Times contenders in turns, so that the machine's noise falls on all of them alike.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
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
  if (values.empty()) return NAN;
  std::nth_element(values.begin(), values.begin() + std::ssize(values) / 2, values.end());
  return values[values.size() / 2];
}

/// Times work that fills all of a core's lanes. It takes far longer while the core's other hardware
/// thread is busy, which on a virtual machine may be with another guest.
FRAMELEDGER_NOINLINE inline double core_probe_ns() {
  const frameledger::Ticks before = frameledger::MonotonicClock::now();
  std::size_t a = 0, b = 0, c = 0, d = 0, e = 0, f = 0;
#pragma GCC unroll 10
  for (int step = 0; step < 4000; ++step) {
    ++a, ++b, ++c, ++d, ++e, ++f;
    __asm__ volatile("" : "+r"(a), "+r"(b), "+r"(c), "+r"(d), "+r"(e), "+r"(f));
  }
  return static_cast<double>(frameledger::MonotonicClock::now() - before);
}

/// The ratios of the rounds in which the core seemed to be ours alone, and of the others.
inline std::string by_state_of_core(const std::vector<double>& ratios,
                                    const std::vector<double>& probes_ns, double fastest_ns) {
  constexpr std::size_t least_rounds = 15;
  std::vector<double> of_state[2];
  for (std::size_t round = 0; round < ratios.size(); ++round) {
    of_state[probes_ns[round] > 1.15 * fastest_ns ? 1 : 0].push_back(ratios[round]);
  }
  const auto shown = [&](const std::vector<double>& some) {
    return some.size() < least_rounds ? std::string("   -") : fmt::format("{:.2f}", median(some));
  };
  if (ratios.size() < 2 * least_rounds) return "";
  return fmt::format("   alone {}, shared {}", shown(of_state[0]), shown(of_state[1]));
}

/// The first contender is the floor. A ratio is the median of those within each round. With
/// `passes`, what a contender adds is also shared out among so many.
inline void race(const std::string& title, int repeats, const std::vector<Contender>& contenders,
                 int rounds = 301, int passes = 0) {
  static double fastest_probe_ns = core_probe_ns();
  const auto probe = [] {
    const double ns = core_probe_ns();
    fastest_probe_ns = std::min(fastest_probe_ns, ns);
    return ns;
  };
  std::vector<std::vector<double>> ns(contenders.size());
  std::vector<std::vector<double>> probes_ns(contenders.size());  // the slower of a turn's two
  for (int round = -rounds / 4; round < rounds; ++round) {  // the first ones touch all storage
    for (std::size_t index = 0; index < contenders.size(); ++index) {
      if (contenders[index].between_turns) contenders[index].between_turns();
      const double probe_before_ns = probe();
      const frameledger::Ticks before = frameledger::MonotonicClock::now();
      contenders[index].run(repeats);
      const auto passed = static_cast<double>(frameledger::MonotonicClock::now() - before);
      const double probe_ns = std::max(probe_before_ns, probe());
      if (round < 0) continue;
      ns[index].push_back(passed / repeats);
      probes_ns[index].push_back(probe_ns);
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
    const std::string each_pass =
        passes == 0 || index == 0 ? "" : fmt::format("{:>+7.1f} ns a pass", median(added) / passes);
    fmt::print("  {:<40}{:>10.1f} {}{:>8.2f} x{:>+10.1f} {}{}{}{}{}\n", contender.name,
               median(ns[index]) / scale, unit, median(ratios), median(added) / scale, unit,
               each_pass,
               index == 0 ? "" : by_state_of_core(ratios, probes_ns[index], fastest_probe_ns),
               contender.target.empty() ? "" : "   target: ", contender.target);
  }
}
