// What `--json` prints.
#pragma once

#include "analysis/write/json.hpp"

template <class... Results>
std::string to_json(const Results&... results) {
  std::string text;
  write_json(results..., [&text](std::string_view piece) { text += piece; });
  return text;
}

inline std::string to_json(const frameledger::analysis::Summary& summary) {
  return to_json(summary, std::vector<frameledger::analysis::BudgetResult>());
}
