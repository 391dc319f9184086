// Gives each pass a number that stands for its label and for the passes around it.
#pragma once

#include <cstddef>
#include <string_view>

#include "frameledger/labels.hpp"

namespace frameledger::gpu {

/// Holds `Room` names, and keeps a quarter as many in reserve for the passes inside one whose name
/// found no room. So a label that never repeats, such as "frame 1234", does not end their timing.
template <std::size_t Room>
class PassNames {
 public:
  static constexpr std::size_t capacity = detail::smaller<std::size_t>(Room + Room / 4 + 1, 0xFFFE);

  /// 0 if there is no room. Passes mostly come in the order in which they were first seen, so the
  /// search starts after `previous`.
  FRAMELEDGER_INLINE LabelId find(std::string_view label, LabelId parent,
                                  LabelId previous) noexcept {
    const auto next = static_cast<LabelId>(previous + 1);
    return table_.is(next, label, parent) ? next : intern(label, parent, room_under(parent));
  }

  /// What a pass with no room for its name is called in the paths of its children.
  LabelId stand_in(LabelId parent) noexcept {
    const LabelId name = intern("(further labels)", parent, capacity);
    return name != 0 ? name : parent;
  }

  const Labels<capacity>& table() const noexcept { return table_; }

 private:
  static constexpr std::uint8_t deepest = 255;

  static std::size_t room_under(LabelId parent) noexcept {
    return parent > Room ? capacity : detail::smaller(Room, capacity);
  }

  FRAMELEDGER_NOINLINE LabelId intern(std::string_view label, LabelId parent,
                                      std::size_t room) noexcept {
    return table_.intern(label, table_.depth(parent) == deepest ? table_.parent(parent) : parent,
                         room);
  }

  Labels<capacity> table_{};
};

}  // namespace frameledger::gpu
