// Tells the recorder what the result of IDXGISwapChain::Present means.
//
//   const HRESULT result = d3d12::timed_present(recorder, swapchain, 1, 0);
#pragma once

#include <cstdint>

#include "frameledger/detail/frames/call.hpp"
#include "frameledger/detail/frames/name_cache.hpp"

namespace frameledger::d3d12 {

/// A hidden window, a test and a busy GPU queue no image, but are no failures.
constexpr Outcome judge_present(std::int32_t result, std::uint32_t flags) noexcept {
  constexpr std::uint32_t test_only = 0x1;                 // DXGI_PRESENT_TEST
  constexpr std::uint32_t occluded = 0x087A0001;           // DXGI_STATUS_OCCLUDED
  constexpr std::uint32_t mode_changed = 0x087A0007;       // DXGI_STATUS_MODE_CHANGED
  constexpr std::uint32_t mode_changing = 0x087A0008;      // DXGI_STATUS_MODE_CHANGE_IN_PROGRESS
  constexpr std::uint32_t was_still_drawing = 0x887A000A;  // DXGI_ERROR_WAS_STILL_DRAWING
  const auto code = static_cast<std::uint32_t>(result);
  const bool queued = result >= 0 && code != occluded && code != mode_changing;
  return {.succeeded = queued && (flags & test_only) == 0,
          .failed = result < 0 && code != was_still_drawing,
          .swapchain_changed = code == mode_changed || code == mode_changing,
          .failure = {.code = result, .function = "IDXGISwapChain::Present"}};
}

/// Calls Present, or Present1 if its parameters follow, and returns the result unchanged.
template <class Recorder, class Swapchain, class... Parameters>
auto timed_present(Recorder& recorder, Swapchain* swapchain, std::uint32_t sync_interval,
                   std::uint32_t flags, Parameters... parameters) {
  const auto present = [&] {
    if constexpr (sizeof...(parameters) == 0) {
      return swapchain->Present(sync_interval, flags);
    } else {
      return swapchain->Present1(sync_interval, flags, parameters...);
    }
  };
  static FunctionName name{"IDXGISwapChain::Present"};
  const auto call = recorder.begin_call(Call::present, &name);
  const auto result = present();
  recorder.end_call(call, judge_present(result, flags));
  return result;
}

}  // namespace frameledger::d3d12
