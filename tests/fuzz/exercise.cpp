#include "exercise.hpp"

#include <cstdio>
#include <cstdlib>
#include <nlohmann/json.hpp>
#include <sstream>

#include "analysis/error.hpp"
#include "analysis/json_text.hpp"
#include "analysis/text.hpp"
#include "analysis/write/export.hpp"
#include "analysis/write/markdown.hpp"
#include "analysis/write/report.hpp"
#include "analysis/write/terminal_text.hpp"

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

void check_document(const Document& document) {
  require_printable(to_text(document, {.full = true}));
  require(to_markdown(document).find("<script") == std::string::npos,
          "a comment has no markup of the user's");
}

void check_page(const std::string& page) {
  require(page.find("<script") == std::string::npos, "the page has no script");
}

/// On those of the names in the seeds that the capture has.
std::vector<Budget> budgets_for(const Summary& summary) {
  std::vector<Budget> budgets;
  for (const char* text : {"interval=9", "cpu_work:mean=1", "gpu:max=1", "a:max=1", "<script>=1"}) {
    try {
      check_budgets(summary, {parse_budget(text)});
      budgets.push_back(parse_budget(text));
    } catch (const Error& error) {
      require_printable(error.what());
    }
  }
  return budgets;
}

void exercise_as_runs(const Summary& summary) {
  ManyRuns many("runs");
  const std::vector<Budget> budgets = budgets_for(summary);
  for (int run = 0; run < 2; ++run) many.add(summary, budgets);
  check_document(document_of(summary, many.budgets(), &many));
  require(nlohmann::json::accept(to_json(many, summary)), "the summary of runs is JSON");

  const Runs run(summary.capture);
  const Comparison comparison = compare(run, run, 0.0);
  require(!comparison.regressed(), "a capture is no worse than itself");
  check_document(document_of(comparison));
  require(nlohmann::json::accept(to_json(comparison)), "the comparison is JSON");
  const Subject folder(summary, &many,
                       [&summary](std::size_t, const Subject::Visit& visit) { visit(summary); });
  check_page(to_html(comparison, folder, folder));
}

}  // namespace

void exercise(const Capture& capture) {
  const Summary summary = summarize(capture);
  check_document(document_of(summary, {}));
  require(nlohmann::json::accept(to_json(summary)), "the summary is JSON");
  require(nlohmann::json::accept(written(capture, write_trace)), "the trace is JSON");
  check_page(to_html(summary));
  exercise_as_runs(summary);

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
