#include "analysis/write/stack_text.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/text.hpp"

namespace frameledger::analysis {
namespace {

std::string percent(double share) { return fmt::format("{:.1f}%", 100 * share); }

/// Innermost first. Of a deep stack, the calls next to the cause and the innermost one.
void add_stack(const Stacks& stacks, const Cause& cause, Table& table) {
  constexpr std::ptrdiff_t callees = 3;
  constexpr std::ptrdiff_t callers = 8;
  const std::vector<const Stack*> path = stacks.path_to(cause.source->stack);
  const auto blamed = std::find_if(path.rbegin(), path.rend(), [&](const Stack* call) {
    return &stacks.functions[call->function] == cause.source->function;
  });
  for (auto call = path.rbegin(); call != path.rend(); ++call) {
    const StackFunction& function = stacks.functions[(*call)->function];
    const std::ptrdiff_t distance = call - blamed;
    if (call == path.rbegin() || (distance >= -callees && distance <= callers)) {
      table.rows.push_back({{(distance == 0 ? "> " : "  ") + short_name(function.name),
                             describe_place(function, (*call)->line)},
                            1,
                            distance == 0 ? Tone::bad : Tone::plain});
    } else if (distance == -callees - 1 || distance == callers + 1) {
      table.rows.push_back({{"  ...", ""}, 1});
    }
  }
}

}  // namespace

std::string short_name(std::string_view name) {
  constexpr std::size_t longest = 56;
  if (name.size() <= longest) return printable(name);
  std::string text;
  int depth = 0;
  for (const char letter : name) {
    if (letter == '>' && depth > 0) --depth;
    if (depth == 0) text += letter;
    if (letter == '<') ++depth;
  }
  if (depth != 0) text = name;
  return printable(text.size() <= longest ? text : text.substr(0, longest - 3) + "...");
}

std::string describe_place(const StackFunction& function, std::uint32_t line) {
  if (function.file.empty() || line == 0) return printable(function.library);
  const std::string_view file = function.file;
  return fmt::format("{}:{}", printable(file.substr(file.find_last_of("/\\") + 1)), line);
}

std::string suggest_stacks(StacksAdvice advice) {
  if (advice == StacksAdvice::none) return "";
  return advice == StacksAdvice::stacks
             ? "To name the unknown causes, capture again with 'frameledger run --stacks'."
             : "To name the unknown causes of short hitches, add '--stacks-rate 100' to 'run'.";
}

Table stack_table(const Summary& summary, std::size_t most_stacks) {
  Table table{"Stacks of the costliest causes", {"innermost call first", ""}, 1};
  for (const CauseGroup& group : summary.causes) {
    if (!group.cause.source || most_stacks == 0) continue;
    --most_stacks;
    const std::string_view thread = group.cause.thread;
    table.rows.push_back(
        {{fmt::format("frame {}{}", summary.capture.first_frame + group.worst_row,
                      thread.empty() ? "" : fmt::format(", thread \"{}\"", printable(thread))),
          ""}});
    add_stack(summary.capture.stacks, group.cause, table);
  }
  return table;
}

Table function_table(const Summary& summary, std::size_t most_rows) {
  Table table{"Functions of the frame's thread", {"", "own", "with callees", "blocked", ""}, 1};
  for (const HotFunction& hot : summary.profile.functions) {
    if (table.rows.size() == most_rows) break;
    table.rows.push_back(
        {{short_name(hot.function->name), percent(hot.own_share), percent(hot.share),
          percent(hot.blocked_share), describe_place(*hot.function, hot.line)}});
  }
  if (table.rows.empty()) return table;
  table.notes.push_back(fmt::format(
      "Shares of {} samples, taken evenly over all frames. Own time includes the C and C++ run "
      "time and the driver. 'blocked' includes the callees.",
      summary.profile.samples));
  return table;
}

}  // namespace frameledger::analysis
