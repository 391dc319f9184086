// How long work hands on its output, and says how far it has got.
#pragma once

#include <functional>
#include <string_view>

namespace frameledger::analysis {

/// Takes text, piece by piece.
using Sink = std::function<void(std::string_view)>;

/// Told the share that is done, from 0 to 1. May be empty.
using Progress = std::function<void(double)>;

}  // namespace frameledger::analysis
