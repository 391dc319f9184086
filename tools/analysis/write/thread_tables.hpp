// Where each busy thread's time went, for the capture and for its hitches. Both tables are empty
// for a capture with no thread samples.
#pragma once

#include "analysis/write/tables.hpp"

namespace frameledger::analysis {

Table thread_table(const Summary& summary, std::size_t most_rows);
Table hitch_thread_table(const Summary& summary, std::size_t most_hitches);

}  // namespace frameledger::analysis
