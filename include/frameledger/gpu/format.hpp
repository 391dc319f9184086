// Lets fmt print a GPU timer: `fmt::print("{}", timer)`.
#pragma once

#include <fmt/format.h>

#include <algorithm>

#include "frameledger/escape.hpp"
#include "frameledger/gpu/timer.hpp"

template <class Device, std::size_t MaxPasses, std::size_t MaxFrames, std::size_t LabelCount>
struct fmt::formatter<frameledger::gpu::Timer<Device, MaxPasses, MaxFrames, LabelCount>> {
  constexpr auto parse(format_parse_context& context) { return context.begin(); }

  template <class Timer, class Context>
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
