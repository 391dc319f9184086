#include "exercise.hpp"

#include <cstdio>
#include <cstdlib>
#include <nlohmann/json.hpp>
#include <sstream>

#include "analysis/error.hpp"
#include "analysis/full_text.hpp"
#include "analysis/text.hpp"
#include "analysis/write/export.hpp"
#include "analysis/write/json.hpp"
#include "analysis/write/markdown.hpp"
#include "analysis/write/report.hpp"

using namespace frameledger::analysis;

namespace {

void require(bool holds, const char* promise) {
  if (holds) return;
  std::fprintf(stderr, "broken promise: %s\n", promise);
  std::abort();
}

void require_printable(const std::string& text) {
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);)
    require(printable(line) == line, "text is printable");
}

template <class Write>
std::string written(const Capture& capture, Write write) {
  std::string text;
  write(capture, [&text](std::string_view piece) { text += piece; }, {});
  return text;
}

}  // namespace

void exercise(const Capture& capture) {
  const Summary summary = summarize(capture);
  const Runs run(capture);
  const Comparison comparison = compare(run, run, 0.0);
  require(!comparison.regressed(), "a capture is no worse than itself");
  require_printable(full_text(summary) + full_text(comparison));
  require(to_markdown(document_of(summary, {})).find("<script") == std::string::npos,
          "a comment has no markup of the user's");
  require(nlohmann::json::accept(to_json(summary)), "the summary is JSON");
  require(nlohmann::json::accept(written(capture, write_trace)), "the trace is JSON");
  require(to_html(summary).find("<script") == std::string::npos, "the page has no script");

  const std::string csv = written(capture, write_frames_csv) + written(capture, write_spans_csv);
  require(static_cast<std::size_t>(std::count(csv.begin(), csv.end(), '\n')) ==
              2 + capture.frames() + capture.passes.spans.size(),
          "a CSV has one line for each row");
}

bool read_and_exercise(const std::string& text, const ReadOptions& options) {
  std::istringstream input(text);
  try {
    exercise(read_capture(input, "input", options, text.size()));
    return true;
  } catch (const Error& error) {
    require_printable(error.what());
    return false;
  }
}
