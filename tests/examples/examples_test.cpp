// The example programs, run as a user runs them. All of it runs under the validation layer.
#include <frameledger/log.hpp>
#include <map>
#include <nlohmann/json.hpp>

#include "common/commands.hpp"
#include "common/profiling.hpp"
#include "common/resources.hpp"
#include "support/catch.hpp"
#include "support/process.hpp"

namespace {

using nlohmann::json;

const std::string tool = PROGRAMS "/frameledger";
const std::string engine = PROGRAMS "/frameledger-example-engine";
const std::string imgui = PROGRAMS "/frameledger-example-imgui";
const std::string frontend = PROGRAMS "/frameledger-example-frontend";

/// The program's output, if it succeeds.
std::string output_of(const std::vector<std::string>& command, const ProcessOptions& options = {}) {
  const ProcessResult result = run_program(command, options);
  INFO(command[0] << " said: " << result.err);
  REQUIRE(result.status == 0);
  return result.out;
}

json analyze(const std::string& capture) {
  return json::parse(output_of({tool, "analyze", capture, "--json"}));
}

std::map<std::string, json> passes_of(const json& analysis) {
  std::map<std::string, json> passes;
  for (const json& pass : analysis.at("gpu").at("passes")) passes[pass.at("name")] = pass;
  return passes;
}

double longest_ms(const json& analysis, const char* phase) {
  return analysis.at("phases").at(phase).at("max_ms");
}

/// Waits until a capture that is being streamed to `path` has `count` rows.
void wait_for_rows(const std::string& path, int count) {
  REQUIRE(wait_until([&] {
    const ProcessResult result =
        run_program({tool, "analyze", path + ".partial", "--partial", "--json"});
    return result.status == 0 && json::parse(result.out).at("frames") >= count;
  }));
}

/// Ends a program as Ctrl-C does, and gives its output.
std::string interrupt(Process& program) {
  program.send_signal(SIGINT);
  const ProcessResult result = program.wait();
  INFO(result.err);
  REQUIRE(result.status == 0);
  return result.out;
}

std::string frontend_window() {
  const std::string id =
      output_of({"xdotool", "search", "--sync", "--onlyvisible", "--name", "frameledger frontend"});
  return id.substr(0, id.find('\n'));
}

/// True if the window has this size, and the menu's dark background is in the middle of a picture
/// that reaches the far corner. A swapchain that kept an old size puts neither there.
bool shows_menu_at_size(const std::string& window, VkExtent2D size) {
  const std::size_t width = size.width;
  const std::size_t height = size.height;
  const std::string dump = output_of({"xwd", "-silent", "-id", window});
  const auto header = [&](std::size_t field) {
    std::size_t value = 0;
    for (const char byte : dump.substr(4 * field, 4)) value = value << 8 | std::uint8_t(byte);
    return value;
  };
  if (header(4) != width || header(5) != height) return false;
  const auto pixel = [&](std::size_t x, std::size_t y) {
    const std::size_t row_bytes = header(12);
    return dump.substr(dump.size() - (height - y) * row_bytes + x * header(11) / 8, 3);
  };
  const std::string menu_background = "\x24\x14\x10";  // blue, green, red
  const std::string corner = pixel(width - 1, height - 1);
  return pixel(width / 2, height / 2) == menu_background && corner != menu_background &&
         corner != std::string(3, '\0');
}

void resize_and_wait_for_picture(const std::string& window, VkExtent2D size) {
  output_of(
      {"xdotool", "windowsize", window, std::to_string(size.width), std::to_string(size.height)});
  REQUIRE(wait_until([&] { return shows_menu_at_size(window, size); }));
}

}  // namespace

TEST_CASE("the engine times every pass, on all its threads") {
  const ScratchFolder folder;
  const std::string path = folder / "engine.tsv";
  std::string out;
  for (int seconds = 1; out.empty() || analyze(path).at("frames") < 5; seconds *= 4) {
    out = output_of({engine, "--seconds", std::to_string(seconds), "--warmup", "2", "-o", path});
  }

  const std::size_t hud = out.find("PASSES\n");
  REQUIRE(hud != std::string::npos);
  const std::string list = out.substr(hud, out.find("Wrote ") - hud);
  CHECK(std::count(list.begin(), list.end(), '\n') == 1 + 6);

  const json analysis = analyze(path);
  const auto passes = passes_of(analysis);
  const std::string capture = read_file(path);
  const std::map<std::string, int> depths = {
      {"particles", 1}, {"shadows", 1},     {"cascade 0", 2}, {"cascade 1", 2}, {"geometry", 1},
      {"old town", 2},  {"downtown", 2},    {"sparks", 2},    {"occlusion", 1}, {"fog", 1},
      {"bloom", 1},     {"blur across", 2}, {"blur down", 2}, {"tonemap", 1}};
  CHECK(passes.size() == depths.size());
  for (const auto& entry : depths) {
    INFO(entry.first);
    CHECK(capture.find(fmt::format("\t{}\t{}\t", entry.second, entry.first)) != std::string::npos);
    CHECK(passes.at(entry.first).at("max_ms") > 0);
  }

  const std::string header = capture.substr(0, capture.find("\n0\t"));
  CHECK_THAT(header, contains("placement=calibrated") && contains("budget_percent=1 "));
  CHECK_THAT(header, contains("other_end_ns") && contains("counter_boxes"));
  CHECK_THAT(header, contains("name=worker"));
  CHECK_THAT(capture, contains("\tscope\trecord_batch\t") && contains("\tthread_wait\tbatches\t"));
  for (const char* loss : {"dropped_frames", "spans_dropped", " frames_", " passes_"}) {
    CHECK_THAT(header, !contains(loss));
  }
}

TEST_CASE("the analysis names the stutter that an example plants") {
  const std::string program = GENERATE(engine, frontend, imgui);
  const ScratchFolder folder;
  const std::string path = folder / "stutter.tsv";
  const auto names_it = [&](const json& causes) {
    return std::any_of(causes.begin(), causes.end(), [](const json& cause) {
      return cause.at("path") == json{"update", "load_assets"};
    });
  };
  // On a busy machine, frames can be so slow that a short run has too few of them.
  bool named = false;
  for (int seconds = 2; !named && seconds <= 32; seconds *= 4) {
    output_of({program, "--seconds", std::to_string(seconds), "--warmup", "2", "--stutter", "10",
               "-o", path},
              {.folder = folder.path()});
    named = names_it(analyze(path).at("hitch_causes"));
  }
  CHECK(named);
}

TEST_CASE("the calls of Dear ImGui's back end are timed with no edit to it") {
  const ScratchFolder folder;
  const std::string path = folder / "imgui.tsv";
  output_of({imgui, "--seconds", "2", "--warmup", "0", "-o", path});
  // Only the back end allocates memory: for its vertices, when it first draws to each image.
  CHECK_THAT(read_file(path), contains("\tallocate\tvkAllocateMemory\t") &&
                                  contains("\tpresent\tvkQueuePresentKHR\t") &&
                                  contains("\tDear ImGui\t"));
}

TEST_CASE("an example stops after the time that it is given") {
  const std::string program = GENERATE(engine, frontend);
  const ScratchFolder folder;
  output_of({program, "--seconds", "0.3", "--warmup", "3", "-o", "short.tsv"},
            {.folder = folder.path()});

  const json analysis = analyze(folder / "short.tsv");
  const double seconds = analysis.at("seconds");
  CHECK(seconds >= 0.3);
  CHECK(seconds <= 0.301 + longest_ms(analysis, "interval") / 1000);
  CHECK_THAT(read_file(folder / "short.tsv"), contains("warmup_frames=3"));
  CHECK_FALSE(std::filesystem::exists(folder / "short.tsv.partial"));
}

TEST_CASE("the frontend follows its window's size, and has time in every phase") {
  const ScratchFolder folder;
  const std::string path = folder / "frontend.tsv";
  Process program({frontend, "--seconds", "1000", "--warmup", "2", "-o", path},
                  {.folder = folder.path()});
  const std::string window = frontend_window();
  wait_for_rows(path, 20);
  CHECK(shows_menu_at_size(window, {640, 480}));

  resize_and_wait_for_picture(window, {1000, 700});
  resize_and_wait_for_picture(window, {240, 130});
  interrupt(program);

  const json analysis = analyze(path);
  for (const char* phase :
       {"outside", "texture", "prepare", "end", "submit", "present", "wait", "present_interval"}) {
    INFO(phase);
    CHECK(longest_ms(analysis, phase) > 0);
  }
  const auto passes = passes_of(analysis);
  CHECK(passes.size() == 2);
  CHECK(passes.at("game").at("max_ms") > 0);
  CHECK(passes.count("menu") == 1);
}

TEST_CASE("a control file or variable gives the frontend one capture") {
  const ScratchFolder folder;
  const std::string control = folder / "frameledger.control";
  const auto log = [&] { return read_file(control + ".log"); };
  ProcessOptions launch{.folder = folder.path()};
  SECTION("file") { write_file(control, "1\n"); }
  SECTION("variable") { launch.environment = {"FRAMELEDGER_CONTROL_SECONDS=1"}; }

  Process program({frontend, "--warmup", "2"}, launch);
  REQUIRE(wait_until([&] { return log().find("wrote ") != std::string::npos; }));
  CHECK_FALSE(std::filesystem::exists(control));
  CHECK(analyze(control + ".tsv").at("seconds") >= 1);
  const std::string build = frameledger::last_build(log()).value();
  output_of({tool, "analyze", control + ".tsv", "--expect-build", build});

  // It goes on as after a normal launch, until the user quits.
  const std::string window = frontend_window();
  resize_and_wait_for_picture(window, {500, 300});
  output_of({"xdotool", "windowfocus", "--sync", window, "key", "Escape"});
  CHECK(program.wait().status == 0);
}

TEST_CASE("without a usable control, the frontend runs normally and only logs") {
  const ScratchFolder folder;
  const std::string control = folder / "frameledger.control";
  std::vector<std::string> command = {frontend};
  std::string logged;
  SECTION("none") { logged = "vkQueuePresentKHR: VK_SUCCESS"; }
  SECTION("too long a capture") {
    write_file(control, "61");
    logged = "warning: no capture";
  }
  SECTION("nowhere to write") {
    write_file(control, "1");
    command.insert(command.end(), {"-o", "missing/out.tsv"});
    logged = "error: no capture: missing/out.tsv";
  }

  Process program(command, {.folder = folder.path()});
  const std::string window = frontend_window();
  REQUIRE(wait_until([&] { return shows_menu_at_size(window, {640, 480}); }));
  resize_and_wait_for_picture(window, {500, 300});
  interrupt(program);

  const std::string log = read_file(control + ".log");
  CHECK_THAT(log, contains("build: ") && contains("llvmpipe") && contains(logged));
  CHECK(std::count(log.begin(), log.end(), '\n') < 30);
  CHECK(std::distance(std::filesystem::directory_iterator(folder.path()), {}) == 1);
}

TEST_CASE("a streamed capture holds more frames than the recorder") {
  static example::Recorder recorder;
  constexpr std::uint64_t frames = 3 * example::Recorder::capacity;
  const ScratchFolder folder;
  example::StreamedCapture capture(recorder, folder / "long.tsv", {.frames = frames}, {});
  bool drained = true;
  while (drained && !recorder.finished()) {
    drained = wait_until([] { return recorder.row_count() < recorder.capacity / 2; });
    const frameledger::FrameScope frame(recorder);
  }
  capture.finish();
  CHECK(analyze(folder / "long.tsv").at("frames") == frames);
}

TEST_CASE("bad input to an example gets a clear error") {
  const std::string program = GENERATE(engine, frontend);
  const ScratchFolder folder;
  const auto refuses = [&](std::vector<std::string> words, int status, const std::string& reason) {
    words.insert(words.begin(), program);
    const ProcessResult result = run_program(words, {.folder = folder.path()});
    CHECK(result.status == status);
    CHECK_THAT(result.err, contains(reason));
    CHECK_FALSE(std::filesystem::exists(folder / "gpu-profile.tsv"));
  };
  for (const char* seconds : {"0", "-1", "nan", "inf", "soon"}) {
    refuses({"--seconds", seconds}, 2, "--seconds");
  }
  refuses({"--warmup", "-1"}, 2, "--warmup");
  refuses({"--seconds", "1", "-o", "missing/out.tsv"}, 1, "missing/out.tsv: cannot create");
  refuses({"--seconds", "1", "--device", "abacus"}, 1, "the devices are:\n  llvmpipe");
}

TEST_CASE("with no display, the frontend says what to do") {
  const ScratchFolder folder;
  const ProcessResult result = run_program({frontend, "--seconds", "1"},
                                           {.environment = {"DISPLAY="}, .folder = folder.path()});
  CHECK(result.status == 1);
  CHECK_THAT(result.err, contains("xvfb-run"));
}

// A silent validation layer shows something only if a fault would make it speak.
TEST_CASE("a missing barrier fails a validated run") {
  const std::string self = std::filesystem::read_symlink("/proc/self/exe");
  const ProcessResult result = run_program({ON_LAVAPIPE, "--validate", self, "[hazard]"});
  CHECK(result.status == 1);
  CHECK_THAT(result.out, contains("All tests passed"));
  CHECK_THAT(result.err, contains("SYNC-HAZARD-WRITE-AFTER-WRITE"));
}

TEST_CASE("two writes with no barrier", "[.][hazard]") {
  const example::Device device;
  const example::Buffer buffer(device, 4, VK_BUFFER_USAGE_TRANSFER_DST_BIT, example::Memory::host);
  const example::Commands commands(device, device.graphics);
  commands.begin();
  device.vk.vkCmdFillBuffer(commands, buffer.handle, 0, 4, 7);
  device.vk.vkCmdFillBuffer(commands, buffer.handle, 0, 4, 7);
  commands.end();
  commands.submit_and_wait();
  CHECK(*static_cast<const std::uint32_t*>(buffer.mapped) == 7);
}
