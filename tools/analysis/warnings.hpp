// What a reader of any figure from a capture should know.
#pragma once

#include <string>
#include <vector>

#include "analysis/capture.hpp"

namespace frameledger::analysis {

/// Printable.
std::vector<std::string> warnings_of(const Capture& capture);

}  // namespace frameledger::analysis
