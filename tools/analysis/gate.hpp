// How a budget or a comparison comes out.
#pragma once

#include <array>
#include <string_view>

namespace frameledger::analysis {

/// Of several outcomes, the last in this order holds.
enum class Gate { passed, cannot_tell, tripped };

constexpr std::string_view name_of(Gate gate) {
  return std::array{"passed", "cannot_tell", "tripped"}[static_cast<std::size_t>(gate)];
}

}  // namespace frameledger::analysis
