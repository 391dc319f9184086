// A tree of times that holds still enough to be read.
#pragma once

#include <imgui.h>

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "frameledger/detail/platform.hpp"

namespace frameledger::detail {

inline double to_ms(std::uint64_t ns) noexcept { return static_cast<double>(ns) / 1e6; }

/// A line keeps its place, and its last figures while nothing new is measured for it. So nothing
/// flickers in frames that time only some of the passes, or none.
class TimeTree {
 public:
  using Index = std::uint16_t;
  static constexpr Index root = 0;
  static constexpr Index capacity = 2048;
  /// Stands for a line that found no room, and for all below it.
  static constexpr Index no_room = capacity;

  /// `key` tells a line from the others under its parent. The name must outlive the tree's use.
  Index line(Index parent, std::uint64_t key, std::string_view name) noexcept {
    if (parent == no_room) return no_room;
    Index* link = &lines_[parent].first_child;
    while (*link != 0 && lines_[*link].key != key) link = &lines_[*link].next;
    if (*link != 0) return *link;
    if (last_ + 1 == capacity) return no_room;
    lines_[*link = ++last_] = {key, name};
    return last_;
  }

  /// Runs in one frame add up.
  void add(Index index, std::uint64_t frame, std::uint64_t ns) noexcept {
    Sums& sums = lines_[index].sums;
    if (sums.frames == 0 || sums.frame != frame) {
      ++sums.frames;
      sums.frame = frame;
      sums.in_frame_ns = 0;
    }
    sums.total_ns += ns;
    sums.longest_ns = larger(sums.longest_ns, sums.in_frame_ns += ns);
  }

  /// Shows what was added since the last call. With `frames`, every line was measured in so many.
  void publish(std::uint64_t frames = 0) noexcept {
    for (Index index = 1; index <= last_; ++index) {
      Line& line = lines_[index];
      if (frames != 0) line.sums.frames = frames;
      line.is_recent = line.sums.frames != 0;
      if (line.is_recent) line.shown = line.sums;
      line.sums = {};
    }
  }

  void clear() noexcept {
    last_ = 0;
    lines_[root] = {};
  }
  bool empty() const noexcept { return last_ == 0; }

  void draw(const char* heading) const {
    if (!ImGui::BeginTable(heading, 3, ImGuiTableFlags_RowBg)) return;
    ImGui::TableSetupColumn(heading, ImGuiTableColumnFlags_WidthStretch);
    ImGui::TableSetupColumn("mean ms", ImGuiTableColumnFlags_WidthFixed);
    ImGui::TableSetupColumn("max ms ", ImGuiTableColumnFlags_WidthFixed);
    ImGui::TableHeadersRow();
    draw_children(lines_[root]);
    ImGui::EndTable();
    if (last_ + 1 == capacity) ImGui::TextDisabled("Only the first %d lines are shown.", last_);
  }

 private:
  struct Sums {
    std::uint64_t frames, frame, in_frame_ns, total_ns, longest_ns;
  };
  struct Line {
    std::uint64_t key = 0;
    std::string_view name{};
    Index first_child = 0;
    Index next = 0;
    bool is_recent = false;
    Sums sums{};
    Sums shown{};
  };

  void draw_children(const Line& parent) const {  // NOLINT(misc-no-recursion)
    for (Index index = parent.first_child; index != 0; index = lines_[index].next) {
      const Line& line = lines_[index];
      const bool is_dim = line.shown.frames != 0 && !line.is_recent;
      ImGui::TableNextColumn();
      if (is_dim) ImGui::PushStyleColor(ImGuiCol_Text, ImGui::GetColorU32(ImGuiCol_TextDisabled));
      const bool open = ImGui::TreeNodeEx(
          &line, line.first_child != 0 ? ImGuiTreeNodeFlags_DefaultOpen : ImGuiTreeNodeFlags_Leaf,
          "%.*s", static_cast<int>(line.name.size()), line.name.data());
      ImGui::TableNextColumn();
      if (line.shown.frames != 0)
        ImGui::Text("%7.3f", to_ms(line.shown.total_ns / line.shown.frames));
      ImGui::TableNextColumn();
      if (line.shown.frames != 0) ImGui::Text("%7.3f", to_ms(line.shown.longest_ns));
      if (is_dim) ImGui::PopStyleColor();
      if (!open) continue;
      draw_children(line);
      ImGui::TreePop();
    }
  }

  Index last_ = 0;
  Line lines_[capacity + 1];
};

}  // namespace frameledger::detail
