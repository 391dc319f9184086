// Static functions that stand in for Vulkan's. A function pointer carries no user data, so each
// tag has thunks and state of its own.
#pragma once

#include <cstddef>
#include <cstdint>

#include "frameledger/detail/platform.hpp"
#include "frameledger/meter.hpp"
#include "frameledger/vulkan/chain.hpp"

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

  template <EntryPoint Entry, Call Kind, class Pointer>
  struct Thunk;

  template <EntryPoint Entry, Call Kind, class... Args>
  struct Thunk<Entry, Kind, VkResult(VKAPI_PTR*)(Args...)> {
    static constexpr auto entry = static_cast<std::size_t>(Entry);

    FRAMELEDGER_INLINE static auto next() noexcept {
      return reinterpret_cast<VkResult(VKAPI_PTR*)(Args...)>(chain.next[entry].load());
    }

    FRAMELEDGER_HOT static VKAPI_ATTR VkResult VKAPI_CALL call(Args... arguments) {
      const Recorder* attached = recorder.acquire();
      if (attached != nullptr && attached->running()) {
        if constexpr (Kind <= Call::wait) {
          Recorder* const running = recorder.acquire();  // again, so the path below saves no register
          if (FRAMELEDGER_LIKELY(running != nullptr && running->begin_phase(Kind))) {
            const OpenCall open{OpenCall::Kind::owner, Kind};
            return reported(entry, running->finish_call(open, next(), arguments...));
          }
        }
      } else if (FRAMELEDGER_LIKELY(!observed.load())) {
        return next()(arguments...);
      }
      return call_in_full(arguments...);
    }

    // Out of line, so that with no capture the thunk is a test and a jump.
    FRAMELEDGER_HOT static VkResult call_in_full(Args... arguments) {
      Recorder* attached = recorder.acquire();
      return reported(entry, attached != nullptr ? attached->timed(Kind, next(), arguments...)
                                                 : next()(arguments...));
    }
  };

  FRAMELEDGER_INLINE static VkResult reported(std::size_t entry, VkResult result) {
    if (observed.acquire()) [[unlikely]] {
      report(entry, result);
    }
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
