#include "analysis/read/pass_index.hpp"

#include <fmt/core.h>

#include "analysis/limits.hpp"
#include "analysis/text.hpp"

namespace frameledger::analysis {

std::size_t PassIndex::find(std::int64_t queue, int depth, std::string_view label) {
  if (depth == 0) label = "\n";  // No cell holds this, so a pass may be called `frame` too.
  if (known_.empty()) return look_up(queue, depth, label);
  // Most frames have the passes of the one before.
  std::size_t next = known_[last_].next;
  if (known_[next].queue != queue || known_[next].label != label) {
    next = look_up(queue, depth, label);
    known_[last_].next = next;
  }
  return last_ = next;
}

std::size_t PassIndex::look_up(std::int64_t queue, int depth, std::string_view label) {
  if (queues_.size() == limits::queues && !queues_.contains(queue)) {
    lines_.fail(fmt::format("more GPU queues than the limit of {}. Time fewer", limits::queues));
  }
  Labels& labels = queues_[queue];
  if (const auto known = labels.find(label); known != labels.end()) return known->second;

  if (passes_.size() == limits::labels) {
    lines_.fail(fmt::format(
        "more GPU labels than the limit of {}. Keep what changes each frame out of the labels",
        limits::labels));
  }
  if (label.size() > limits::label_bytes) {
    lines_.fail(fmt::format("the label is longer than the limit of {} bytes. Shorten it",
                            limits::label_bytes));
  }
  labels.emplace(label, passes_.size());
  known_.push_back({std::string(label), queue});
  passes_.push_back({depth == 0 ? "frame" : unescaped(label), queue, depth});
  return passes_.size() - 1;
}

}  // namespace frameledger::analysis
