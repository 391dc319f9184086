// The numbers over the frame graph's pins.
#pragma once

#include <string>
#include <vector>

#include "analysis/write/findings.hpp"

namespace frameledger::analysis {

struct Badge {
  const Finding* finding = nullptr;
  double x = 0;  ///< Of its pin's head, in percent of the width.
  double y = 0;  ///< In pixels from the top.
};

/// Each lies over its pin, or is moved and tied to it, so that none hides another even on a phone.
/// The first have the first choice.
std::string badges_svg(const std::vector<Badge>& badges);

}  // namespace frameledger::analysis
