#include "analysis/write/sections.hpp"

#include <fmt/format.h>

#include "analysis/write/svg.hpp"

namespace frameledger::analysis {
namespace {

/// A phone has no room for its columns, so there each cell stands beside its heading.
bool is_wide(const Table& table) { return table.head.size() > 3; }

std::string row_html(const Table& table, const Table::Row& row, std::string_view tag) {
  std::string html = row.tone == Tone::bad    ? R"(<tr class="bad">)"
                     : row.tone == Tone::good ? R"(<tr class="good">)"
                                              : "<tr>";
  for (std::size_t i = 0; i < table.head.size(); ++i) {
    const std::string indent =
        i == 0 && row.indent > 0 ? fmt::format(R"( style="padding-left:{}em")", row.indent) : "";
    const bool has_label = is_wide(table) && tag == "td" && i > 0 && !table.head[i].empty();
    html += fmt::format(
        "<{0}{1}{2}{3}>{4}</{0}>", tag, table.is_text(i) ? R"( class="text")" : "", indent,
        has_label ? fmt::format(R"( data-head="{}")", html_text(table.head[i])) : "",
        i < row.cells.size() ? html_text(row.cells[i], 300) : "");
  }
  return html + "</tr>\n";
}

}  // namespace

std::string each_as(std::string_view tag, std::span<const std::string> texts,
                    std::string_view attributes) {
  std::string html;
  for (const std::string& text : texts) {
    html += fmt::format("<{0}{1}>{2}</{0}>", tag, attributes, html_text(text));
  }
  return html;
}

std::string section(std::string_view title, std::string_view html, std::string_view attributes) {
  if (html.empty()) return "";
  return fmt::format("<section{}><h2>{}</h2>{}</section>\n", attributes, html_text(title), html);
}

std::string folded(std::string_view title, std::string_view html) {
  if (html.empty()) return "";
  return fmt::format("<details><summary>{}</summary>{}</details>\n", html_text(title), html);
}

std::string table_html(const Table& table) {
  std::string html;
  if (!table.rows.empty()) {
    html +=
        fmt::format(R"(<div class="scroll"><table{}>)", is_wide(table) ? R"( class="wide")" : "");
    if (!table.head.front().empty())
      html += "<thead>" + row_html(table, {table.head}, "th") + "</thead>";
    html += "<tbody>";
    for (const Table::Row& row : table.rows) html += row_html(table, row, "td");
    html += "</tbody></table></div>";
  }
  return html + each_as("p", table.notes, R"( class="note")");
}

std::string table_sections(const std::vector<Table>& tables) {
  std::string html;
  for (const Table& table : tables) html += section(table.title, table_html(table));
  return html;
}

std::string folded_tables(const std::vector<Table>& tables) {
  std::string html;
  for (const Table& table : tables) html += folded(table.title, table_html(table));
  return html;
}

}  // namespace frameledger::analysis
