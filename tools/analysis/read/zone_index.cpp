#include "analysis/read/zone_index.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "analysis/limits.hpp"
#include "analysis/text.hpp"

namespace frameledger::analysis {
namespace {

constexpr std::size_t none = SIZE_MAX;

/// For each span of one frame and queue, the place of the span one level up that encloses it.
std::vector<std::size_t> enclosing(const std::vector<Zone>& labels, std::span<const Span> spans) {
  const auto depth_of = [&](std::size_t i) { return std::size_t(labels[spans[i].zone].depth); };
  std::vector<std::size_t> parents(spans.size(), none);
  std::vector<std::size_t> order(spans.size());
  for (std::size_t i = 0; i < order.size(); ++i) order[i] = i;
  const auto sweep = [&] {
    std::vector<std::size_t> latest;  // at each depth
    bool found_all = true;
    for (const std::size_t i : order) {
      const std::size_t depth = depth_of(i);
      if (latest.size() <= depth) latest.resize(depth + 1, none);
      latest[depth] = i;
      if (depth < 2 || parents[i] != none) continue;
      const std::size_t outer = latest[depth - 1];
      if (outer != none && spans[outer].start_ns <= spans[i].start_ns &&
          spans[outer].end_ns() >= spans[i].end_ns()) {
        parents[i] = outer;
      }
      found_all = found_all && parents[i] != none;
    }
    return found_all;
  };
  // The file has the order of recording, which is right for the passes of one thread.
  if (sweep()) return parents;
  std::stable_sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
    return std::pair(spans[a].start_ns, depth_of(a)) < std::pair(spans[b].start_ns, depth_of(b));
  });
  sweep();
  return parents;
}

/// Makes a zone for each label under each parent.
class Nesting {
 public:
  explicit Nesting(std::vector<Zone> labels) : labels_(std::move(labels)), made_(labels_.size()) {}

  const std::vector<Zone>& labels() const { return labels_; }
  std::vector<Zone> take() { return std::move(zones_); }

  /// Gives the spans their zones, if all of their parents were timed or `must` is set.
  bool place(std::span<Span> spans, bool must) {
    const std::vector<std::size_t> parents = enclosing(labels_, spans);
    for (std::size_t i = 0; i < spans.size() && !must; ++i) {
      if (parents[i] == none && labels_[spans[i].zone].depth > 1) return false;
    }
    std::vector<bool> is_placed(spans.size());
    const auto place_one = [&](const auto& self, std::size_t i) -> void {
      if (is_placed[i]) return;
      is_placed[i] = true;
      if (parents[i] != none) self(self, parents[i]);
      spans[i].zone = zone_for(spans[i].zone, parents[i] == none ? none : spans[parents[i]].zone);
    };
    for (std::size_t i = 0; i < spans.size(); ++i) place_one(place_one, i);
    return true;
  }

  bool is_over_limit() const { return is_over_limit_; }

 private:
  std::uint32_t zone_for(std::uint32_t label, std::size_t parent) {
    std::map<std::size_t, std::uint32_t>& made = made_[label];
    // A pass whose parent was not timed in this frame has the one that it has in the others.
    if (parent == none && made.size() == 1) return made.begin()->second;
    if (const auto known = made.find(parent); known != made.end()) return known->second;
    is_over_limit_ = zones_.size() == limits::labels;
    if (is_over_limit_) return 0;
    zones_.push_back(labels_[label]);
    if (parent != none) zones_.back().parent = static_cast<std::uint32_t>(parent);
    return made[parent] = static_cast<std::uint32_t>(zones_.size() - 1);
  }

  std::vector<Zone> labels_;
  std::vector<std::map<std::size_t, std::uint32_t>> made_;  ///< For each label, by parent.
  std::vector<Zone> zones_;
  bool is_over_limit_ = false;
};

}  // namespace

std::uint32_t ZoneIndex::find(std::int64_t track, int depth, std::string_view parents,
                              std::string_view label) {
  key_.assign(bytes_of(track)) += static_cast<char>(depth);
  if (depth > 1) key_.append(parents) += '\n';  // No cell holds a newline.
  if (depth > 0) key_ += label;
  const auto [spelling, is_new] = spellings_.number_of(key_);
  if (is_new) {
    by_spelling_.emplace_back();
    const std::uint32_t zone = add(track, depth, parents, label);  // It may add its parents too.
    by_spelling_[spelling] = zone;
  }
  return by_spelling_[spelling];
}

std::uint32_t ZoneIndex::add(std::int64_t track, int depth, std::string_view parents,
                             std::string_view label) {
  tracks_.insert(track);
  if (tracks_.size() > limits::queues) {
    lines_.fail(fmt::format("more GPU queues than the limit of {}. Time fewer", limits::queues));
  }
  if (label.size() > limits::label_bytes) {
    lines_.fail(fmt::format("the label is longer than the limit of {} bytes. Shorten it",
                            limits::label_bytes));
  }
  Zone zone{depth == 0 ? "frame" : unescaped(label), track, depth};
  if (const std::size_t last = parents.rfind('>'); depth > 1 && last != std::string_view::npos) {
    zone.parent = find(track, depth - 1, parents.substr(0, last), parents.substr(last + 1));
  }
  const auto [place, is_new] =
      by_name_.try_emplace(fmt::format("{} {} {} {}", track, depth,
                                       zone.parent ? std::int64_t{*zone.parent} : -1, zone.name),
                           static_cast<std::uint32_t>(zones_.size()));
  if (!is_new) return place->second;
  if (zones_.size() == limits::labels) {
    lines_.fail(fmt::format(
        "more GPU labels than the limit of {}. Keep what changes each frame out of the labels",
        limits::labels));
  }
  zones_.push_back(std::move(zone));
  return place->second;
}

bool nest_by_times(Zones& passes) {
  const auto is_nested = [](const Zone& zone) { return zone.depth > 1; };
  if (std::none_of(passes.zones.begin(), passes.zones.end(), is_nested)) return true;
  Nesting nesting(std::move(passes.zones));
  const auto together = [&nesting](const Span& a, const Span& b) {
    return a.row == b.row && nesting.labels()[a.zone].track == nesting.labels()[b.zone].track;
  };
  std::vector<std::span<Span>> with_orphans;
  for_each_group(std::span(passes.spans), together, [&](std::span<Span> spans) {
    if (!nesting.place(spans, false)) with_orphans.push_back(spans);
  });
  for (const std::span<Span> spans : with_orphans) nesting.place(spans, true);
  passes.zones = nesting.take();
  return !nesting.is_over_limit();
}

}  // namespace frameledger::analysis
