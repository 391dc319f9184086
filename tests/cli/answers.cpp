// The answer comes first: in the terminal, for a folder of runs, and in a pull request.
#include <nlohmann/json.hpp>

#include "games.hpp"

namespace {

/// A game whose scope `name` stalls every `every` frames, or never.
std::string game(double ms, const std::string& name = "load", std::size_t every = 0) {
  TimelineText text;
  for (std::size_t row = 1; row <= 400; ++row) {
    const double work = ms + (every > 0 && row % every == 0 ? 30 : 0);
    text.add({.prepare = work, .present = 0.1, .gpu = 2, .spans = {{"sky", 1}}},
             {{"update", 0, work}, {name, 0, work - 1, 2}});
  }
  return text.text();
}

}  // namespace

TEST_CASE("one screen has the gates, the verdict, the causes and the time, in that order") {
  const Workspace here;
  write_file(here / "game.tsv", game(10, "load", 50));
  const ProcessResult brief = here.shell("fl analyze game.tsv --budget sky=2 --budget load=12");
  INFO(brief.out);
  CHECK(brief.status == 3);
  CHECK(lines_in(brief.out) <= 24);
  std::size_t at = 0;
  for (const char* part :
       {"OVER BUDGET: load p99 is 39 ms, against 12", "Within budget: sky",
        "VERDICT: Limited by the CPU", "8 hitches, +30 ms each, every 50 frames: update > load",
        "Scopes, mean ms of self time: load 9.60", "GPU passes, mean ms: sky 1.00", "--full"}) {
    at = brief.out.find(part, at);
    REQUIRE(at != std::string::npos);
  }
  CHECK_THAT(brief.out, !contains("Lows are") && !contains("PHASES"));
  CHECK_THAT(here.shell("fl analyze game.tsv --full").out,
             contains("VERDICT") && contains("Lows are") && contains("SCOPES"));
  const ProcessResult compared = here.shell("fl compare base.tsv slow.tsv --fail-over 2");
  CHECK_THAT(compared.out, Catch::StartsWith("Regressed\n  The gate of 2% tripped."));
  CHECK(lines_in(compared.out) <= 12);
}

TEST_CASE("a folder has the causes of all its runs, and each run must keep a budget") {
  const Workspace here;
  add_runs(here, "runs", {game(10), game(11, "save", 100), game(10.5)});
  const nlohmann::json all = nlohmann::json::parse(here.shell("fl analyze runs --json").out);
  CHECK(all["frames"] == 1200);
  CHECK(all["runs"].size() == 3);
  CHECK(all["typical_run"] == "runs/3.tsv");
  CHECK(all["hitch_causes"].at(0)["name"] == "save");
  CHECK(all["hitch_causes"][0]["worst_run"] == "runs/2.tsv");
  CHECK(here.shell("fl analyze runs --budget update:mean=12").status == 0);
  const ProcessResult over = here.shell("fl analyze runs --budget update:mean=11");
  CHECK(over.status == 3);
  CHECK_THAT(unwrapped(over.out), contains("in runs/2.tsv (1 of 3 runs are over)") &&
                                      contains("update > save (in 1 of 3 runs)"));
  CHECK(here.shell("fl analyze runs --budget load=99").status == 0);
  CHECK(here.shell("fl analyze runs --budget save:max=20").status == 3);
  CHECK_THAT(here.shell("fl analyze runs --budget sound=99").err,
             contains("runs/1.tsv: nothing called 'sound'"));

  add_runs(here, "slow", {game(12), game(12.1), game(12.2)});
  CHECK_THAT(here.shell("fl report runs -o -").out,
             contains("Runs in runs") && contains("update &gt; save"));
  CHECK_THAT(here.shell("fl report runs slow -o -").out,
             contains("Runs in runs") && contains("Runs in slow"));
}

TEST_CASE("a limit may be set for one pass or scope") {
  const Workspace here;
  write_file(here / "a.tsv", game(10));
  write_file(here / "b.tsv", game(11));
  CHECK(here.shell("fl compare a.tsv b.tsv --fail-over sky=0").status == 0);
  CHECK(here.shell("fl compare --fail-over 20 --fail-over load=5 a.tsv b.tsv").status == 3);
  CHECK(here.shell("fl compare a.tsv b.tsv --fail-over fog=5").status == 1);
  CHECK(here.shell("fl compare a.tsv b.tsv --fail-over load=much").status == 2);
}

TEST_CASE("a comment has at most 20 lines in view, and names stay text") {
  const Workspace here;
  const std::string name = "<img src=x>|[a](http://b)*@everyone#12`www.c_";
  write_file(here / "a.tsv", game(10, name));
  write_file(here / "b.tsv", game(11, name, 50));
  std::string budgets;
  for (int i = 0; i < 30; ++i) budgets += fmt::format(" --budget interval={}", i);
  for (const std::string& command :
       {"analyze b.tsv" + budgets, std::string("compare a.tsv b.tsv --fail-over 2")}) {
    const ProcessResult result = here.shell("fl " + command + " --markdown");
    INFO(result.out);
    CHECK(result.status == 3);
    CHECK(lines_in(result.out.substr(0, result.out.find("</summary>"))) < 20);
    CHECK_THAT(result.out, Catch::EndsWith("</details>\n") && !contains("<img") &&
                               !contains("@everyone") && !contains("http://"));
    write_file(here / "comment.md", result.out);
    const ProcessResult html =
        here.shell("cmark-gfm --unsafe -e table -e autolink -e strikethrough comment.md");
    REQUIRE(html.status == 0);
    CHECK_THAT(html.out, contains("<table>") && !contains("<img") && !contains("<a ") &&
                             !contains("<em>") && !contains("<code>"));
    CHECK_THAT(replaced(html.out, "\xE2\x80\x8B", ""),
               contains("&lt;img src=x&gt;|[a](http://b)*@everyone#12`www.c_"));
  }
}
