// What `--full` prints, with no colour.
#pragma once

#include "analysis/write/terminal_text.hpp"

inline std::string full_text(const frameledger::analysis::Summary& summary) {
  return to_text(document_of(summary, {}), {.full = true});
}

inline std::string full_text(const frameledger::analysis::Comparison& comparison) {
  return to_text(document_of(comparison), {.full = true});
}
