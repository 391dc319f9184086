// `frameledger run`, over the null driver.
#include "run/helpers.hpp"

TEST_CASE("it captures the time asked for, prints the summary and ends the program") {
  const Workplace place;
  write_file(place / "game.tsv", earlier_capture);
  const ProcessResult result =
      place.run(Words{"--seconds", "0.3", "--warmup", "5"} + endless,
                {"FRAMELEDGER_LAYER_DISABLE=1", "FRAMELEDGER_LAYER_FRAMES=2"});
  INFO(result.err);
  CHECK(result.status == 0);
  CHECK(result.err.empty());
  CHECK(place.files() == Words{"game.tsv"});
  const Capture capture = place.read();
  CHECK(result.out == run_program({tool, "analyze", "game.tsv"}, place.options()).out);
  CHECK(capture.elapsed_ns() >= 3e8);
  CHECK(capture.elapsed_ns() - double(capture.interval_ns()[capture.frames() - 1]) < 3e8);
  CHECK(pass_of(capture, "frame").row.size() == capture.frames());
  CHECK_FALSE(exists(pid_in(capture)));
}

TEST_CASE("the program gets its arguments as they were typed") {
  const ProcessResult result =
      Workplace().run({"--", "printf", "<%s>", "[a,b]", "", "[]", "--", "-o", "analyze"});
  CHECK(result.out == "<[a,b]><><[]><--><-o><analyze>");
}

TEST_CASE("--no-gpu leaves submissions untouched") {
  const Workplace place;
  CHECK(place
            .run(no_warmup + Words{"--frames", "9", "--no-gpu"} + endless,
                 {"NULL_DRIVER_NO_QUERIES=1"})
            .status == 0);
  CHECK(place.read().frames() == 9);
}

TEST_CASE("a program that ends early gives a shorter, valid capture") {
  const Workplace place;
  const std::string scenario = GENERATE("frames", "exit", "quick-exit", "exit-3");
  const ProcessResult result = place.run(long_capture + Words{"--", null_program, scenario, "31"});
  CHECK(result.status == (scenario == "exit-3" ? 1 : 0));
  CHECK_THAT(result.err, contains("shorter than was asked for"));
  CHECK(place.read().frames() == 30);
}

TEST_CASE("a program that is killed leaves its frames, and the earlier capture is kept") {
  const Workplace place;
  write_file(place / "game.tsv", earlier_capture);
  const Words program =
      GENERATE(Words{"--", null_program, "hang", "31"}, script("\"$0\" hang 31; true"));
  Process run(Workplace::run_command(long_capture + program), place.options());
  REQUIRE(place.wait_for_frames(30));
  kill(pid_in(place.read("game.tsv.partial", true)), SIGKILL);
  const ProcessResult result = run.wait();
  CHECK(result.status == 1);
  CHECK_THAT(result.err, contains("analyze --partial"));
  CHECK(place.files() == Words{"game.tsv", "game.tsv.1"});
  CHECK(read_file(place / "game.tsv.1") == earlier_capture);
  CHECK_THROWS_WITH(place.read(), contains("incomplete"));
  CHECK(place.read("game.tsv", true).frames() == 30);
}

TEST_CASE("Ctrl-C keeps what was captured") {
  const Workplace place;
  // A terminal sends it to the whole group.
  const bool to_group = GENERATE(false, true);
  Process run(Words{"setsid", "env", "--default-signal=INT"} +
                  Workplace::run_command(long_capture + endless),
              place.options());
  REQUIRE(place.wait_for_frames(10));
  kill(to_group ? -run.pid() : run.pid(), SIGINT);
  const ProcessResult result = run.wait();
  CHECK(result.status == 0);
  CHECK_THAT(result.err, contains("interrupted"));
  CHECK(place.read().frames() >= 10);
  CHECK_FALSE(exists(pid_in(place.read())));
}

TEST_CASE("no process is left, though one left the session") {
  const Workplace place;
  const ProcessResult result =
      place.run(no_warmup + Words{"--frames", "5"} +
                script("setsid sleep 200 & echo $! >helper; \"$0\" paced 1000000"));
  CHECK(result.status == 0);
  CHECK_FALSE(exists(pid_in(place.read())));
  CHECK_FALSE(exists(std::stoi(read_file(place / "helper"))));
}

TEST_CASE("a process that it did not start is left alone") {
  const Workplace place;
  const Words shell = {"sh", "-c", "sleep 200 & echo $! >stranger; exec \"$@\"", "sh"};
  const Words program = {"--", null_program, "frames", "10"};
  CHECK(
      run_program(shell + Workplace::run_command(long_capture + program), place.options()).status ==
      0);
  const pid_t stranger = std::stoi(read_file(place / "stranger"));
  REQUIRE(exists(stranger));
  kill(stranger, SIGKILL);
}

TEST_CASE("if it is killed itself, the program goes too, and the next run keeps its frames") {
  const Workplace place;
  Process run(Workplace::run_command(long_capture + endless), place.options());
  REQUIRE(place.wait_for_frames(10));
  run.send_signal(SIGKILL);
  const pid_t program = pid_in(place.read("game.tsv.partial", true));
  REQUIRE(wait_until([&] { return !exists(program); }));
  CHECK(place.run(no_warmup + Words{"--frames", "3"} + endless).status == 0);
  CHECK(place.read().frames() == 3);
  CHECK(place.read("game.tsv.partial.1", true).frames() >= 10);
}

TEST_CASE("a run clears away the folders of killed runs, but not of those that still record") {
  const Workplace place;
  const auto run_folders = [&place] {
    const std::filesystem::recursive_directory_iterator files(place.runtime_folder());
    return std::count_if(begin(files), end(files), [](const auto& file) {
      return file.path().filename().native().starts_with("run-");
    });
  };
  const Words another =
      Words{tool, "run", "--concurrent", "-o", "other.tsv", "--frames", "3"} + no_warmup + endless;
  Process run(Workplace::run_command(long_capture + endless), place.options());
  REQUIRE(place.wait_for_frames(10));
  REQUIRE(run_program(another, place.options()).status == 0);
  CHECK(run_folders() == 1);
  run.send_signal(SIGKILL);
  run.wait();
  REQUIRE(run_program(another, place.options()).status == 0);
  CHECK(run_folders() == 0);
}

TEST_CASE("a program that cannot be started leaves an earlier partial file under its name") {
  const Workplace place;
  write_file(place / "game.tsv.partial", "earlier");
  CHECK(place.run({"--", "./absent"}).status == 1);
  CHECK(place.files() == Words{"game.tsv.partial"});
}

TEST_CASE("a launcher's frames are never passed off as the game's") {
  const Workplace place;
  const ProcessResult result =
      place.run(long_capture + script("\"$0\" frames 30; cd /; (sleep 0.3; \"$0\" frames 300) &"));
  CHECK(result.status == 0);
  CHECK(place.read().frames() == 299);
  const std::vector<Capture> captures = place.captures();
  REQUIRE(captures.size() == 2);
  CHECK(captures[0].frames() == 29);
  const std::string name = "game.null-program-" + std::to_string(pid_in(captures[0])) + ".tsv";
  CHECK(captures[0].path == place / name);
  CHECK_THAT(result.err, contains(name));
  CHECK(captures[0].note("side_stream_of") == "game.tsv");
  CHECK(captures[1].note("side_stream_of").empty());
}

TEST_CASE("--process picks the program") {
  const Workplace place;
  std::filesystem::create_symlink(null_program, place / "game");
  const Words both = script("\"$0\" frames 300; ./game frames 30");
  CHECK_THAT(place.run(Words{"--process", "gmae"} + both).err,
             contains("one of: game, null-program"));
  CHECK(place.run(long_capture + Words{"--process", "game"} + both).status == 0);
  CHECK(place.files() == Words{"game", "game.tsv"});
  CHECK(place.read().frames() == 29);
}

TEST_CASE("a slower window gets its frames too") {
  const Workplace place;
  CHECK(
      place.run(no_warmup + Words{"--frames", "200", "--", null_program, "two-windows", "1000000"})
          .status == 0);
  const std::vector<Capture> captures = place.captures();
  REQUIRE(captures.size() == 2);
  CHECK(captures[0].frames() == 200);
}

TEST_CASE("a full disk fails the run, and loses no earlier capture") {
  const Workplace place;
  write_file(place / "game.tsv", earlier_capture);
  const ProcessResult result =
      place.run(long_capture + Words{"--", null_program, "full-disk", "1000000"});
  CHECK(result.status == 1);
  CHECK_THAT(result.err, contains("cannot write the file"));
  const bool had_frames = std::filesystem::exists(place / "game.tsv.1");
  CHECK(read_file(place / (had_frames ? "game.tsv.1" : "game.tsv")) == earlier_capture);
}

TEST_CASE("--expect-build goes by the executable's build ID") {
  const Workplace place;
  const Words request = no_warmup + Words{"--frames", "5", "--expect-build"};
  CHECK(place.run(request + Words{"feed0123"} + endless).status == 0);
  const std::string earlier = read_file(place / "game.tsv");
  const ProcessResult result = place.run(request + Words{"feed"} + endless);
  CHECK(result.status == 1);
  CHECK_THAT(result.err, contains("wrong build") && contains("feed0123"));
  CHECK(read_file(place / "game.tsv") == earlier);
}

TEST_CASE("it refuses to start beside another run, unless told otherwise") {
  const Workplace place;
  Process first(Workplace::run_command(long_capture + endless), place.options());
  REQUIRE(place.wait_for_frames(1));
  const Words second = Words{tool, "run", "--frames", "5", "-o"};
  const auto beside = [&](const Words& words) {
    return run_program(second + words + endless, place.options());
  };
  CHECK_THAT(beside({"other.tsv"}).err, contains("--concurrent"));
  CHECK_THAT(beside({"game.tsv", "--concurrent"}).err, contains("Give -o another path"));
  CHECK(beside({"other.tsv", "--concurrent"}).status == 0);
}

TEST_CASE("a busy machine is noted in the capture") {
  std::vector<std::jthread> load(std::thread::hardware_concurrency());
  for (std::jthread& thread : load) {
    thread = std::jthread([](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
      }
    });
  }
  const Workplace place;
  REQUIRE(place.run(no_warmup + Words{"--seconds", "0.5"} + endless).status == 0);
  CHECK(place.read().note("warning").starts_with("the machine was busy"));
}

TEST_CASE("a terminal shows warmup and progress") {
  const Workplace place;
  const std::string command =
      tool + " run -o game.tsv --warmup 10 --frames 10 -- " + null_program + " slow 1000";
  const ProcessResult result =
      run_program({"script", "-qec", command, "/dev/null"}, place.options());
  CHECK(result.status == 0);
  CHECK_THAT(result.out, contains("\rWarming up: ") && contains("\rCapturing: "));
}

TEST_CASE("wrong usage is refused before anything starts") {
  const Workplace place;
  const Words wrong =
      GENERATE(Words{"--seconds", "0"}, Words{"--seconds", "nan"}, Words{"--frames", "1.5"},
               Words{"--frames", "5", "--seconds", "1"}, Words{"--no-gpu", "--passes"},
               Words{"--pass-budget", "0"}, Words{"--passes", "--gpu-one-in", "2"},
               Words{"--gpu-one-in", "33"}, Words{"--warmup", "-1"}, Words{"--frame-end", "draw"});
  CHECK(place.run(wrong + Words{"--", "touch", "started"}).status == 2);
  CHECK(place.run({}).status == 2);
  const Words nowhere = {tool, "run", "-o", "absent/game.tsv", "--", "touch", "started"};
  CHECK(run_program(nowhere, place.options()).status == 1);
  CHECK(place.files().empty());
}
