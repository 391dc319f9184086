// One HTML page with no script, which loads nothing.
#pragma once

#include <string>

#include "analysis/compare.hpp"
#include "analysis/summary.hpp"

namespace frameledger::analysis {

std::string to_html(const Summary& summary);
std::string to_html(const Comparison& comparison, const Summary& base, const Summary& changed);

}  // namespace frameledger::analysis
