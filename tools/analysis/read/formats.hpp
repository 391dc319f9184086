// One reader for each format. Each starts with `lines` on the line that identified it.
#pragma once

#include "analysis/capture.hpp"
#include "analysis/read/lines.hpp"
#include "analysis/read/read.hpp"

namespace frameledger::analysis {

struct NumberedLine {
  std::size_t number = 0;
  std::string text;
};
/// The lines before that one.
using Preamble = std::vector<NumberedLine>;

Capture read_frameledger(Lines& lines, Preamble preamble, const ReadOptions& options);
Capture read_presentmon(Lines& lines, const ReadOptions& options);
/// JSON has no lines to speak of, so this one starts at the first byte.
Capture read_capframex(Lines& lines, const ReadOptions& options);
Capture read_mangohud(Lines& lines, const Preamble& preamble, const ReadOptions& options);

}  // namespace frameledger::analysis
