// A program that is sampled behaves as if it were not.
#include "hammer.hpp"
#include "helpers.hpp"

namespace {

/// It is nearly always in a stall, and so nearly always being sampled.
const Words stalling = with_stacks + Words{"--stacks-rate", "1000", "--", stall_program, "running",
                                           "9999999",       "10",   "30", "0.1"};

pid_t program_of(const Workplace& place) {
  REQUIRE(place.wait_for_frames(20));
  const Capture capture = place.read("game.tsv.partial", true);
  return std::stoi(std::string(frameledger::analysis::note_field(capture.note("process"), "pid")));
}

std::string status_of(pid_t process, const std::string& key) {
  const std::string status = read_file("/proc/" + std::to_string(process) + "/status");
  const std::size_t at = status.find("\n" + key + ":\t");
  return at == std::string::npos ? "" : status.substr(at + key.size() + 3, 1);
}

bool makes_frames(const Workplace& place) {
  return place.wait_for_frames(place.read("game.tsv.partial", true).frames() + 20);
}

}  // namespace

TEST_CASE("no call fails or falls short, and no signal, thread, child or exec is disturbed") {
  const std::string habit = GENERATE("block", "transfer", "signal", "thread", "fork", "dlopen",
                                     "exec", "thread-exec", "main-exit");
  const Hammered result = hammer(habit, 2000, 1);
  INFO(habit << ": " << result.program.err);
  CHECK(result.program.status == 0);
  CHECK(result.stops >= 20);
}

TEST_CASE("Ctrl-Z suspends the program and the run, and both go on afterwards") {
  const Workplace place;
  // A job of its own, as in a shell: the kernel ignores Ctrl-Z in an orphaned group.
  Process shell(Words{"bash", "-c", "set -m; \"$@\" & echo $!; wait -f $!", "bash"} +
                    Workplace::run_command(stalling),
                place.options());
  const pid_t program = program_of(place);
  const pid_t run = std::stoi(shell.out());
  for (int round = 0; round < 5; ++round) {
    kill(-run, SIGTSTP);
    CHECK(wait_until([&] { return status_of(program, "State") + status_of(run, "State") == "TT"; },
                     20));
    CHECK(status_of(program, "TracerPid") == "0");
    kill(-run, SIGCONT);
    CHECK(makes_frames(place));
  }
  // The program is not held up by a run that is suspended alone.
  kill(run, SIGTSTP);
  CHECK(wait_until([&] { return status_of(run, "State") == "T"; }, 20));
  CHECK(makes_frames(place));
  kill(run, SIGCONT);
  kill(run, SIGINT);
  REQUIRE(wait_until([&] { return status_of(run, "State").empty(); }));
  CHECK(!place.read().stacks.samples.empty());
}

TEST_CASE("when the run is killed, no thread stays stopped") {
  const int attempt = GENERATE(range(0, 3));
  INFO(attempt);
  const Workplace place;
  Process run(Workplace::run_command(with_stacks + Words{"--stacks-rate", "1000", "--", "env",
                                                         "--ignore-signal=TERM", stall_program,
                                                         "running", "9999999", "10", "30", "0.1"}),
              place.options());
  const pid_t program = program_of(place);
  // If it can be caught, at a moment when the thread is held.
  for (int look = 0; look < 20'000 && status_of(program, "State") != "t"; ++look) continue;
  run.send_signal(SIGKILL);
  run.wait();
  CHECK(makes_frames(place));
  CHECK(status_of(program, "TracerPid") == "0");
  kill(program, SIGKILL);
}

TEST_CASE("a debugger can run the program, and the capture counts the samples that it cost") {
  const Workplace place;
  const ProcessResult result = place.run(
      with_stacks + Words{"--", "gdb", "-nx", "-batch", "-iex", "set debuginfod enabled off", "-ex",
                          "run", "--args", stall_program, "running", "115", "20", "60", "0.3"});
  INFO(result.err);
  CHECK(result.status == 0);
  CHECK_THAT(result.out, contains("exited normally"));
  CHECK(place.read().counter("stack_samples_dropped") > 0);
}

TEST_CASE("a debugger can attach in the middle of a run, and sampling goes on after it") {
  const Workplace place;
  Process run(Workplace::run_command(with_stacks + Words{"--", stall_program, "running", "9999999",
                                                         "20", "60", "0.3", "1"}),
              place.options());
  const pid_t program = program_of(place);
  // It is refused while the thread is held for a sample.
  CHECK(wait_until([&] {
    return run_program({"gdb", "-nx", "-batch", "--readnever", "-iex", "set debuginfod enabled off",
                        "-p", std::to_string(program), "-ex", "stepi"})
               .out.find("detached") != std::string::npos;
  }));
  const std::size_t frames = place.read("game.tsv.partial", true).frames();
  CHECK(place.wait_for_frames(frames + 200));
  run.send_signal(SIGINT);
  CHECK(run.wait().status == 0);
  const Capture capture = place.read();
  REQUIRE(!capture.stacks.samples.empty());
  CHECK(capture.stacks.samples.back().row > frames + 100);
}

TEST_CASE("a program that calls exec in a slow frame keeps its exit status, and is left alone") {
  const Workplace place;
  const ProcessResult result =
      place.run(with_stacks + Words{"--", stall_program, "exec", "999", "200", "0", "2"});
  CHECK_THAT(result.err, contains("exited with status 7"));
  for (const auto& thread : place.read("game.tsv", true).stacks.threads) CHECK(thread.name != "sh");
}

TEST_CASE("where tracing is refused, the run says why and captures without stacks") {
  const Workplace place;
  const ProcessResult result =
      run_program(Words{BUILD_FOLDER "/bin/refuse-ptrace"} +
                      Workplace::run_command(with_stacks + stalls("running")),
                  place.options());
  CHECK(result.status == 0);
  CHECK_THAT(result.err, contains("no stacks: this system refuses ptrace"));
  CHECK_THAT(result.out, !contains("run --stacks"));
  CHECK(place.read().frames() > 200);
  CHECK(place.read().note("stacks").starts_with("none: "));
}

TEST_CASE("a process that the run did not start is never traced") {
  const Workplace place;
  // The test starts the program, with the environment that the run gave to its own child.
  Process run(Workplace::run_command({"--stacks", "--warmup", "10", "--frames", "150", "--", "sh",
                                      "-c", "export -p >new; mv new environment; exec sleep 100"}),
              place.options());
  REQUIRE(wait_until([&] { return std::filesystem::exists(place / "environment"); }));
  const Process program(
      {"sh", "-c", ". ./environment; exec \"$0\" running 99999 20 30 0.3", stall_program},
      place.options());
  CHECK_THAT(run.wait().err, contains("was not started by this run"));
  CHECK(place.read().stacks.samples.empty());
}
