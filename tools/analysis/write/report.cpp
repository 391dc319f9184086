#include "analysis/write/report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "analysis/text.hpp"
#include "analysis/write/charts.hpp"
#include "analysis/write/mark_table.hpp"
#include "analysis/write/report_style.hpp"
#include "analysis/write/sections.hpp"
#include "analysis/write/stack_text.hpp"
#include "analysis/write/svg.hpp"
#include "analysis/write/tables.hpp"
#include "analysis/write/thread_tables.hpp"
#include "analysis/write/time_lines.hpp"

namespace frameledger::analysis {
namespace {

constexpr std::size_t most_rows = 100;

std::string warnings_section(const std::vector<std::string>& warnings) {
  constexpr std::size_t most_in_view = 3;
  if (warnings.empty()) return "";
  const auto list = [&warnings](std::size_t first, std::size_t last) {
    const auto shown = std::span(warnings).first(std::min(last, warnings.size())).subspan(first);
    return "<ul>" + each_as("li", shown) + "</ul>";
  };
  std::string html = list(0, most_in_view);
  if (warnings.size() > most_in_view) {
    html += folded(fmt::format("{} more", warnings.size() - most_in_view),
                   list(most_in_view, most_rows));
  }
  return R"(<section class="warnings"><h2>Warnings</h2>)" + html + "</section>\n";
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
  if (summary.hitches.empty()) tile("Hitches", "0", "");
  return R"(<dl class="tiles">)" + html + "</dl>";
}

std::string source_line(const Summary& summary, std::vector<std::string> facts) {
  facts.insert(facts.begin(), summary.capture.path + ": " + describe_length(summary));
  return fmt::format(R"(<p class="source">{}</p>)",
                     html_text(fmt::to_string(fmt::join(facts, " · "))));
}

std::string headline(std::string_view title, bool is_partial, bool is_bad,
                     const std::string& html) {
  return fmt::format(R"(<section class="verdict{}"><h1>{}{}</h1>{}</section>)"
                     "\n",
                     is_bad ? " bad" : "", html_text(title), is_partial ? " (partial capture)" : "",
                     html);
}

/// "Limited by the GPU, with 10 hitches"
std::string title_of(const Summary& summary) {
  const std::size_t hitches = summary.hitches.size();
  std::string title(describe_limit(summary.verdict.limited_by));
  if (hitches == 0) return title;
  const std::string count = fmt::format("{} hitch{}", hitches, hitches == 1 ? "" : "es");
  return summary.verdict.limited_by == Limit::unknown ? count + ". " + title
                                                      : title + ", with " + count;
}

/// The reason stands out, and the rest follows in one paragraph.
std::string verdict_html(const Summary& summary) {
  const std::vector<std::string> lines = describe_verdict(summary);
  return fmt::format("<p>{} <small>{}</small></p>", html_text(lines.front()),
                     html_text(fmt::to_string(fmt::join(std::span(lines).subspan(1), " "))));
}

std::string label_of(const Finding& finding) {
  const std::string number =
      finding.number == 0
          ? ""
          : fmt::format(R"(<span class="number{}">{}</span>)",
                        finding.kind == Finding::Kind::hitches ? " hitch" : "", finding.number);
  return fmt::format("{}<span><strong>{}</strong> <small>{}</small></span>", number,
                     html_text(finding.what, 240), html_text(finding.when, 240));
}

/// The numbered findings, each with the time that it cost and a link to its timeline.
std::string cause_list(const Summary& summary, const std::vector<Finding>& findings) {
  std::string html;
  std::size_t unlisted =
      summary.causes.size() + summary.slow_stretches.size() + summary.spikes.size();
  for (const Finding& finding : findings) {
    if (finding.number == 0) break;
    --unlisted;
    const std::string lost = finding.lost_ns <= 0 ? ""
                             : finding.lost_ns < 1e9
                                 ? fmt::format("{:.0f} ms lost", to_ms(finding.lost_ns))
                                 : fmt::format("{:.1f} s lost", finding.lost_ns / 1e9);
    html += fmt::format(R"(<li><a href="#{}">{}<small class="lost">{}</small></a></li>)",
                        finding.id(), label_of(finding), lost);
  }
  if (html.empty()) {
    // The place to look is then the longest part of every frame. The tiles have the first line.
    const std::vector<std::string> lines = describe_where_time_goes(summary);
    return each_as("p", std::span(lines).subspan(1));
  }
  html = R"(<ol class="causes" aria-label="Causes">)" + html + "</ol>";
  if (const std::string hint = suggest_stacks(summary); !hint.empty()) {
    html += fmt::format(R"(<p class="note">{}</p>)", html_text(hint));
  }
  if (unlisted == 0) return html;
  return html +
         fmt::format(
             R"(<p class="note">And {} smaller: see <a href="#figures">all the figures</a>.</p>)",
             unlisted);
}

std::string time_sections(const Summary& summary) {
  const std::string cpu = section("Where the CPU's time goes",
                                  even_flame_chart(summary.capture) + scope_graphs(summary));
  const std::string gpu = section("Where the GPU's time goes", pass_graphs(summary));
  return (summary.verdict.limited_by == Limit::gpu ? gpu + cpu : cpu + gpu) +
         section("Counters", counter_graphs(summary));
}

/// The timelines of the causes, then where the time goes, then the timelines that are folded.
std::string evidence_sections(const Summary& summary, const std::vector<Finding>& findings) {
  const Capture& capture = summary.capture;
  std::string html;
  std::string more;
  for (const Finding& finding : findings) {
    const std::string charts = frame_chart(capture, finding) + flame_chart(capture, finding);
    // Where nothing went wrong, the slowest frame still shows what a frame is made of.
    if (finding.number > 0 || &finding == &findings.front()) {
      html += fmt::format(R"(<section class="finding" id="{}"><h2>{}</h2>{}</section>)",
                          finding.id(), label_of(finding), charts);
    } else {
      more += fmt::format(R"(<details><summary>{}</summary><div id="{}">{}</div></details>)",
                          label_of(finding), finding.id(), charts);
    }
  }
  return html + time_sections(summary) + section("Other slow frames", more);
}

std::string figures_section(const Summary& summary) {
  return section("All the figures",
                 folded_tables({cause_table(summary, most_rows), spike_table(summary, most_rows),
                                slow_stretch_table(summary), stack_table(summary, 8),
                                function_table(summary, 30), hitch_table(summary, 20),
                                mark_table(summary, most_rows), phase_table(summary),
                                scope_table(summary, most_rows), pass_table(summary, most_rows),
                                thread_table(summary, most_rows), hitch_thread_table(summary, 5),
                                window_table(summary, 24), pacing_table(summary),
                                detail_table(summary), counter_table(summary)}) +
                     folded("How the frame times are distributed", distribution_chart({&summary})),
                 R"( id="figures")");
}

std::string glossary() {
  return "<section>" +
         folded("How to read this page", fmt::format(R"(<div class="note">
<p>A hitch is a frame that takes {}.</p>
<p>The cause of a hitch is the innermost scope, call, function or GPU pass that grew, and that the
frame had to wait for. The time lost is its growth, summed over its hitches.</p>
<p>A spike is a pass or scope that took far longer than usual, in a frame that was no hitch. A slow
stretch is a run of slow frames.</p>
<p>A timeline shows a slow frame on the left and an ordinary one from nearby on the right, on one
scale. The cause is orange, and is outlined in the ordinary frame. Striped bars are waits, and a
dotted end means that a pass goes on outside the picture. Point at a bar to see its name and time.</p>
<p>Each column of the frame graph is the mean of its frames, under the longest of them. Each small
graph is drawn in the same way, on a scale of its own. The grey bar behind its name is its time in
the mean frame.</p>
<p>The phases add up to the frame. Texture, end, submit, present and wait are time in those kinds of
call, prepare is the rest of the program's drawing, and outside is all the rest.</p>
<p>The 1% low is the frame rate of the slowest 1% of frames. 99% of frames take no longer than the
p99 frame.</p></div>)",
                                                     hitch_definition)) +
         "</section>\n";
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
      html_text(title, 120), report_style, body);
}

}  // namespace

std::string to_html(const Summary& summary, const std::vector<Table>& about_the_runs) {
  const std::vector<Finding> findings = findings_of(summary);
  std::string body = headline(
      title_of(summary), !summary.capture.partial_because.empty(), !summary.hitches.empty(),
      verdict_html(summary) + cause_list(summary, findings) + tiles(summary));
  body += table_sections(about_the_runs) + warnings_section(summary.warnings);
  body +=
      "<section>" + frame_graph(summary, frame_graph_top_ns(summary), findings) + "</section>\n";
  body += evidence_sections(summary, findings);
  body += figures_section(summary) + glossary();
  return page(summary.capture.path, source_line(summary, {}) + body +
                                        source_line(summary, describe_source(summary.capture)));
}

std::string to_html(const Comparison& comparison, const Summary& base, const Summary& changed,
                    const std::vector<Table>& about_the_runs) {
  std::string body = headline(describe_outcome(comparison), comparison.partial,
                              comparison.regressed() || comparison.gate != Gate::passed,
                              each_as("p", describe_comparison(comparison)));
  body += table_sections(about_the_runs) + warnings_section(comparison.warnings);
  const auto changes = [&comparison](Measure measure) {
    return change_table(comparison, measure, most_rows);
  };
  body += table_sections({changes(Measure::check)});

  const std::vector<Finding> findings = findings_of(changed);
  const double top_ns = std::max(frame_graph_top_ns(base), frame_graph_top_ns(changed));
  body += section("Base: " + title_of(base), verdict_html(base) + table_html(cause_table(base, 5)) +
                                                 tiles(base) + frame_graph(base, top_ns, {}) +
                                                 source_line(base, describe_source(base.capture)));
  body += section("New: " + title_of(changed),
                  verdict_html(changed) + cause_list(changed, findings) + tiles(changed) +
                      frame_graph(changed, top_ns, findings) +
                      source_line(changed, describe_source(changed.capture)));
  body += table_sections({changes(Measure::scope), changes(Measure::pass), changes(Measure::phase),
                          changes(Measure::detail), changes(Measure::counter)});
  body += section("Frame times", distribution_chart({&base, &changed}));
  body += R"(<h2 class="part">The new capture</h2>)" + evidence_sections(changed, findings) +
          figures_section(changed) + glossary();
  return page(base.capture.path + " and " + changed.capture.path, body);
}

}  // namespace frameledger::analysis
