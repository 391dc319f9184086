// Which functions of a stack a programmer would look at.
#pragma once

#include <vector>

#include "analysis/stacks.hpp"

namespace frameledger::analysis {

class Plumbing {
 public:
  explicit Plumbing(const Stacks& stacks);

  /// A call that is none of the C and C++ run time, of a wrapper round the clock, or of the
  /// graphics driver where the program called it.
  struct Call {
    std::uint32_t function = 0;  ///< its `same_as`
    std::uint32_t depth = 0;     ///< How many such calls lie around it.
    std::uint32_t caller = Stack::none;
  };

  /// Calls `visit(call)` for each such call of this stack, the innermost first.
  template <class Visit>
  void for_each_call(std::uint32_t stack, Visit visit) const {
    for (std::uint32_t at = innermost_[stack]; at != Stack::none; at = calls_[at].caller) {
      visit(calls_[at]);
    }
  }

 private:
  std::vector<Call> calls_;               ///< By stack. Only those that are led to are filled in.
  std::vector<std::uint32_t> innermost_;  ///< By stack.
};

}  // namespace frameledger::analysis
