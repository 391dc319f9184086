// Named, nested stretches of time in the frames, such as GPU passes and CPU scopes.
#pragma once

#include <algorithm>
#include <array>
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
  std::uint32_t zone = 0;
  std::uint16_t thread = 0;  ///< Its number in the file. On the CPU only.
  /// How often the zone ran in this frame, timed or not. 0 if each run was timed.
  std::uint16_t runs = 0;
  bool is_extra = false;  ///< Kept only because its frame was slow, so no fair sample.
  /// A CPU span is cut to its frame.
  bool began_earlier = false;
  bool goes_on = false;

  std::int64_t end_ns() const { return start_ns + duration_ns; }
  static constexpr std::int64_t most_runs = 0xffff;
};

/// What a span holds. From `end` on they are timed calls.
enum class ZoneKind : std::uint8_t {
  work,
  thread_wait,
  texture,
  sleep,
  end,
  submit,
  present,
  wait,
  pipeline,
  allocate
};
inline constexpr std::array<std::string_view, 10> zone_kind_names = {
    "scope",  "thread_wait", "texture", "sleep",    "end",
    "submit", "present",     "wait",    "pipeline", "allocate"};

/// One name under one parent, on one track. At depth 0 it stands for the track's whole frames.
struct Zone {
  std::string name;
  std::int64_t track = 0;  ///< Its GPU queue, or its place in `Capture::scope_tracks`.
  int depth = 0;
  /// Nothing at depth 1 or less, or where the file does not show it.
  std::optional<std::uint32_t> parent;
  ZoneKind kind = ZoneKind::work;
  /// The same for the scopes of one path on all threads but the frame's.
  std::uint32_t path_id = 0;

  /// Whether the host named it: a pass, a scope or a wait for threads.
  bool is_named() const { return depth > 0 && kind <= ZoneKind::thread_wait; }

  /// The share of `fair_rows` in which it has a fair sample.
  double share_among(const Column& fair_rows) const;

  // Its fair samples, which `Zones::gather_samples` fills in. One that has none gets its extra
  // ones.
  bool is_fair = true;
  Column duration_ns;    ///< Of each run.
  Column own_ns;         ///< Likewise, or empty if no run has one.
  double own_share = 0;  ///< Of the time of the runs that have one.
  Column row;            ///< The frames in which it was timed, in order.
  Column frame_ns;       ///< The sum of its runs in each of those.
  double runs_a_frame = 0;
  double mean_run_ns = 0;

  // Over the extra samples too.
  Column extra_row;  ///< These two have what `row` and `frame_ns` leave out.
  Column extra_frame_ns;
  std::int64_t longest_run_ns = 0;
  std::int64_t longest_frame_ns = 0;
};

/// The time of one zone in one frame.
struct ZoneTime {
  std::uint32_t zone = 0;
  std::int64_t ns = 0;
  std::int64_t runs = 0;
  bool is_extra = false;
};

struct Zones {
  std::vector<Zone> zones;  ///< A parent comes before its children.
  std::vector<Span> spans;  ///< By row. Those of one frame and track are together.
  /// For each track, the rows that have fair samples of its zones at depth 1 or more.
  std::map<std::int64_t, Column> detailed_rows;

  const Zone& zone_of(const Span& span) const { return zones[span.zone]; }
  std::size_t place_of(const Zone& zone) const { return std::size_t(&zone - zones.data()); }
  std::span<const Span> spans_of(std::size_t row) const;
  /// The names of its named parents, outermost first, and then its own.
  std::vector<std::string_view> path_of(const Zone& zone) const;
  /// Its share among the detailed rows of its track.
  double presence_of(const Zone& zone) const;
  /// Track by track, with each zone followed by its children.
  std::vector<const Zone*> in_tree_order() const;
  /// Replaces `times` with those of one frame. Runs that were not timed count as the timed ones do.
  static void sum_by_zone(std::span<const Span> frame, std::vector<ZoneTime>& times);

  /// Brings the zones' samples in line with `spans`.
  void gather_samples();
  /// Keeps the spans of these rows, and numbers the rows from 0.
  void keep(Rows rows);
};

/// Whether `name` is the last of a path, or its last few, as in `bloom>blur` or `bloom > blur`.
template <class Path>
bool ends_path(std::string_view name, const Path& path) {
  for (auto part = path.rbegin(); part != path.rend() && name.ends_with(*part); ++part) {
    name.remove_suffix(part->size());
    if (name.empty()) return true;
    if (!name.ends_with(" > ") && !name.ends_with('>')) return false;
    name.remove_suffix(name.ends_with('>') ? 1 : 3);
  }
  return false;
}

/// A stable sort for rows that are mostly in order already, which then needs no memory.
template <class Rows, class Before>
void put_in_order(Rows& rows, Before before) {
  if (std::is_sorted(rows.begin(), rows.end(), before)) return;
  std::stable_sort(rows.begin(), rows.end(), before);
}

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
