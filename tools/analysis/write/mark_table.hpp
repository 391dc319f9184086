#pragma once

#include "analysis/write/tables.hpp"

namespace frameledger::analysis {

/// Each mark, with the worst frame just before it: a player marks a stutter once it is over.
Table mark_table(const Summary& summary, std::size_t most_rows);

}  // namespace frameledger::analysis
