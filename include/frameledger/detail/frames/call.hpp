// The kinds of call that are timed, and what their results mean.
#pragma once

#include <cstdint>
#include <type_traits>

namespace frameledger {

/// The first four are phases. The last two have columns of their own, inside the phases.
enum class Call : std::uint8_t { end = 1, submit, present, wait, pipeline, allocate };

struct Outcome {
  bool succeeded = true;           ///< for a present: at least one image was queued
  bool failed = false;             ///< an api_failure
  bool swapchain_changed = false;  ///< a resize or task switch
};

/// Reads a call's result. A negative integer, such as a failed HRESULT, is a failure. An API's
/// header specialises this for its own result type.
template <class Returned>
struct ResultRules {
  static_assert(!std::is_enum_v<Returned>,
                "include the API's header, such as <frameledger/vulkan/hooks.hpp>");

  template <class... Args>
  static constexpr Outcome judge([[maybe_unused]] const Returned& result,
                                 const Args&... /*arguments*/) noexcept {
    if constexpr (std::is_integral_v<Returned> && std::is_signed_v<Returned>) {
      return {result >= 0, result < 0, false};
    } else {
      return {};
    }
  }
};

}  // namespace frameledger
