// Saves looking a name up each time.
#pragma once

#include <cstdint>

#include "frameledger/detail/platform.hpp"

namespace frameledger {
namespace detail {

/// The number that one fixed name has in the table that was asked last. Any thread may use it.
class NameCache {
 public:
  /// `table` is not 0. `look_up()` gives the number, or 0 if the table is full.
  template <class LookUp>
  FRAMELEDGER_INLINE std::uint16_t number(std::uint64_t table, LookUp&& look_up) noexcept {
    const std::uint64_t known = known_.load();
    if (known >> 16U == table) [[likely]]
      return static_cast<std::uint16_t>(known);
    const std::uint16_t found = look_up();
    if (found != 0) known_.store(table << 16U | found);
    return found;
  }

 private:
  Shared<std::uint64_t> known_{};
};

}  // namespace detail

/// What a timed call is called on a timeline. Make it static:
/// `static frameledger::FunctionName name{"ExecuteCommandLists"};`
struct FunctionName {
  const char* text;
  detail::NameCache cache{};
};

}  // namespace frameledger
