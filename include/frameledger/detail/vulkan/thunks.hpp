// Static functions that stand in for Vulkan's. A function pointer carries no user data, so each
// tag has thunks and state of its own.
#pragma once

#include <cstddef>
#include <cstdint>

#include "frameledger/detail/frames/meter.hpp"
#include "frameledger/detail/platform.hpp"
#include "frameledger/detail/vulkan/chain.hpp"

namespace frameledger::vulkan {

/// Told of calls whether or not a capture runs: each failure, and the first `first_calls` of each
/// entry point. It is called on the thread that made the call.
struct CallObserver {
  void (*notify)(void* context, const char* name, VkResult result) = nullptr;
  void* context = nullptr;
  std::uint32_t first_calls = 0;
};

namespace detail {

template <class Recorder, class Tag>
struct Thunks {
  static inline Chain chain{};
  static inline Shared<Recorder*> recorder{};
  static inline Shared<bool> observed{};
  static inline CallObserver observer{};
  static inline Shared<std::uint32_t> calls_seen[entry_point_count]{};

  static constexpr std::size_t no_entry = entry_point_count;

  /// A call in progress. One that a throw leaves is ended too.
  struct Watch {
    Recorder* attached;
    OpenCall open;
    bool returned;
    FRAMELEDGER_INLINE ~Watch() {
      if (!returned) finish(attached, open, no_entry, VK_SUCCESS, {false, false, false});
    }
  };

  template <EntryPoint Entry, Call Kind, class Pointer>
  struct Thunk;

  template <EntryPoint Entry, Call Kind, class... Args>
  struct Thunk<Entry, Kind, VkResult(VKAPI_PTR*)(Args...)> {
    static constexpr auto entry = static_cast<std::size_t>(Entry);

    FRAMELEDGER_INLINE static auto next() noexcept {
      return reinterpret_cast<VkResult(VKAPI_PTR*)(Args...)>(chain.next[entry].load());
    }

    FRAMELEDGER_HOT static VKAPI_ATTR VkResult VKAPI_CALL call(Args... arguments) {
      Recorder* attached = recorder.acquire();
      if ((attached != nullptr && attached->running()) || observed.load()) {
        return watched(arguments...);
      }
      return next()(arguments...);
    }

    // Out of line, so that with no capture the thunk is a test and a jump. It is kept small: there
    // are many, and in a real frame their code is out of the cache.
    FRAMELEDGER_HOT static VkResult watched(Args... arguments) {
      Recorder* const attached = recorder.acquire();
      Watch watch{attached, begin(attached, Kind), false};
      const VkResult result = next()(arguments...);
      watch.returned = true;
      if constexpr (Kind == Call::present) {
        const Outcome outcome = ResultRules<VkResult>::judge(result, arguments...);
        if (FRAMELEDGER_UNLIKELY(result < 0 || !outcome.succeeded || outcome.failed ||
                                 outcome.swapchain_changed)) {
          return finish(attached, watch.open, entry, result, outcome);
        }
      }
      return finish(attached, watch.open, entry, result);
    }
  };

  FRAMELEDGER_HOT static OpenCall begin(Recorder* attached, Call kind) noexcept {
    return FRAMELEDGER_LIKELY(attached != nullptr) ? attached->begin_call(kind) : OpenCall{};
  }

  FRAMELEDGER_HOT static VkResult finish(Recorder* attached, OpenCall open, std::size_t entry,
                                         VkResult result) {
    if (FRAMELEDGER_UNLIKELY(result < 0 || attached == nullptr || observed.load())) {
      return finish(attached, open, entry, result, ResultRules<VkResult>::judge(result));
    }
    attached->end_call(open);
    return result;
  }

  FRAMELEDGER_HOT static VkResult finish(Recorder* attached, OpenCall open, std::size_t entry,
                                         VkResult result, Outcome outcome) {
    if (attached != nullptr) attached->end_call(open, outcome);
    if (observed.acquire() && entry != no_entry) report(entry, result);
    return result;
  }

  FRAMELEDGER_NOINLINE static void report(std::size_t entry, VkResult result) {
    const bool early = calls_seen[entry].load() < observer.first_calls &&
                       calls_seen[entry].fetch_add(1) < observer.first_calls;
    if (early || ResultRules<VkResult>::judge(result).failed) {
      observer.notify(observer.context, entry_point_names[entry], result);
    }
  }

  static void list_thunks() noexcept {
    std::size_t entry = 0;
#define FRAMELEDGER_X(Name, kind)                               \
  chain.thunks[entry++] = reinterpret_cast<PFN_vkVoidFunction>( \
      &Thunk<EntryPoint::Name, Call::kind, PFN_vk##Name>::call);
    FRAMELEDGER_VULKAN_CALLS(FRAMELEDGER_X)
#undef FRAMELEDGER_X
  }
};

}  // namespace detail
}  // namespace frameledger::vulkan
