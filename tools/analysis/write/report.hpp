// One HTML page with no script, which loads nothing.
#pragma once

#include <string>

#include "analysis/compare.hpp"
#include "analysis/write/subject.hpp"

namespace frameledger::analysis {

/// Of a folder, it reads those runs again that have the worst frame of a cause or a slow stretch.
std::string to_html(const Subject& subject);
std::string to_html(const Comparison& comparison, const Subject& base, const Subject& changed);

}  // namespace frameledger::analysis
