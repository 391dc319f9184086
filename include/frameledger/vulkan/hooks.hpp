// Times a host's Vulkan calls by wrapping its function pointers.
//
//   auto hooks = frameledger::vulkan::instrument(table, recorder);
//
// With volk, include volk.h first. Hook and unhook on one thread at a time, while no other thread
// reads the table.
#pragma once

#include <cstddef>
#include <cstring>
#include <type_traits>

#include "frameledger/detail/vulkan/tag.hpp"
#include "frameledger/null_recorder.hpp"
#include "frameledger/result.hpp"

namespace frameledger::vulkan {

/// One tag serves one device. For a second device, name any other type.
struct DefaultTag {};

namespace detail {

/// All of Hooks that does not depend on the recorder's type.
class HookSet {
 public:
  HookSet() = default;
  HookSet(HookSet&& other) noexcept { *this = static_cast<HookSet&&>(other); }
  /// At exit the pointers stay as they are, since other threads may still be calling through them.
  ~HookSet() {
    if (is_exiting) std::memset(slots_, 0, sizeof slots_);
    reset();
  }

  /// In `hooks = instrument(table, recorder)` the new hooks are refused while the old ones hold the
  /// tag. They get it here, once the old ones have let go.
  HookSet& operator=(HookSet&& other) noexcept {
    if (this == &other) return *this;
    const bool frees_tag = attached_;
    reset();
    chain_ = other.chain_;
    attached_ = other.attached_;
    refused_ = other.refused_;
    std::memcpy(slots_, other.slots_, sizeof slots_);
    other.attached_ = false;
    other.reset();
    if (frees_tag && refused_.claim != nullptr) attach(refused_);
    return *this;
  }

  operator bool() const noexcept { return attached_; }  // NOLINT(google-explicit-constructor)
  Result status() const noexcept { return {attached_ ? Error::none : Error::tag_in_use}; }

  /// Wraps each timed member that the table has. False, with nothing wrapped, if these hooks were
  /// refused or already serve another table.
  template <class Table>
  bool hook(Table& table) noexcept {
#define FRAMELEDGER_X(Name, kind) FRAMELEDGER_VULKAN_MEMBER(table, Name),
    return hook_members(FRAMELEDGER_VULKAN_CALLS(FRAMELEDGER_X)
                            FRAMELEDGER_VULKAN_MEMBER(table, GetDeviceProcAddr),
                        FRAMELEDGER_VULKAN_MEMBER(table, DestroyDevice));
#undef FRAMELEDGER_X
  }

  /// Wraps one pointer in place: a timed call's, or vkGetDeviceProcAddr's as wrap_loader() does.
  /// Call it again whenever the pointer is loaded again. False for any other name, and if another
  /// pointer is hooked under this one.
  template <class Pointer>
  bool hook(const char* name, Pointer* slot) noexcept {
    static_assert(sizeof(Pointer) == sizeof(PFN_vkVoidFunction), "give the pointer's address");
    const std::size_t entry = find_entry(name);
    if (slot == nullptr || entry > loader_entry || is_taken(entry, slot)) return false;
    slots_[entry] = slot;
    if (attached_ && entry == loader_entry) chain_->wraps_lookups.store(true);
    if (attached_) wrap_slot(entry);
    return attached_;
  }

  /// Wraps all hooked pointers again. Call it after a reload, which overwrites them.
  void refresh() noexcept {
    if (!attached_) return;
    for (std::size_t entry = 0; entry < entry_point_count; ++entry) wrap_slot(entry);
    if (chain_->wraps_lookups.load()) wrap_slot(loader_entry);
  }

  /// The pointer to store in place of `function`. Other names and null come back as they are. Each
  /// name has one thunk, so all pointers given here must be those of one device.
  template <class Pointer>
  Pointer wrap(const char* name, Pointer function) const noexcept {
    const std::size_t entry = find_entry(name);
    return entry < entry_point_count ? wrap_entry(entry, function) : function;
  }

  /// Undoes wrap() or wrap_loader(), as a plug-in must before it is unloaded.
  template <class Pointer>
  Pointer unwrap(Pointer function) const noexcept {
    if (chain_ == nullptr) return function;
    return reinterpret_cast<Pointer>(
        chain_->unwrap(reinterpret_cast<PFN_vkVoidFunction>(function)));
  }

  /// A vkGetDeviceProcAddr that hands out wrapped pointers, so that a table loaded through it stays
  /// wrapped across reloads. It serves the first device that asks, until that one is destroyed
  /// through a pointer that it gave out. Other devices get plain pointers, and are counted.
  PFN_vkGetDeviceProcAddr wrap_loader(PFN_vkGetDeviceProcAddr function) const noexcept {
    if (attached_) chain_->wraps_lookups.store(true);
    return wrap_entry(loader_entry, function);
  }
  std::uint64_t lookups_refused() const noexcept {
    return attached_ ? chain_->lookups_refused.load() : 0;
  }

  /// Set it before other threads make calls. vulkan/log.hpp has an observer that logs.
  void observe(const CallObserver& observer) const noexcept {
    if (attached_) chain_->observe(observer);
  }

  /// Unhooks now, and frees the tag.
  void reset() noexcept {
    for (void*& slot : slots_) {
      if (attached_ && slot != nullptr) store(slot, chain_->unwrap(load(slot)));
      slot = nullptr;
    }
    if (attached_) chain_->release();
    attached_ = false;
    refused_ = {};
  }

 protected:
  struct Claim {
    Chain* (*claim)(void* recorder) noexcept;
    void* recorder;
  };

  void attach(Claim wish) noexcept {
    chain_ = wish.claim(wish.recorder);
    attached_ = chain_ != nullptr;
    refused_ = attached_ ? Claim{} : wish;
    refresh();
  }

 private:
  // Members have many pointer types, so they are copied as bytes.
  static PFN_vkVoidFunction load(const void* slot) noexcept {
    PFN_vkVoidFunction function = nullptr;
    std::memcpy(&function, slot, sizeof function);
    return function;
  }
  static void store(void* slot, PFN_vkVoidFunction function) noexcept {
    std::memcpy(slot, &function, sizeof function);
  }

  template <class Pointer>
  Pointer wrap_entry(std::size_t entry, Pointer function) const noexcept {
    if (!attached_) return function;
    return reinterpret_cast<Pointer>(
        chain_->wrap(entry, reinterpret_cast<PFN_vkVoidFunction>(function)));
  }

  void wrap_slot(std::size_t entry) const noexcept {
    if (void* slot = slots_[entry]) store(slot, chain_->wrap(entry, load(slot)));
  }

  bool is_taken(std::size_t entry, const void* slot) const noexcept {
    return slot != nullptr && slots_[entry] != nullptr && slots_[entry] != slot;
  }

  template <class... Members>
  bool hook_members(Members... members) noexcept {
    static_assert((!std::is_null_pointer_v<Members> || ...),
                  "this table has no function pointer named like vkQueueSubmit, fp_vkQueueSubmit "
                  "or QueueSubmit");
    void* const addresses[chain_length] = {members...};
    return hook_slots(addresses);
  }

  bool hook_slots(void* const* addresses) noexcept {
    for (std::size_t entry = 0; entry < chain_length; ++entry) {
      if (is_taken(entry, addresses[entry])) return false;
    }
    for (std::size_t entry = 0; entry < chain_length; ++entry) {
      if (addresses[entry] != nullptr) slots_[entry] = addresses[entry];
    }
    refresh();
    return attached_;
  }

  Chain* chain_ = nullptr;
  bool attached_ = false;
  Claim refused_{};
  void* slots_[chain_length]{};
};

}  // namespace detail

/// Connects a tag's thunks to a recorder. When it is destroyed, each hooked pointer that still
/// holds a thunk gets its function back, so those pointers must outlive it. Thunks that were copied
/// elsewhere keep forwarding, also after the recorder is gone.
template <class Recorder, class Tag = DefaultTag>
class [[nodiscard]] Hooks : public detail::HookSet {
 public:
  Hooks() = default;

  /// Refused if the tag is in use.
  explicit Hooks(Recorder& to) noexcept { attach({detail::TagOf<Recorder, Tag>::claim, &to}); }
};

/// With the null recorder nothing is wrapped.
template <frameledger::detail::RecordsNothing Recorder, class Tag>
class Hooks<Recorder, Tag> {
 public:
  constexpr Hooks() = default;
  constexpr explicit Hooks(NullRecorder& /*recorder*/) noexcept {}
  constexpr ~Hooks() {}  // NOLINT(modernize-use-equals-default): or `hooks` is an unused variable
  constexpr operator bool() const noexcept { return true; }  // NOLINT(google-explicit-constructor)
  static constexpr Result status() noexcept { return {}; }
  template <class... Args>
  static constexpr bool hook(Args&&... /*table or name and slot*/) noexcept {
    return true;
  }
  template <class Pointer>
  static constexpr Pointer wrap(const char* /*name*/, Pointer function) noexcept {
    return function;
  }
  template <class Pointer>
  static constexpr Pointer unwrap(Pointer function) noexcept {
    return function;
  }
  static constexpr PFN_vkGetDeviceProcAddr wrap_loader(PFN_vkGetDeviceProcAddr function) noexcept {
    return function;
  }
  static constexpr std::uint64_t lookups_refused() noexcept { return 0; }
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
  static_assert(
      !requires { table.begin_frame(); }, "give the table first, then the recorder");
  Hooks<Recorder, Tag> hooks(recorder);
  hooks.hook(table);
  return hooks;
}

}  // namespace frameledger::vulkan
