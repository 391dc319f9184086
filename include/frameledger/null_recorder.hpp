// Compiles the instrumentation out.
#pragma once

#include <cstdint>
#include <type_traits>

#include "frameledger/detail/frames/meter.hpp"

namespace frameledger {

/// Stands in for a Recorder. The host's calls on it leave no code.
struct NullRecorder {
  static constexpr Result start(const RequestArgument& /*request*/ = {}) noexcept { return {}; }
  static constexpr void stop() noexcept {}
  static constexpr bool running() noexcept { return false; }
  static constexpr bool capturing() noexcept { return false; }
  static constexpr bool finished() noexcept { return false; }
  static constexpr void begin_frame() noexcept {}
  static constexpr void end_frame() noexcept {}
  static constexpr void begin_nested_frame() noexcept {}
  static constexpr void end_nested_frame() noexcept {}
  static constexpr void adopt_frame() noexcept {}
  static constexpr void begin_texture() noexcept {}
  static constexpr void end_texture() noexcept {}
  static constexpr void begin_sleep() noexcept {}
  static constexpr void end_sleep() noexcept {}
  static constexpr OpenCall begin_call(Call /*call*/) noexcept { return {}; }
  static constexpr void end_call(OpenCall /*open*/, Outcome /*outcome*/ = {}) noexcept {}
  template <class Name>
  static constexpr ScopeId add_scope(const Name& /*name*/) noexcept {
    return {};
  }
  template <class Name>
  static constexpr CounterId add_counter(const Name& /*name*/) noexcept {
    return {};
  }
  static constexpr void count(CounterId /*counter*/, std::uint64_t /*amount*/ = 1) noexcept {}
  static constexpr Result arm_flight(const FlightOptions& /*options*/) noexcept { return {}; }
  static constexpr void trigger_flight() noexcept {}
  static constexpr bool flight_frozen() noexcept { return false; }
  static constexpr void release_flight() noexcept {}
  static constexpr std::uint64_t missed_triggers() noexcept { return 0; }
  static constexpr void freeze_waiting(const NullRecorder& /*recorder*/) noexcept {}

  template <class Function, class... Args>
  FRAMELEDGER_INLINE static decltype(auto) timed(Call /*call*/, Function&& function,
                                                 Args&&... arguments) {
    return function(static_cast<Args&&>(arguments)...);
  }
};

namespace detail {
/// Keeps a function's real form out of the way of its null one.
template <class Recorder>
concept Records = !std::is_same_v<Recorder, NullRecorder>;
}  // namespace detail

}  // namespace frameledger
