#include "analysis/function_times.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "analysis/text.hpp"

namespace frameledger::analysis {

void FunctionTimes::add(const StackSample& sample, double ns) {
  if (ns <= 0) return;
  ++parts_;
  ns_ += ns;
  samples_ += sample.samples * std::min(1.0, ns / static_cast<double>(sample.duration_ns));
  const double stack_ns = ns_by_stack_[sample.stack] += ns;
  double own_ns = ns;
  plumbing_->for_each_call(sample.stack, [&](const Plumbing::Call& call) {
    FunctionTime& time = functions_[call.function];
    if (std::exchange(time.last_part, parts_) == parts_) return;  // Recursion counts once.
    time.ns += ns;
    time.depth_ns += ns * call.depth;
    time.own_ns += std::exchange(own_ns, 0);
    if (is_blocked(sample.activity)) time.blocked_ns += ns;
    if (sample.activity == Activity::runnable) time.runnable_ns += ns;
    if (stack_ns <= time.typical_ns) return;
    time.typical = &sample;
    time.typical_ns = stack_ns;
  });
}

const Stack* FunctionTimes::call_of(std::uint32_t function, std::uint32_t stack) const {
  for (; stack != Stack::none; stack = stacks_->stacks[stack].caller) {
    const Stack& call = stacks_->stacks[stack];
    if (stacks_->functions[call.function].same_as == function) return &call;
  }
  return nullptr;
}

std::optional<std::uint32_t> FunctionTimes::innermost_of(std::vector<Candidate> candidates) const {
  if (candidates.empty()) return std::nullopt;
  const std::uint32_t deepest = std::min_element(candidates.begin(), candidates.end())->second;
  const std::string& library = stacks_->functions[deepest].library;
  const bool gives_way = library.find(".so") != std::string::npos ||
                         to_lower(library).ends_with(".dll") || library.starts_with('[');
  if (!gives_way) return deepest;
  std::erase_if(candidates, [&](const Candidate& each) {
    const StackFunction& function = stacks_->functions[each.second];
    return !function.has_symbol || (function.library != library && !library.starts_with('['));
  });
  return candidates.empty() ? deepest
                            : std::min_element(candidates.begin(), candidates.end())->second;
}

EvenProfile even_profile(const Stacks& stacks) {
  // A long capture has far more samples than stacks.
  std::map<std::pair<std::uint32_t, bool>, StackSample> merged;
  EvenProfile profile;
  for (const StackSample& sample : stacks.samples) {
    if (!sample.is_even()) continue;
    profile.samples += sample.samples;
    const auto [sum, is_new] =
        merged.try_emplace({sample.stack, is_blocked(sample.activity)}, sample);
    if (!is_new) sum->second.duration_ns += sample.duration_ns;
  }
  if (merged.empty()) return profile;
  const Plumbing plumbing(stacks);
  FunctionTimes times(stacks, plumbing);
  for (const auto& [key, sum] : merged) times.add(sum, static_cast<double>(sum.duration_ns));

  std::vector<std::pair<double, std::uint32_t>> ranked;
  for (const auto& [function, time] : times.all()) {
    if (time.own_ns > 0) ranked.emplace_back(-time.own_ns, function);
  }
  std::sort(ranked.begin(), ranked.end());
  constexpr std::size_t most_functions = 100;
  ranked.resize(std::min(ranked.size(), most_functions));
  for (const auto& [rank, function] : ranked) {
    const FunctionTime& time = times.all().at(function);
    const Stack& call = *times.call_of(function, time.typical->stack);
    profile.functions.push_back({&stacks.functions[call.function], call.line,
                                 time.own_ns / times.ns(), time.ns / times.ns(),
                                 time.blocked_ns / times.ns()});
  }
  return profile;
}

}  // namespace frameledger::analysis
