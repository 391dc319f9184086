// Gives each pass a number that stands for its label and for the passes around it.
#pragma once

#include <cstddef>
#include <string_view>

#include "frameledger/detail/gpu/prefetch.hpp"
#include "frameledger/detail/gpu/rotation.hpp"
#include "frameledger/labels.hpp"

namespace frameledger::gpu {

/// Holds `Room` names, and keeps a quarter as many in reserve for the passes inside one whose name
/// found no room. So a label that never repeats, such as "frame 1234", does not end their timing.
template <std::size_t Room>
class PassNames {
 public:
  static constexpr std::size_t capacity = detail::smaller<std::size_t>(Room + Room / 4 + 1, 0xFFFE);

  /// Passes mostly come in the same order, so this is the name that followed `previous` last time.
  LabelId guess(LabelId previous) const noexcept { return histories_[previous].next.acquire(); }

  /// 0 if there is no room.
  LabelId find(std::string_view label, LabelId parent, LabelId previous = 0) noexcept {
    const LabelId name = intern(label, parent, parent > Room ? capacity : Room);
    if (guess(previous) != name) histories_[previous].next.release(name);
    return name;
  }

  /// What a pass with no room for its name is called in the paths of its children.
  LabelId stand_in(LabelId parent) noexcept {
    const LabelId name = intern("(further labels)", parent, capacity);
    return name != 0 ? name : parent;
  }

  FRAMELEDGER_INLINE void prefetch() const noexcept {
    prefetch_names(histories_);
    table_.prefetch(1);
  }

  Rotation::LastTimed& last_timed(LabelId name) noexcept { return histories_[name].last_timed; }
  const Labels<capacity>& table() const noexcept { return table_; }

 private:
  struct History {
    Rotation::LastTimed last_timed;
    detail::Shared<LabelId> next;
  };

  static constexpr std::uint8_t deepest = 255;

  LabelId intern(std::string_view label, LabelId parent, std::size_t room) noexcept {
    return table_.intern(label, table_.depth(parent) == deepest ? table_.parent(parent) : parent,
                         detail::smaller(room, capacity));
  }

  History histories_[1 + capacity]{};
  Labels<capacity> table_{};
};

}  // namespace frameledger::gpu
