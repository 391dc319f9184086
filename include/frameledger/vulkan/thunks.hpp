// Static functions that stand in for Vulkan's. A function pointer carries no user data, so each
// tag has thunks and state of its own.
#pragma once

#include <cstddef>
#include <cstdint>

#include "frameledger/detail/platform.hpp"
#include "frameledger/detail/tether.hpp"
#include "frameledger/vulkan/entry_points.hpp"

namespace frameledger::vulkan {

/// Told of calls whether or not a capture runs: each failure, and the first `first_calls` of each
/// entry point. It is called on the thread that made the call.
struct CallObserver {
  void (*notify)(void* context, const char* name, VkResult result) = nullptr;
  void* context = nullptr;
  std::uint32_t first_calls = 0;
};

namespace detail {

using frameledger::detail::Shared;

/// One tag's thunks, and the functions that they forward to.
struct Chain {
  Shared<PFN_vkVoidFunction> next[entry_point_count];
  PFN_vkVoidFunction thunks[entry_point_count];
  Chain* next_chain;
};

inline Chain* chains = nullptr;

/// True if a call to `function` is `thunk`, or reaches it through other tags' thunks.
inline bool leads_to(PFN_vkVoidFunction function, PFN_vkVoidFunction thunk,
                     std::size_t entry) noexcept {
  for (const Chain* chain = chains; chain != nullptr && function != thunk;) {
    if (chain->thunks[entry] == function) {
      function = chain->next[entry].load();
      chain = chains;
    } else {
      chain = chain->next_chain;
    }
  }
  return function == thunk;
}

template <class Tag>
inline Shared<bool> tag_in_use{};

template <class Recorder, class Tag>
struct Thunks {
  static inline Chain chain{};
  static inline Shared<Recorder*> recorder{};
  static inline Shared<bool> observed{};
  static inline CallObserver observer{};
  static inline Shared<std::uint32_t> calls_seen[entry_point_count]{};
  static inline frameledger::detail::Tether tether{[]() noexcept { recorder.release(nullptr); },
                                                   nullptr};

  template <EntryPoint Entry, Call Kind, class Pointer>
  struct Thunk;

  template <EntryPoint Entry, Call Kind, class... Args>
  struct Thunk<Entry, Kind, VkResult(VKAPI_PTR*)(Args...)> {
    static constexpr auto entry = static_cast<std::size_t>(Entry);

    FRAMELEDGER_INLINE static auto next() noexcept {
      return reinterpret_cast<VkResult(VKAPI_PTR*)(Args...)>(chain.next[entry].load());
    }

    static VKAPI_ATTR VkResult VKAPI_CALL call(Args... arguments) {
      const Recorder* attached = recorder.acquire();
      if ((attached != nullptr && attached->running()) || observed.load()) {
        return watched(arguments...);
      }
      return next()(arguments...);
    }

    // Out of line, so that with no capture the thunk is a test and a jump.
    FRAMELEDGER_NOINLINE static VkResult watched(Args... arguments) {
      Recorder* attached = recorder.acquire();
      const VkResult result =
          attached != nullptr ? attached->timed(Kind, next(), arguments...) : next()(arguments...);
      if (observed.acquire()) [[unlikely]] {
        report(entry, result);
      }
      return result;
    }
  };

  FRAMELEDGER_NOINLINE static void report(std::size_t entry, VkResult result) {
    const bool early = calls_seen[entry].load() < observer.first_calls &&
                       calls_seen[entry].fetch_add(1) < observer.first_calls;
    if (early || ResultRules<VkResult>::judge(result).failed) {
      observer.notify(observer.context, entry_point_names[entry], result);
    }
  }

  static void enlist() noexcept {
    if (chain.thunks[0] != nullptr) return;
    std::size_t entry = 0;
#define FRAMELEDGER_X(Name, kind)                               \
  chain.thunks[entry++] = reinterpret_cast<PFN_vkVoidFunction>( \
      &Thunk<EntryPoint::Name, Call::kind, PFN_vk##Name>::call);
    FRAMELEDGER_VULKAN_CALLS(FRAMELEDGER_X)
#undef FRAMELEDGER_X
    chain.next_chain = chains;
    chains = &chain;
  }

  /// Null stays null, and a pointer that already leads to the thunk stays as it is.
  static PFN_vkVoidFunction wrap(std::size_t entry, PFN_vkVoidFunction function) noexcept {
    if (function == nullptr || leads_to(function, chain.thunks[entry], entry)) return function;
    chain.next[entry].store(function);
    return chain.thunks[entry];
  }

  static PFN_vkVoidFunction unwrap(std::size_t entry, PFN_vkVoidFunction function) noexcept {
    return function == chain.thunks[entry] ? chain.next[entry].load() : function;
  }
};

}  // namespace detail
}  // namespace frameledger::vulkan
