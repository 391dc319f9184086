// The program as users run it: statuses, streams and files.
#include "cli/workspace.hpp"

TEST_CASE("analyze prints a summary, or JSON and nothing else") {
  const Workspace here;
  const ProcessResult text =
      here.shell("fl analyze base.tsv --expect-build abc --refresh-hz 59.94 --full");
  CHECK(text.status == 0);
  CHECK(text.err.empty());
  for (const char* part :
       {"300 frames in 3.00 s, 100.00 fps", "VERDICT: Limited by the CPU", "PHASES", "PASSES",
        "sky", "59.94 Hz", "HITCHES", "SLOWEST FRAMES", "WINDOWS"}) {
    CHECK_THAT(text.out, contains(part));
  }
  const ProcessResult json = here.shell("cat base.tsv | fl analyze - --json");
  CHECK((json.out.starts_with("{\n") && json.out.ends_with("}\n")));
  CHECK_THAT(json.out, contains("\"frames\": 300"));
}

TEST_CASE("each outcome has its exit status, and each error says what to do") {
  const auto [line, status, message] = GENERATE(table<std::string, int, std::string>({
      {"fl analyze missing.tsv", 1, "missing.tsv: cannot open"},
      {"fl export . --format csv -o out", 1, "this is a folder"},
      {"cat '" KILLED_CAPTURE "' | fl analyze --partial -", 1, "Give its path"},
      {"fl analyze base.tsv --expect-build other", 1, "wrong build"},
      {"head -c 2000 base.tsv >cut.tsv; fl analyze cut.tsv", 1, "--partial"},
      {"fl analyze base.tsv >/dev/full", 1, "cannot write the output"},
      {"fl analyze base.tsv --budget nothing=1", 1, "Name one of: interval"},
      {"mkdir empty; fl compare base.tsv empty", 1, "holds no run"},
      {"fl report base.tsv -o no/page.html", 1, "Give -o another path"},
      {"fl", 2, "Usage"},
      {"fl analyse base.tsv", 2, "frameledger --help"},
      {"fl analyze", 2, "frameledger analyze --help"},
      {"fl analyze base.tsv --refresh-hz nan", 2, "give a number from 1 to 10000"},
      {"fl analyze base.tsv --refresh-hz 0", 2, "--refresh-hz"},
      {"fl analyze base.tsv --budget prepare", 2, "as in interval=16.7"},
      {"fl compare base.tsv slow.tsv --fail-over=-1", 2, "--fail-over"},
      {"fl export base.tsv --format xml -o out", 2, "trace"},
      {"fl export base.tsv --format csv -o ./base.tsv", 2, "is the capture itself"},
      {"fl export - --format csv -o base.tsv <base.tsv", 2, "is the capture itself"},
      {"printf 'ProcessID,FrameTime\\n1,5\\n2,5\\n' >two.csv; fl analyze two.csv", 2, "2 streams"},
      {"fl analyze --budget sky=1 --budget prepare=10 base.tsv", 0, ""},
      {"fl analyze --budget sky=1 --budget prepare=10 slow.tsv", 3, ""},
      {"fl compare base.tsv slow.tsv", 0, ""},
      {"fl compare base.tsv slow.tsv --fail-over 11", 0, ""},
      {"fl compare base.tsv slow.tsv --fail-over 9 --json", 3, ""},
  }));
  CAPTURE(line);
  const ProcessResult result = Workspace().shell(line);
  CHECK(result.status == status);
  CHECK_THAT(result.err, contains(message));
  CHECK(result.out.empty() != message.empty());
}

TEST_CASE("every command reads an import, and labels a partial capture") {
  const Workspace here;
  here.shell(
      "head -c 5000 base.tsv >cut.tsv; (echo fps,frametime; yes 100,10 | head -n 50) >log.csv");
  for (const std::string command :
       {"analyze FILE", "compare FILE FILE", "report FILE -o -", "report FILE FILE -o -",
        "export FILE --format csv -o -", "export FILE --format trace -o -"}) {
    CAPTURE(command);
    CHECK(here.shell("fl " + replaced(command, "FILE", "log.csv")).status == 0);
    const ProcessResult partial =
        here.shell("fl " + replaced(command, "FILE", "cut.tsv") + " --partial");
    CHECK(partial.status == 0);
    CHECK_THAT(partial.out + partial.err, contains("partial capture: the file is cut"));
  }
}

TEST_CASE("each side of a comparison may be a folder of runs") {
  const ProcessResult result = Workspace().shell(
      "mkdir a b; cp base.tsv a/1.tsv; cp base.tsv a/2.TSV; cp slow.tsv b/1.tsv; echo x "
      ">b/notes.txt\n"
      "fl compare a b");
  CHECK_THAT(result.out,
             contains("Regressed") && contains("and 1 more, 600 frames") && contains("prepare"));
}

TEST_CASE("a run in a folder that never finished is not passed over") {
  const Workspace here;
  here.shell("mkdir a; cp base.tsv a/1.tsv; cp '" KILLED_CAPTURE "' a/2.tsv.partial");
  const ProcessResult strict = here.shell("fl compare base.tsv a");
  CHECK(strict.status == 1);
  CHECK_THAT(strict.err, contains("2.tsv.partial: incomplete"));
  CHECK_THAT(here.shell("fl compare base.tsv a --partial").out,
             contains("(PARTIAL)") && contains("and 1 more"));
  CHECK(here.shell("fl report a/2.tsv --partial -o a/2.tsv.partial").status == 2);
}

TEST_CASE("a long export is whole") {
  const Workspace here;
  write_file(here / "long.tsv", CaptureText().add({.outside = 1, .prepare = 10}, 60'000).text());
  const ProcessResult result = here.shell(
      "fl export long.tsv --format trace -o out; fl export long.tsv --format trace -o - | cmp - "
      "out");
  CHECK(result.status == 0);
  CHECK(std::filesystem::file_size(here / "out") > 10'000'000);
}

TEST_CASE("a command that fails leaves the earlier output whole") {
  const Workspace here;
  const std::string earlier = here.shell("fl export slow.tsv --format trace -o - | tee out").out;
  CHECK(here.shell("fl export missing.tsv --format trace -o out").status == 1);
  CHECK(here.shell("trap '' XFSZ; ulimit -f 4; fl export base.tsv --format trace -o out").status ==
        1);
  CHECK(read_file(here / "out") == earlier);
  CHECK(here.shell("rm out; fl export base.tsv --format csv --table spans -o out; ls").out ==
        "base.tsv\nout\nscript\nslow.tsv\n");
  CHECK_THAT(read_file(here / "out"), contains("299,0,1,sky,"));
}

TEST_CASE("help has examples, and the version is the project's") {
  const Workspace here;
  for (const std::string command : {"", "analyze", "compare", "report", "export"}) {
    const ProcessResult help = here.shell("fl " + command + " --help");
    CHECK(help.status == 0);
    CHECK_THAT(help.out, contains("Examples:\n  frameledger " + command));
  }
  CHECK(here.shell("fl --version").out == "frameledger " FRAMELEDGER_VERSION "\n");
}

TEST_CASE("colour is for a terminal that wants it") {
  const Workspace here;
  const std::string analyze = " \"$TOOL\" analyze base.tsv";
  CHECK_THAT(here.on_terminal("TERM=xterm NO_COLOR=" + analyze), contains("\x1b[1m"));
  for (const std::string& line : {"TERM=xterm NO_COLOR=1" + analyze, "TERM=dumb" + analyze,
                                  "TERM=xterm NO_COLOR=" + analyze + " | cat"}) {
    CHECK_THAT(here.on_terminal(line), contains("VERDICT") && !contains("\x1b"));
  }
}

TEST_CASE("long work shows progress on a terminal only") {
  const Workspace here;
  write_file(here / "long.tsv", CaptureText().add({.prepare = 10}, 20'000).text());
  // The export is held up by its reader, after its first byte.
  const std::string line =
      "\"$TOOL\" export long.tsv --format trace -o - | (head -c 1; sleep 0.5; cat) >/dev/null";
  CHECK_THAT(here.on_terminal(line), contains("Writing") && contains("%"));
  CHECK(here.shell(line).err.empty());
}

TEST_CASE("input past a limit is refused in little memory and CPU time") {
  const auto [input, message] = GENERATE(table<std::string, std::string>({
      {"tr '\\0' x </dev/zero", "line is longer than the limit"},
      {"yes", "missing header"},
      {"echo '# frameledger 1'; yes '# note: x'", "notes are longer than the limit"},
      {"sed s/frames=300/frames=900000000/ base.tsv", "over the limit"},
      {"sed s/frames=300/frames=200000000/ base.tsv", "the row count is 300"},
      {"echo ProcessID,FrameTime; seq -f %.0f,5 1 9999999", "more streams than the limit"},
      {"echo fps,frametime; yes 1,1000", "more rows than the limit"},
  }));
  CAPTURE(input);
  // A sanitizer reserves far more than any cap, and a debug build is slow.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__) || !defined(NDEBUG)
  const std::string caps;
#else
  const std::string caps = "ulimit -v 1000000; ulimit -t 10; ";
#endif
  const ProcessResult result =
      Workspace().shell("(" + input + ") | (" + caps + "fl analyze /dev/stdin)");
  CHECK(result.status == 1);
  CHECK_THAT(result.err, contains(message));
}
