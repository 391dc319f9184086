// A tag's life: claiming it for a recorder, its wrapping vkGetDeviceProcAddr, and freeing it.
#pragma once

#include <cstddef>

#include "frameledger/detail/vulkan/exit.hpp"
#include "frameledger/detail/vulkan/thunks.hpp"

namespace frameledger::vulkan::detail {

template <class Tag>
inline Shared<bool> tag_in_use{};

template <class Recorder, class Tag>
class TagOf {
 public:
  /// Null if the tag is in use.
  static Chain* claim(void* to) noexcept {
    if (tag_in_use<Tag>.exchange(true)) return nullptr;
    Recorder& recorder = *static_cast<Recorder*>(to);
    if (chain().release == nullptr) enlist();
    chain().lookups_refused.store(0);
    chain().peers = &recorder.hook_list();
    recorder.hook_list().add(entry_in_recorder);
    Timed::recorder.release(&recorder);
    return &chain();
  }

 private:
  using Timed = Thunks<Recorder, Tag>;

  static Chain& chain() noexcept { return Timed::chain; }

  static void enlist() noexcept {
    static_cast<void>(watches_for_exit<Tag>);
    Timed::list_thunks();
    chain().thunks[loader_entry] = reinterpret_cast<PFN_vkVoidFunction>(&get_device_proc_addr);
    chain().thunks[destroy_entry] = reinterpret_cast<PFN_vkVoidFunction>(&destroy_device);
    chain().observe = observe;
    chain().release = release;
    chain().first_chain = &chains;
    chain().next_chain = chains;
    chains = &chain();
  }

  static void detach(void* /*context*/ = nullptr) noexcept {
    Timed::recorder.release(nullptr);
    chain().peers = nullptr;
  }

  static void release() noexcept {
    chain().step_out();
    if (Recorder* recorder = Timed::recorder.load())
      recorder->hook_list().remove(entry_in_recorder);
    detach();
    Timed::observed.store(false);
    chain().wraps_lookups.store(false);
    chain().device.store(nullptr);
    tag_in_use<Tag>.release(false);
  }

  static void observe(const CallObserver& observer) noexcept {
    Timed::observer = observer;
    for (auto& seen : Timed::calls_seen) seen.store(0);
    Timed::observed.release(observer.notify != nullptr);
  }

  static VKAPI_ATTR void VKAPI_CALL destroy_device(VkDevice device,
                                                   const VkAllocationCallbacks* allocator) {
    const auto destroy = reinterpret_cast<PFN_vkDestroyDevice>(chain().next[destroy_entry].load());
    VkDevice served = device;
    chain().device.replace(served, nullptr);
    destroy(device, allocator);
  }

  static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_device_proc_addr(VkDevice device,
                                                                       const char* name) {
    const auto load = reinterpret_cast<PFN_vkGetDeviceProcAddr>(chain().next[loader_entry].load());
    const PFN_vkVoidFunction function = load(device, name);
    const std::size_t entry = find_entry(name);
    if (function == nullptr || entry == chain_length || !chain().wraps_lookups.load()) {
      return function;
    }
    VkDevice served = nullptr;
    if (!chain().device.replace(served, device) && served != device) {
      chain().lookups_refused.fetch_add(1);
      return function;
    }
    // The loader keeps the function that it was given, which serves every device.
    return entry == loader_entry ? chain().thunks[entry] : chain().wrap(entry, function);
  }

  static inline frameledger::detail::HookEntry entry_in_recorder{detach, nullptr, &Timed::chain};
};

}  // namespace frameledger::vulkan::detail
