#include "analysis/write/markdown.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "analysis/text.hpp"

namespace frameledger::analysis {
namespace {

/// With the title, two blank lines and the fold's own two, that makes 20.
constexpr std::size_t most_bullets = 15;
/// GitHub refuses a comment of over 65,536 characters.
constexpr std::size_t most_bytes = 60'000;
constexpr std::size_t most_text_bytes = 1000;

bool is_word(char letter) {
  return (letter >= '0' && letter <= '9') || (letter >= 'a' && letter <= 'z') ||
         (letter >= 'A' && letter <= 'Z');
}

std::string as_text(std::string_view text) {
  // Mentions, links and emoji are found after the escapes are undone, so a character of no width
  // has to break them up.
  constexpr std::string_view no_width = "&#8203;";
  std::string markdown;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (markdown.size() > most_text_bytes && (letter & 0xC0) != 0x80) return markdown + "...";
    const char next = at + 1 < text.size() ? text[at + 1] : ' ';
    const bool is_in_word = at > 0 && is_word(text[at - 1]) && is_word(next);
    const bool starts_list = (at == 0 && (letter == '-' || letter == '+')) ||
                             ((letter == '.' || letter == ')') &&
                              at == text.find_first_not_of("0123456789") && next == ' ');
    if (const std::size_t entity = std::string_view("<>&").find(letter);
        entity != std::string_view::npos) {
      markdown += std::array{"&lt;", "&gt;", "&amp;"}[entity];
      continue;
    }
    if (starts_list || std::string_view("\\`*[]|~#$").find(letter) != std::string_view::npos ||
        (letter == '_' && !is_in_word)) {
      markdown += '\\';
    }
    markdown += letter;
    const auto ends = [&](std::string_view start) {
      return at + 1 >= start.size() &&
             equals_ignoring_case(text.substr(at + 1 - start.size(), start.size()), start);
    };
    const bool may_link = letter == '@' || letter == '#' || letter == ':' || ends("www.") ||
                          (ends("gh-") && next >= '0' && next <= '9');
    if (may_link && next != ' ') markdown += no_width;
  }
  return markdown;
}

std::vector<std::string> bullets_of(const Passage& passage) {
  std::string lead = passage.heading.empty() ? "" : fmt::format("**{}:** ", passage.heading);
  if (!passage.answer.empty()) lead += fmt::format("**{}.** ", as_text(passage.answer));
  std::vector<std::string> bullets;
  for (const Passage::Line& line : passage.lines) {
    bullets.push_back(fmt::format("- {}{}\n", std::exchange(lead, ""), as_text(line.text)));
  }
  if (bullets.empty() && !passage.answer.empty()) bullets.push_back(fmt::format("- {}\n", lead));
  // The others of a passage stand under its first.
  for (std::size_t i = 1; i < bullets.size() && !passage.heading.empty(); ++i)
    bullets[i].insert(0, "  ");
  return bullets;
}

std::string list_markdown(const std::vector<Passage>& passages) {
  std::string markdown;
  for (const Passage& passage : passages) {
    for (const std::string& bullet : bullets_of(passage)) markdown += bullet;
  }
  return markdown;
}

std::string table_markdown(const Table& table) {
  if (table.empty()) return "";
  std::string markdown = fmt::format("\n#### {}\n\n", as_text(table.title));
  const auto add_row = [&](const Table::Row& row) {
    for (std::size_t i = 0; i < table.head.size(); ++i) {
      markdown += "| ";
      for (int level = 0; i == 0 && level < row.indent; ++level) markdown += "&emsp;";
      markdown += (i < row.cells.size() ? as_text(row.cells[i]) : "") + " ";
    }
    markdown += "|\n";
  };
  if (!table.rows.empty()) {
    add_row({table.head});
    for (std::size_t i = 0; i < table.head.size(); ++i)
      markdown += table.is_text(i) ? "|---" : "|--:";
    markdown += "|\n";
    std::for_each(table.rows.begin(), table.rows.end(), add_row);
    if (!table.notes.empty()) markdown += '\n';
  }
  for (const std::string& note : table.notes) markdown += fmt::format("- {}\n", as_text(note));
  return markdown;
}

}  // namespace

std::string to_markdown(const Document& document) {
  const Fitted fitted = fit(document.brief, most_bullets, [](const std::vector<Passage>& passages) {
    const std::string list = list_markdown(passages);
    return static_cast<std::size_t>(std::count(list.begin(), list.end(), '\n'));
  });
  std::string markdown =
      fmt::format("### {}\n\n{}", as_text(document.title), list_markdown(fitted.shown));
  const std::string folded = list_markdown(fitted.left_out);
  markdown +=
      "\n<details>\n<summary>All figures</summary>\n" + (folded.empty() ? "" : "\n" + folded);
  for (const Table& table : document.details) {
    const std::string text = table_markdown(table);
    const bool fits = markdown.size() + text.size() <= most_bytes;
    markdown +=
        fits ? text : fmt::format("\n{} is too long for a comment.\n", as_text(table.title));
  }
  return markdown + "\n</details>\n";
}

}  // namespace frameledger::analysis
