// Lets hooks and a recorder be destroyed in either order.
#pragma once

namespace frameledger::detail {

/// A hook's hold on a recorder. The recorder calls `cut` if it goes first.
struct Tether {
  void (*cut)() noexcept;
  Tether* next;
  void* chain = nullptr;  ///< a vulkan::detail::Chain: hooks of other libraries find it here
};

class Tethers {
 public:
  constexpr Tethers() = default;
  Tethers(const Tethers&) = delete;
  Tethers& operator=(const Tethers&) = delete;
  ~Tethers() {
    for (const Tether* tether = first_; tether != nullptr; tether = tether->next) tether->cut();
  }

  const Tether* first() const noexcept { return first_; }

  void add(Tether& tether) noexcept {
    tether.next = first_;
    first_ = &tether;
  }

  void remove(const Tether& tether) noexcept {
    Tether** link = &first_;
    while (*link != nullptr && *link != &tether) link = &(*link)->next;
    if (*link != nullptr) *link = tether.next;
  }

 private:
  Tether* first_ = nullptr;
};

}  // namespace frameledger::detail
