// A window for Dear ImGui 1.80 or later. Between ImGui::NewFrame() and ImGui::Render():
//
//   frameledger::imgui::show_window(profiler);
#pragma once

#include <imgui.h>

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>

#include "frameledger/detail/capture/span.hpp"
#include "frameledger/detail/imgui/hitch_view.hpp"

namespace frameledger {
namespace detail {

/// What the window remembers from frame to frame.
template <class Recorder>
class ProfilerWindow {
 public:
  void update(const Recorder& recorder) noexcept {
    if (&recorder != recorder_ || recorder.captures() != capture_) restart(recorder);
    const Row& row = recorder.row(recorder.row_count() - 1);
    if (row.serial == serial_) return;
    serial_ = row.serial;
    add_phases(row);
    add_scopes(recorder);
    if (row.start_ns < next_publish_ns_) return;
    next_publish_ns_ = row.start_ns + publish_period_ns;
    if constexpr (requires { recorder.gpu(); }) add_passes(recorder.gpu());
    phases_.publish(std::exchange(frames_added_, 0));
    scopes_.publish();
    passes_.publish();
  }

  void draw(const Recorder& recorder) {
    draw_graph(recorder);
    constexpr ImGuiTreeNodeFlags open = ImGuiTreeNodeFlags_DefaultOpen;
    if (ImGui::CollapsingHeader("Last hitch", open)) draw_hitch(recorder);
    if (ImGui::CollapsingHeader("Phases", open)) phases_.draw("phase");
    if (!scopes_.empty() && ImGui::CollapsingHeader("CPU scopes", open)) scopes_.draw("scope");
    if (!passes_.empty() && ImGui::CollapsingHeader("GPU passes", open)) passes_.draw("pass");
  }

 private:
  using Index = TimeTree::Index;
  static constexpr std::uint64_t publish_period_ns = 500'000'000;
  static constexpr std::size_t graph_frames = 240;
  static constexpr std::uint32_t deepest = 64;

  void restart(const Recorder& recorder) noexcept {
    recorder_ = &recorder;
    capture_ = recorder.captures();
    serial_ = next_publish_ns_ = frames_added_ = 0;
    hitch_height_ = 0;
    for (TimeTree* tree : {&phases_, &scopes_, &passes_}) tree->clear();
  }

  /// A phase gets its line once it has taken any time. It is measured in every frame, also as 0.
  void add_phases(const Row& row) noexcept {
    const Index frame = phases_.line(TimeTree::root, 0, "frame");
    phases_.add(frame, row.serial, row.interval_ns);
    ++frames_added_;
    for (std::size_t phase = 1; phase <= phase_count; ++phase) {
      const std::string_view column = columns[phase].name;
      const std::uint64_t ns = row.*columns[phase].cell;
      if (ns == 0) continue;
      phases_.add(phases_.line(frame, phase, column.substr(0, column.rfind('_'))), row.serial, ns);
    }
  }

  /// A name's text stays in one place, so its address is its key.
  void add_scopes(const Recorder& recorder) noexcept {
    const auto line = [this](Index parent, std::string_view name) {
      return scopes_.line(parent, reinterpret_cast<std::uintptr_t>(name.data()), name);
    };
    Index path[deepest] = {};
    recorder.read_last_frame([&](const CpuSpan& span) {
      if (span.depth >= deepest) return;
      if (span.depth == 1) path[0] = line(TimeTree::root, thread_title(span));
      path[span.depth] = line(path[span.depth - 1], span.name);
      scopes_.add(path[span.depth], serial_, span.duration_ns);
    });
  }

  /// It looks back far enough for the overhead budget to have timed every pass.
  template <class Store>
  void add_passes(const Store& store) noexcept {
    constexpr std::uint64_t frames = 160;
    const auto first = static_cast<std::uint32_t>(serial_ - smaller(serial_, frames));
    store.for_each_since(first, 0, [&](const Span& span) {
      const auto queue = static_cast<LabelId>(span.queue + 1);
      LabelId path[deepest];
      std::uint32_t depth = 0;
      LabelId label = span.label;
      for (; label != 0 && depth < deepest; label = store.labels.parent(label))
        path[depth++] = label;
      if (label != 0 || span.lost_its_name()) return;
      Index line = passes_.line(TimeTree::root, queue, store.queue_names[queue]);
      while (depth-- != 0) line = passes_.line(line, path[depth], store.labels[path[depth]]);
      passes_.add(line, span.serial, span.duration_ns);
    });
  }

  static void draw_graph(const Recorder& recorder) {
    float ms[graph_frames] = {};
    const std::size_t count = smaller(recorder.row_count(), graph_frames);
    std::uint64_t total_ns = 0;
    std::uint64_t longest_ns = 0;
    for (std::size_t back = 1; back <= count; ++back) {
      const std::uint64_t ns = recorder.row(recorder.row_count() - back).interval_ns;
      ms[graph_frames - back] = static_cast<float>(to_ms(ns));
      total_ns += ns;
      longest_ns = larger(longest_ns, ns);
    }
    ImGui::Text("Last %d frames: mean %.1f ms, longest %.1f ms", static_cast<int>(count),
                to_ms(total_ns / count), to_ms(longest_ns));
    ImGui::PlotHistogram("##frames", ms, graph_frames, 0, nullptr, 0,
                         static_cast<float>(to_ms(longest_ns)),
                         {ImGui::GetContentRegionAvail().x, 4 * ImGui::GetTextLineHeight()});
  }

  void draw_hitch(const Recorder& recorder) {
    const TimelineFrame hitch = recorder.read_last_hitch([](const CpuSpan& /*span*/) {});
    if (!hitch) return ImGui::TextDisabled("There has been none.");
    const std::uint64_t now_ns = recorder.row(recorder.row_count() - 1).start_ns;
    ImGui::Text("%.1f ms, %.0f s ago", to_ms(hitch.interval_ns),
                to_ms(now_ns - smaller(now_ns, hitch.start_ns)) / 1e3);
    HitchView view(hitch.interval_ns);
    recorder.read_last_hitch([&view](const CpuSpan& span) { view.add(span); });
    hitch_height_ = larger(hitch_height_, view.height());
    ImGui::Dummy({0, hitch_height_});
  }

  const Recorder* recorder_ = nullptr;
  std::uint32_t capture_ = 0;
  std::uint64_t serial_ = 0;
  std::uint64_t next_publish_ns_ = 0;
  std::uint64_t frames_added_ = 0;  // since the trees were last published
  float hitch_height_ = 0;          // it only grows, so that what lies below holds still
  TimeTree phases_, scopes_, passes_;
};

}  // namespace detail

namespace imgui {

/// Call it once a frame, on the frame's thread. It takes a profiler, or any recorder that has a
/// timeline. With `open`, the window has a button that closes it.
template <detail::Records Recorder>
void show_window(const Recorder& recorder, bool* open = nullptr) {
  static detail::ProfilerWindow<Recorder> window;
  if (open != nullptr && !*open) return;
  const float unit = ImGui::GetTextLineHeight();
  ImGui::SetNextWindowSize({40 * unit, 54 * unit}, ImGuiCond_FirstUseEver);
  if (ImGui::Begin("frameledger", open)) {
    if (recorder.request().when_full == WhenFull::drop) {
      ImGui::TextUnformatted("The frames are being streamed to a file.");
    } else if (recorder.row_count() == 0) {
      ImGui::TextUnformatted(recorder.running() ? "Warming up." : "No capture is running.");
    } else {
      window.update(recorder);
      window.draw(recorder);
    }
  }
  ImGui::End();
}

constexpr void show_window(const NullRecorder& /*recorder*/, bool* /*open*/ = nullptr) noexcept {}

}  // namespace imgui
}  // namespace frameledger
