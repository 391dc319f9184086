// The tables of functions, stacks and samples: see docs/capture-format.md.
#include "analysis/read/stack_tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>

#include "analysis/limits.hpp"
#include "analysis/read/numbering.hpp"
#include "analysis/text.hpp"

namespace frameledger::analysis {
namespace {

void check_limit(const TableRows& rows, const Capture& capture, std::string_view counter,
                 std::int64_t limit) {
  if (capture.counter(counter) <= limit) return;
  rows.lines().fail(fmt::format("{}={} is over the limit of {}. Capture for less time", counter,
                                capture.counter(counter), limit));
}

[[noreturn]] void refuse_cell(const TableRows& rows, const Header& header, std::size_t index,
                              std::string_view expected) {
  rows.lines().fail(
      fmt::format("bad cell {} in column {}: it must be {}. The file is damaged: capture again",
                  quote_cell(rows.cell(index)), quote_cell(header[index]), expected));
}

/// The number of one of `count` rows that have been read.
std::uint32_t reference(TableRows& rows, const Header& header, std::size_t index,
                        std::size_t count) {
  const auto number = static_cast<std::uint64_t>(rows.integer(header, index));
  if (number >= count) refuse_cell(rows, header, index, "the number of an earlier row");
  return static_cast<std::uint32_t>(number);
}

void check_sequence(TableRows& rows, const Header& header, std::size_t index,
                    std::size_t expected) {
  if (static_cast<std::uint64_t>(rows.integer(header, index)) == expected) return;
  refuse_cell(rows, header, index, fmt::format("{}, since rows count from 0", expected));
}

std::string text_cell(const TableRows& rows, const Header& header, std::size_t index) {
  std::string text = unescaped(rows.cell(index));
  if (text.size() <= limits::stack_text_bytes) return text;
  refuse_cell(rows, header, index, fmt::format("at most {} bytes", limits::stack_text_bytes));
}

template <class Choice, std::size_t Count>
Choice choice_cell(const TableRows& rows, const Header& header, std::size_t index,
                   const std::array<std::string_view, Count>& names) {
  for (std::size_t choice = 0; choice < Count; ++choice) {
    if (equals_ignoring_case(rows.cell(index), names[choice])) return static_cast<Choice>(choice);
  }
  refuse_cell(rows, header, index, fmt::format("a word such as '{}'", names.front()));
}

std::uint32_t clamped(std::int64_t value) {
  return static_cast<std::uint32_t>(std::clamp<std::int64_t>(value, 0, 0x7FFFFFFF));
}

/// The frames are mostly in order already, and a frame at a time needs little memory.
void sort_by_time(std::span<StackSample> samples) {
  const auto by_row = [](const StackSample& a, const StackSample& b) { return a.row < b.row; };
  put_in_order(samples, by_row);
  for_each_group(samples, std::not_fn(by_row), [](std::span<StackSample> frame) {
    std::stable_sort(frame.begin(), frame.end(), [](const StackSample& a, const StackSample& b) {
      return a.start_ns < b.start_ns;
    });
  });
}

}  // namespace

bool read_function_table(TableRows& rows, Capture& capture) {
  check_limit(rows, capture, "stack_functions", limits::stack_functions);
  const Header header(rows.lines());
  const std::size_t number = header.require("function"), name = header.require("name"),
                    library = header.require("library"), offset = header.require("offset"),
                    file = header.require("file");
  std::vector<StackFunction>& functions = capture.stacks.functions;
  std::map<std::pair<std::string, std::string>, std::uint32_t> first_with_name;
  return rows.read_rows(header, "stack_functions", [&] {
    check_sequence(rows, header, number, functions.size());
    StackFunction function{text_cell(rows, header, name), text_cell(rows, header, library),
                           text_cell(rows, header, file)};
    function.has_symbol = !function.name.empty();
    const std::int64_t start = rows.optional_integer(header, offset);
    if (!function.has_symbol) {
      function.name =
          start == absent ? function.library : fmt::format("{}+{:#x}", function.library, start);
    }
    function.same_as =
        first_with_name.try_emplace({function.name, function.library}, functions.size())
            .first->second;
    functions.push_back(std::move(function));
  });
}

bool read_stack_table(TableRows& rows, Capture& capture) {
  check_limit(rows, capture, "stacks", limits::stacks);
  const Header header(rows.lines());
  const std::size_t number = header.require("stack"), caller = header.require("caller"),
                    function = header.require("function"), line = header.require("line");
  std::vector<Stack>& stacks = capture.stacks.stacks;
  std::vector<std::size_t> depths;
  return rows.read_rows(header, "stacks", [&] {
    check_sequence(rows, header, number, stacks.size());
    const bool is_outermost = rows.optional_integer(header, caller) == absent;
    stacks.push_back({is_outermost ? Stack::none : reference(rows, header, caller, stacks.size()),
                      reference(rows, header, function, capture.stacks.functions.size()),
                      clamped(rows.optional_integer(header, line))});
    depths.push_back(is_outermost ? 1 : depths[stacks.back().caller] + 1);
    if (depths.back() <= limits::stack_depth) return;
    rows.lines().fail(fmt::format("a stack is deeper than the limit of {} calls. Capture again",
                                  limits::stack_depth));
  });
}

bool read_sample_table(TableRows& rows, Capture& capture) {
  check_limit(rows, capture, "stack_samples", limits::stack_samples);
  const Header header(rows.lines());
  const std::size_t frame = header.require("frame"), stack = header.require("stack"),
                    tid = header.require("tid"), thread_name = header.require("thread_name"),
                    role = header.require("role"), activity = header.require("activity"),
                    in_wait = header.require("in_wait"), start = header.require("start_ns"),
                    duration = header.require("duration_ns"), count = header.require("samples"),
                    due = header.require("due_ns"), usual = header.require("usual_ns");
  Stacks& stacks = capture.stacks;
  stacks.samples.reserve(rows.rows_to_reserve(capture.counter("stack_samples"), header.size()));
  Numbering threads;
  std::string key;
  std::int64_t total_ns = 0;
  const bool has_more = rows.read_rows(header, "stack_samples", [&] {
    const std::int64_t id = rows.integer(header, tid);
    key.assign(bytes_of(id)) += rows.cell(thread_name);
    const auto [thread, is_new] = threads.number_of(key);
    if (is_new) stacks.threads.push_back({id, text_cell(rows, header, thread_name)});
    stacks.samples.push_back(
        {.start_ns = rows.integer(header, start),
         .duration_ns = rows.integer(header, duration),
         .due_ns = rows.optional_integer(header, due),
         .usual_ns = std::max<std::int64_t>(rows.optional_integer(header, usual), 0),
         .row = rows.frame(header, frame),
         .thread = thread,
         .stack = reference(rows, header, stack, stacks.stacks.size()),
         .samples = clamped(rows.integer(header, count)),
         .activity = choice_cell<Activity>(rows, header, activity, activity_names),
         .role = choice_cell<Role>(rows, header, role, role_names),
         .is_in_wait = rows.integer(header, in_wait) != 0});
    total_ns += stacks.samples.back().duration_ns;
    if (total_ns <= limits::time_ns) return;
    rows.lines().fail(fmt::format("the samples last longer than the limit of {} ns. Capture again",
                                  limits::time_ns));
  });
  sort_by_time(stacks.samples);
  return has_more;
}

}  // namespace frameledger::analysis
