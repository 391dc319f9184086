#include "analysis/write/report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "analysis/text.hpp"
#include "analysis/write/charts.hpp"
#include "analysis/write/mark_table.hpp"
#include "analysis/write/passages.hpp"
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

std::string warnings_section(const std::vector<std::string>& warnings, bool are_of_runs) {
  constexpr std::size_t most_in_view = 3;
  if (warnings.empty()) return "";
  const auto list = [](std::span<const std::string> texts, std::size_t most) {
    return "<ul>" + each_as("li", texts.first(std::min(most, texts.size()))) + "</ul>";
  };
  const std::vector<std::string> kinds = are_of_runs ? one_of_each_kind(warnings) : warnings;
  std::string html = list(kinds, most_in_view);
  if (warnings.size() > std::min(most_in_view, kinds.size()))
    html += folded(fmt::format("All {} warnings", warnings.size()), list(warnings, most_rows));
  return R"(<section class="warnings"><h2>Warnings</h2>)" + html + "</section>\n";
}

std::string tile(std::string_view name, const std::string& value, std::string_view unit) {
  return fmt::format("<div><dt>{}</dt><dd>{} <small>{}</small></dd></div>", name, value, unit);
}

std::string ms_tile(std::string_view name, std::optional<double> ns) {
  return ns ? tile(name, format_ms(*ns), "ms") : "";
}

std::string fps_tile(std::string_view name, std::optional<double> fps) {
  return fps ? tile(name, fmt::format("{:.1f}", *fps), "fps") : "";
}

std::string tiles_of(const Summary& summary) {
  std::string html =
      fps_tile("Frame rate", summary.fps) + fps_tile("1% low", summary.pacing.low_1_percent_fps) +
      ms_tile("p99 frame", static_cast<double>(summary.phases.front().statistics.p99));
  if (summary.account) html += ms_tile("CPU work", summary.account->work.mean);
  if (summary.gpu && summary.gpu->busy) html += ms_tile("GPU busy", summary.gpu->busy->mean);
  return html;
}

std::string tiles_of(const ManyRuns& many) {
  const auto mean = [&many](std::optional<double> RunDigest::*member) -> std::optional<double> {
    double ns = 0;
    for (const RunDigest& run : many.runs()) {
      if (!(run.*member)) return std::nullopt;
      ns += *(run.*member) * static_cast<double>(run.frames);
    }
    return ns / static_cast<double>(many.frames());
  };
  std::int64_t p99 = 0;
  for (const RunDigest& run : many.runs()) p99 = std::max(p99, run.interval.p99);
  return fps_tile("Frame rate", many.fps()) + ms_tile("Worst p99", static_cast<double>(p99)) +
         ms_tile("CPU work", mean(&RunDigest::work_ns)) +
         ms_tile("GPU busy", mean(&RunDigest::gpu_busy_ns));
}

std::string tiles(const Subject& subject) {
  return fmt::format(
      R"(<dl class="tiles">{}{}</dl>)",
      subject.many() != nullptr ? tiles_of(*subject.many()) : tiles_of(subject.summary()),
      subject.hitch_count() == 0 ? tile("Hitches", "0", "") : "");
}

std::string source_line(const Subject& subject, std::vector<std::string> facts) {
  facts.insert(facts.begin(), subject.path() + ": " + describe_length(subject));
  return fmt::format(R"(<p class="source">{}</p>)",
                     html_text(fmt::to_string(fmt::join(facts, " · "))));
}

/// Of a folder, that is the typical run.
std::string capture_line(const Subject& subject) {
  return source_line(subject.summary(), describe_source(subject.summary().capture));
}

std::string headline(std::string_view title, bool is_partial, bool is_bad,
                     const std::string& html) {
  return fmt::format(R"(<section class="verdict{}"><h1>{}{}</h1>{}</section>)"
                     "\n",
                     is_bad ? " bad" : "", html_text(title), is_partial ? " (partial capture)" : "",
                     html);
}

/// "Limited by the GPU, with 10 hitches"
std::string title_of(const Subject& subject) {
  const Limit limit = subject.summary().verdict.limited_by;
  std::string title(describe_limit(limit));
  const std::size_t hitches = subject.hitch_count();
  const std::size_t count = hitches > 0 ? hitches : subject.stretch_count();
  if (count == 0) return title;
  const std::string wrong =
      fmt::format("{} {}{}", count, hitches > 0 ? "hitch" : "slow stretch", count == 1 ? "" : "es");
  return limit == Limit::unknown ? wrong + ". " + title : title + ", with " + wrong;
}

/// The reason stands out, and the rest follows in one paragraph.
std::string verdict_html(const Subject& subject) {
  std::vector<std::string> lines = describe_verdict(subject.summary());
  if (subject.many() != nullptr) lines.push_back(subject.describe_typical());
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
std::string cause_list(const Subject& subject, const std::vector<Finding>& findings) {
  const Summary& summary = subject.summary();
  std::string html;
  std::size_t unlisted = subject.cause_count() + subject.stretch_count() + summary.spikes.size();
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
  if (const std::string hint = suggest_stacks(subject.stacks_advice()); !hint.empty()) {
    html += fmt::format(R"(<p class="note">{}</p>)", html_text(hint));
  }
  if (unlisted == 0) return html;
  return html +
         fmt::format(
             R"(<p class="note">And {} smaller finding{}: see <a href="#figures">all the figures</a>.</p>)",
             unlisted, unlisted == 1 ? "" : "s");
}

std::string time_sections(const Summary& summary) {
  const std::string cpu = section("Where the CPU's time goes",
                                  even_flame_chart(summary.capture) + scope_graphs(summary));
  const std::string gpu = section("Where the GPU's time goes", pass_graphs(summary));
  return (summary.verdict.limited_by == Limit::gpu ? gpu + cpu : cpu + gpu) +
         section("Counters", counter_graphs(summary));
}

/// A frame graph. In a folder, it says which run it is of.
std::string run_graph(const Subject& subject, const Summary& run, std::string_view role,
                      double top_ns, const std::vector<Finding>& findings) {
  const std::string name = subject.many() == nullptr
                               ? ""
                               : fmt::format(R"(<p class="note"><strong>{}</strong>, {}</p>)",
                                             html_text(run.capture.path), role);
  return name + frame_graph(run, top_ns, findings);
}

/// The findings, and what shows them. Runs of a folder are read again for it, one at a time.
class Evidence {
 public:
  /// Its frame graphs share a scale, which reaches at least `top_ns`.
  Evidence(const Subject& subject, double top_ns)
      : subject_(subject),
        top_ns_(top_ns),
        findings_(findings_of(subject, subject.typical(), subject.summary())),
        charts_(findings_.size()) {
    std::set<std::size_t> others;
    for (const Finding& finding : findings_) others.insert(finding.run);
    others.erase(subject.typical());
    for (const std::size_t run : others) {
      subject.visit(run, [&](const Summary& summary) {
        const std::vector<Finding> findings = findings_of(subject, run, summary);
        add_charts(summary.capture, findings);
        if (run != findings_.front().run) return;
        top_ns_ = std::max(top_ns_, frame_graph_top_ns(summary));
        graphs_ = run_graph(subject, summary, "where number 1 is at its worst", top_ns_, findings);
      });
    }
    add_charts(subject.summary().capture, findings_);
    graphs_ += run_graph(subject, subject.summary(), "the typical run", top_ns_, findings_);
  }

  const std::vector<Finding>& findings() const { return findings_; }
  double top_ns() const { return top_ns_; }
  const std::string& graphs() const { return graphs_; }

  /// The timelines of the causes, then where the time goes, then the timelines that are folded.
  std::string sections() const {
    std::string html;
    std::string more;
    for (std::size_t i = 0; i < findings_.size(); ++i) {
      const Finding& finding = findings_[i];
      // Where nothing went wrong, the slowest frame still shows what a frame is made of.
      if (finding.number > 0 || i == 0) {
        html += fmt::format(R"(<section class="finding" id="{}"><h2>{}</h2>{}</section>)",
                            finding.id(), label_of(finding), charts_[i]);
      } else {
        more += fmt::format(R"(<details><summary>{}</summary><div id="{}">{}</div></details>)",
                            label_of(finding), finding.id(), charts_[i]);
      }
    }
    if (subject_.many() != nullptr) {
      html += fmt::format(R"(<h2 class="part">The typical run, {}</h2>)",
                          html_text(subject_.summary().capture.path));
    }
    return html + time_sections(subject_.summary()) + section("Other slow frames", more);
  }

 private:
  void add_charts(const Capture& capture, const std::vector<Finding>& findings) {
    for (std::size_t i = 0; i < findings.size(); ++i) {
      if (!findings[i].is_here()) continue;
      if (subject_.many() != nullptr && findings[i].kind == Finding::Kind::hitches)
        charts_[i] = fmt::format("<p>Its worst frame is in {}.</p>", html_text(capture.path));
      charts_[i] += frame_chart(capture, findings[i]) + flame_chart(capture, findings[i]);
    }
  }

  const Subject& subject_;
  double top_ns_;
  std::vector<Finding> findings_;
  std::vector<std::string> charts_;  ///< For each of them.
  std::string graphs_;
};

std::string figures_section(const Subject& subject) {
  const Summary& summary = subject.summary();
  return section("All the figures",
                 folded_tables({cause_table(subject, most_rows), spike_table(summary, most_rows),
                                slow_stretch_table(subject), stack_table(summary, 8),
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
<p>Headroom is how far the CPU's or the GPU's time could grow before it fills the frame. A thread that
is blocked waits for something, such as a file or a lock, and one that is running does not.</p>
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

std::string to_html(const Subject& subject) {
  const Evidence evidence(subject, frame_graph_top_ns(subject.summary()));
  std::string body = headline(
      title_of(subject), subject.is_partial(), subject.hitch_count() + subject.stretch_count() > 0,
      verdict_html(subject) + cause_list(subject, evidence.findings()) + tiles(subject));
  body += warnings_section(subject.warnings(), subject.many() != nullptr);
  body += table_sections({run_table(subject, most_rows)});
  body += "<section>" + evidence.graphs() + "</section>\n";
  body += evidence.sections() + figures_section(subject) + glossary();
  return page(subject.path(), source_line(subject, {}) + body + capture_line(subject));
}

std::string to_html(const Comparison& comparison, const Subject& base, const Subject& changed) {
  std::string body = headline(describe_outcome(comparison), comparison.partial,
                              comparison.regressed() || comparison.gate != Gate::passed,
                              each_as("p", describe_comparison(comparison)));
  body += warnings_section(comparison.warnings, true);
  const auto changes = [&comparison](Measure measure) {
    return change_table(comparison, measure, most_rows);
  };
  body += table_sections({changes(Measure::check)});

  const double top_ns =
      std::max(frame_graph_top_ns(base.summary()), frame_graph_top_ns(changed.summary()));
  const Evidence evidence(changed, top_ns);
  body += section("Base: " + title_of(base),
                  verdict_html(base) + table_html(cause_table(base, 5)) +
                      each_as("p", describe_slow_stretches(base, 2)) + tiles(base) +
                      run_graph(base, base.summary(), "the typical run", evidence.top_ns(), {}) +
                      capture_line(base));
  body += section("New: " + title_of(changed),
                  verdict_html(changed) + cause_list(changed, evidence.findings()) +
                      tiles(changed) + evidence.graphs() + capture_line(changed));
  body += table_sections({run_table(base, most_rows), run_table(changed, most_rows)});
  body += table_sections({changes(Measure::scope), changes(Measure::pass), changes(Measure::phase),
                          changes(Measure::detail), changes(Measure::counter)});
  const bool has_folder = base.many() != nullptr || changed.many() != nullptr;
  body += section(has_folder ? "Frame times of the typical runs" : "Frame times",
                  distribution_chart({&base.summary(), &changed.summary()}));
  body += fmt::format(R"(<h2 class="part">The new {}</h2>)",
                      changed.many() != nullptr ? "runs" : "capture");
  body += evidence.sections() + figures_section(changed) + glossary();
  return page(base.path() + " and " + changed.path(), body);
}

}  // namespace frameledger::analysis
