// A slow frame beside an ordinary one, on one scale.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "analysis/text.hpp"
#include "analysis/write/charts.hpp"
#include "analysis/write/frame_bars.hpp"
#include "analysis/write/svg.hpp"

namespace frameledger::analysis {
namespace {

constexpr std::size_t most_tracks = 9;
constexpr std::size_t most_depths = 6;  ///< On one track, beside the culprit's and its parent's.
constexpr std::size_t most_bars = 160;  ///< Of one frame.
constexpr double gap_percent = 3;

/// The lane of each depth that is drawn, on each track that is drawn.
struct Layout {
  std::map<Track, std::map<int, std::size_t>> lanes;
  std::size_t hidden_tracks = 0;
  bool hides_depths = false;
};

Layout layout_of(const std::vector<FrameBars>& frames) {
  struct Use {
    double ns = 0;
    std::set<int> depths;
    std::optional<int> culprit_depth;
  };
  std::map<Track, Use> uses;
  for (const FrameBars& frame : frames) {
    for (const auto& [track, bars] : frame.tracks) {
      Use& use = uses[track];
      for (const Bar& bar : bars) {
        use.depths.insert(bar.depth);
        if (bar.depth == 1 && bar.style != "thread_wait" && bar.style != "sleep") use.ns += bar.ns;
        if (bar.is_culprit && &frame == &frames.front()) use.culprit_depth = bar.depth;
      }
    }
  }
  std::vector<Track> order;
  for (const auto& [track, use] : uses) {
    const bool is_idle = track.kind == Track::Kind::thread && !use.culprit_depth &&
                         use.ns < frames.front().last_ns / 100;
    if (!is_idle) order.push_back(track);
  }
  const auto rank = [&uses](Track track) {
    const Use& use = uses.at(track);
    return std::tuple(track.kind <= Track::Kind::frame_thread, use.culprit_depth.has_value(),
                      track == Track{Track::Kind::queue}, use.ns);
  };
  std::stable_sort(order.begin(), order.end(), [&](Track a, Track b) { return rank(a) > rank(b); });

  order.resize(std::min(order.size(), most_tracks));
  Layout layout{.hidden_tracks = uses.size() - order.size()};
  for (const Track track : order) {
    std::map<int, std::size_t>& lanes = layout.lanes[track];
    const Use& use = uses.at(track);
    for (const int depth : use.depths) {
      if (lanes.size() < most_depths || use.culprit_depth == depth ||
          use.culprit_depth == depth + 1) {
        lanes.emplace(depth, lanes.size());
      } else {
        layout.hides_depths = true;
      }
    }
  }
  return layout;
}

/// One bar, or neighbours that are too short to draw one by one.
struct Block {
  Bar bar;  ///< With the sum of their times, and no name if they have several.
  double end_ns = 0;
  std::size_t count = 1;
};

/// `bars` are in the order of their starts.
std::vector<Block> blocks_of(const std::vector<Bar>& bars, double least_ns) {
  std::vector<Block> blocks;
  std::map<std::pair<int, bool>, std::size_t> open;
  for (const Bar& bar : bars) {
    const std::pair lane(bar.depth, bar.is_culprit);
    const auto last = open.find(lane);
    if (bar.ns < least_ns && last != open.end() &&
        bar.start_ns - blocks[last->second].end_ns < least_ns) {
      Block& block = blocks[last->second];
      if (block.bar.name != bar.name) block.bar.name = "";
      if (block.bar.style != bar.style) block.bar.style = bar.frame == absent ? "scope" : "gpu";
      block.bar.ns += bar.ns;
      block.end_ns = std::max(block.end_ns, bar.end_ns());
      ++block.count;
      continue;
    }
    open.erase(lane);
    if (bar.ns < least_ns) open[lane] = blocks.size();
    blocks.push_back({bar, bar.end_ns()});
  }
  return blocks;
}

/// Joins ever longer bars, until the frame has few enough.
std::map<Track, std::vector<Block>> blocks_of(FrameBars& frame, const Layout& layout,
                                              double width_ns) {
  std::erase_if(frame.tracks,
                [&](const auto& track) { return !layout.lanes.contains(track.first); });
  for (auto& [track, bars] : frame.tracks) {
    const auto& lanes = layout.lanes.at(track);
    std::erase_if(bars, [&lanes](const Bar& bar) { return !lanes.contains(bar.depth); });
    std::stable_sort(bars.begin(), bars.end(),
                     [](const Bar& a, const Bar& b) { return a.start_ns < b.start_ns; });
  }
  // It ends, since there are fewer lanes than `most_bars`.
  for (double least_ns = width_ns / 400;; least_ns *= 2) {
    std::map<Track, std::vector<Block>> blocks;
    std::size_t count = 0;
    for (const auto& [track, bars] : frame.tracks) {
      count += (blocks[track] = blocks_of(bars, track.is_total() ? 0 : least_ns)).size();
    }
    if (count <= most_bars) return blocks;
  }
}

/// Where a frame is drawn.
struct Panel {
  const FrameBars& frame;
  double left = 0;
  double percent_a_ns = 0;
  bool is_slow = false;

  double x_of(double ns) const {
    return left + (std::clamp(ns, frame.first_ns, frame.last_ns) - frame.first_ns) * percent_a_ns;
  }
};

std::string block_html(const Block& block, const Panel& panel, std::size_t lane) {
  const Bar& bar = block.bar;
  std::string name = printable(bar.name);
  if (bar.style == "gpu-frame") name = fmt::format("frame {}", bar.frame);
  if (block.count > 1) {
    name = name.empty() ? fmt::format("{} short ones", block.count)
                        : fmt::format("{} × {}", name, block.count);
  }
  const char* emphasis = !bar.is_culprit ? "" : panel.is_slow ? " culprit" : " usual";
  return bar_html(
      {.style = fmt::format("{}{}{}{}{}", bar.style, block.count > 1 ? " many" : "",
                            bar.start_ns < panel.frame.first_ns ? " from-before" : "",
                            block.end_ns > panel.frame.last_ns ? " goes-on" : "", emphasis),
       .left = panel.x_of(bar.start_ns),
       .right = panel.x_of(block.end_ns),
       .lane = lane,
       .name = name,
       .figure = format_ms(bar.ns) + " ms",
       .detail = bar.is_cut ? "in this frame" : ""});
}

/// Both frames have ticks at the same step.
std::string axis_html(const std::vector<Panel>& panels, double width_ns) {
  const double step_ms = round_step(to_ms(width_ns), 8);
  std::vector<Tick> ticks;
  for (const Panel& panel : panels) {
    for (int i = 0; i * step_ms <= to_ms(panel.frame.last_ns); ++i) {
      const double x = panel.x_of(i * step_ms * 1e6);
      if (!ticks.empty() && i == 0 && x - ticks.back().percent < 7) ticks.pop_back();
      ticks.push_back({x, fmt::format("{:g}", i * step_ms)});
    }
  }
  return fmt::format(R"(<div class="track axis"><span>ms</span><svg height="20">{}</svg></div>)",
                     ticks_svg(ticks, 0));
}

std::string heading_html(const Capture& capture, const std::vector<Panel>& panels) {
  std::string html;
  for (const Panel& panel : panels) {
    html += fmt::format("<span>{} {}: <strong>{} ms</strong></span>",
                        panel.is_slow ? "Frame" : "Ordinary frame",
                        capture.first_frame + panel.frame.row,
                        format_ms(static_cast<double>(capture.interval_ns()[panel.frame.row])));
  }
  return R"(<div class="track"><span></span><div class="frames">)" + html + "</div></div>";
}

std::string caption_of(const Capture& capture, const Layout& layout) {
  std::string text;
  bool has_totals = false;
  bool has_guesses = false;
  bool has_samples = false;
  bool rotates = false;
  for (const auto& [track, lanes] : layout.lanes) {
    has_totals |=
        track.is_total() && (track.kind != Track::Kind::totals || capture.parts().size() > 1);
    has_samples |= track.kind == Track::Kind::samples;
    rotates |= track.kind == Track::Kind::queue && capture.rotates_passes(track.number);
    has_guesses |= track.kind == Track::Kind::queue && !capture.is_calibrated(track.number);
  }
  if (has_totals) text += "Totals are drawn end to end, not in the order of events. ";
  if (has_samples)
    text += "The function is drawn where samples saw it, so it may have begun earlier. ";
  if (rotates) text += "Each frame timed only some of its GPU passes. ";
  if (has_guesses) text += "GPU work is drawn from 0, since only its length is known. ";
  if (layout.hidden_tracks > 0) {
    text += fmt::format("Left out, as the least busy: {} of the threads and queues. ",
                        layout.hidden_tracks);
  }
  if (layout.hides_depths) text += "The deepest levels are left out. ";
  if (layout.hidden_tracks > 0 || layout.hides_depths) text += "An exported trace has everything.";
  return text.empty() ? "" : "<figcaption>" + text + "</figcaption>";
}

/// The row of the work that is outlined in the ordinary frame. On the GPU it may be an earlier one.
std::size_t outlined_row(const Capture& capture, const FrameBars& ordinary) {
  std::size_t row = ordinary.row;
  double most_ns = 0;
  for (const auto& [track, bars] : ordinary.tracks) {
    for (const Bar& bar : bars) {
      const double drawn_ns =
          std::min(bar.end_ns(), ordinary.last_ns) - std::max(bar.start_ns, 0.0);
      if (!bar.is_culprit || bar.frame == absent || drawn_ns <= most_ns) continue;
      most_ns = drawn_ns;
      row = static_cast<std::size_t>(bar.frame) - capture.first_frame;
    }
  }
  return row;
}

/// "load_assets takes 22.3 ms in frame 300, and 0.31 ms in the ordinary frame."
std::string contrast_html(const Capture& capture, const Finding& finding,
                          const std::vector<FrameBars>& frames) {
  const FrameBars& slow = frames.front();
  const Cause& cause = finding.cause;
  const double slow_ns = blamed_ns(capture, cause, slow.culprit_row);
  if (slow_ns <= 0 || !finding.ordinary_row) return "";
  const std::size_t ordinary = outlined_row(capture, frames.back());
  const double usual_ns = blamed_ns(capture, cause, ordinary);
  std::string usual;
  if (usual_ns > 0) {
    usual = fmt::format(", and {} ms in {}", usual_ns < 1000 ? "under 0.001" : format_ms(usual_ns),
                        ordinary == finding.ordinary_row
                            ? "the ordinary frame"
                            : fmt::format("frame {}", capture.first_frame + ordinary));
  } else if (!is_on_gpu(cause) && !capture.scopes.spans_of(ordinary).empty()) {
    usual = ", and is not in the ordinary frame";
  }
  const std::string name = cause.kind == Cause::Kind::gpu
                               ? "GPU work"
                               : printable(cause.path.empty() ? cause.name : cause.path.back());
  return fmt::format("<p><mark>{}</mark> takes {} ms in frame {}{}.</p>", html_text(name, 80),
                     format_ms(slow_ns), capture.first_frame + slow.culprit_row, usual);
}

}  // namespace

std::string frame_chart(const Capture& capture, const Finding& finding) {
  std::vector<FrameBars> frames = {bars_of(capture, finding, finding.row)};
  if (finding.ordinary_row) frames.push_back(bars_of(capture, finding, *finding.ordinary_row));
  const Layout layout = layout_of(frames);
  double width_ns = 1;
  for (const FrameBars& frame : frames) width_ns += frame.last_ns - frame.first_ns;
  const double percent_a_ns = (frames.size() > 1 ? 100 - gap_percent : 100) / width_ns;

  std::vector<Panel> panels;
  std::string backdrops;
  std::map<Track, std::string> bars;
  for (FrameBars& frame : frames) {
    const double left = panels.empty() ? 0 : panels[0].x_of(frames[0].last_ns) + gap_percent;
    panels.push_back({frame, left, percent_a_ns, panels.empty()});
    const Panel& panel = panels.back();
    backdrops += fmt::format(
        R"(<u style="left:{:.2f}%;width:{:.2f}%"></u>)", panel.x_of(0),
        panel.x_of(static_cast<double>(capture.interval_ns()[frame.row])) - panel.x_of(0));
    for (const auto& [track, blocks] : blocks_of(frame, layout, width_ns)) {
      for (const Block& block : blocks) {
        bars[track] += block_html(block, panel, layout.lanes.at(track).at(block.bar.depth));
      }
    }
  }

  std::string html = contrast_html(capture, finding, frames) + R"(<figure class="timeline">)" +
                     heading_html(capture, panels);
  for (const auto& [track, lanes] : layout.lanes) {
    html += fmt::format(R"(<div class="track"><span title="{0}">{0}</span>{1}</div>)"
                        "\n",
                        html_text(track_name(capture, track), 60),
                        lanes_html(lanes.size(), backdrops + bars[track]));
  }
  return html + axis_html(panels, width_ns) + caption_of(capture, layout) + "</figure>";
}

}  // namespace frameledger::analysis
