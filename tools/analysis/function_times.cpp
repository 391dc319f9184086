#include "analysis/function_times.hpp"

#include <algorithm>
#include <set>

#include "analysis/text.hpp"

namespace frameledger::analysis {

void FunctionTimes::add(const StackSample& sample, double ns) {
  if (ns <= 0) return;
  parts_.push_back({&sample, ns});
  ns_ += ns;
  samples_ += sample.samples * std::min(1.0, ns / static_cast<double>(sample.duration_ns));
  const std::vector<const Stack*> calls = plumbing_->calls_of_interest(sample.stack);
  std::set<std::uint32_t> seen;  // A recursive function counts once.
  for (std::size_t depth = calls.size(); depth-- > 0;) {
    const std::uint32_t function = stacks_->functions[calls[depth]->function].same_as;
    if (!seen.insert(function).second) continue;
    FunctionTime& time = functions_[function];
    time.ns += ns;
    time.depth_ns += ns * static_cast<double>(depth);
    if (depth + 1 == calls.size()) time.own_ns += ns;
    if (is_blocked(sample.activity)) time.blocked_ns += ns;
  }
}

const Stack* FunctionTimes::call_of(std::uint32_t function, std::uint32_t stack) const {
  for (; stack != Stack::none; stack = stacks_->stacks[stack].caller) {
    const Stack& call = stacks_->stacks[stack];
    if (stacks_->functions[call.function].same_as == function) return &call;
  }
  return nullptr;
}

const StackSample& FunctionTimes::typical_sample(std::uint32_t function) const {
  std::map<std::uint32_t, double> by_stack;
  Part most{nullptr, 0};
  for (const Part& part : parts_) {
    if (call_of(function, part.sample->stack) == nullptr) continue;
    const double ns = by_stack[part.sample->stack] += part.ns;
    if (ns > most.ns) most = {part.sample, ns};
  }
  return *most.sample;
}

std::optional<std::uint32_t> FunctionTimes::innermost_of(
    std::vector<std::uint32_t> functions) const {
  if (functions.empty()) return std::nullopt;
  std::stable_sort(functions.begin(), functions.end(), [this](std::uint32_t a, std::uint32_t b) {
    return functions_.at(a).depth() > functions_.at(b).depth();
  });
  const std::string& library = stacks_->functions[functions.front()].library;
  const bool is_library =
      library.find(".so") != std::string::npos || to_lower(library).ends_with(".dll");
  const auto named = std::find_if(functions.begin(), functions.end(), [&](std::uint32_t each) {
    const StackFunction& function = stacks_->functions[each];
    return function.has_symbol && (function.library == library || library.starts_with('['));
  });
  const bool gives_way = is_library || library.starts_with('[');
  return gives_way && named != functions.end() ? *named : functions.front();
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
    const Stack& call = *times.call_of(function, times.typical_sample(function).stack);
    profile.functions.push_back({&stacks.functions[call.function], call.line,
                                 time.own_ns / times.ns(), time.ns / times.ns(),
                                 time.blocked_ns / times.ns()});
  }
  return profile;
}

}  // namespace frameledger::analysis
