#include "analysis/read/pass_index.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/limits.hpp"
#include "analysis/text.hpp"

namespace frameledger::analysis {

PassIndex::PassIndex(const Lines& lines, std::vector<Pass>& passes, std::size_t rows)
    : lines_(lines), passes_(passes) {
  // Room that stays unused is never touched, but for the hash table's half megabyte.
  const std::size_t most = std::min(rows, limits::labels);
  passes_.reserve(most);
  known_.reserve(most);
  places_.reserve(most);
}

std::size_t PassIndex::find(std::int64_t queue, int depth, std::string_view label) {
  // No cell holds a newline, so a pass may be called `frame` too.
  const Key key{queue, depth == 0 ? "\n" : label};
  if (known_.empty()) return look_up(key, depth);
  // Most frames have the passes of the one before.
  std::size_t next = known_[last_].next;
  if (known_[next].key != key) {
    next = look_up(key, depth);
    known_[last_].next = next;
  }
  return last_ = next;
}

std::size_t PassIndex::look_up(Key key, int depth) {
  if (const auto known = places_.find(key); known != places_.end()) return known->second;

  queues_.insert(key.queue);
  if (queues_.size() > limits::queues) {
    lines_.fail(fmt::format("more GPU queues than the limit of {}. Time fewer", limits::queues));
  }
  if (passes_.size() == limits::labels) {
    lines_.fail(fmt::format(
        "more GPU labels than the limit of {}. Keep what changes each frame out of the labels",
        limits::labels));
  }
  if (key.label.size() > limits::label_bytes) {
    lines_.fail(fmt::format("the label is longer than the limit of {} bytes. Shorten it",
                            limits::label_bytes));
  }
  auto* const kept = static_cast<char*>(memory_.allocate(key.label.size() + 1, 1));
  key.label = {kept, key.label.copy(kept, key.label.size())};
  places_.emplace(key, passes_.size());
  known_.push_back({key});
  passes_.push_back({depth == 0 ? "frame" : unescaped(key.label), key.queue, depth});
  return passes_.size() - 1;
}

}  // namespace frameledger::analysis
