// The kinds of call that are timed, and what their results mean.
#pragma once

#include <cstdint>
#include <type_traits>

namespace frameledger {

/// The first four are phases. The last two have columns of their own, inside the phases.
enum class Call : std::uint8_t { end = 1, submit, present, wait, pipeline, allocate };

/// What a Call::wait said of the thing that it asked about. polling.hpp finds loops by it.
struct Poll {
  enum class Answer : std::uint8_t {
    none,     ///< the call is no poll
    pending,  ///< not ready yet
    done,
    counter,  ///< a value, such as a timeline semaphore's. Only the host knows which it wants
  };

  Answer answer = Answer::none;
  std::uint64_t object = 0;  ///< tells one fence, semaphore or query from another
  std::uint64_t value = 0;   ///< of a counter
};

/// Why a call failed. Its texts are copied.
struct Failure {
  enum class Reach : std::uint8_t {
    by_call,  ///< a host can do without a pipeline or an allocation. Any other call fails the frame
    call,     ///< this call only
    device,
  };

  Reach reach = Reach::by_call;
  std::int32_t code = 0;
  const char* code_name = nullptr;
  const char* function = nullptr;
};

struct Outcome {
  bool succeeded = true;  ///< for a present: at least one image was queued
  bool failed = false;
  bool swapchain_changed = false;  ///< a resize or task switch
  Failure failure{};
  Poll poll{};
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
      return {.succeeded = result >= 0,
              .failed = result < 0,
              .failure = {.code = static_cast<std::int32_t>(result)}};
    } else {
      return {};
    }
  }
};

}  // namespace frameledger
