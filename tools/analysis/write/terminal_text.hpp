// Results as text for a terminal or a log.
#pragma once

#include <string>

#include "analysis/write/document.hpp"

namespace frameledger::analysis {

struct TextStyle {
  /// With it, the text holds ANSI escape sequences. Otherwise its only control character is the
  /// newline.
  bool colour = false;
  bool full = false;  ///< With the details. Otherwise the text is cut to 24 lines, if it can be.
};

std::string to_text(const Document& document, TextStyle style);

}  // namespace frameledger::analysis
