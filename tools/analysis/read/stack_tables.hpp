// The three tables of `frameledger run --stacks`, which come in this order.
#pragma once

#include "analysis/read/table_rows.hpp"

namespace frameledger::analysis {

// Each reads the table whose header is the current line. True if it stopped on another's header.
bool read_function_table(TableRows& rows, Capture& capture);
bool read_stack_table(TableRows& rows, Capture& capture);
bool read_sample_table(TableRows& rows, Capture& capture);

}  // namespace frameledger::analysis
