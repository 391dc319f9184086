// Hands what one frame submitted to one queue to the library's GPU timer.
#pragma once

#include <memory>
#include <string_view>

#include "frameledger/gpu/budget.hpp"
#include "layer/gpu/frame_work.hpp"

namespace frameledger::layer {

class QueueTimer {
 public:
  /// `labels` is null if passes are not timed. Null if the recorder has too many queues.
  FRAMELEDGER_NOINLINE static std::unique_ptr<QueueTimer> create(const QueueStamps& stamps,
                                                                 const PassLabels* labels,
                                                                 LayerRecorder& recorder,
                                                                 std::string_view name);
  virtual ~QueueTimer() = default;

  /// Call it just before the recorder's frame ends. Returns the passes that the budget allows next.
  virtual gpu::Plan add_frame(const FrameWork& work) = 0;
  /// Reads the frames whose stamps have all been harvested.
  virtual void collect() noexcept = 0;
  virtual void lose_device() noexcept = 0;
};

}  // namespace frameledger::layer
