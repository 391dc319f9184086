// The hooks that time calls for a recorder, so that either may be destroyed first.
#pragma once

namespace frameledger::detail {

struct HookEntry {
  void (*detach)(void* context) noexcept;  ///< called if the recorder goes first
  HookEntry* next;
  void* chain = nullptr;  ///< a vulkan::detail::Chain: hooks of other libraries find it here
  void* context = nullptr;
};

class HookList {
 public:
  const HookEntry* first() const noexcept { return first_; }

  void add(HookEntry& entry) noexcept {
    entry.next = first_;
    first_ = &entry;
  }

  void remove(const HookEntry& entry) noexcept {
    HookEntry** link = &first_;
    while (*link != nullptr && *link != &entry) link = &(*link)->next;
    if (*link != nullptr) *link = entry.next;
  }

 private:
  HookEntry* first_ = nullptr;
};

/// Detaches the hooks that outlive it.
struct DetachingHookList : HookList {
  constexpr DetachingHookList() = default;
  DetachingHookList(const DetachingHookList&) = delete;
  DetachingHookList& operator=(const DetachingHookList&) = delete;
  ~DetachingHookList() {
    for (const HookEntry* entry = first(); entry != nullptr; entry = entry->next) {
      entry->detach(entry->context);
    }
  }
};

}  // namespace frameledger::detail
