// One HTML page with no script, which loads nothing.
#pragma once

#include <string>
#include <vector>

#include "analysis/compare.hpp"
#include "analysis/summary.hpp"
#include "analysis/write/tables.hpp"

namespace frameledger::analysis {

/// Of several runs, a summary is that of the most typical one, and `about_the_runs` are tables
/// about them all, which come right after the verdict.
std::string to_html(const Summary& summary, const std::vector<Table>& about_the_runs = {});
std::string to_html(const Comparison& comparison, const Summary& base, const Summary& changed,
                    const std::vector<Table>& about_the_runs = {});

}  // namespace frameledger::analysis
