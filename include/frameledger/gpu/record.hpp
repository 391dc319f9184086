// What a block holds about one pass.
#pragma once

#include <cstdint>

#include "frameledger/detail/platform.hpp"
#include "frameledger/labels.hpp"

namespace frameledger::gpu {

/// Pair 0 of a block is the whole frame, so as a parent 0 means none.
using PairIndex = std::uint16_t;

/// All that the reading of an ordinary frame needs.
struct PassRecord {
  enum State : std::uint8_t {
    unused = 0,
    open = 1,
    ended = 2,
    stamped = 4,
    batch = 8,   ///< a submission, not a pass
    taken = 16,  ///< by a pass that is being begun, or for the further views of the one before
    whole = stamped | ended,
  };

  LabelId label;
  std::uint8_t depth;
  detail::Shared<std::uint8_t> state;

  FRAMELEDGER_INLINE bool is(State any) const noexcept { return (state.load() & any) != 0; }
  FRAMELEDGER_INLINE bool was_begun() const noexcept { return is(State(open | ended)); }

  /// For the one thread that may write.
  FRAMELEDGER_INLINE void change(State off, State on) noexcept {
    state.store(static_cast<std::uint8_t>((state.load() & ~off) | on));
  }
};

struct PassDetails {
  PairIndex parent;
  PairIndex enclosing;       ///< the pass that its thread had open, which is usually the parent
  std::uint16_t step;        ///< in the script
  std::uint8_t start_slots;  ///< more than 1 under multiview
  std::uint8_t end_slots;
  bool by_host;
  detail::Shared<bool> child_dropped;
  detail::Shared<bool> ended_by_guest;  ///< while its own thread followed the script
};

}  // namespace frameledger::gpu
