// Named, nested stretches of time in the frames, such as GPU passes.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/column.hpp"

namespace frameledger::analysis {

/// One run of a zone.
struct Span {
  std::int64_t start_ns = 0;
  std::int64_t duration_ns = 0;
  /// The time that no child covers. For a whole GPU frame, the time that its submissions cover.
  std::int64_t own_ns = absent;
  std::uint32_t row = 0;
  std::uint16_t zone = 0;
  /// How often the zone ran in this frame, timed or not. 0 if each run was timed.
  std::uint16_t runs : 15 = 0;
  /// Kept only because its frame was slow, so no fair sample.
  std::uint16_t is_extra : 1 = 0;

  std::int64_t end_ns() const { return start_ns + duration_ns; }
  static constexpr std::int64_t most_runs = 0x7fff;
};

/// One name under one parent, on one track. At depth 0 it stands for a GPU queue's whole frames.
struct Zone {
  std::string name;
  std::int64_t track = 0;  ///< Its GPU queue.
  int depth = 0;
  /// Nothing at depth 1 or less, or where the file does not show it.
  std::optional<std::uint16_t> parent;

  // Its fair samples, which `Zones::gather_samples` fills in.
  Column duration_ns;    ///< Of each run.
  Column own_ns;         ///< Likewise, or empty if no run has one.
  double own_share = 0;  ///< Of the time of the runs that have one.
  Column row;            ///< The frames in which it was timed, in order.
  Column frame_ns;       ///< The sum of its runs in each of those.
  double runs_a_frame = 0;

  // Over the extra samples too.
  std::int64_t longest_run_ns = 0;
  std::int64_t longest_frame_ns = 0;
};

/// The time of one zone in one frame.
struct ZoneTime {
  std::uint16_t zone = 0;
  std::int64_t ns = 0;
  std::int64_t runs = 0;
  bool is_extra = false;
};

struct Zones {
  std::vector<Zone> zones;  ///< A parent comes before its children.
  std::vector<Span> spans;  ///< By row. Those of one frame and track are together.
  /// For each track, the rows that have fair samples of its zones, beyond the whole frame.
  std::map<std::int64_t, Column> detailed_rows;

  const Zone& zone_of(const Span& span) const { return zones[span.zone]; }
  std::span<const Span> spans_of(std::size_t row) const;
  /// The names of its parents, outermost first, and then its own.
  std::vector<std::string_view> path_of(const Zone& zone) const;
  /// Track by track, with each zone followed by its children.
  std::vector<const Zone*> in_tree_order() const;
  /// Replaces `times` with those of one frame. Runs that were not timed count as the timed ones do.
  static void sum_by_zone(std::span<const Span> frame, std::vector<ZoneTime>& times);

  /// Brings the zones' samples in line with `spans`.
  void gather_samples();
  /// Keeps the spans of these rows, and numbers the rows from 0.
  void keep(Rows rows);
};

/// Calls `visit(spans)` for each run of neighbours that are `alike`.
template <class SpanType, class Alike, class Visit>
void for_each_group(std::span<SpanType> spans, Alike alike, Visit visit) {
  while (!spans.empty()) {
    std::size_t size = 1;
    while (size < spans.size() && alike(spans[0], spans[size])) ++size;
    visit(spans.first(size));
    spans = spans.subspan(size);
  }
}

inline bool same_row(const Span& a, const Span& b) { return a.row == b.row; }

}  // namespace frameledger::analysis
