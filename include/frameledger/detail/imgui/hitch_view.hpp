// Draws one frame's spans as bars: a lane for each thread, and in it a row for each depth.
#pragma once

#include <imgui.h>

#include <cstdint>
#include <string_view>

#include "frameledger/detail/imgui/tree.hpp"
#include "frameledger/timeline.hpp"

namespace frameledger::detail {

inline std::string_view thread_title(const CpuSpan& span) noexcept {
  if (span.on_frame_thread) return "frame's thread";
  return span.thread_name.empty() ? "other thread" : span.thread_name;
}

class HitchView {
 public:
  explicit HitchView(std::uint64_t frame_ns)
      : origin_(ImGui::GetCursorScreenPos()),
        pixels_per_ns_(ImGui::GetContentRegionAvail().x / static_cast<float>(frame_ns)),
        bottom_(origin_.y) {}

  void add(const CpuSpan& span) {
    ImDrawList& list = *ImGui::GetWindowDrawList();
    const float length = pixels_per_ns_ * static_cast<float>(span.duration_ns);
    if (length < 1) return;  // thousands of these would overflow a draw list's 16-bit indices
    if (bottom_ == origin_.y || span.thread != thread_) {
      const std::string_view title = thread_title(span);
      list.AddText({origin_.x, bottom_}, ImGui::GetColorU32(ImGuiCol_TextDisabled), title.data(),
                   title.data() + title.size());
      thread_ = span.thread;
      lane_top_ = bottom_;
    }
    const ImVec2 from{origin_.x + pixels_per_ns_ * static_cast<float>(span.offset_ns),
                      lane_top_ + row_height_ * static_cast<float>(span.depth)};
    const ImVec2 to{from.x + larger(length - 1, 1.0F), from.y + row_height_ - 1};
    bottom_ = larger(bottom_, to.y + 1);
    if (!ImGui::IsRectVisible(from, to)) return;

    list.AddRectFilled(from, to, colour_of(span.kind));
    const ImVec4 clip{from.x, from.y, to.x, to.y};
    if (length > row_height_) {
      list.AddText(nullptr, 0, {from.x + 3, from.y + 1}, IM_COL32_WHITE, span.name.data(),
                   span.name.data() + span.name.size(), 0, &clip);
    }
    if (ImGui::IsWindowHovered() && ImGui::IsMouseHoveringRect(from, to)) {
      ImGui::SetTooltip("%.*s: %.3f ms", static_cast<int>(span.name.size()), span.name.data(),
                        to_ms(span.duration_ns));
    }
  }

  float height() const noexcept { return bottom_ - origin_.y; }

 private:
  static ImU32 colour_of(SpanKind kind) noexcept {
    const bool is_idle = kind == SpanKind::wait || kind == SpanKind::thread_wait ||
                         kind == SpanKind::present || kind == SpanKind::sleep;
    if (is_idle) return IM_COL32(96, 100, 110, 255);
    return kind == SpanKind::scope ? IM_COL32(46, 108, 178, 255) : IM_COL32(176, 98, 28, 255);
  }

  ImVec2 origin_;
  float pixels_per_ns_;
  float bottom_;
  float lane_top_ = 0;
  float row_height_ = ImGui::GetTextLineHeight() + 3;
  std::uint64_t thread_ = 0;
};

}  // namespace frameledger::detail
