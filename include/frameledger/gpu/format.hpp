// Lets fmt print a GPU timer: `fmt::print("{}", timer)`.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <concepts>

#include "frameledger/escape.hpp"
#include "frameledger/gpu/timer.hpp"

namespace frameledger::detail {

/// A gpu::Timer, or a stand-in for one.
template <class Timer>
concept GpuTimer = requires(const Timer& timer) {
  typename Timer::ResultsType;
  { timer.results_frame() } -> std::same_as<gpu::Frame>;
};

}  // namespace frameledger::detail

template <frameledger::detail::GpuTimer Timer>
struct fmt::formatter<Timer, char> {
  constexpr auto parse(format_parse_context& context) { return context.begin(); }

  template <class Context>
  auto format(const Timer& timer, Context& context) const {
    auto out = fmt::format_to(
        context.out(), "Timer(enabled={}, period_ns={:g}, capacity={}, next_slot={}, labels=[",
        timer.enabled(), timer.period_ns(), timer.capacity(), timer.next_slot());
    const auto put = [&out](std::string_view piece) {
      out = std::copy(piece.begin(), piece.end(), out);
    };
    std::string_view separator;
    timer.for_each_label([&](std::string_view label) {
      put(separator);
      frameledger::escape(label, put, false);
      separator = ", ";
    });
    put("])");
    return out;
  }
};
