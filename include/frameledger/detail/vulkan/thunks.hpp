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

  /// A call in progress. One that a throw leaves is ended too.
  class TimedCall {
   public:
    TimedCall(Call kind, FunctionName& name) noexcept
        : recorder_(recorder.acquire()), open_(begin(recorder_, kind, name)) {}
    TimedCall(const TimedCall&) = delete;
    TimedCall& operator=(const TimedCall&) = delete;
    ~TimedCall() {
      if (recorder_ != nullptr) finish({.succeeded = false});
    }

    void finish(const Outcome& outcome) noexcept {
      end(recorder_, open_, outcome);
      recorder_ = nullptr;
    }

   private:
    Recorder* recorder_;
    OpenCall open_;
  };

  template <EntryPoint Entry, Call Kind, class Pointer>
  struct Thunk;

  template <EntryPoint Entry, Call Kind, class Returned, class... Args>
  struct Thunk<Entry, Kind, Returned(VKAPI_PTR*)(Args...)> {
    static constexpr auto entry = static_cast<std::size_t>(Entry);

    static auto next() noexcept {
      return reinterpret_cast<Returned(VKAPI_PTR*)(Args...)>(chain.next[entry].load());
    }

    static VKAPI_ATTR Returned VKAPI_CALL call(Args... arguments) {
      Recorder* attached = recorder.acquire();
      if ((attached != nullptr && attached->running()) || observed.load()) {
        return static_cast<Returned>(watched(arguments...));
      }
      return next()(arguments...);
    }

    // Out of line, so that with no capture the thunk is a test and a jump.
    FRAMELEDGER_NOINLINE static VkResult watched(Args... arguments) {
      TimedCall timed(Kind, function_name<Entry>);
      const VkResult result = result_of(next(), arguments...);
      timed.finish(judge_call<Entry>(result, arguments...));
      if (observed.acquire()) report(entry, result);
      return result;
    }
  };

  // One copy of each serves every thunk. In a real frame this code is out of the cache, and its
  // size is what it costs.

  FRAMELEDGER_NOINLINE static OpenCall begin(Recorder* attached, Call kind,
                                             FunctionName& name) noexcept {
    return attached != nullptr ? attached->begin_call(kind, &name) : OpenCall{};
  }

  FRAMELEDGER_NOINLINE static void end(Recorder* attached, const OpenCall& open,
                                       const Outcome& outcome) noexcept {
    if (attached != nullptr) attached->end_call(open, outcome);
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
      &Thunk<EntryPoint::Name, Call::kind, pointers::Name>::call);
    FRAMELEDGER_VULKAN_CALLS(FRAMELEDGER_X)
#undef FRAMELEDGER_X
  }
};

}  // namespace detail
}  // namespace frameledger::vulkan
