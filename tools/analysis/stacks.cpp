#include "analysis/stacks.hpp"

#include <algorithm>
#include <map>

namespace frameledger::analysis {
namespace {

/// The stacks of a CallNode, and of all below it.
struct Branch {
  std::int64_t samples = 0;
  std::int64_t ns = 0;
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::int64_t> ns_by_function_and_line;
  std::map<std::uint32_t, Branch> children;
};

CallNode to_node(const Stacks& stacks, const Branch& branch) {
  CallNode node{.samples = branch.samples, .ns = branch.ns};
  const auto& places = branch.ns_by_function_and_line;
  if (!places.empty()) {
    const auto [function, line] =
        std::max_element(places.begin(), places.end(), [](auto& a, auto& b) {
          return a.second < b.second;
        })->first;
    node.name = stacks.functions[function].name;
    node.library = stacks.functions[function].library;
    node.file = stacks.functions[function].file;
    node.line = line;
  }
  for (const auto& child : branch.children) node.children.push_back(to_node(stacks, child.second));
  std::stable_sort(node.children.begin(), node.children.end(),
                   [](const CallNode& a, const CallNode& b) { return a.ns > b.ns; });
  return node;
}

}  // namespace

std::span<const StackSample> Stacks::samples_of(Rows rows) const {
  const auto first_of = [this](std::size_t row) {
    return std::partition_point(samples.begin(), samples.end(),
                                [row](const StackSample& sample) { return sample.row < row; });
  };
  return {first_of(rows.first), first_of(rows.last)};
}

std::vector<const Stack*> Stacks::path_to(std::uint32_t stack) const {
  std::vector<const Stack*> path;
  for (; stack != Stack::none; stack = stacks[stack].caller) path.push_back(&stacks[stack]);
  std::reverse(path.begin(), path.end());
  return path;
}

void Stacks::keep(Rows rows) {
  std::erase_if(samples, [rows](auto& of) { return of.row < rows.first || of.row >= rows.last; });
  for (StackSample& sample : samples) sample.row -= static_cast<std::uint32_t>(rows.first);
}

CallNode call_tree(const Stacks& stacks, const CallFilter& filter) {
  std::map<std::uint32_t, std::pair<std::int64_t, std::int64_t>> by_stack;
  for (const Rows rows : filter.rows) {
    for (const StackSample& sample : stacks.samples_of(rows)) {
      const bool is_thread =
          filter.thread ? sample.thread == *filter.thread : sample.role == Role::frame;
      if (!is_thread || sample.role == Role::after || sample.is_even() != filter.even) continue;
      by_stack[sample.stack].first += sample.samples;
      by_stack[sample.stack].second += sample.duration_ns;
    }
  }
  Branch root;
  for (const auto& [stack, totals] : by_stack) {
    const auto [samples, ns] = totals;
    Branch* branch = &root;
    root.samples += samples;
    root.ns += ns;
    for (const Stack* call : stacks.path_to(stack)) {
      branch = &branch->children[stacks.functions[call->function].same_as];
      branch->samples += samples;
      branch->ns += ns;
      branch->ns_by_function_and_line[{call->function, call->line}] += ns;
    }
  }
  return to_node(stacks, root);
}

}  // namespace frameledger::analysis
