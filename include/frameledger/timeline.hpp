// The part of a recorder that keeps the order of events: scopes on every thread, waits and timed
// calls. docs/timeline.md says which frames keep theirs.
//
//   static frameledger::TimelineRecorder<> recorder;
//   recorder.start();                           // the macros now go here
//   { FRAMELEDGER_SCOPE("physics");  step(); }
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "frameledger/detail/timeline/core.hpp"
#include "frameledger/macros.hpp"
#include "frameledger/scopes.hpp"

namespace frameledger {

/// One span of a frame, cut to that frame. Its texts last as long as the recorder.
struct CpuSpan {
  std::string_view name;
  SpanKind kind;
  std::uint32_t depth;      ///< from 1. The parent is the nearest span before it that is less deep
  std::uint64_t offset_ns;  ///< from the start of the frame
  std::uint64_t duration_ns;
  std::uint64_t thread;  ///< tells threads apart. The spans of one are together
  std::string_view thread_name;
  bool on_frame_thread;
};

template <TimelineOptions Options = TimelineOptions{}>
struct Timeline {
  using Core = detail::TimelineCore<Options>;

  template <class RowType>
  class Part : public FeaturePart<Timeline> {
   public:
    /// Sends FRAMELEDGER_PASS to a gpu::Timer. Call it while no pass is being recorded.
    template <class Timer>
    void route_passes(Timer& timer) noexcept {
      using Commands = typename Timer::Commands;
      using Pass = decltype(timer.begin_pass(Commands{}, std::string_view{}));
      route_passes(
          {&timer,
           [](void* to, void* commands, Name name) noexcept {
             return std::bit_cast<std::uint64_t>(static_cast<Timer*>(to)->begin_pass(
                 Handle{commands}.template as<Commands>(), std::string_view(name.data, name.size)));
           },
           [](void* to, void* commands, std::uint64_t pass) noexcept {
             static_cast<Timer*>(to)->end_pass(Handle{commands}.template as<Commands>(),
                                               std::bit_cast<Pass>(pass));
           }});
    }
    /// The same for any pair of functions. With `{}`, passes go nowhere.
    void route_passes(detail::PassRoute route) noexcept { core_.sink().passes = route; }

    /// For an overlay, on the frame's thread: calls `visit(const CpuSpan&)` for each span of the
    /// frame that ended last.
    template <class Visit>
    TimelineFrame read_last_frame(Visit&& visit) const {
      return read(core_.keeper().last_frame(), visit);
    }
    /// The same for the last frame that was half as long again as usual, and by 2 ms or more.
    template <class Visit>
    TimelineFrame read_last_hitch(Visit&& visit) const {
      return read(core_.last_hitch(), visit);
    }

    Core& timeline() noexcept { return core_; }
    const Core& timeline() const noexcept { return core_; }

   private:
    struct Handle {
      void* pointer;

      /// WebGPU's commands are a structure around the handle.
      template <class Commands>
      Commands as() const noexcept {
        if constexpr (requires { Commands{}.encoder; }) {
          return static_cast<decltype(Commands{}.encoder)>(pointer);
        } else {
          return static_cast<Commands>(pointer);
        }
      }
    };

    template <class Visit>
    TimelineFrame read(const typename Core::Frame* frame, Visit& visit) const {
      if (frame == nullptr) return {};
      const auto& names = core_.names();
      detail::ThreadKey frame_thread = 0;
      detail::FrameDecoder decoder(frame->header);
      for (std::uint32_t at = 0; at < frame->header.size; ++at) {
        decoder.add(frame->spans[at], [&](const detail::CpuRow& row) {
          if (row.depth == 0) return static_cast<void>(frame_thread = row.thread);
          visit(CpuSpan{names.spans[row.name], names.kind_of(row.name), row.depth, row.offset_ns,
                        row.duration_ns, row.thread, names.threads[detail::name_in(row.thread)],
                        row.thread == frame_thread});
        });
      }
      return {frame->header.serial, frame->header.start_ns, frame->header.interval_ns};
    }

    Core core_;
  };
};

/// A recorder with a timeline, and columns for 16 counters and registered scopes.
template <class Clock = DefaultClock, std::size_t Capacity = 8192, class... Features>
using TimelineRecorder = Recorder<Clock, Capacity, Timeline<>, Scopes<16>, Features...>;

}  // namespace frameledger
