// Sampled time, added up by function.
#pragma once

#include <unordered_map>

#include "analysis/plumbing.hpp"

namespace frameledger::analysis {

struct FunctionTime {
  double ns = 0;      ///< with all that it calls
  double own_ns = 0;  ///< with only the plumbing that it calls
  double blocked_ns = 0;
  double runnable_ns = 0;
  double depth_ns = 0;  ///< `ns`, weighted by how many callers it had
  /// A sample of the stack in which it spent most time, and that time.
  const StackSample* typical = nullptr;
  double typical_ns = 0;
  std::size_t last_part = 0;  ///< that was added to it, from 1

  double depth() const { return depth_ns / ns; }
};

/// Plumbing has no entry. Functions go by their `same_as`.
class FunctionTimes {
 public:
  struct Part {
    const StackSample* sample;
    double ns;
  };

  FunctionTimes(const Stacks& stacks, const Plumbing& plumbing)
      : stacks_(&stacks), plumbing_(&plumbing) {}

  /// `ns` is how much of the sample counts.
  void add(const StackSample& sample, double ns);

  const std::unordered_map<std::uint32_t, FunctionTime>& all() const { return functions_; }
  double ns() const { return ns_; }
  double samples() const { return samples_; }

  /// Where the stack passes through the function, the innermost time. Null if it does not.
  const Stack* call_of(std::uint32_t function, std::uint32_t stack) const;

  /// The innermost function for which `is_main(function, its share of the time)` holds. One of a
  /// library's own, with no symbol, gives way to the entry point that led to it.
  template <class IsMain>
  std::optional<std::uint32_t> innermost(IsMain is_main) const {
    std::vector<Candidate> main;
    for (const auto& [function, time] : functions_) {
      if (is_main(function, time.ns / ns_)) main.emplace_back(-time.depth(), function);
    }
    return innermost_of(std::move(main));
  }

 private:
  using Candidate = std::pair<double, std::uint32_t>;  ///< The deepest function is the least.
  std::optional<std::uint32_t> innermost_of(std::vector<Candidate> candidates) const;

  const Stacks* stacks_;
  const Plumbing* plumbing_;
  std::unordered_map<std::uint32_t, FunctionTime> functions_;
  std::unordered_map<std::uint32_t, double> ns_by_stack_;
  std::size_t parts_ = 0;
  double ns_ = 0;
  double samples_ = 0;
};

/// A line of the profile of all frames. Its names point into the Stacks.
struct HotFunction {
  const StackFunction* function = nullptr;
  std::uint32_t line = 0;
  // Shares of the time of the frame's thread.
  double own_share = 0;
  double share = 0;
  double blocked_share = 0;  ///< with its callees
};

struct EvenProfile {
  std::int64_t samples = 0;
  std::vector<HotFunction> functions;  ///< the most own time first
};

/// Empty unless ordinary frames were sampled too.
EvenProfile even_profile(const Stacks& stacks);

}  // namespace frameledger::analysis
