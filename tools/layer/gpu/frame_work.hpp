// What one frame has submitted to one queue.
#pragma once

#include <vector>

#include "frameledger/labels.hpp"
#include "layer/capture.hpp"
#include "layer/gpu/queue_stamps.hpp"
#include "layer/gpu/unlabelled_pass.hpp"

namespace frameledger::layer {

/// A run of dispatches is marked as a render pass is.
enum class PassMark : std::uint8_t { begin_label, end_label, begin_render, end_render };

/// Larger than a timer's table, so that the timer has counted a label as dropped before this fills.
using PassLabels = Labels<2 * pass_name_room>;

/// The kinds of plan that passes were recorded under. Pre-recorded buffers follow none.
struct PlansFollowed {
  bool control = false;
  bool timed = false;

  void add(PlansFollowed other) noexcept {
    control |= other.control;
    timed |= other.timed;
  }
  bool is_mixed() const noexcept { return control && timed; }
};

struct FrameWork {
  struct Event {
    StampId stamp;
    LabelId label;
    PassMark mark;
  };

  std::uint32_t submitted = 0;  ///< batches, with stamps or not
  BatchRange batches;
  bool lacks_end = false;  ///< no stamp follows its latest batch
  bool is_lost = false;    ///< a stamp that it needs is missing, so the rest need none
  PlansFollowed plans;
  std::vector<Event> events;
  std::vector<UnlabelledPass> unlabelled;

  void clear() noexcept {
    submitted = 0;
    batches = {};
    lacks_end = false;
    is_lost = false;
    plans = {};
    events.clear();
    unlabelled.clear();
  }
};

}  // namespace frameledger::layer
