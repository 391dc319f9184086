// Tells hooks that are destroyed because the program exits from any others.
#pragma once

namespace frameledger::vulkan::detail {

/// True on the main thread once it has begun to destroy static objects.
inline thread_local bool is_exiting = false;

// exit() destroys a thread's own objects before the static ones. Such an object would keep a
// shared library from being unloaded, so only code that is built for an executable has one.
#if defined(__linux__) && (!defined(__PIC__) || defined(__PIE__))
inline bool watch_for_exit() noexcept {
  struct Watch {
    ~Watch() { is_exiting = true; }
  };
  static thread_local const Watch watch;
  return true;
}

/// It is set before main(), since setting it allocates. A program pays only if it uses a tag.
template <class Tag>
inline const bool watches_for_exit = watch_for_exit();
#else
template <class Tag>
inline constexpr bool watches_for_exit = false;
#endif

}  // namespace frameledger::vulkan::detail
