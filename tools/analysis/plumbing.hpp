// Which functions of a stack a programmer would look at.
#pragma once

#include <vector>

#include "analysis/stacks.hpp"

namespace frameledger::analysis {

class Plumbing {
 public:
  explicit Plumbing(const Stacks& stacks);

  /// The calls of this stack, outermost first, less those of the C and C++ run time, of wrappers
  /// round the clock, and of the graphics driver where the program called it.
  std::vector<const Stack*> calls_of_interest(std::uint32_t stack) const;

 private:
  enum class Kind : std::uint8_t { program, run_time, clock, clock_wrapper, graphics };
  static Kind kind_of(const StackFunction& function);

  const Stacks& stacks_;
  std::vector<Kind> kinds_;
};

}  // namespace frameledger::analysis
