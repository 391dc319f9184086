#include "analysis/write/terminal_text.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/write/mark_table.hpp"
#include "analysis/write/stack_text.hpp"
#include "analysis/write/tables.hpp"
#include "analysis/write/thread_tables.hpp"

namespace frameledger::analysis {
namespace {

constexpr std::size_t page_width = 88;
constexpr std::size_t most_passes = 100;
constexpr std::string_view bold = "1";
constexpr std::string_view faint = "2";
constexpr std::string_view yellow = "33";

std::string_view colour_of(Tone tone) {
  return tone == Tone::bad ? "1;31" : tone == Tone::good ? "32" : "";
}

/// In columns, of which a Chinese or Japanese character takes two. fmt pads by that measure.
std::size_t width_of(std::string_view text) {
  const std::size_t padding = fmt::formatted_size("{:{}}", text, text.size()) - text.size();
  return text.size() - padding;
}

class Page {
 public:
  explicit Page(bool colour) : colour_(colour) {}
  std::string take() { return std::move(text_); }

  void line(std::string_view text, std::string_view style = "") {
    const bool styled = colour_ && !style.empty();
    text_ += styled ? fmt::format("\x1b[{}m{}\x1b[0m\n", style, text) : fmt::format("{}\n", text);
  }

  void paragraph(std::string_view text, std::string_view style = "") {
    while (!text.empty()) {
      std::size_t end = text.size() <= page_width ? text.size() : text.rfind(' ', page_width);
      if (end == std::string_view::npos) end = std::min(text.size(), text.find(' '));
      line(fmt::format("  {}", text.substr(0, end)), style);
      text.remove_prefix(std::min(text.size(), end + 1));
    }
  }

  void heading(std::string_view title, std::string_view style = bold) {
    line("");
    line(title, style);
  }

  void warnings(const std::vector<std::string>& warnings) {
    if (!warnings.empty()) heading("WARNINGS");
    for (const std::string& warning : warnings) paragraph("- " + warning, yellow);
  }

  void table(Table table) {
    if (table.empty()) return;
    for (char& letter : table.title) {
      if (letter >= 'a' && letter <= 'z') letter = static_cast<char>(letter - 'a' + 'A');
    }
    heading(table.title);
    std::vector<std::size_t> widths;
    std::transform(table.head.begin(), table.head.end(), std::back_inserter(widths), width_of);
    for (Table::Row& row : table.rows) {
      row.cells.front().insert(0, 2 * static_cast<std::size_t>(row.indent), ' ');
      for (std::size_t i = 0; i < row.cells.size(); ++i) {
        widths[i] = std::max(widths[i], width_of(row.cells[i]));
      }
    }
    const auto print = [&](const std::vector<std::string>& cells, std::string_view style) {
      std::string text;
      for (std::size_t i = 0; i < cells.size(); ++i) {
        const std::string gap(widths[i] - width_of(cells[i]), ' ');
        text += "  " + (table.is_text(i) ? cells[i] + gap : gap + cells[i]);
      }
      text.erase(text.find_last_not_of(' ') + 1);
      if (!text.empty()) line(text, style);
    };
    if (!table.rows.empty()) print(table.head, faint);
    for (const Table::Row& row : table.rows) print(row.cells, colour_of(row.tone));
    for (const std::string& note : table.notes) paragraph(note, faint);
  }

 private:
  bool colour_;
  std::string text_;
};

}  // namespace

std::string to_text(const Summary& summary, const std::vector<BudgetResult>& budgets, bool colour) {
  const Capture& capture = summary.capture;
  Page page(colour);
  page.line(
      fmt::format("{}{}: {}", capture.path, capture.partial_because.empty() ? "" : " (PARTIAL)",
                  describe_length(summary)),
      bold);
  for (const std::string& fact : describe_source(capture)) page.line("  " + fact, faint);
  page.warnings(summary.warnings);
  page.heading(fmt::format("VERDICT: {}", describe_limit(summary.verdict.limited_by)), "1;36");
  for (const std::string& sentence : describe_verdict(summary)) page.paragraph(sentence);
  page.table(slow_stretch_table(summary));
  page.table(cause_table(summary, 10));
  page.table(stack_table(summary, 3));
  page.table(function_table(summary, 15));
  page.table(spike_table(summary, 5));
  page.table(phase_table(summary));
  page.table(scope_table(summary, most_passes));
  page.table(detail_table(summary));
  page.table(counter_table(summary));
  page.table(pass_table(summary, most_passes));
  page.table(pacing_table(summary));
  page.table(hitch_table(summary, 10));
  page.table(mark_table(summary, 20));
  page.table(thread_table(summary, 8));
  page.table(hitch_thread_table(summary, 5));
  page.table(slowest_table(summary));
  page.table(window_table(summary, 24));
  page.table(budget_table(budgets));
  return page.take();
}

std::string to_text(const Comparison& comparison, bool colour) {
  Page page(colour);
  page.line(
      fmt::format("{}{}", describe_outcome(comparison), comparison.partial ? " (PARTIAL)" : ""),
      comparison.regressed() || comparison.gate != Gate::passed ? colour_of(Tone::bad) : bold);
  for (const std::string& sentence : describe_comparison(comparison)) page.paragraph(sentence);
  page.warnings(comparison.warnings);
  for (const Measure measure : {Measure::check, Measure::phase, Measure::detail, Measure::scope,
                                Measure::pass, Measure::counter}) {
    page.table(change_table(comparison, measure, most_passes));
  }
  return page.take();
}

}  // namespace frameledger::analysis
