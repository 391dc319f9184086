#include "run/stacks/stack_tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <frameledger/file.hpp>
#include <fstream>
#include <utility>

#include "analysis/limits.hpp"
#include "analysis/plumbing.hpp"
#include "analysis/read/stack_journal.hpp"
#include "analysis/text.hpp"

namespace frameledger::run {
namespace {

namespace journal_line = analysis::journal_line;
namespace limits = analysis::limits;
using analysis::Activity;
using analysis::escaped;
using analysis::Stack;
using analysis::StackSample;

constexpr std::size_t most_addresses = 200'000;
constexpr std::size_t most_stacks = 500'000;
static_assert(most_stacks <= limits::stacks);

/// A name keeps its start, and a path its end.
SourceFunction within_limits(SourceFunction function) {
  constexpr std::size_t longest = limits::stack_text_bytes;
  if (function.name.size() > longest) function.name.replace(longest - 3, std::string::npos, "...");
  if (function.file.size() > longest) function.file.erase(0, function.file.size() - longest);
  return function;
}

std::string or_missing(std::int64_t value, bool is_known) {
  return is_known ? std::to_string(value) : "NA";
}

analysis::RenderText text_of(const std::filesystem::path& capture) {
  return [&capture](const analysis::Sink& put) {
    std::ifstream input(capture, std::ios::binary);
    std::string piece(std::size_t{1} << 16, '\0');
    while (input.read(piece.data(), std::ssize(piece)).gcount() > 0) {
      put(std::string_view(piece.data(), static_cast<std::size_t>(input.gcount())));
    }
    return input.eof() && !input.bad() ? Result{} : Result{Error::cannot_read, errno};
  };
}

}  // namespace

StackTables::StackTables(pid_t process, const std::shared_ptr<const MemoryMap>& map,
                         std::filesystem::path partial, std::string_view note)
    : program_(std::make_unique<Program>(process)), partial_(std::move(partial)) {
  program_->modules.follow(map);
  set_aside(analysis::stack_journal_path(partial_));
  journal_.open(analysis::stack_journal_path(partial_), std::ios::binary);
  write_line(journal_line::process, std::to_string(process));
  write_line(journal_line::note, escaped(note));
  journal_.flush();
}

StackTables::~StackTables() {
  std::error_code ignored;
  if (!exists(partial_, ignored)) remove(analysis::stack_journal_path(partial_), ignored);
}

void StackTables::write_line(char kind, std::string_view text) {
  journal_ << kind << '\t' << text << '\n';
}

const std::vector<StackTables::Place>& StackTables::places_at(std::uint64_t address) {
  if (program_->places.size() == most_addresses) program_->places.clear();
  const auto [known, is_new] = program_->places.try_emplace(address);
  if (!is_new) return known->second;
  for (SourcePlace& place : program_->symbols.places_at(address)) {
    const SourceFunction function = within_limits(std::move(place.function));
    auto found = function_numbers_.find(function);
    if (found == function_numbers_.end()) {
      if (function_numbers_.size() == limits::stack_functions) break;
      found = function_numbers_.emplace(function, function_numbers_.size()).first;
      write_line(journal_line::function,
                 fmt::format("{}\t{}\t{}\t{}\t{}", found->second, escaped(function.name),
                             escaped(function.library),
                             or_missing(std::int64_t(function.offset), function.offset != 0),
                             escaped(function.file)));
    }
    known->second.emplace_back(found->second, place.line);
  }
  return known->second;
}

/// Once the tables are full, a new stack is charged to the innermost of its callers that is known.
std::uint32_t StackTables::stack_of(const RawSample& sample) {
  if (program_->modules.follow(sample.map)) {
    program_->places.clear();
    program_->symbols.forget_unloaded();
  }
  std::vector<Place> places;  // innermost first
  for (const std::uint64_t address : program_->unwinder.unwind(sample.look.stack)) {
    const std::vector<Place>& here = places_at(address);
    if (here.empty()) ++shortened_;
    places.insert(places.end(), here.rbegin(), here.rend());
  }
  places.resize(std::min(places.size(), limits::stack_depth));
  std::uint32_t stack = Stack::none;
  for (auto place = places.rbegin(); place != places.rend(); ++place) {
    auto found = stack_numbers_.find({stack, *place});
    if (found == stack_numbers_.end()) {
      if (stack_numbers_.size() == most_stacks) {
        ++shortened_;
        break;
      }
      found = stack_numbers_.emplace(std::pair(stack, *place), stack_numbers_.size()).first;
      write_line(
          journal_line::stack,
          fmt::format("{}\t{}\t{}\t{}", found->second, or_missing(stack, stack != Stack::none),
                      place->first, or_missing(place->second, place->second != 0)));
    }
    stack = found->second;
  }
  return stack;
}

void StackTables::add(const RawSample& sample) {
  Run run{{.start_ns = sample.start_ns,
           .duration_ns = sample.duration_ns,
           .due_ns = sample.overrun ? sample.overrun->due_ns : analysis::absent,
           .usual_ns = sample.overrun ? sample.overrun->usual_ns : 0,
           .row = static_cast<std::uint32_t>(sample.row),
           .stack = stack_of(sample),
           .samples = 1,
           .activity = sample.look.activity,
           .role = sample.role,
           .is_in_wait = sample.is_in_wait},
          sample.look.thread};
  sample.look.name.copy(run.name, sizeof run.name - 1);
  if (run.sample.stack == Stack::none || sample.start_ns < 0) {
    ++lost_;
    return;
  }
  if (sample.role == analysis::Role::frame) last_of_frame_thread_ = run.sample;
  // Waking from the stop itself makes a thread wait a little for its CPU.
  if (4 * sample.runnable_ns < sample.duration_ns) return add_run(run);
  run.sample.duration_ns -= sample.runnable_ns;
  add_run(run);
  run.sample.start_ns = run.sample.end_ns();
  run.sample.duration_ns = sample.runnable_ns;
  run.sample.samples = 0;
  run.sample.activity = Activity::runnable;
  add_run(run);
}

void StackTables::add_run(const Run& run) {
  if (run.sample.is_even()) return write_run(run);
  const auto what = [](const StackSample& of) {
    return std::tuple(of.row, of.stack, of.activity, of.due_ns, of.role, of.is_in_wait);
  };
  bool has_grown = false;
  std::erase_if(open_runs_, [&](Run& open) {
    const bool is_same_thread = open.thread == run.thread;
    if (is_same_thread && what(open.sample) == what(run.sample) &&
        open.sample.end_ns() == run.sample.start_ns) {
      open.sample.duration_ns += run.sample.duration_ns;
      open.sample.samples += run.sample.samples;
      has_grown = true;
    } else if (is_same_thread || open.sample.row + 1 < run.sample.row) {
      write_run(open);
      return true;
    }
    return false;
  });
  if (!has_grown) open_runs_.push_back(run);
}

void StackTables::write_run(const Run& run) {
  const StackSample& of = run.sample;
  write_line(
      journal_line::sample,
      fmt::format("{}\t{}\t{}\t{}\t{}\t{}\t{:d}\t{}\t{}\t{}\t{}\t{}", of.row, of.stack, run.thread,
                  escaped(run.name), analysis::role_names[std::size_t(of.role)],
                  analysis::activity_names[std::size_t(of.activity)], of.is_in_wait, of.start_ns,
                  of.duration_ns, of.samples, or_missing(of.due_ns, !of.is_even()),
                  or_missing(of.usual_ns, !of.is_even())));
}

void StackTables::flush() {
  for (const Run& run : std::exchange(open_runs_, {})) write_run(run);
  std::string counters;
  const std::int64_t dropped = missed_ + lost_;
  if (dropped != 0) counters += fmt::format(" stack_samples_dropped={}", dropped);
  if (shortened_ != 0) counters += fmt::format(" stacks_shortened={}", shortened_);
  if (std::exchange(counters_, counters) != counters) write_line(journal_line::counters, counters);
  journal_.flush();
}

std::string StackTables::last_function(std::uint64_t row) const {
  if (!last_of_frame_thread_ || last_of_frame_thread_->row != row) return "";
  analysis::Stacks all;
  all.functions.resize(function_numbers_.size());
  for (const auto& [of, number] : function_numbers_) {
    all.functions[number] = {of.name, of.library, of.file, !of.name.empty(), number};
  }
  all.stacks.resize(stack_numbers_.size());
  for (const auto& [of, number] : stack_numbers_) all.stacks[number] = {of.first, of.second.first};
  std::string name;
  analysis::Plumbing(all).for_each_call(last_of_frame_thread_->stack, [&](const auto& call) {
    const analysis::StackFunction& function = all.functions[call.function];
    if (name.empty()) name = function.has_symbol ? function.name : function.library;
  });
  return name;
}

Result StackTables::add_to_capture(const std::filesystem::path& capture) {
  flush();
  return replace_capture(capture, [&](auto&& put) {
    return analysis::render_with_stacks(text_of(capture), analysis::stack_journal_path(partial_),
                                        std::ref(put));
  });
}

Result note_missing_stacks(const std::filesystem::path& capture, std::string_view reason) {
  return replace_capture(capture, [&](auto&& put) {
    return analysis::render_with_note(text_of(capture), "none: " + escaped(reason), std::ref(put));
  });
}

}  // namespace frameledger::run
