// Sampled stacks as a flame graph, with callers above the functions that they call.
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "analysis/text.hpp"
#include "analysis/write/charts.hpp"
#include "analysis/write/stack_text.hpp"
#include "analysis/write/svg.hpp"

namespace frameledger::analysis {
namespace {

constexpr std::size_t most_levels = 14;
constexpr std::size_t most_callers = 6;  ///< Above the level that matters most.
constexpr std::size_t most_bars = 150;

struct Call {
  const CallNode* node = nullptr;
  std::size_t level = 0;
  std::int64_t left_ns = 0;
};

/// Those that are wide enough to see, level by level.
std::vector<Call> calls_of(const CallNode& root) {
  std::vector<Call> calls;
  const auto add_children = [&](const CallNode& node, std::size_t level, std::int64_t left_ns) {
    for (const CallNode& child : node.children) {
      if (child.ns > root.ns / 200) calls.push_back({&child, level, left_ns});
      left_ns += child.ns;
    }
  };
  add_children(root, 0, 0);
  for (std::size_t i = 0; i < calls.size(); ++i) {
    add_children(*calls[i].node, calls[i].level + 1, calls[i].left_ns);
  }
  return calls;
}

/// That of the culprit's widest call, or else the deepest that has nearly all the time.
std::size_t main_level(const std::vector<Call>& calls, std::int64_t all_ns,
                       std::string_view culprit) {
  const Call* widest = nullptr;
  std::size_t level = 0;
  for (const Call& call : calls) {
    if (call.node->ns >= all_ns - all_ns / 10) level = call.level;
    if (call.node->name == culprit && (widest == nullptr || call.node->ns > widest->node->ns))
      widest = &call;
  }
  return widest != nullptr ? widest->level : level;
}

std::string flame_html(const CallNode& root, std::string_view culprit, const std::string& subject) {
  std::vector<Call> calls = calls_of(root);
  if (calls.empty()) return "";
  const std::size_t level = main_level(calls, root.ns, culprit);
  std::size_t first = level - std::min(level, most_callers);
  for (const Call& call : calls) {
    if (call.node->name == "main" && call.level <= level) first = std::max(first, call.level);
  }
  const bool goes_deeper = calls.back().level >= first + most_levels;
  std::erase_if(calls, [first](const Call& call) {
    return call.level < first || call.level >= first + most_levels;
  });

  const auto percent = [&root](std::int64_t ns) {
    return 100 * share(double(ns), double(root.ns));
  };
  std::string bars;
  std::size_t lanes = 0;
  for (const Call* call :
       largest(calls, most_bars, [](const Call& each) { return each.node->ns; })) {
    const CallNode& node = *call->node;
    const StackFunction place{.library = std::string(node.library), .file = std::string(node.file)};
    lanes = std::max(lanes, call->level - first + 1);
    bars += bar_html({.style = node.name == culprit ? "scope culprit" : "scope",
                      .left = percent(call->left_ns),
                      .right = percent(call->left_ns + node.ns),
                      .lane = call->level - first,
                      .name = short_name(node.name),
                      .figure = fmt::format("{:.0f}%", percent(node.ns)),
                      .detail = fmt::format("({})", describe_place(place, node.line))});
  }
  return fmt::format(
      R"(<figure class="flame"><div class="track"><span>call stacks</span><div>{}<figcaption>{} sample{} of {}. )"
      "Each function lies under its caller.{}</figcaption></div></div></figure>",
      lanes_html(lanes, bars), root.samples, root.samples == 1 ? "" : "s", html_text(subject, 200),
      first > 0 || goes_deeper ? " Only some levels are shown." : "");
}

/// The thread on which the frames waited longest for the function.
std::optional<std::uint32_t> awaited_thread(const Stacks& stacks, const Finding& finding) {
  std::map<std::uint32_t, std::int64_t> times;
  for (const StackSample& sample : stacks.samples_of({finding.row, finding.row + 1})) {
    if (sample.role == Role::other && is_blamed(stacks, sample, finding.cause))
      times[sample.thread] += sample.duration_ns;
  }
  const auto most = std::max_element(times.begin(), times.end(),
                                     [](auto a, auto b) { return a.second < b.second; });
  return most != times.end() ? std::optional(most->first) : std::nullopt;
}

}  // namespace

std::string flame_chart(const Capture& capture, const Finding& finding) {
  const Cause& cause = finding.cause;
  // Stacks would only show the wait.
  if (is_on_gpu(cause) || cause.kind == Cause::Kind::scheduler) return "";
  const Stacks& stacks = capture.stacks;
  const auto thread = cause.is_waited_for ? awaited_thread(stacks, finding) : std::nullopt;
  const bool is_one_frame = finding.rows.size() == 1 && finding.rows[0].size() == 1;
  return flame_html(
      call_tree(stacks, {finding.rows, thread}),
      cause.kind == Cause::Kind::function ? cause.name : "",
      fmt::format("{}, while {} ran late",
                  thread ? fmt::format("thread \"{}\"", printable(stacks.threads[*thread].name))
                         : "the frame's thread",
                  is_one_frame ? "this frame" : "frames like this one"));
}

std::string even_flame_chart(const Capture& capture) {
  return flame_html(call_tree(capture.stacks, {.rows = {{0, capture.frames()}}, .even = true}), "",
                    "the frame's thread, taken evenly over the capture");
}

}  // namespace frameledger::analysis
