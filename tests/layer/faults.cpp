// Whatever goes wrong, the program runs on, and no earlier capture is lost.
#include <random>
#include <set>

#include "layer/harness.hpp"

TEST_CASE("short-lived and side-by-side instances leave no thread, and overwrite nothing") {
  const Workplace place;
  place.play("frames", 6);
  const std::string earlier = read_file(place / "game.tsv");
  place.play("short-lives", 0);
  CHECK(read_file(place / "game.tsv") == earlier);
  std::vector<std::size_t> frames;
  for (const Capture& capture : place.captures()) frames.push_back(capture.frames());
  CHECK(frames == std::vector<std::size_t>{5, 10, 20, 30});
}

TEST_CASE("the layer touches no memory that it should not, and leaks none") {
  const Workplace place;
  const Words scenario =
      GENERATE(Words{"short-lives"}, Words{"exit", "20"}, Words{"simultaneous", "40"});
  const Words valgrind = {"valgrind",
                          "-q",
                          "--error-exitcode=9",
                          "--leak-check=full",
                          "--show-leak-kinds=definite",
                          "--errors-for-leak-kinds=definite",
                          null_program};
  const ProcessResult result =
      run_program(valgrind + scenario, place.with_layer({"FRAMELEDGER_LAYER_GPU=passes"}));
  INFO(result.err);
  CHECK(result.status == 0);
  CHECK_FALSE(place.captures().empty());
}

TEST_CASE("exit with a device alive finishes the capture") {
  const Workplace place;
  place.play("exit", 51);
  CHECK(place.files() == Words{"game.tsv"});
  CHECK(place.read().frames() == 50);
}

TEST_CASE("exit while another thread presents finishes the capture") {
  const Workplace place;
  for (int round = 0; round < 10; ++round) place.play("exit-while-presenting", 20);
  const std::vector<Capture> captures = place.captures();
  CHECK(captures.size() == 10);
  CHECK(captures.front().frames() >= 19);
}

TEST_CASE("children of fork leave their parent's capture alone, and can make their own") {
  const Workplace place;
  place.play("forks", 501);
  const std::vector<Capture> captures = place.captures();
  REQUIRE(captures.size() == 2);
  CHECK(captures[0].frames() == 5);
  CHECK(captures[1].frames() == 500);
  CHECK(captures[0].note("process") != captures[1].note("process"));
}

TEST_CASE("programs that start together never write the same file") {
  const Workplace place;
  const std::string all = "for n in 11 12 13 14 15 16; do \"$0\" paced $n & done; wait";
  CHECK(run_program({"sh", "-c", all, null_program}, place.with_layer()).status == 0);
  std::size_t expected = 10;
  for (const Capture& capture : place.captures()) CHECK(capture.frames() == expected++);
  CHECK(expected == 16);
}

TEST_CASE("frames reach the file though no more follow, and a kill leaves them flagged") {
  const Workplace place;
  Process program({null_program, "hang", "31"}, place.with_layer());
  REQUIRE(place.wait_for_frames(30));
  program.send_signal(SIGKILL);
  program.wait();
  CHECK_THROWS_WITH(place.read("game.tsv.partial"), contains("--partial"));
  CHECK(place.read("game.tsv.partial", true).counter("incomplete") == 1);
}

TEST_CASE("a kill at any moment leaves only sound rows") {
  std::mt19937 random(5);
  for (int round = 0; round < 12; ++round) {
    const Workplace place;
    Process program({null_program, "frames", "30000"}, place.with_layer());
    REQUIRE(wait_until([&] { return !place.files().empty(); }));
    std::this_thread::sleep_for(std::chrono::microseconds(random() % 60'000));
    program.send_signal(SIGKILL);
    program.wait();
    const bool finished = std::filesystem::exists(place / "game.tsv");
    try {
      const Capture capture = place.read(finished ? "game.tsv" : "game.tsv.partial", !finished);
      CHECK(sum_of(capture, "present_calls") == std::int64_t(capture.frames()));
    } catch (const std::runtime_error& error) {
      CHECK(std::filesystem::file_size(place / "game.tsv.partial") < 66'000);  // no whole chunk
    }
  }
}

TEST_CASE("a disk that does not answer costs counted frames, and holds up no present") {
  const Workplace place;
  place.play("stuck-disk", 5001);
  const Capture capture = place.read();
  CHECK(capture.frames() == 2048);
  CHECK(capture.counter("overrun_frames") == 5000 - 2048);
}

TEST_CASE("a full disk ends the capture, and keeps what was written") {
  const Workplace place;
  CHECK_THAT(place.play("full-disk", 1500), contains("cannot write the file"));
  CHECK(place.files() == Words{"game.tsv.partial"});
}

TEST_CASE("a path that cannot be written is reported") {
  const Workplace place;
  CHECK_THAT(place.play("frames", 100, {"FRAMELEDGER_LAYER_OUTPUT=absent/game.tsv"}),
             contains("absent/game.tsv: cannot create the file"));
}

TEST_CASE("a program that ends during warmup leaves no file, and is told what to set") {
  const Workplace place;
  CHECK_THAT(place.play("frames", 10, {"FRAMELEDGER_LAYER_WARMUP=120"}),
             contains("ended during warmup. Set a smaller FRAMELEDGER_LAYER_WARMUP"));
  CHECK(place.files().empty());
}

TEST_CASE("a bad setting is reported, and the program runs with no capture") {
  const Workplace place;
  CHECK_THAT(place.play("frames", 10, {"FRAMELEDGER_LAYER_SECONDS=ten"}),
             contains("FRAMELEDGER_LAYER_SECONDS must be a number"));
  CHECK(place.files().empty());
}

TEST_CASE("the program's locale changes no number") {
  const ScratchFolder locales;
  REQUIRE(
      run_program({"localedef", "-i", "de_DE", "-f", "UTF-8", locales / "de_DE.UTF-8"}).status ==
      0);
  const Workplace place;
  place.play("german", 1501,
             {"LOCPATH=" + locales.path().string(), "FRAMELEDGER_LAYER_SECONDS=1234.5"});
  const std::string text = read_file(place / "game.tsv");
  CHECK_THAT(text, contains("seconds=1234.5 ") && contains("period_ns=0.5 ") &&
                       contains("# frames=1500 "));
  CHECK(text.find(',') == std::string::npos);
}

TEST_CASE("memory stays flat over an hour's frames") {
  const Workplace place;
  const ProcessResult result =
      run_program({null_program, "flat-memory", "216000"}, place.with_layer());
  REQUIRE(result.status == 0);
  CHECK(std::stol(result.out) < 200);  // KiB: under a byte a frame
}

TEST_CASE("the layer needs only the C runtime, and exports only the loader's entry point") {
  const std::string library = BUILD_FOLDER "/lib/libVkLayer_frameledger.so";
  const ProcessResult exported =
      run_program({"nm", "-D", "--defined-only", "--format=just-symbols", library});
  CHECK(exported.out == "vkNegotiateLoaderLayerInterfaceVersion\n");

  std::istringstream headers(run_program({"objdump", "-p", library}).out);
  std::set<std::string> needed;
  for (std::string word; headers >> word;) {
    if (word == "NEEDED" && headers >> word && !word.starts_with("ld-")) {
      needed.insert(word.substr(0, word.find('.')));
    }
  }
  for (const char* part : {"libm", "libpthread", "libdl", "libasan", "libubsan", "libtsan"})
    needed.erase(part);
  CHECK(needed == std::set<std::string>{"libc"});
}

TEST_CASE("a host's own fmt and C++ runtime never stand in for the layer's") {
  const Workplace place;
  const ProcessResult result = run_program({BUILD_FOLDER "/bin/clashing-program"},
                                           place.with_layer({"FRAMELEDGER_LAYER_GPU=passes"}));
  INFO(result.err);
  CHECK(result.status == 0);
  CHECK(pass_of(place.read(), "frame").row.size() == 20);
}
