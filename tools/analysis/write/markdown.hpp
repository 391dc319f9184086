// A result as a comment for a pull request.
#pragma once

#include <string>

#include "analysis/write/document.hpp"

namespace frameledger::analysis {

/// At most 20 lines are in view, and the rest is folded. No name in it becomes markup, a link or a
/// mention.
std::string to_markdown(const Document& document);

}  // namespace frameledger::analysis
