#include "run/stacks/stack_tables.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <frameledger/file.hpp>
#include <fstream>
#include <utility>

#include "analysis/limits.hpp"
#include "analysis/text.hpp"

namespace frameledger::run {
namespace {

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

/// `counters(rows)` is added to the counters line, and `tables(put)` to the end.
template <class Counters, class Tables>
Result extend_capture(const std::filesystem::path& capture, std::string_view note,
                      Counters counters, Tables tables) {
  return replace_capture(capture, [&](auto&& put) -> Result {
    constexpr std::string_view counters_start = "# frames=";
    std::ifstream input(capture, std::ios::binary);
    std::string text;
    while (std::getline(input, text) && !text.starts_with(counters_start)) put(text + '\n');
    if (!input) return {Error::cannot_read, errno};
    put(fmt::format("# stacks: {}\n{}{}\n", escaped(note), text,
                    counters(std::atoll(text.c_str() + counters_start.size()))));
    text.resize(std::size_t{1} << 16);
    while (input.read(text.data(), std::ssize(text)).gcount() > 0) {
      put(std::string_view(text.data(), static_cast<std::size_t>(input.gcount())));
    }
    if (input.bad()) return {Error::cannot_read, errno};
    tables(put);
    return {};
  });
}

}  // namespace

StackTables::StackTables(pid_t process, const std::shared_ptr<const MemoryMap>& map,
                         const std::filesystem::path& spool_folder)
    : program_(std::make_unique<Program>(process)) {
  program_->modules.follow(map);
  std::string path = spool_folder / ".frameledger-stacks-XXXXXX";
  const int file = mkostemp(path.data(), O_CLOEXEC);
  if (file < 0) return;
  unlink(path.c_str());
  spool_.reset(fdopen(file, "w+b"));
}

const std::vector<StackTables::Place>& StackTables::places_at(std::uint64_t address) {
  if (program_->places.size() == most_addresses) program_->places.clear();
  const auto [known, is_new] = program_->places.try_emplace(address);
  if (!is_new) return known->second;
  for (SourcePlace& place : program_->symbols.places_at(address)) {
    const SourceFunction function = within_limits(std::move(place.function));
    auto found = function_numbers_.find(function);
    if (found == function_numbers_.end()) {
      if (functions_.size() == limits::stack_functions) break;
      found = function_numbers_.emplace(function, functions_.size()).first;
      functions_.push_back(&found->first);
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
      if (stacks_.size() == most_stacks) {
        ++shortened_;
        break;
      }
      found = stack_numbers_.emplace(std::pair(stack, *place), stacks_.size()).first;
      stacks_.push_back({stack, place->first, place->second});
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
  if (run.sample.is_even()) return spool(run);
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
      spool(open);
      return true;
    }
    return false;
  });
  if (!has_grown) open_runs_.push_back(run);
}

void StackTables::spool(const Run& run) {
  // After a failure nothing more is written, so that the runs in the file stay whole.
  const bool is_usable = spool_ != nullptr && std::ferror(spool_.get()) == 0;
  if (!is_usable || std::fwrite(&run, sizeof run, 1, spool_.get()) != 1)
    lost_ += run.sample.samples;
}

/// A frame that never ended has samples, but no row.
void StackTables::for_each_run(std::int64_t rows, const std::function<void(const Run&)>& visit) {
  if (spool_ == nullptr) return;
  std::rewind(spool_.get());
  for (Run run; std::fread(&run, sizeof run, 1, spool_.get()) == 1;) {
    if (run.sample.row < rows) visit(run);
  }
}

void StackTables::write_tables(std::int64_t rows, const Put& put) {
  put("\nfunction\tname\tlibrary\toffset\tfile\n");
  for (std::size_t number = 0; number < functions_.size(); ++number) {
    const SourceFunction& function = *functions_[number];
    put(fmt::format(
        "{}\t{}\t{}\t{}\t{}\n", number, escaped(function.name), escaped(function.library),
        or_missing(std::int64_t(function.offset), function.offset != 0), escaped(function.file)));
  }
  put("\nstack\tcaller\tfunction\tline\n");
  for (std::size_t number = 0; number < stacks_.size(); ++number) {
    const Stack& stack = stacks_[number];
    put(fmt::format("{}\t{}\t{}\t{}\n", number,
                    or_missing(stack.caller, stack.caller != Stack::none), stack.function,
                    or_missing(stack.line, stack.line != 0)));
  }
  put("\nframe\tstack\ttid\tthread_name\trole\tactivity\tin_wait\tstart_ns\tduration_ns\t"
      "samples\tdue_ns\tusual_ns\n");
  for_each_run(rows, [&put](const Run& run) {
    const StackSample& of = run.sample;
    put(fmt::format("{}\t{}\t{}\t{}\t{}\t{}\t{:d}\t{}\t{}\t{}\t{}\t{}\n", of.row, of.stack,
                    run.thread, escaped(run.name), analysis::role_names[std::size_t(of.role)],
                    analysis::activity_names[std::size_t(of.activity)], of.is_in_wait, of.start_ns,
                    of.duration_ns, of.samples, or_missing(of.due_ns, !of.is_even()),
                    or_missing(of.usual_ns, !of.is_even())));
  });
}

Result StackTables::add_to_capture(const std::filesystem::path& capture, std::string_view note,
                                   std::int64_t lost) {
  for (const Run& run : std::exchange(open_runs_, {})) spool(run);
  std::int64_t rows = 0;
  const auto counters = [&](std::int64_t frames) {
    rows = frames;
    std::int64_t runs = 0;
    for_each_run(rows, [&runs](const Run& /*run*/) { ++runs; });
    std::string text = fmt::format(" stack_functions={} stacks={} stack_samples={}",
                                   functions_.size(), stacks_.size(), runs);
    if (lost + lost_ != 0) text += fmt::format(" stack_samples_dropped={}", lost + lost_);
    if (shortened_ != 0) text += fmt::format(" stacks_shortened={}", shortened_);
    return text;
  };
  return extend_capture(capture, note, counters,
                        [&](auto& put) { write_tables(rows, std::ref(put)); });
}

Result note_missing_stacks(const std::filesystem::path& capture, std::string_view reason) {
  return extend_capture(
      capture, fmt::format("none: {}", reason), [](std::int64_t /*rows*/) { return ""; },
      [](auto& /*put*/) {});
}

}  // namespace frameledger::run
