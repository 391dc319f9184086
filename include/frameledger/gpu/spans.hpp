// The part of a recorder that keeps GPU spans.
//
//   static frameledger::GpuRecorder<> recorder;
//   timer.attach(recorder, "graphics");
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "frameledger/detail/ring.hpp"
#include "frameledger/labels.hpp"
#include "frameledger/recorder.hpp"
#include "frameledger/span.hpp"

namespace frameledger {
namespace gpu {

/// It holds copies of everything, so a capture can be written after its timers are gone.
template <std::size_t Capacity, std::size_t LabelCount>
class SpanStore {
 public:
  detail::Ring<Span, Capacity> ring;
  Labels<LabelCount> labels;
  Labels<max_queues> queue_names;  ///< queue N has label N + 1
  QueueReport queues[max_queues];
  detail::Shared<std::uint64_t> dropped;

  void restart() noexcept {
    ring.clear();
    dropped.store(0);
    for (QueueReport& queue : queues) {
      queue.calibrated.store(false);
      queue.untrusted.store(false);
      queue.uncertainty_ns.store(0);
      queue.control_frames.store(0);
      queue.distortion_known.store(false);
      queue.over_budget.store(false);
      queue.frames_in_flight.store(0);
      for (auto& loss : queue.losses) loss.store(0);
    }
  }

  /// Adds one frame's spans, all or none. `ids`, unless null, turns their labels into ours.
  FRAMELEDGER_INLINE void add(const Span* spans, std::size_t count, bool overwrite,
                              const LabelId* ids) noexcept {
    if (!ring.make_room(count, overwrite)) [[unlikely]] {
      dropped.add_alone(count);
      return;
    }
    for (std::size_t left = count; left != 0;) {
      const std::size_t run = detail::smaller(left, ring.adjacent());
      Span* const out = &ring.next();
      std::memcpy(out, spans, run * sizeof(Span));
      for (std::size_t at = 0; ids != nullptr && at < run; ++at)
        out[at].label = ids[spans[at].label];
      spans += run;
      ring.step(run);
      left -= run;
    }
    ring.publish(count);
    ring.prefetch(count);
  }
};

/// Room for `Capacity` spans of 32 bytes, and `LabelCount` names. A frame takes one span on each
/// queue, and one for each timed pass.
template <std::size_t Capacity = 262144, std::size_t LabelCount = 4096>
struct Spans {
  template <class RowType>
  class Part : public FeaturePart<Spans> {
   public:
    SpanStore<Capacity, LabelCount>& gpu() noexcept { return store_; }
    const SpanStore<Capacity, LabelCount>& gpu() const noexcept { return store_; }

   protected:
    void on_start() noexcept { store_.restart(); }

   private:
    SpanStore<Capacity, LabelCount> store_{};
  };
};

}  // namespace gpu

/// A recorder with room for 32 GPU spans a frame.
template <class Clock = DefaultClock, std::size_t Capacity = 8192, class... Features>
using GpuRecorder = Recorder<Clock, Capacity, gpu::Spans<32 * Capacity>, Features...>;

}  // namespace frameledger
