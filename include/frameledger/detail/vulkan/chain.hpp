// One tag's thunks and the functions that they forward to, and how tags stack on one pointer.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "frameledger/detail/frames/hook_list.hpp"
#include "frameledger/detail/platform.hpp"
#include "frameledger/vulkan/entry_points.hpp"

namespace frameledger::vulkan {

struct CallObserver;

namespace detail {

using frameledger::detail::Shared;

// After the timed calls come two that only the wrapping vkGetDeviceProcAddr needs.
inline constexpr std::size_t loader_entry = entry_point_count;
inline constexpr std::size_t destroy_entry = entry_point_count + 1;
inline constexpr std::size_t chain_length = entry_point_count + 2;

/// `chain_length` for a name that has no thunk.
inline std::size_t find_entry(const char* name) noexcept {
  if (name == nullptr) return chain_length;
  for (std::size_t entry = 0; entry < entry_point_count; ++entry) {
    if (std::strcmp(entry_point_names[entry], name) == 0) return entry;
  }
  if (std::strcmp(name, "vkGetDeviceProcAddr") == 0) return loader_entry;
  return std::strcmp(name, "vkDestroyDevice") == 0 ? destroy_entry : chain_length;
}

/// With hidden visibility each shared library has statics of its own. So a chain points to all else
/// that belongs to its tag, and hooks that one library made can be used in another.
struct Chain {
  Shared<PFN_vkVoidFunction> next[chain_length];
  PFN_vkVoidFunction thunks[chain_length];

  Chain* next_chain;
  Chain* const* first_chain;                   ///< of this library
  const frameledger::detail::HookList* peers;  ///< the recorder's, from any library

  Shared<bool> wraps_lookups;
  Shared<VkDevice> device;
  Shared<std::uint64_t> lookups_refused;

  void (*observe)(const CallObserver&) noexcept;
  void (*release)() noexcept;

  /// Null stays null, and a pointer that already leads to one of these thunks stays as it is.
  PFN_vkVoidFunction wrap(std::size_t entry, PFN_vkVoidFunction function) noexcept {
    if (function == nullptr || is_reached_by(function)) return function;
    next[entry].store(function);
    return thunks[entry];
  }

  /// Any entry's thunk will do, since some tables copy an extension's pointer to its core name.
  PFN_vkVoidFunction unwrap(PFN_vkVoidFunction function) const noexcept {
    for (std::size_t entry = 0; entry < chain_length; ++entry) {
      if (thunks[entry] == function) return next[entry].load();
    }
    return function;
  }

  /// Makes tags that were stacked on this one forward past it.
  void step_out() const noexcept {
    for_each_known([this](Chain& other) {
      for (auto& function : other.next) function.store(unwrap(function.load()));
    });
  }

 private:
  template <class Visit>
  void for_each_known(Visit&& visit) const noexcept {
    for (Chain* chain = *first_chain; chain != nullptr; chain = chain->next_chain) visit(*chain);
    if (peers == nullptr) return;
    for (const auto* peer = peers->first(); peer != nullptr; peer = peer->next) {
      if (peer->chain != nullptr) visit(*static_cast<Chain*>(peer->chain));
    }
  }

  bool is_reached_by(PFN_vkVoidFunction function) const noexcept {
    while (unwrap(function) == function) {
      PFN_vkVoidFunction below = function;
      for_each_known([&](const Chain& other) {
        if (below == function) below = other.unwrap(function);
      });
      if (below == function) return false;
      function = below;
    }
    return true;
  }
};

inline Chain* chains = nullptr;

/// The function below all of this library's thunks, for calls that are not the host's.
template <class Pointer>
Pointer unhooked(Pointer pointer) noexcept {
  auto function = reinterpret_cast<PFN_vkVoidFunction>(pointer);
  for (const Chain* chain = chains; chain != nullptr;) {
    const PFN_vkVoidFunction below = chain->unwrap(function);
    chain = below != function ? chains : chain->next_chain;
    function = below;
  }
  return reinterpret_cast<Pointer>(function);
}

}  // namespace detail
}  // namespace frameledger::vulkan
