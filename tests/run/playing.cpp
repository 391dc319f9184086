// Recording while someone plays: --until-exit, marks, the terminal, and a capture that grows.
#include <frameledger/clock.hpp>
#include <nlohmann/json.hpp>

#include "run/helpers.hpp"
#include "run/watch.hpp"

namespace {

using frameledger::run::Watch;
using Json = nlohmann::json;

const Words until_exit = no_warmup + Words{"--until-exit"};

/// Ends the game that a test has left running.
class Game {
 public:
  explicit Game(const Workplace& place) {
    REQUIRE(place.wait_for_frames(20));
    pid_ = pid_in(place.read("game.tsv.partial", true));
  }
  Game(const Game&) = delete;
  Game& operator=(const Game&) = delete;
  ~Game() { quit(); }

  bool runs() const { return exists(pid_); }
  void quit() {
    if (pid_ != 0) kill(std::exchange(pid_, 0), SIGTERM);
  }

 private:
  pid_t pid_ = 0;
};

/// A run with a terminal of its own.
class Terminal {
 public:
  Terminal(const Workplace& place, const Words& arguments) {
    REQUIRE((grantpt(keys_) == 0 && unlockpt(keys_) == 0));
    // A shell leads the session, as for a user, so that the terminal outlives the run.
    const std::string script =
        "exec setsid -c sh -c 'trap : INT; \"$@\"; echo status=$?; sleep 1000' sh \"$@\" <$0 >$0 "
        "2>&1";
    shell_.emplace(Words{"sh", "-c", script, ptsname(keys_)} + Workplace::run_command(arguments),
                   place.options());
  }
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;
  ~Terminal() { close(keys_); }

  void type(std::string_view text) const {
    REQUIRE(write(keys_, text.data(), text.size()) == std::ssize(text));
  }
  const std::string& screen() {
    char bytes[4096];
    for (ssize_t size = 0; (size = read(keys_, bytes, sizeof bytes)) > 0;) {
      screen_.append(bytes, std::size_t(size));
    }
    return screen_;
  }
  bool shows(const std::string& words) {
    return wait_until([&] { return screen().find(words) != std::string::npos; });
  }

 private:
  int keys_ = posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
  std::optional<Process> shell_;
  std::string screen_;
};

ProcessResult in(const Workplace& place, const Words& arguments) {
  return run_program(Words{tool} + arguments, place.options());
}

void wait_for_more_frames(const Workplace& place) {
  REQUIRE(place.wait_for_frames(place.read("game.tsv.partial").frames() + 300));
}

}  // namespace

TEST_CASE("a run until exit lasts as long as the game, and keeps the session before") {
  const Workplace place;
  write_file(place / "game.tsv", earlier_capture);
  const ProcessResult result = place.run(until_exit + script("\"$0\" paced 51 & exit"));
  CHECK(result.status == 0);
  CHECK_THAT(result.err, !contains("shorter") && contains("the earlier capture is now"));
  CHECK(place.read().frames() == 50);
  CHECK(read_file(place / "game.tsv.1") == earlier_capture);

  CHECK(place.run(until_exit + Words{"--", "true"}).status == 1);
  CHECK(place.files() == Words{"game.tsv", "game.tsv.1"});
  CHECK(place.run(until_exit + Words{"--seconds", "1", "--", "true"}).status == 2);
}

TEST_CASE("a run until exit never gives up on a game, with or without a terminal") {
  Watch watch = Watch::until_exit();
  CHECK(watch.check(1e6, 0) == Watch::Expiry::none);
  CHECK(watch.check(2e6, 0, {{.game_is_due = true}}) == Watch::Expiry::none);
  CHECK(watch.check(3e6, 0, {{.game_is_due = true}}) == Watch::Expiry::none);
  CHECK(watch.check(3e6, 1, {{.game_is_due = false}}) == Watch::Expiry::leftovers);
}

TEST_CASE("the game outlives a run until exit, however that ends") {
  const int signal = GENERATE(SIGTERM, SIGHUP, SIGKILL);
  const Workplace place;
  Process run(Workplace::run_command(until_exit + endless), place.options());
  const Game game(place);
  run.send_signal(signal);
  const ProcessResult result = run.wait();
  if (signal == SIGKILL) {
    wait_for_more_frames(place);
  } else {
    CHECK(result.status == 0);
    CHECK_THAT(result.err, contains("still runs"));
    CHECK(place.read().frames() >= 20);
  }
  CHECK(game.runs());
  CHECK_THAT(in(place, {"mark"}).err, contains("nothing is recording"));
}

TEST_CASE("marks pick a range in every command, while the capture grows and after it") {
  const Workplace place;
  Process run(Workplace::run_command(Words{"--full"} + until_exit + endless), place.options());
  Game game(place);
  CHECK_THAT(in(place, {"mark", "the boss"}).out,
             contains("'the boss' in " + (place / "game.tsv")));
  wait_for_more_frames(place);
  CHECK(in(place, {"mark", "12"}).status == 2);
  CHECK(in(place, {"mark"}).status == 0);

  const Words range = {"--from", "the boss", "--to", "mark2"};
  const ProcessResult growing = in(place, Words{"analyze", "game.tsv", "--json"} + range);
  REQUIRE(growing.status == 0);
  CHECK_THAT(growing.out, contains("still being recorded"));
  const Json part = Json::parse(growing.out);
  REQUIRE(part["marks"].size() == 2);
  CHECK(part["marks"][0]["name"] == "the boss");
  CHECK(part["frames"] >= 100);
  for (const Words& command :
       {Words{"compare", "game.tsv", "game.tsv"}, Words{"report", "game.tsv", "-o", "-"},
        Words{"export", "game.tsv", "--format", "csv", "-o", "-"}}) {
    CHECK(in(place, command + range).status == 0);
    CHECK(in(place, command + Words{"--from", "-0.1"}).status == 0);
    CHECK(in(place, command + Words{"--from", "nothing"}).status == 2);
  }

  game.quit();
  const ProcessResult result = run.wait();
  CHECK(result.status == 0);
  CHECK_THAT(result.out, contains("MARKS") && contains("the boss"));
  const Json whole = Json::parse(in(place, {"analyze", "game.tsv", "--json"}).out);
  CHECK(whole["marks"] == part["marks"]);
  CHECK(whole["marks"][1]["seconds"] < whole["seconds"].get<double>() + 0.5);
}

TEST_CASE("a mark needs none of the run's environment") {
  const Workplace place;
  Process run(Workplace::run_command(until_exit + endless), place.options());
  const Game game(place);
  // With no variable at all it would mark every run on the machine. So it is given a folder that
  // holds only this run's link, from the place where it would have looked.
  const ScratchFolder elsewhere;
  const std::string folder = "frameledger-" + std::to_string(geteuid());
  std::filesystem::create_directory(elsewhere / folder);
  for (const auto& link : std::filesystem::directory_iterator("/tmp/" + folder)) {
    if (!link.is_symlink() || read_file(link.path() / "output") != place / "game.tsv") continue;
    std::filesystem::copy_symlink(link, elsewhere.path() / folder / "link");
  }
  const Words bare = {"env", "-i", "XDG_RUNTIME_DIR=" + elsewhere.path().string()};
  CHECK_THAT(run_program(bare + Words{tool, "mark", "key"}).out, contains(place / "game.tsv"));
  CHECK(place.read().marks.at(0).name == "key");
}

TEST_CASE("on a terminal there is a live line, Enter marks, and Ctrl-C spares the game") {
  const Workplace place;
  Terminal terminal(place, until_exit + endless);
  const Game game(place);
  REQUIRE(terminal.shows(" fps  p99 "));
  CHECK_THAT(terminal.screen(), contains("limit ") && contains("hitch"));
  terminal.type("\n");
  REQUIRE(terminal.shows("marked 'mark1'"));
  REQUIRE(wait_until([&] { return place.read().marks.size() == 1; }));
  terminal.type("\3");
  REQUIRE(terminal.shows("status=0"));
  CHECK(game.runs());
  CHECK(place.read().marks.size() == 1);
}

TEST_CASE("a program that reads the terminal gets all of its input") {
  const Workplace place;
  Terminal terminal(place,
                    until_exit + script("\"$0\" paced 1000000 & read a; read b; "
                                        "echo \"<$a|$b>\"; sleep 2; read c; echo \"<$c>\"; wait"));
  Game game(place);
  terminal.type("\none\n");
  REQUIRE(terminal.shows("<|one>"));
  terminal.type("y\n");
  REQUIRE(terminal.shows("<y>"));
  game.quit();
  REQUIRE(terminal.shows("status=0"));
  CHECK(place.read().marks.empty());
}

TEST_CASE("warmup can be given in seconds, and the capture says when it began") {
  const Workplace place;
  const std::uint64_t before_ns = frameledger::MonotonicClock::now();
  REQUIRE(place.run(Words{"--warmup", "0.7s", "--frames", "5"} + endless).status == 0);
  const Capture capture = place.read();
  const std::string start(frameledger::analysis::note_field(capture.note("start"), "monotonic_ns"));
  CHECK(std::stoull(start) >= before_ns + 700'000'000);
  CHECK(std::stoull(start) < frameledger::MonotonicClock::now());
  CHECK(place.run(Words{"--warmup", "1.5"} + endless).status == 2);
}

TEST_CASE("the help has a line for Steam") {
  CHECK_THAT(run_program({tool, "run", "--help"}).out,
             contains("/bin/frameledger' run --until-exit -o ~/game.tsv -- %command%"));
}
