// Stalls that are planted in an optimised program are traced to their functions.
#include <netinet/in.h>
#include <poll.h>

#include <nlohmann/json.hpp>

#include "helpers.hpp"
#include "layer/beacon.hpp"

using frameledger::analysis::Cause;

namespace {

/// On a busy machine the sampler itself can miss a stall.
constexpr std::size_t most_of_ten = 6;

bool has(const Cause& cause, std::string_view caller) {
  return std::count(cause.path.begin(), cause.path.end(), caller) != 0;
}

}  // namespace

TEST_CASE("a stall is traced to its function, with its line and all its callers") {
  const auto [kind, state] = GENERATE(table<std::string, Cause::State>({
      {"running", Cause::State::running},
      {"sleeping", Cause::State::blocked},
      {"inlined", Cause::State::running},
      {"allocating", Cause::State::running},
      {"in_two", Cause::State::running},
      {"with_alloca", Cause::State::blocked},
  }));
  INFO(kind);
  const Capture capture = capture_of(Workplace(), stalls(kind));
  const std::vector<Cause> causes = functions_blamed(capture)["stall_" + kind];
  REQUIRE(causes.size() >= most_of_ten);
  const Cause& cause = causes.back();
  CHECK(cause.state == state);
  CHECK(cause.thread == "stall-program");
  CHECK(cause.source->function->file.ends_with("stall_program.cpp"));
  CHECK(cause.source->line > 30);
  CHECK(has(cause, "main"));
  CHECK(has(cause, "call_inlined") == (kind == "inlined"));
  CHECK(has(cause, "call_with_alloca") == (kind == "with_alloca"));
}

TEST_CASE("a wait is followed to the thread whose work ended it, and not to a busy bystander") {
  const std::string kind = GENERATE("worker", "sleeping_worker", "spun_for", "timed_wait");
  INFO(kind);
  // Long stalls, since on a busy machine each look at three running threads takes tens of ms.
  const Capture capture = capture_of(
      Workplace(), {"--", stall_program, kind, "135", "20", "300", "0.3"}, {"BYSTANDER=1"});
  auto blamed = functions_blamed(capture);
  CHECK(!blamed.contains("bystander"));
  const std::vector<Cause>& causes = blamed["stall_" + kind];
  REQUIRE(causes.size() >= most_of_ten / 2);
  CHECK(causes.back().is_waited_for == (kind != "timed_wait"));
  CHECK(causes.back().thread == (kind == "timed_wait" ? "stall-program" : "loader"));
}

TEST_CASE("a library that is loaded in the middle of a stall is named at once") {
  const Capture capture = capture_of(Workplace(), stalls("late_library"));
  auto blamed = functions_blamed(capture);
  CHECK(blamed["stall_first"].size() + blamed["stall_second"].size() >= most_of_ten);
}

TEST_CASE("a program whose first thread has ended still has stacks") {
  const Capture capture = capture_of(Workplace(), stalls("sleeping"), {"MAIN_ENDS=1"});
  CHECK(functions_blamed(capture)["stall_sleeping"].size() >= most_of_ten);
}

TEST_CASE("a run until exit has stacks, and lets go of the symbols of each program that ends") {
  const Workplace place;
  Process run(
      Workplace::run_command(
          {"--stacks", "--until-exit", "--warmup", "10", "--", "sh", "-c",
           "\"$0\" sleeping 215 20 60 0.3; until [ -e end ]; do sleep 0.05; done", stall_program}),
      place.options());
  const auto has_symbols = [&run] {
    return read_file("/proc/" + std::to_string(run.pid()) + "/maps").find("/stall-program") !=
           std::string::npos;
  };
  CHECK(wait_until(has_symbols));
  CHECK(wait_until([&] { return !has_symbols(); }));
  write_file(place / "end", "");
  CHECK(run.wait().status == 0);
  CHECK(functions_blamed(place.read())["stall_sleeping"].size() >= most_of_ten);
}

TEST_CASE("libraries that take turns at one address keep their own names") {
  const Capture capture = capture_of(Workplace(), stalls("library"));
  auto blamed = functions_blamed(capture);
  for (const std::string name : {"first", "second"}) {
    REQUIRE(blamed["stall_" + name].size() >= 2);
    CHECK(blamed["stall_" + name].size() <= 5);
    CHECK(blamed["stall_" + name][0].source->function->library == "libstall-" + name + ".so");
  }
}

TEST_CASE("without symbols the cause is one offset, and no server is asked for them") {
  const int server = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  REQUIRE(bind(server, reinterpret_cast<sockaddr*>(&address), size) + listen(server, 8) == 0);
  getsockname(server, reinterpret_cast<sockaddr*>(&address), &size);

  const Workplace place;
  REQUIRE(run_program({"strip", "-o", place / "game", stall_program}).status == 0);
  const Capture capture =
      capture_of(place, stalls("running", place / "game"),
                 {"DEBUGINFOD_URLS=http://127.0.0.1:" + std::to_string(ntohs(address.sin_port)),
                  "DEBUGINFOD_TIMEOUT=1", "DEBUGINFOD_CACHE_PATH=" + place / "cache"});
  pollfd connections{server, POLLIN};
  CHECK(poll(&connections, 1, 0) == 0);
  close(server);

  const std::string symbols = run_program({"nm", "-C", stall_program}).out;
  const std::string offset = symbols.substr(symbols.find(" T stall_running(") - 16, 16);
  const std::string name = "game+0x" + offset.substr(offset.find_first_not_of('0'));
  CHECK(functions_blamed(capture)[name].size() >= most_of_ten);
}

TEST_CASE("the capture of a killed program has its stacks") {
  const Workplace place;
  CHECK(place.run(with_stacks + Words{"--", stall_program, "killed", "999", "20", "60", "0.3"})
            .status == 1);
  CHECK(functions_blamed(place.read("game.tsv", true))["stall_sleeping"].size() >= 2);
  CHECK(place.files() == Words{"game.tsv"});
}

TEST_CASE("stacks can be read while the capture grows, and outlast a killed run") {
  const Workplace place;
  const auto is_blamed_in = [&place](const std::string& name) {
    const Capture capture = place.read(name, true);
    return functions_blamed(capture)["stall_sleeping"].size() >= 3;
  };
  Process run(Workplace::run_command(with_stacks + Words{"--", stall_program, "sleeping", "9999999",
                                                         "20", "60", "0.3"}),
              place.options());
  REQUIRE(place.wait_for_frames(20));
  CHECK(wait_until([&] { return is_blamed_in("game.tsv"); }));
  run.send_signal(SIGKILL);
  run.wait();
  CHECK(is_blamed_in("game.tsv"));

  // They stay with their frames, whether the next run starts or not.
  CHECK(place.run({"--stacks", "--", "./absent"}).status == 1);
  CHECK(place.files() == Words{"game.tsv.partial", "game.tsv.partial.stacks"});
  capture_of(place, {"--", stall_program, "running", "30", "99", "0", "5"});
  CHECK(place.files() == Words{"game.tsv", "game.tsv.partial.1", "game.tsv.partial.1.stacks"});
  CHECK(is_blamed_in("game.tsv.partial.1"));

  const std::string journal = read_file(place / "game.tsv.partial.1.stacks");
  const std::size_t frames = place.read("game.tsv.partial.1", true).frames();
  for (std::size_t size = 0; size < journal.size(); size += size < 100 ? 1 : 37) {
    write_file(place / "game.tsv.partial.1.stacks", journal.substr(0, size));
    CHECK(place.read("game.tsv.partial.1", true).frames() == frames);
  }
  write_file(place / "game.tsv.partial.1.stacks", "p\t1" + journal.substr(2));  // another process's
  CHECK(place.read("game.tsv.partial.1", true).stacks.samples.empty());
}

TEST_CASE("one command prints the cause, and a run without stacks suggests them") {
  const Workplace place;
  const ProcessResult with = place.run(with_stacks + stalls("sleeping"));
  CHECK_THAT(with.out, contains("stall_sleeping (stall_program.cpp:"));
  CHECK_THAT(run_program({tool, "analyze", place / "game.tsv", "--full"}).out,
             contains("> stall_sleeping"));
  CHECK_THAT(with.out, !contains("run --stacks"));
  const auto causes = nlohmann::json::parse(
      run_program({tool, "analyze", place / "game.tsv", "--json"}).out)["hitch_causes"];
  const auto cause = std::find_if(causes.begin(), causes.end(),
                                  [](auto& of) { return of["name"] == "stall_sleeping"; });
  REQUIRE(cause != causes.end());
  CHECK((*cause)["kind"] == "function");
  CHECK((*cause)["state"] == "blocked");
  CHECK((*cause)["path"][0] == "_start");

  CHECK_THAT(place.run(Words{"--warmup", "10"} + stalls("sleeping")).out, contains("--stacks"));
}

TEST_CASE("ordinary frames are sampled only on request, and then show where their time goes") {
  const Workplace place;
  const Words even = {"--", stall_program, "running", "300", "9999", "0", "3"};
  for (const auto& sample : capture_of(place, even).stacks.samples) CHECK(!sample.is_even());
  capture_of(place, Words{"--stacks-rate", "200"} + even);
  const auto functions = nlohmann::json::parse(
      run_program({tool, "analyze", place / "game.tsv", "--json"}).out)["functions"];
  CHECK(functions.at(0)["name"] == "usual_work");
  CHECK(functions.at(0)["own_percent"] > 70);
}

TEST_CASE("frequent stalls do not pass for the usual length, but a lasting change does") {
  constexpr std::int64_t margin = 1000;
  frameledger::layer::UsualLength usual;
  usual.settle(2000);
  for (int frame = 1; frame <= 400; ++frame) usual.learn(frame % 4 == 0 ? 10'000 : 2000, margin);
  CHECK(usual.limit(margin) < 3200);
  for (int frame = 0; frame < 12; ++frame) usual.learn(10'000, margin);
  CHECK(usual.limit(margin) > 10'000);
}
