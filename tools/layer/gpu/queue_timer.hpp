// Hands what one frame submitted to one queue to the library's GPU timer.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "layer/capture.hpp"
#include "layer/gpu/queue_stamps.hpp"

namespace frameledger::layer {

enum class PassMark : std::uint8_t { begin_label, end_label, begin_render, end_render };

/// Larger than a timer's table, so that the timer has counted a label as dropped before this fills.
using PassLabels = Labels<2 * label_capacity>;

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
  static constexpr std::size_t most_batches = 512;
  static constexpr std::size_t most_passes = 3584;

  struct Event {
    StampId stamp;
    LabelId label;
    PassMark mark;
  };

  std::vector<StampId> batches;  ///< the start of each
  std::vector<Event> events;
  PlansFollowed plans;
};

class QueueTimer {
 public:
  /// `labels` is null if passes are not timed. Null if the recorder has too many queues.
  static std::unique_ptr<QueueTimer> create(const QueueStamps& stamps, const PassLabels* labels,
                                            LayerRecorder& recorder, std::string_view name);
  virtual ~QueueTimer() = default;

  /// Call it just before the recorder's frame ends. Returns the passes that the budget allows next.
  virtual gpu::Plan add_frame(const FrameWork& work) = 0;
  /// Reads the frames whose stamps have all been harvested.
  virtual void collect() noexcept = 0;
  virtual void lose_device() noexcept = 0;
};

}  // namespace frameledger::layer
