// Times a host's Vulkan calls by wrapping its function pointers.
//
//   auto hooks = frameledger::vulkan::instrument(table, recorder);
//
// With volk, include volk.h first. Hook and unhook on one thread at a time, while no other thread
// reads the table.
#pragma once

#include <cstddef>
#include <cstring>

#include "frameledger/null_recorder.hpp"
#include "frameledger/status.hpp"
#include "frameledger/vulkan/thunks.hpp"

namespace frameledger::vulkan {

/// One tag serves one device. For a second device, name any other type.
struct DefaultTag {};

/// Connects a tag's thunks to a recorder. When it is destroyed, each hooked pointer that still
/// holds a thunk gets its function back, so those pointers must outlive it. Thunks that were copied
/// elsewhere keep forwarding, also after the recorder is gone.
template <class Recorder, class Tag = DefaultTag>
class [[nodiscard]] Hooks {
 public:
  Hooks() = default;

  /// Refused if the tag is in use.
  explicit Hooks(Recorder& recorder) noexcept {
    attached_ = !detail::tag_in_use<Tag>.exchange(true);
    if (!attached_) return;
    Thunks::enlist();
    recorder.tethers().add(Thunks::tether);
    Thunks::recorder.release(&recorder);
  }

  Hooks(Hooks&& other) noexcept { *this = static_cast<Hooks&&>(other); }
  Hooks& operator=(Hooks&& other) noexcept {
    if (this == &other) return *this;
    reset();
    attached_ = other.attached_;
    other.attached_ = false;
    std::memcpy(slots_, other.slots_, sizeof slots_);
    return *this;
  }
  ~Hooks() { reset(); }

  explicit operator bool() const noexcept { return attached_; }
  Status status() const noexcept { return {attached_ ? Error::none : Error::tag_in_use}; }

  /// Wraps each timed member that the table has. False if these hooks already serve another table.
  template <class Table>
  bool hook(Table& table) noexcept {
    bool all = attached_;
#define FRAMELEDGER_X(Name, kind) \
  all = all && hook_member(EntryPoint::Name, FRAMELEDGER_VULKAN_MEMBER(table, Name));
    FRAMELEDGER_VULKAN_CALLS(FRAMELEDGER_X)
#undef FRAMELEDGER_X
    return all;
  }

  /// Wraps one pointer in place. Call it again whenever the pointer is loaded again. False if the
  /// name is not timed, or another pointer is hooked under it.
  template <class Pointer>
  bool hook(const char* name, Pointer* slot) noexcept {
    const std::size_t entry = find(name);
    return attached_ && entry < entry_point_count && hook_slot(entry, slot);
  }

  /// Wraps all hooked pointers again. Call it after a reload, which overwrites them.
  void refresh() noexcept { rewrite_slots(Thunks::wrap); }

  /// The pointer to store in place of `function`. Other names and null come back as they are.
  template <class Pointer>
  Pointer wrap(const char* name, Pointer function) const noexcept {
    return attached_ ? by_name(Thunks::wrap, name, function) : function;
  }

  /// Undoes wrap(), as a plug-in must before it is unloaded.
  template <class Pointer>
  static Pointer unwrap(const char* name, Pointer function) noexcept {
    return by_name(Thunks::unwrap, name, function);
  }

  /// A vkGetDeviceProcAddr that hands out wrapped pointers, so that a table loaded through it stays
  /// wrapped across reloads. It serves the first device that asks, until that one is destroyed
  /// through a pointer that it gave out. Other devices get plain pointers, and are counted.
  PFN_vkGetDeviceProcAddr wrap_loader(PFN_vkGetDeviceProcAddr function) const noexcept {
    if (!attached_ || function == nullptr) return function;
    if (function != &get_device_proc_addr) loader.next.store(function);
    loader.serving.store(true);
    return &get_device_proc_addr;
  }
  static std::uint64_t lookups_refused() noexcept { return loader.refused.load(); }

  /// Set it before other threads make calls. log.hpp has an observer that logs.
  void observe(const CallObserver& observer) noexcept {
    if (!attached_) return;
    Thunks::observer = observer;
    for (auto& seen : Thunks::calls_seen) seen.store(0);
    Thunks::observed.release(observer.notify != nullptr);
  }

  /// Unhooks now, and frees the tag.
  void reset() noexcept {
    if (!attached_) return;
    rewrite_slots(Thunks::unwrap);
    for (void*& slot : slots_) slot = nullptr;
    if (Recorder* recorder = Thunks::recorder.exchange(nullptr)) {
      recorder->tethers().remove(Thunks::tether);
    }
    Thunks::observed.store(false);
    loader.serving.store(false);
    loader.device.store(nullptr);
    attached_ = false;
    detail::tag_in_use<Tag>.release(false);
  }

 private:
  using Thunks = detail::Thunks<Recorder, Tag>;
  using Rewrite = PFN_vkVoidFunction (*)(std::size_t, PFN_vkVoidFunction) noexcept;

  struct Loader {
    detail::Shared<PFN_vkGetDeviceProcAddr> next;
    detail::Shared<PFN_vkDestroyDevice> destroy;
    detail::Shared<VkDevice> device;
    detail::Shared<bool> serving;
    detail::Shared<std::uint64_t> refused;
  };
  static inline Loader loader{};

  static std::size_t find(const char* name) noexcept {
    std::size_t entry = 0;
    while (entry < entry_point_count && std::strcmp(entry_point_names[entry], name) != 0) ++entry;
    return entry;
  }

  template <class Pointer>
  static Pointer by_name(Rewrite rewrite, const char* name, Pointer function) noexcept {
    const std::size_t entry = find(name);
    if (entry == entry_point_count) return function;
    return reinterpret_cast<Pointer>(
        rewrite(entry, reinterpret_cast<PFN_vkVoidFunction>(function)));
  }

  static void rewrite_slot(Rewrite rewrite, std::size_t entry, void* slot) noexcept {
    PFN_vkVoidFunction function = nullptr;
    std::memcpy(&function, slot, sizeof function);
    function = rewrite(entry, function);
    std::memcpy(slot, &function, sizeof function);
  }

  void rewrite_slots(Rewrite rewrite) noexcept {
    for (std::size_t entry = 0; attached_ && entry < entry_point_count; ++entry) {
      if (slots_[entry] != nullptr) rewrite_slot(rewrite, entry, slots_[entry]);
    }
  }

  bool hook_member(EntryPoint entry, void* slot) noexcept {
    return slot == nullptr || hook_slot(static_cast<std::size_t>(entry), slot);
  }

  FRAMELEDGER_NOINLINE bool hook_slot(std::size_t entry, void* slot) noexcept {
    if (slots_[entry] != nullptr && slots_[entry] != slot) return false;
    slots_[entry] = slot;
    rewrite_slot(Thunks::wrap, entry, slot);
    return true;
  }

  static VKAPI_ATTR void VKAPI_CALL destroy_device(VkDevice device,
                                                   const VkAllocationCallbacks* allocator) {
    const PFN_vkDestroyDevice destroy = loader.destroy.load();
    VkDevice served = device;
    loader.device.replace(served, nullptr);
    destroy(device, allocator);
  }

  static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_device_proc_addr(VkDevice device,
                                                                       const char* name) {
    const PFN_vkVoidFunction function = loader.next.load()(device, name);
    if (function == nullptr || !loader.serving.load()) return function;
    VkDevice served = nullptr;
    if (!loader.device.replace(served, device) && served != device) {
      loader.refused.fetch_add(1);
      return function;
    }
    if (std::strcmp(name, "vkGetDeviceProcAddr") == 0) {
      return reinterpret_cast<PFN_vkVoidFunction>(&get_device_proc_addr);
    }
    if (std::strcmp(name, "vkDestroyDevice") == 0) {
      loader.destroy.store(reinterpret_cast<PFN_vkDestroyDevice>(function));
      return reinterpret_cast<PFN_vkVoidFunction>(&destroy_device);
    }
    return by_name(Thunks::wrap, name, function);
  }

  bool attached_ = false;
  void* slots_[entry_point_count]{};
};

/// With the null recorder nothing is wrapped.
template <class Tag>
class Hooks<NullRecorder, Tag> {
 public:
  constexpr Hooks() = default;
  constexpr explicit Hooks(NullRecorder& /*recorder*/) noexcept {}
  constexpr ~Hooks() {}  // NOLINT(modernize-use-equals-default): or `hooks` is an unused variable
  constexpr explicit operator bool() const noexcept { return true; }
  static constexpr Status status() noexcept { return {}; }
  template <class... Args>
  static constexpr bool hook(Args&&... /*table or name and slot*/) noexcept {
    return true;
  }
  template <class Pointer>
  static constexpr Pointer wrap(const char* /*name*/, Pointer function) noexcept {
    return function;
  }
  template <class Pointer>
  static constexpr Pointer unwrap(const char* /*name*/, Pointer function) noexcept {
    return function;
  }
  static constexpr PFN_vkGetDeviceProcAddr wrap_loader(PFN_vkGetDeviceProcAddr function) noexcept {
    return function;
  }
  static constexpr void refresh() noexcept {}
  static constexpr void observe(const CallObserver& /*observer*/) noexcept {}
  static constexpr void reset() noexcept {}
};

/// Hooks with nothing wrapped yet, for hosts that go by name.
template <class Tag = DefaultTag, class Recorder>
Hooks<Recorder, Tag> attach(Recorder& recorder) noexcept {
  return Hooks<Recorder, Tag>(recorder);
}

/// Wraps a VolkDeviceTable, or any struct with some of the same members. The result converts to
/// false if the tag already serves a device, and unhooks when it is destroyed.
template <class Tag = DefaultTag, class Table, class Recorder>
Hooks<Recorder, Tag> instrument(Table& table, Recorder& recorder) noexcept {
  Hooks<Recorder, Tag> hooks(recorder);
  hooks.hook(table);
  return hooks;
}

}  // namespace frameledger::vulkan
