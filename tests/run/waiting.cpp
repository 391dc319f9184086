// How long a run waits, what it says meanwhile, and when it kills.
#include "run/helpers.hpp"
#include "run/watch.hpp"

using frameledger::run::Watch;
using Expiry = Watch::Expiry;

TEST_CASE("on a terminal a live program is waited for, however long it loads") {
  CHECK(Watch(std::nullopt, true).check(1e6, 0) == Expiry::none);
}

TEST_CASE("off a terminal a run gives up ten minutes after the last frame") {
  Watch watch(std::nullopt, false);
  CHECK(watch.check(599, 0) == Expiry::none);
  CHECK(watch.check(599.5, 1) == Expiry::none);
  CHECK(watch.check(1199, 1) == Expiry::none);
  CHECK(watch.check(1200, 1) == Expiry::no_frames);
}

TEST_CASE("a watch that was given is the only limit") {
  Watch watch(1000, false);
  CHECK(watch.check(999, 0) == Expiry::none);
  CHECK(watch.check(1000, 2) == Expiry::limit);
}

TEST_CASE("what outlives the program gets 5 s if idle, and a minute if it may be the game") {
  const auto waited = [](bool game_is_due, double cores) {
    Watch watch(std::nullopt, true);
    int seconds = 0;
    while (watch.check(100 + seconds, 0, {{game_is_due, cores * seconds}}) == Expiry::none)
      ++seconds;
    return seconds;
  };
  CHECK(waited(false, 0.001) == 5);
  CHECK(waited(false, 0.5) == 60);
  CHECK(waited(true, 0) == 60);
}

TEST_CASE("a watch with less than 15 s to spare is refused") {
  const ProcessResult result = Workplace().run({"--seconds", "10", "--watch", "24", "--", "true"});
  CHECK(result.status == 2);
  CHECK_THAT(result.err, contains("at least 25"));
}

TEST_CASE("the watch ends a program that hangs or loads, and kills one that will not end") {
  // Side by side, since each takes the shortest watch that there is.
  const Workplace hangs, loads, crawls, stays;
  const auto watched = [](const char* warmup, const char* scenario, const char* count) {
    return Workplace::run_command({"--frames", "100", "--warmup", warmup, "--watch", "15", "--",
                                   null_program, scenario, count});
  };
  Process hanging(watched("0", "hang", "31"), hangs.options());
  Process loading(watched("120", "hang", "31"), loads.options());
  Process crawling(watched("1000", "slow", "1000"), crawls.options());
  Process staying(watched("0", "stubborn", "1000000"), stays.options());

  const ProcessResult hung = hanging.wait();
  CHECK(hung.status == 1);
  CHECK_THAT(hung.err, contains("--watch limit") && !contains("killing"));
  CHECK(hangs.read().frames() == 30);
  CHECK_THAT(loading.wait().err, contains("give a longer --watch") && !contains("--warmup"));
  CHECK_THAT(crawling.wait().err, contains("a smaller --warmup"));
  CHECK_THAT(staying.wait().err, contains("killing null-program") && contains("--watch ran out"));
  CHECK_FALSE(exists(pid_in(stays.read())));
}

TEST_CASE("a run says what it waits for, and goes on when that comes") {
  const Workplace place;
  Process run(Workplace::run_command(long_capture +
                                     script("until [ -e go ]; do sleep 0.1; done; \"$0\" hang 9")),
              place.options());
  REQUIRE(wait_for_note(run, "waiting for the program to start Vulkan. The run gives up after 10"));
  write_file(place / "go", "");
  REQUIRE(wait_for_note(run, "waiting for the next frame of null-program"));
  run.send_signal(SIGTERM);
  CHECK(run.wait().status == 0);
  CHECK(place.read().frames() == 8);
}

TEST_CASE("a program that takes its time to end is waited for") {
  const Workplace place;
  const ProcessResult result =
      place.run(no_warmup + Words{"--frames", "5"} +
                script("trap '' TERM; \"$0\" stubborn 2500; echo $? >status"));
  CHECK(result.status == 0);
  CHECK_THAT(result.err, contains("waiting for null-program") && contains("may be saving"));
  CHECK(read_file(place / "status") == "0\n");
}

TEST_CASE("only a second interrupt kills a program that will not end") {
  const Workplace place;
  Process run(Workplace::run_command(
                  no_warmup + Words{"--frames", "5", "--", null_program, "stubborn", "1000000"}),
              place.options());
  REQUIRE(wait_for_note(run, "press Ctrl-C twice"));
  const pid_t program = pid_in(place.read("game.tsv.partial", true));
  run.send_signal(SIGTERM);
  REQUIRE(wait_for_note(run, "press Ctrl-C again"));
  std::this_thread::sleep_for(std::chrono::milliseconds(300));  // or the two would count as one
  CHECK(exists(program));
  run.send_signal(SIGTERM);
  CHECK(run.wait().status == 0);
  CHECK_FALSE(exists(program));
  CHECK(place.read().frames() == 5);
}

TEST_CASE("a helper that outlives the program is named, and not waited for") {
  const bool ignores_request = GENERATE(false, true);
  const Workplace place;
  const ProcessResult result =
      place.run(long_capture + script(std::string(ignores_request ? "trap '' TERM; " : "") +
                                      "sleep 1000 & echo $! >helper; \"$0\" frames 31"));
  const pid_t helper = std::stoi(read_file(place / "helper"));
  CHECK(exists(helper) == ignores_request);
  if (exists(helper)) kill(helper, SIGKILL);
  CHECK(result.status == 0);
  CHECK_THAT(result.err, contains("the program has ended, and left sleep (pid"));
  CHECK((result.err.find("still runs") != std::string::npos) == ignores_request);
  CHECK(place.read().frames() == 30);
}
