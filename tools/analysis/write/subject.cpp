#include "analysis/write/subject.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace frameledger::analysis {

Subject::Subject(const Summary& summary, const ManyRuns* many, ReadAgain read_again)
    : summary_(&summary),
      many_(many),
      read_again_(std::move(read_again)),
      typical_(many != nullptr ? many->typical() : 0) {}

void Subject::visit(std::size_t run, const Visit& visit) const {
  if (run == typical_) {
    visit(*summary_);
  } else if (read_again_) {
    read_again_(run, visit);
  }
}

const std::string& Subject::path() const {
  return many_ != nullptr ? many_->path() : summary_->capture.path;
}

bool Subject::is_partial() const {
  return many_ != nullptr ? many_->is_partial() : !summary_->capture.partial_because.empty();
}

std::vector<std::string> Subject::warnings() const {
  return many_ != nullptr ? many_->warnings() : summary_->warnings;
}

std::size_t Subject::hitch_count() const {
  return many_ != nullptr ? many_->total(&RunDigest::hitches) : summary_->hitches.size();
}

std::size_t Subject::cause_count() const {
  return many_ != nullptr ? many_->cause_count() : summary_->causes.size();
}

std::size_t Subject::stretch_count() const {
  return many_ != nullptr ? many_->total(&RunDigest::slow_stretches)
                          : summary_->slow_stretches.size();
}

StacksAdvice Subject::stacks_advice() const {
  return many_ != nullptr ? many_->stacks_advice() : stacks_advice_of(*summary_);
}

std::vector<SharedCause> Subject::causes(std::size_t most) const {
  if (many_ != nullptr) return many_->causes(most);
  std::vector<SharedCause> causes(std::min(most, cause_count()));
  for (std::size_t i = 0; i < causes.size(); ++i) causes[i].group = summary_->causes[i];
  return causes;
}

std::vector<PlacedStretch> Subject::slow_stretches(std::size_t most) const {
  return many_ != nullptr ? longest_stretches(many_->slow_stretches(), most)
                          : longest_stretches(*summary_, most);
}

std::string Subject::in_runs(const SharedCause& cause) const {
  if (many_ == nullptr) return "";
  const bool has_others = cause.group.events.period && cause.runs_with_period < cause.runs;
  return fmt::format(
      " (in {} of {} runs{})", cause.runs, many_->runs().size(),
      has_others ? fmt::format(", with that period in {}", cause.runs_with_period) : "");
}

std::string Subject::in_run(std::size_t run) const {
  return many_ != nullptr ? fmt::format(" (in {})", many_->runs()[run].path) : "";
}

std::string Subject::describe_typical() const {
  if (many_ == nullptr) return "";
  std::map<Limit, std::size_t> counts;
  for (const RunDigest& run : many_->runs()) ++counts[run.limited_by];
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [limit, count] : counts)
    parts.push_back(fmt::format("{} in {}", name_of(limit), count));
  return fmt::format("That is in the typical run, {}. {}", summary_->capture.path,
                     counts.size() == 1 ? "All runs have this verdict."
                                        : fmt::format("The limit differs between the runs: {}.",
                                                      fmt::join(parts, ", ")));
}

}  // namespace frameledger::analysis
