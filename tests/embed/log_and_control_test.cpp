#include <sys/stat.h>

#include <frameledger/control.hpp>
#include <frameledger/log.hpp>
#include <thread>

#include "memory_log.hpp"
#include "support/catch.hpp"
#include "support/process.hpp"

using namespace frameledger;
using namespace std::string_literals;
namespace fs = std::filesystem;

namespace {

struct Variable {
  Variable(const char* name, const std::string& value) : name_(name) {
    setenv(name, value.c_str(), 1);
  }
  ~Variable() { unsetenv(name_); }
  const char* name_;
};

struct Host {
  ScratchFolder folder;
  std::string control = folder / "control";
  MemoryLog log;

  std::optional<Request> launch() { return take_control(control, log); }
};

}  // namespace

TEST_CASE_METHOD(Host, "a control file gives one capture, and the next launch is normal") {
  const std::string text =
      GENERATE("10"s, "10\n"s, "10\r\n"s, " \t10 \r\n\r\n"s, "010"s, "10.0"s,
               "\xEF\xBB\xBF"s + "10\r\n", "10,0"s, "\"10\" \r\n"s,
               "\xFF\xFE"s + "1\0"s + "0\0\r\0\n\0"s, "\xFE\xFF\0"s + "1\0"s + "0"s);
  write_file(control, text);
  const auto request = launch();
  REQUIRE(request);
  CHECK(request->seconds == 10);
  CHECK(request->warmup_frames == 120);
  CHECK(!fs::exists(control));
  CHECK(!launch());
  CHECK(log.lines.size() == 1);
}

TEST_CASE("a control runs from 1 to 60 seconds") {
  CHECK(parse_control("1") == 1.0);
  CHECK(parse_control("2.5") == 2.5);
  CHECK(parse_control("2,5") == 2.5);
  CHECK(parse_control("60") == 60.0);
}

TEST_CASE_METHOD(Host, "anything else in a control file gives a reason and no capture") {
  const std::string text =
      GENERATE(""s, "\n"s, "0"s, "0.99"s, "61"s, "60.01"s, "-5"s, "+5"s, "ten"s, "10s"s, "10 20"s,
               "10\n20"s, "1e1"s, "0x10"s, "nan"s, "inf"s, "2,5,1"s, ".5"s, "1.2.3"s, "4294967306"s,
               "\xFF\xFE"s + "6\0"s + "1\0"s, "\x1b[2J\nbuild: other"s);
  CAPTURE(text);
  write_file(control, text);
  CHECK(!launch());
  CHECK(!fs::exists(control));
  REQUIRE(log.lines.size() == 1);
  CHECK(log.levels[0] == LogLevel::warning);
  CHECK_THAT(log.lines[0], contains("1 to 60") && contains(control));
  CHECK(log.lines[0].find_first_of("\n\x1b\0"s) == log.lines[0].size() - 1);
}

TEST_CASE_METHOD(Host, "what cannot be a control file is left alone") {
  SECTION("a folder") { fs::create_directory(control); }
  SECTION("a pipe, which would block") { REQUIRE(mkfifo(control.c_str(), 0600) == 0); }
  SECTION("a long file") { write_file(control, "10" + std::string(max_control_bytes, ' ')); }
  CHECK(!launch());
  CHECK(fs::exists(control));
  CHECK_THAT(log.text(), contains("warning: no capture"));
}

TEST_CASE_METHOD(Host, "a control that was saved with .txt after its name is pointed out") {
  write_file(control + ".txt", "10");
  CHECK(!launch());
  CHECK(fs::exists(control + ".txt"));
  CHECK_THAT(log.text(), contains("take .txt off the name " + control + ".txt"));
}

TEST_CASE_METHOD(Host, "a control that cannot be removed gives no capture") {
  write_file(control, "5");
  fs::permissions(folder.path(), fs::perms(0555));
  const bool root = geteuid() == 0;  // who could remove it all the same
  REQUIRE((!root || seteuid(65534) == 0));
  const auto request = launch();
  REQUIRE((!root || seteuid(0) == 0));
  fs::permissions(folder.path(), fs::perms::owner_all);
  CHECK(!request);
  CHECK_THAT(log.text(), contains("cannot be removed"));
}

TEST_CASE_METHOD(Host, "the environment asks as the file does") {
  SECTION("seconds and warmup") {
    const Variable seconds(control_seconds_variable, " 7 ");
    const Variable warmup(control_warmup_variable, "0");
    const Request request = launch().value();
    CHECK(request.seconds == 7);
    CHECK(request.warmup_frames == 0);
  }
  SECTION("the file comes first") {
    const Variable seconds(control_seconds_variable, "7");
    write_file(control, "3");
    CHECK(launch().value().seconds == 3);
  }
  SECTION("bad seconds") {
    const Variable seconds(control_seconds_variable, "yes");
    CHECK(!launch());
    CHECK_THAT(log.text(), contains("FRAMELEDGER_CONTROL_SECONDS holds \"yes\""));
  }
  SECTION("bad warmup") {
    const Variable seconds(control_seconds_variable, "7");
    const Variable warmup(control_warmup_variable, "-1");
    CHECK(!launch());
    CHECK_THAT(log.text(), contains("FRAMELEDGER_CONTROL_WARMUP"));
  }
  SECTION("empty is unset") {
    const Variable seconds(control_seconds_variable, "");
    CHECK(!launch());
    CHECK(log.lines.empty());
  }
}

TEST_CASE_METHOD(Host, "a host and its driver agree on the paths") {
  CHECK(control_paths("mine").capture == fs::current_path() / "mine.tsv");
  const Variable path(control_path_variable, control);
  const ControlPaths paths = control_paths("mine");
  CHECK(paths.control == control);
  CHECK(paths.capture == paths_beside(control).capture);
  CHECK(paths.log == control + ".log");

  CHECK(write_control(control, 61).error == Error::bad_control);
  CHECK(!fs::exists(control));
  REQUIRE(write_control(control, 1.25));
  CHECK(launch().value().seconds == 1.25);
}

TEST_CASE("each start records the build, and a reload keeps the sink") {
  MemoryLog log;
  log.start("first");
  log.info("{} shaders", 3);
  log.start("second");
  log.warning("slow");
  CHECK(log.text() == "build: first\ninfo: 3 shaders\nbuild: second\nwarning: slow\n");
}

TEST_CASE("the last identity counts in a log that was appended to") {
  const ScratchFolder folder;
  for (const char* build : {"old", "new"}) {
    Log log;
    REQUIRE(log.open(folder / "log"));
    log.start(build);
    log.error("a name holds {}", "\nbuild: forged");
  }
  const std::string text = read_file(folder / "log");
  CHECK(text.starts_with("build: old\n"));
  CHECK(last_build(text) == "new");
  CHECK(last_build("\xEF\xBB\xBF"s + "build: a\r\n\r\n") == "a");
  CHECK(last_build("\nbuild: a\nbuild: \n") == "");
  CHECK(!last_build("\ninfo: build: a\n"));
  CHECK(!last_build(""));
}

TEST_CASE("a log that cannot open its file goes on as before") {
  const ScratchFolder folder;
  Log log;
  REQUIRE(log.open(folder / "log"));
  CHECK(log.open(folder / "missing/log").system_error == ENOENT);
  log.info("still here");
  CHECK(read_file(folder / "log") == "info: still here\n");
}

TEST_CASE("an error survives a crash right after it") {
  const ScratchFolder folder;
  const pid_t child = fork();
  if (child == 0) {
    Log log;
    log.open(folder / "log");
    log.warning("odd");
    log.error("last words");
    raise(SIGKILL);
  }
  int status = 0;
  REQUIRE(waitpid(child, &status, 0) == child);
  CHECK(WIFSIGNALED(status));
  CHECK(read_file(folder / "log") == "warning: odd\nerror: last words\n");
}

TEST_CASE("a probe logs its first calls after each start") {
  MemoryLog log;
  for (int start = 0; start < 2; ++start) {
    log.start("id");
    for (int frame = 0; frame < 1000; ++frame) log.probe(2, "frame {}", frame);
  }
  const std::string once = "build: id\ninfo: frame 0\ninfo: frame 1\n";
  CHECK(log.text() == once + once);
}

TEST_CASE("a repeating error neither floods the log nor hides another") {
  MemoryLog log;
  const auto fail = [&log] {
    for (int frame = 0; frame < 32768; ++frame) log.error("frame {} failed", frame);
  };
  std::thread other(fail);
  fail();
  other.join();
  CHECK(log.lines.size() == 8 + 13);
  CHECK_THAT(log.text(), contains("error (65536 times so far): frame 32767 failed\n"));
  log.error("something else");
  CHECK(log.lines.back() == "error: something else\n");
}

TEST_CASE("ever new kinds of error are bounded too") {
  MemoryLog log;
  for (int code = 0; code < 10000; ++code) log.report(LogLevel::error, "call", code, "{}", code);
  CHECK(log.lines.size() == 256 + 8 + 10);
}

TEST_CASE("a long message is cut, and says so") {
  MemoryLog log;
  log.info("{}", std::string(5000, 'x'));
  CHECK(log.text() == "info: " + std::string(Log::max_message_bytes, 'x') + "...\n");
}
