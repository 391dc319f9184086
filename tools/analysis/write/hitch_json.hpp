// The slow frames and their causes, as members of the summary's JSON.
#pragma once

#include "analysis/many_runs.hpp"
#include "analysis/write/json_object.hpp"
#include "analysis/write/subject.hpp"

namespace frameledger::analysis {

Object& add_group(Object& object, const CauseGroup& group);
void add_hitches(Object& object, const Summary& summary);
Json causes_json(const ManyRuns& many);
Json stretches_json(const Subject& subject);
void add_slow_stretches(Object& object, const Summary& summary);

}  // namespace frameledger::analysis
