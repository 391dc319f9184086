// The causes of hitches, in words.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "analysis/text.hpp"
#include "analysis/write/stack_text.hpp"
#include "analysis/write/tables.hpp"

namespace frameledger::analysis {
namespace {

std::string what_grew(const Cause& cause) {
  std::string name = printable(cause.name);
  std::string path = cause.path.empty() ? name : printable_nesting(cause.path);
  switch (cause.kind) {
    case Cause::Kind::scope:
      return cause.path.empty() ? "scope " + name : path;
    case Cause::Kind::function:
      return short_name(cause.name);
    case Cause::Kind::call:
      if (!cause.path.empty()) return path;
      return name == "pipeline"   ? "pipeline creation"
             : name == "allocate" ? "memory allocation"
                                  : name;
    case Cause::Kind::gpu_pass:
      return "GPU pass " + path;
    case Cause::Kind::gpu:
      return "GPU work";
    case Cause::Kind::scheduler:
      return "waiting for a free CPU core";
    case Cause::Kind::unknown:
      break;
  }
  return name;
}

/// "12 bursts of 5 frames, 2.1 x", or "10 hitches, +22 ms", and then any period.
std::string describe_events(const Events& events, std::size_t frames, std::string_view one,
                            std::string_view many, double growth_ns, double ratio) {
  std::string text =
      events.frames_each > 1
          ? fmt::format("{} burst{} of {:.0f} frames, {:.1f} x", events.count,
                        events.count == 1 ? "" : "s", events.frames_each, ratio)
          : fmt::format("{} {}, +{:.{}f} ms", frames, frames == 1 ? one : many, to_ms(growth_ns),
                        growth_ns < 1e6   ? 2
                        : growth_ns < 1e7 ? 1
                                          : 0);
  if (events.period) text += fmt::format(", every {:.0f} frames", events.period->frames);
  return text;
}

template <class Items, class Describe>
Table list_table(std::string title, const Items& items, std::size_t most_rows, Describe describe) {
  Table table{std::move(title), {""}};
  for (const auto& item : std::span(items).first(std::min(most_rows, items.size()))) {
    table.rows.push_back({{describe(item)}});
  }
  if (items.size() > most_rows) {
    table.notes.push_back(fmt::format("These are the {} costliest of {}. --json lists them all.",
                                      most_rows, items.size()));
  }
  return table;
}

}  // namespace

std::string describe_cause(const Cause& cause) {
  std::string text = (cause.is_waited_for ? "waiting for " : "") + what_grew(cause);
  if (const auto& source = cause.source; source && source->function->has_symbol) {
    text += fmt::format(" ({})", describe_place(*source->function, source->line));
  }
  if (cause.is_waited_for && !cause.thread.empty()) {
    text += fmt::format(" on thread \"{}\"", printable(cause.thread));
  }
  if (cause.state && cause.kind != Cause::Kind::scheduler)
    text += fmt::format(", {}", name_of(*cause.state));
  return text;
}

std::string describe_blame(const Hitch& hitch) {
  std::vector<std::string> parts;
  if (!hitch.phase.empty()) {
    parts.push_back(fmt::format("{} +{} ms", hitch.phase, format_ms(hitch.phase_growth_ns)));
  }
  const auto add = [&parts](const Cause& cause) {
    if (cause.name.empty()) return;
    parts.push_back(fmt::format("{} +{} ms", what_grew(cause), format_ms(cause.growth_ns)));
  };
  if (hitch.cause) add(*hitch.cause);
  for (const Cause& cause : hitch.other_causes) add(cause);
  return parts.empty() ? "the file does not show why" : fmt::to_string(fmt::join(parts, ", "));
}

std::string describe_group(const CauseGroup& group) {
  std::string cause = describe_cause(group.cause);
  if (group.cause.kind == Cause::Kind::unknown) {
    const std::string phase = group.phase.empty() ? "" : fmt::format("the {} phase", group.phase);
    cause = group.cause.name != group.phase ? fmt::format("{}, in {}", cause, phase)
            : phase.empty()
                ? "the file does not show why"
                : fmt::format("no known cause, in {}{}", phase, cause.substr(group.phase.size()));
  }
  return fmt::format("{}: {}",
                     describe_events(group.events, group.rows.size(), "hitch", "hitches",
                                     group.cause.growth_ns, group.ratio),
                     cause);
}

std::string describe_spikes(const Spikes& spikes) {
  const std::string_view thread = spikes.where.thread;
  return fmt::format("{}: {}{}",
                     describe_events(spikes.events, spikes.frames, "spike", "spikes",
                                     spikes.where.growth_ns, spikes.ratio),
                     what_grew(spikes.where),
                     thread.empty() ? "" : fmt::format(" on thread \"{}\"", printable(thread)));
}

Table cause_table(const Summary& summary, std::size_t most_rows) {
  Table table = list_table("Causes of hitches", summary.causes, most_rows, describe_group);
  if (std::string hint = suggest_stacks(summary); !hint.empty()) table.notes.push_back(hint);
  return table;
}

Table spike_table(const Summary& summary, std::size_t most_rows) {
  return list_table("Spikes that made no hitch", summary.spikes, most_rows, describe_spikes);
}

}  // namespace frameledger::analysis
