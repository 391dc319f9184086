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

/// "60 hitches, +22 ms each, in 12 bursts of 5 frames, 8 of them every 50 frames"
std::string describe_events(const Events& events, std::size_t frames, std::string_view one,
                            std::string_view many, double growth_ns) {
  std::string text =
      fmt::format("{} {}, +{:.{}f} ms{}", frames, frames == 1 ? one : many, to_ms(growth_ns),
                  growth_ns < 1e6   ? 2
                  : growth_ns < 1e7 ? 1
                                    : 0,
                  frames == 1 ? "" : " each");
  if (events.frames_each > 1) {
    text += fmt::format(", in {} burst{} of {:.0f} frames", events.count,
                        events.count == 1 ? "" : "s", events.frames_each);
  }
  if (!events.period) return text;
  const bool nearly_all_keep_to_it = 10 * events.period->events >= 9 * events.count;
  return fmt::format("{}, {}every {:.0f} frames", text,
                     nearly_all_keep_to_it ? "" : fmt::format("{} of them ", events.period->events),
                     events.period->frames);
}

/// `texts` are the first of `count`.
Table list_table(std::string title, std::vector<std::string> texts, std::size_t count) {
  Table table{std::move(title), {""}};
  for (std::string& text : texts) table.rows.push_back({{std::move(text)}});
  if (count > texts.size()) {
    table.notes.push_back(fmt::format("These are the {} costliest of {}. --json lists them all.",
                                      texts.size(), count));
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
  return fmt::format(
      "{}: {}",
      describe_events(group.events, group.hitches(), "hitch", "hitches", group.cause.growth_ns),
      cause);
}

std::string describe_spikes(const Spikes& spikes) {
  const std::string_view thread = spikes.where.thread;
  return fmt::format(
      "{}: {}{}",
      describe_events(spikes.events, spikes.frames, "spike", "spikes", spikes.where.growth_ns),
      what_grew(spikes.where),
      thread.empty() ? "" : fmt::format(" on thread \"{}\"", printable(thread)));
}

std::vector<std::string> describe_causes(const Subject& subject, std::size_t most) {
  std::vector<std::string> lines;
  for (const SharedCause& cause : subject.causes(most))
    lines.push_back(describe_group(cause.group) + subject.in_runs(cause));
  return lines;
}

Table cause_table(const Subject& subject, std::size_t most_rows) {
  Table table =
      list_table("Causes of hitches" + (subject.many() != nullptr ? " in " + subject.path() : ""),
                 describe_causes(subject, most_rows), subject.cause_count());
  if (std::string hint = suggest_stacks(subject.stacks_advice()); !hint.empty())
    table.notes.push_back(hint);
  return table;
}

Table spike_table(const Summary& summary, std::size_t most_rows) {
  std::vector<std::string> texts(std::min(most_rows, summary.spikes.size()));
  for (std::size_t i = 0; i < texts.size(); ++i) texts[i] = describe_spikes(summary.spikes[i]);
  return list_table("Spikes that made no hitch", std::move(texts), summary.spikes.size());
}

}  // namespace frameledger::analysis
