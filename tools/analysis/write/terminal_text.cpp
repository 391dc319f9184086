#include "analysis/write/terminal_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>

namespace frameledger::analysis {
namespace {

constexpr std::size_t page_width = 78;
constexpr std::size_t screen_height = 24;
constexpr std::string_view bold = "1";
constexpr std::string_view faint = "2";

std::string_view colour_of(Tone tone) {
  return std::array{"", "32", "33", "1;31"}[static_cast<std::size_t>(tone)];
}

std::string in_capitals(std::string text) {
  for (char& letter : text) {
    if (letter >= 'a' && letter <= 'z') letter = static_cast<char>(letter - 'a' + 'A');
  }
  return text;
}

/// In columns, of which a Chinese or Japanese character takes two. fmt pads by that measure.
std::size_t width_of(std::string_view text) {
  const std::size_t padding = fmt::formatted_size("{:{}}", text, text.size()) - text.size();
  return text.size() - padding;
}

/// What follows a colon, such as a cause, stays on one line where that takes no more lines.
std::size_t end_of_line(std::string_view text) {
  if (text.size() <= page_width) return text.size();
  const std::size_t colon = text.find(": ");
  if (colon < page_width && text.size() - colon - 2 <= page_width) return colon + 1;
  const std::size_t space = text.rfind(' ', page_width);
  return space != std::string_view::npos ? space : std::min(text.size(), text.find(' '));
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
      const std::size_t end = end_of_line(text);
      line(fmt::format("  {}", text.substr(0, end)), style);
      text.remove_prefix(std::min(text.size(), end + 1));
    }
  }

  void heading(std::string_view title, std::string_view style = bold) {
    line("");
    line(title, style);
  }

  void passage(const Passage& passage) {
    if (passage.lines.empty() && passage.answer.empty()) return;
    if (!passage.answer.empty()) {
      heading(fmt::format("{}: {}", in_capitals(passage.heading), passage.answer), "1;36");
    } else if (!passage.heading.empty()) {
      heading(in_capitals(passage.heading));
    }
    for (const Passage::Line& each : passage.lines) paragraph(each.text, colour_of(each.tone));
  }

  void table(Table table) {
    if (table.empty()) return;
    heading(in_capitals(table.title));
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

std::string to_text(const Document& document, TextStyle style) {
  const auto screen = [&](const std::vector<Passage>& passages) {
    Page page(style.colour);
    page.line(document.title, document.tone == Tone::bad ? colour_of(Tone::bad) : bold);
    for (const Passage& passage : passages) page.passage(passage);
    if (!style.full) page.line("Add --full for all figures.", faint);
    return page;
  };
  const auto height = [&screen](const std::vector<Passage>& passages) {
    const std::string text = screen(passages).take();
    return static_cast<std::size_t>(std::count(text.begin(), text.end(), '\n'));
  };
  Page page = screen(fit(document.brief, style.full ? SIZE_MAX : screen_height, height).shown);
  for (const Table& table : style.full ? std::span(document.details) : std::span<const Table>()) {
    page.table(table);
  }
  return page.take();
}

}  // namespace frameledger::analysis
