// The part of a recorder that keeps GPU spans.
//
//   static frameledger::GpuRecorder<> recorder;
//   timer.attach(recorder, "graphics");
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "frameledger/detail/capture/span.hpp"
#include "frameledger/detail/ring.hpp"
#include "frameledger/gpu/frame_spans.hpp"
#include "frameledger/labels.hpp"
#include "frameledger/recorder.hpp"

namespace frameledger {
namespace gpu {

/// It holds copies of everything, so a capture can be written after its timers are gone.
template <std::size_t Capacity, std::size_t LabelCount>
class SpanStore {
 public:
  detail::Ring<SpanCell, Capacity> ring;  ///< whole frames, unless the oldest is part overwritten
  Labels<LabelCount> labels;
  Labels<max_queues> queue_names;  ///< queue N has label N + 1
  QueueReport queues[max_queues];
  detail::Shared<std::uint64_t> dropped;
  std::uint64_t offered;  ///< spans, kept or not. For the frame's thread

  void restart() noexcept {
    ring.clear();
    offered = newest_cells_ = 0;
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
  FRAMELEDGER_INLINE void add(const SpanCell* frame, bool overwrite, const LabelId* ids) noexcept {
    const std::size_t count = frame->head.cells();
    offered += frame->head.spans();
    if (!ring.make_room(count, overwrite)) [[unlikely]] {
      dropped.add_alone(frame->head.spans());
      return;
    }
    SpanCell* const out = &ring.next();
    const std::size_t adjacent = detail::smaller(count, ring.adjacent());
    std::memcpy(out, frame, adjacent * sizeof *out);
    ring.step(adjacent);
    SpanCell* const rest = &ring.next();
    if (adjacent != count) [[unlikely]] {
      std::memcpy(rest, frame + adjacent, (count - adjacent) * sizeof *out);
      ring.step(count - adjacent);
    }
    out->head.cells_before = newest_cells_;
    newest_cells_ = static_cast<std::uint16_t>(count);
    if (ids != nullptr) [[unlikely]] {
      relabel(frame->head, ids, [=](std::size_t at) -> SpanCell& {
        return at < adjacent ? out[at] : rest[at - adjacent];
      });
    }
    ring.publish(count);
    ring.prefetch(count);
  }

  /// The frame whose head is cell `number` of the ring.
  FrameSpans frame_at(std::uint64_t number) const noexcept {
    return {&ring[number], ring.adjacent_from(number), &ring[0]};
  }

  /// Calls `visit(span)` for the frames from cell `from` to cell `to`.
  template <class Visit>
  void for_each_span(std::uint64_t from, std::uint64_t to, Visit&& visit) const {
    for (; from < to; from += ring[from].head.cells()) frame_at(from).for_each(visit);
  }

  /// Goes back from the newest frame while `take(head)` says so and frames are whole, read or not.
  /// Returns the cell at which the frames that were taken begin. Not while frames are added.
  template <class Take>
  std::uint64_t go_back(Take&& take) const {
    std::uint64_t at = ring.end();
    for (std::size_t back = newest_cells_; back != 0 && at >= ring.oldest() + back;) {
      if (!take(ring[at - back].head)) break;
      at -= back;
      back = ring[at].head.cells_before;
    }
    return at;
  }

 private:
  std::uint16_t newest_cells_;
};

/// Room for `Capacity` spans of 32 bytes, and `LabelCount` names. A frame takes one span on each
/// queue, and at most one for each timed pass.
template <std::size_t Capacity = 262144, std::size_t LabelCount = 4096>
struct Spans {
  template <class RowType>
  class Part : public FeaturePart<Spans> {
   public:
    FRAMELEDGER_INLINE SpanStore<Capacity, LabelCount>& gpu() noexcept { return store_; }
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
