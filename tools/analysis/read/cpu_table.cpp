// The CPU table of our own format: see docs/capture-format.md.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <unordered_map>

#include "analysis/limits.hpp"
#include "analysis/read/numbering.hpp"
#include "analysis/read/table_rows.hpp"
#include "analysis/text.hpp"

namespace frameledger::analysis {
namespace {

/// Where each column is.
struct CpuColumns {
  std::size_t frame, thread, depth, kind, label, start, duration;
  std::optional<std::size_t> cut, weight;

  explicit CpuColumns(const Header& header)
      : frame(header.require("frame")),
        thread(header.require("thread")),
        depth(header.require("depth")),
        kind(header.require("kind")),
        label(header.require("label")),
        start(header.require("start_ns")),
        duration(header.require("duration_ns")),
        cut(header.find({"cut"})),
        weight(header.find({"weight"})) {}
};

/// Gives each row its zone and its own time, a frame at a time.
class CpuTable {
 public:
  CpuTable(TableRows& rows, Capture& capture)
      : rows_(rows),
        capture_(capture),
        table_(capture.scopes),
        header_(rows.lines()),
        at_(header_) {
    table_.zones.push_back({.name = "frame"});
    capture_.scope_tracks.emplace_back();
    table_.spans.reserve(rows.rows_to_reserve(capture.counter("cpu_spans"), header_.size()));
  }

  bool read() {
    const bool has_more = rows_.read_rows(header_, "cpu_spans", [this] { read_row(); });
    // A file that is cut has only a part of its last frame, which would mislead.
    if (std::ssize(table_.spans) < capture_.counter("cpu_spans")) {
      table_.spans.resize(table_.spans.size() - pending_.size());
    } else {
      finish_frame();
    }
    put_in_order(table_.spans, [](const Span& a, const Span& b) { return a.row < b.row; });
    even_out();
    const auto most = std::max_element(frames_by_thread_.begin(), frames_by_thread_.end(),
                                       [](auto a, auto b) { return a.second < b.second; });
    if (most != frames_by_thread_.end())
      capture_.scope_tracks[0] = capture_.thread_name(most->first);
    return has_more;
  }

 private:
  /// What a span of the current frame has beside its times.
  struct Pending {
    int depth = 0;
    ZoneKind kind = ZoneKind::work;
    std::uint32_t label = 0;
  };
  static constexpr std::uint32_t no_parent = 0;  // Zone 0 is the whole frame.

  void read_row() {
    const std::uint32_t frame = rows_.frame(header_, at_.frame);
    if (!pending_.empty() && table_.spans.back().row != frame) finish_frame();
    const std::int64_t thread = rows_.integer(header_, at_.thread);
    if (thread > limits::threads) {
      rows_.lines().fail(fmt::format("a thread's number is over the limit of {}", limits::threads));
    }
    const int depth = rows_.depth(header_, at_.depth);
    const std::int64_t cut = std::max<std::int64_t>(0, rows_.optional_integer(header_, at_.cut));
    const std::int64_t duration_ns = rows_.integer(header_, at_.duration);
    table_.spans.push_back({.start_ns = rows_.integer(header_, at_.start, -limits::time_ns),
                            .duration_ns = duration_ns,
                            .own_ns = duration_ns,
                            .row = frame,
                            .thread = static_cast<std::uint16_t>(thread),
                            .began_earlier = depth > 0 && cut % 2 == 1,
                            .goes_on = depth > 0 && cut / 2 == 1});
    pending_.push_back(depth == 0 ? Pending() : Pending{depth, read_kind(), read_label()});
    if (depth > 0) return;
    const std::int64_t weight = rows_.optional_integer(header_, at_.weight);
    weights_[frame] = weight == absent ? 1 : weight;
    ++frames_by_thread_[thread];
  }

  ZoneKind read_kind() const {
    for (std::size_t kind = 0; kind < zone_kind_names.size(); ++kind) {
      if (equals_ignoring_case(rows_.cell(at_.kind), zone_kind_names[kind])) return ZoneKind(kind);
    }
    rows_.lines().fail(
        fmt::format("bad cell {} in column 'kind'. The file is damaged: capture again",
                    quote_cell(rows_.cell(at_.kind))));
  }

  std::uint32_t read_label() {
    const std::string_view cell = rows_.cell(at_.label);
    if (cell.size() > limits::label_bytes) {
      rows_.lines().fail(fmt::format("the label is longer than the limit of {} bytes. Shorten it",
                                     limits::label_bytes));
    }
    const auto [label, is_new] = label_numbers_.number_of(cell);
    if (is_new) labels_.push_back(unescaped(cell));
    if (labels_.size() > limits::scopes) fail_too_many();
    return label;
  }

  [[noreturn]] void fail_too_many() const {
    rows_.lines().fail(fmt::format(
        "more CPU scopes than the limit of {}. Keep what changes each frame out of their names",
        limits::scopes));
  }

  void finish_frame() {
    const std::span<Span> spans = std::span(table_.spans).last(pending_.size());
    std::multimap<std::uint16_t, Span*> stretches;  // of the frame's thread
    for (std::size_t i = 0; i < spans.size(); ++i) {
      if (pending_[i].depth == 0) stretches.emplace(spans[i].thread, &spans[i]);
    }
    const auto shorten = [](Span& outer, const Span& inner) {
      const std::int64_t shared =
          std::min(outer.end_ns(), inner.end_ns()) - std::max(outer.start_ns, inner.start_ns);
      outer.own_ns -= std::clamp<std::int64_t>(shared, 0, outer.own_ns);
      return 2 * shared >= inner.duration_ns;
    };
    std::vector<std::size_t> open;
    for (std::size_t i = 0; i < spans.size(); ++i) {
      Span& span = spans[i];
      if (pending_[i].depth == 0) continue;
      while (!open.empty() && (spans[open.back()].thread != span.thread ||
                               pending_[open.back()].depth >= pending_[i].depth)) {
        open.pop_back();
      }
      if (open.empty()) {
        bool is_on_frame = false;
        for (auto [each, end] = stretches.equal_range(span.thread); each != end; ++each) {
          is_on_frame = shorten(*each->second, span) || is_on_frame;
        }
        span.zone = zone_for(is_on_frame ? 0 : track_of(span.thread), no_parent, pending_[i]);
      } else {
        Span& parent = spans[open.back()];
        shorten(parent, span);
        span.zone = zone_for(table_.zone_of(parent).track, parent.zone, pending_[i]);
      }
      open.push_back(i);
    }
    pending_.clear();
  }

  std::int64_t track_of(std::uint16_t thread) {
    std::int64_t& track = tracks_by_thread_[thread];
    if (track != 0) return track;
    const auto [place, is_new] = tracks_by_name_.try_emplace(capture_.thread_name(thread),
                                                             std::ssize(capture_.scope_tracks));
    if (is_new) capture_.scope_tracks.push_back(place->first);
    return track = place->second;
  }

  std::uint32_t zone_for(std::int64_t track, std::uint32_t parent, const Pending& span) {
    // A parent or a track, a label and a kind, each well within its bits.
    const auto key = [&span](std::uint64_t outer, bool is_parent) {
      return outer << 32U | std::uint64_t{span.label} << 8U | std::uint64_t(span.kind) << 1U |
             is_parent;
    };
    const bool has_parent = parent != no_parent;
    const auto [number, is_new] = zone_numbers_.number_of(
        bytes_of(key(has_parent ? parent : std::uint64_t(track), has_parent)));
    const std::uint32_t zone = number + 1;  // after the whole frame
    if (!is_new) return zone;
    if (table_.zones.size() > limits::scopes) fail_too_many();
    const auto path = path_ids_.try_emplace(
        key(has_parent ? table_.zones[parent].path_id : track != 0, has_parent), zone);
    table_.zones.push_back({labels_[span.label], track, table_.zones[parent].depth + 1,
                            has_parent ? std::optional(parent) : std::nullopt, span.kind,
                            path.first->second});
    return zone;
  }

  /// A stream keeps its early frames more densely than its late ones. The fair sample is as sparse
  /// as the sparsest part.
  void even_out() {
    std::int64_t step = 1;
    for (const auto& [row, weight] : weights_) step = std::max(step, weight);
    std::int64_t passed = 0;
    for_each_group(std::span(table_.spans), same_row, [&](std::span<Span> frame) {
      const auto weight = weights_.find(frame[0].row);
      passed += weight != weights_.end() ? weight->second : 0;
      const bool is_fair = passed >= step;
      if (is_fair) passed -= step;
      for (Span& span : frame) span.is_extra = !is_fair;
    });
  }

  TableRows& rows_;
  Capture& capture_;
  Zones& table_;
  const Header header_;
  const CpuColumns at_;
  std::vector<Pending> pending_;
  std::vector<std::string> labels_;
  Numbering label_numbers_;
  Numbering zone_numbers_;
  std::unordered_map<std::uint64_t, std::uint32_t> path_ids_;
  std::unordered_map<std::uint16_t, std::int64_t> tracks_by_thread_;
  std::map<std::string, std::int64_t> tracks_by_name_;
  std::unordered_map<std::uint32_t, std::int64_t> weights_;  ///< By row.
  std::map<std::int64_t, std::size_t> frames_by_thread_;
};

}  // namespace

bool read_cpu_table(TableRows& rows, Capture& capture) { return CpuTable(rows, capture).read(); }

}  // namespace frameledger::analysis
