// The slow frames and their causes, as members of the summary's JSON.
#pragma once

#include "analysis/summary.hpp"
#include "analysis/write/json_object.hpp"

namespace frameledger::analysis {

void add_hitches(Object& object, const Summary& summary);
void add_slow_stretches(Object& object, const Summary& summary);

}  // namespace frameledger::analysis
