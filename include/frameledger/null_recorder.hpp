// Compiles the instrumentation out.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "frameledger/detail/frames/counters.hpp"
#include "frameledger/detail/frames/meter.hpp"
#include "frameledger/detail/frames/name_cache.hpp"
#include "frameledger/detail/frames/request.hpp"

namespace frameledger {

namespace detail {
struct NoLiveFigures;  // in live.hpp
}  // namespace detail

/// Stands in for a Recorder with any features. The host's calls on it leave no code.
class NullRecorder {
 public:
  using RowType = NamedRow<0>;
  static constexpr std::size_t capacity = 0;

  /// Its capture is over as soon as it starts, so that a loop which waits for finished() ends.
  constexpr Result start(const RequestArgument& /*request*/ = {}) noexcept {
    started_ = true;
    return {};
  }
  constexpr bool finished() const noexcept { return started_; }
  static constexpr void stop() noexcept {}
  static constexpr bool running() noexcept { return false; }
  static constexpr bool capturing() noexcept { return false; }
  static constexpr Result start_result() noexcept { return {}; }
  static constexpr Request request() noexcept { return {}; }
  static constexpr std::uint32_t warmup_remaining() noexcept { return 0; }
  static constexpr Counters counters() noexcept { return {}; }
  static constexpr std::size_t row_count() noexcept { return 0; }
  static constexpr RowType row(std::size_t /*index*/) noexcept { return {}; }
  template <class Visit>
  static constexpr void for_each_window(Visit&& /*visit*/) noexcept {}

  static constexpr bool in_frame() noexcept { return false; }
  static constexpr bool owns_frame() noexcept { return false; }
  static constexpr void begin_frame_at_call() noexcept {}
  static constexpr void end_frame_at_call() noexcept {}
  static constexpr void begin_frame() noexcept {}
  static constexpr void end_frame() noexcept {}
  static constexpr void begin_nested_frame() noexcept {}
  static constexpr void end_nested_frame() noexcept {}
  static constexpr void adopt_frame() noexcept {}
  static constexpr void begin_texture() noexcept {}
  static constexpr void end_texture() noexcept {}
  static constexpr void begin_sleep() noexcept {}
  static constexpr void end_sleep() noexcept {}
  static constexpr OpenCall begin_call(Call /*call*/, FunctionName* /*name*/ = nullptr) noexcept {
    return {};
  }
  static constexpr void end_call(const OpenCall& /*open*/,
                                 const Outcome& /*outcome*/ = {}) noexcept {}
  template <class Name>
  static constexpr ScopeId add_scope(const Name& /*name*/) noexcept {
    return {};
  }
  template <class Name>
  static constexpr CounterId add_counter(const Name& /*name*/) noexcept {
    return {};
  }
  static constexpr void count(CounterId /*counter*/, std::uint64_t /*amount*/ = 1) noexcept {}
  static constexpr std::uint64_t columns_refused() noexcept { return 0; }

  template <class Timer>
  static constexpr void route_passes(Timer& /*timer*/) noexcept {}
  template <class Visit>
  static constexpr TimelineFrame read_last_frame(Visit&& /*visit*/) noexcept {
    return {};
  }
  template <class Visit>
  static constexpr TimelineFrame read_last_hitch(Visit&& /*visit*/) noexcept {
    return {};
  }

  static constexpr Result arm_flight(const FlightOptions& /*options*/) noexcept { return {}; }
  static constexpr void trigger_flight() noexcept {}
  static constexpr bool flight_frozen() noexcept { return false; }
  static constexpr void release_flight() noexcept {}
  static constexpr std::uint64_t missed_triggers() noexcept { return 0; }
  static constexpr void freeze_waiting(const NullRecorder& /*recorder*/) noexcept {}

  template <class Figures = detail::NoLiveFigures>
  static constexpr auto recent_frames() noexcept {
    return Figures::recent_frames();
  }
  template <class Figures = detail::NoLiveFigures>
  static constexpr auto last_window() noexcept {
    return Figures::last_window();
  }

  template <class Function, class... Args>
  static decltype(auto) timed(Call /*call*/, Function&& function, Args&&... arguments) {
    return function(static_cast<Args&&>(arguments)...);
  }

 private:
  bool started_ = false;
};

namespace detail {
/// Keeps a function's real form out of the way of its null one.
template <class Recorder>
concept Records = !std::is_base_of_v<NullRecorder, Recorder>;
template <class Recorder>
concept RecordsNothing = !Records<Recorder>;
}  // namespace detail

}  // namespace frameledger
