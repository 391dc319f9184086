// The part of a recorder that keeps GPU spans.
//
//   static frameledger::GpuRecorder<> recorder;
//   timer.attach(recorder, "graphics");
#pragma once

#include <cstddef>

#include "frameledger/detail/capture/span_store.hpp"
#include "frameledger/recorder.hpp"

namespace frameledger {
namespace gpu {

/// Room for `Capacity` spans, at 40 bytes each, and `LabelCount` names. A frame takes one span on
/// each queue, and one for each timed pass. A label takes a name under each of its parents.
template <std::size_t Capacity = 262144, std::size_t LabelCount = 4096>
struct Spans {
  using Store = detail::SpanStore<Capacity, LabelCount>;

  template <class RowType>
  class Part : public FeaturePart<Spans> {
   public:
    Store& gpu() noexcept { return store_; }
    const Store& gpu() const noexcept { return store_; }

   protected:
    void on_start() noexcept { store_.restart(); }

    template <class Recorder>
    void on_row(Recorder& /*recorder*/, const RowType& row, bool /*kept*/) noexcept {
      store_.note_cpu_frame(row.serial, row.interval_ns);
    }

   private:
    Store store_{};
  };
};

}  // namespace gpu

/// A recorder with room for 32 GPU spans a frame.
template <class Clock = DefaultClock, std::size_t Capacity = 8192, class... Features>
using GpuRecorder = Recorder<Clock, Capacity, gpu::Spans<32 * Capacity>, Features...>;

}  // namespace frameledger
