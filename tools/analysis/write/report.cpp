#include "analysis/write/report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "analysis/text.hpp"
#include "analysis/write/charts.hpp"
#include "analysis/write/report_style.hpp"
#include "analysis/write/svg.hpp"
#include "analysis/write/tables.hpp"

namespace frameledger::analysis {
namespace {

constexpr std::size_t most_rows = 100;

std::string each_as(std::string_view tag, const std::vector<std::string>& texts,
                    std::string_view attributes = "") {
  std::string html;
  for (const std::string& text : texts) {
    html += fmt::format("<{0}{1}>{2}</{0}>", tag, attributes, html_text(text));
  }
  return html;
}

std::string section(std::string_view title, std::string_view html) {
  return fmt::format("<section><h2>{}</h2>{}</section>\n", html_text(title), html);
}

std::string row_html(const Table& table, const Table::Row& row, std::string_view tag) {
  std::string html = row.tone == Tone::bad    ? R"(<tr class="bad">)"
                     : row.tone == Tone::good ? R"(<tr class="good">)"
                                              : "<tr>";
  for (std::size_t i = 0; i < table.head.size(); ++i) {
    const std::string indent =
        i == 0 && row.indent > 0 ? fmt::format(R"( style="padding-left:{}em")", row.indent) : "";
    html += fmt::format("<{0}{1}{2}>{3}</{0}>", tag, table.is_text(i) ? R"( class="text")" : "",
                        indent, i < row.cells.size() ? html_text(row.cells[i]) : "");
  }
  return html + "</tr>\n";
}

/// Nothing for an empty table.
std::string table_section(const Table& table, std::string html = "") {
  if (table.empty()) return "";
  if (!table.rows.empty()) {
    html += R"(<div class="scroll"><table>)";
    if (!table.head.front().empty())
      html += "<thead>" + row_html(table, {table.head}, "th") + "</thead>";
    html += "<tbody>";
    for (const Table::Row& row : table.rows) html += row_html(table, row, "td");
    html += "</tbody></table></div>";
  }
  return section(table.title, html + each_as("p", table.notes, R"( class="note")"));
}

std::string warnings_section(std::vector<std::string> warnings) {
  if (warnings.empty()) return "";
  warnings.resize(std::min(warnings.size(), most_rows));
  return R"(<section class="warnings"><h2>Warnings</h2><ul>)" + each_as("li", warnings) +
         "</ul></section>\n";
}

std::string tiles(const Summary& summary) {
  std::string html;
  const auto tile = [&html](std::string_view name, const std::string& value,
                            std::string_view unit) {
    html += fmt::format("<div><dt>{}</dt><dd>{} <small>{}</small></dd></div>", name, value, unit);
  };
  if (summary.fps) tile("Frame rate", fmt::format("{:.1f}", *summary.fps), "fps");
  if (const auto low = summary.pacing.low_1_percent_fps)
    tile("1% low", fmt::format("{:.1f}", *low), "fps");
  tile("p99 frame", format_ms(static_cast<double>(summary.phases.front().statistics.p99)), "ms");
  if (summary.account) tile("CPU work", format_ms(summary.account->work.mean), "ms");
  if (summary.gpu && summary.gpu->busy) tile("GPU busy", format_ms(summary.gpu->busy->mean), "ms");
  tile("Hitches", std::to_string(summary.hitches.size()), "");
  return R"(<dl class="tiles">)" + html + "</dl>";
}

std::string source_line(const Summary& summary) {
  std::vector<std::string> facts = describe_source(summary.capture);
  facts.insert(facts.begin(), summary.capture.path + ": " + describe_length(summary));
  return each_as("p", {fmt::to_string(fmt::join(facts, " · "))}, R"( class="source")");
}

std::string headline(std::string_view title, bool is_partial, bool is_bad,
                     const std::string& html) {
  return fmt::format(R"(<section class="verdict{}"><h1>{}{}</h1>{}</section>)"
                     "\n",
                     is_bad ? " bad" : "", html_text(title), is_partial ? " (partial capture)" : "",
                     html);
}

std::string page(std::string_view title, const std::string& body) {
  return fmt::format(
      R"(<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width,initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{} - frameledger</title><style>{}</style></head>
<body><main>
{}</main></body></html>
)",
      html_text(title), report_style, body);
}

}  // namespace

std::string to_html(const Summary& summary, const std::vector<Table>& about_the_runs) {
  std::string body = headline(
      describe_limit(summary.verdict.limited_by), !summary.capture.partial_because.empty(), false,
      each_as("p", describe_verdict(summary)) + tiles(summary) + source_line(summary));
  for (const Table& table : about_the_runs) body += table_section(table);
  body += warnings_section(summary.warnings);
  body += table_section(cause_table(summary, 20));
  body += table_section(spike_table(summary, 10));
  body += table_section(slow_stretch_table(summary));
  body += table_section(phase_table(summary), timeline_chart(summary, timeline_top_ns(summary)));
  body += section("Frame times", distribution_chart({&summary}));
  const bool has_passes = summary.gpu && !summary.gpu->passes.empty();
  body += table_section(pass_table(summary, most_rows), has_passes ? pass_chart(*summary.gpu) : "");
  body += table_section(scope_table(summary, most_rows));
  body += table_section(window_table(summary, 24));
  body += section("Worst frames", worst_frame_charts(summary));
  body += table_section(hitch_table(summary, 20));
  body += table_section(pacing_table(summary));
  body += table_section(detail_table(summary));
  body += table_section(counter_table(summary));
  return page(summary.capture.path, body);
}

std::string to_html(const Comparison& comparison, const Summary& base, const Summary& changed,
                    const std::vector<Table>& about_the_runs) {
  std::string body = headline(describe_outcome(comparison), comparison.partial,
                              comparison.regressed() || comparison.gate != Gate::passed,
                              each_as("p", describe_comparison(comparison)));
  for (const Table& table : about_the_runs) body += table_section(table);
  body += warnings_section(comparison.warnings);
  for (const Measure measure : {Measure::check, Measure::phase, Measure::scope, Measure::pass,
                                Measure::detail, Measure::counter}) {
    body += table_section(change_table(comparison, measure, most_rows));
  }
  body += section("Frame times", distribution_chart({&base, &changed}));
  const double top_ns = std::max(timeline_top_ns(base), timeline_top_ns(changed));
  for (const Summary* side : {&base, &changed}) {
    body += section(fmt::format("{}: {}", side == &base ? "Base" : "New",
                                describe_limit(side->verdict.limited_by)),
                    each_as("p", describe_verdict(*side)) + tiles(*side) +
                        timeline_chart(*side, top_ns) + source_line(*side));
  }
  body += section("Worst frames of the new capture", worst_frame_charts(changed));
  return page(base.capture.path + " and " + changed.capture.path, body);
}

}  // namespace frameledger::analysis
