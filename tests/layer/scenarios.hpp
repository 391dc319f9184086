// What the parts of null-program share.
#pragma once

#include <map>
#include <string>

#include "null_app.hpp"

using Scenarios = std::map<std::string, void (*)()>;

/// The program's second argument.
inline int count = 0;

extern const Scenarios gpu_scenarios;
extern const Scenarios pass_scenarios;
extern const Scenarios submit_scenarios;
