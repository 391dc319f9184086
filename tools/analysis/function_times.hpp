// Sampled time, added up by function.
#pragma once

#include <map>

#include "analysis/plumbing.hpp"

namespace frameledger::analysis {

struct FunctionTime {
  double ns = 0;      ///< with all that it calls
  double own_ns = 0;  ///< with only the plumbing that it calls
  double blocked_ns = 0;
  double depth_ns = 0;  ///< `ns`, weighted by how many callers it had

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

  const std::map<std::uint32_t, FunctionTime>& all() const { return functions_; }
  double ns() const { return ns_; }
  double samples() const { return samples_; }

  /// Where the stack passes through the function, the innermost time. Null if it does not.
  const Stack* call_of(std::uint32_t function, std::uint32_t stack) const;
  /// A sample of the stack in which the function spent most time.
  const StackSample& typical_sample(std::uint32_t function) const;

  /// The innermost function for which `is_main(function, its share of the time)` holds. One of a
  /// library's own, with no symbol, gives way to the entry point that led to it.
  template <class IsMain>
  std::optional<std::uint32_t> innermost(IsMain is_main) const {
    std::vector<std::uint32_t> main;
    for (const auto& [function, time] : functions_) {
      if (is_main(function, time.ns / ns_)) main.push_back(function);
    }
    return innermost_of(std::move(main));
  }

 private:
  std::optional<std::uint32_t> innermost_of(std::vector<std::uint32_t> functions) const;

  const Stacks* stacks_;
  const Plumbing* plumbing_;
  std::map<std::uint32_t, FunctionTime> functions_;
  std::vector<Part> parts_;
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
