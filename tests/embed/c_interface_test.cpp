#include <volk.h>

#include <cmath>
#include <memory>
#include <thread>

#include "common/commands.hpp"
#include "frameledger/frameledger.h"
#include "frameledger/gpu/spans.hpp"
#include "frameledger/scopes.hpp"
#include "hooks/scripted_calls.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

#if !defined(_WIN32)
#include <sys/mman.h>
#include <unistd.h>
#endif

namespace {

frameledger_storage storage;
frameledger_timer_storage timer_storage;

struct Host {
  ~Host() { frameledger_close(profiler); }

  template <class Work>
  void frames(int count, Work&& work) {
    for (int frame = 0; frame < count; ++frame) {
      frameledger_begin_frame(profiler);
      work();
      frameledger_end_frame(profiler);
    }
  }

  std::string capture(const frameledger_info* info = nullptr) {
    REQUIRE(frameledger_write_capture(profiler, path.c_str(), info).ok);
    return read_file(path);
  }

  frameledger_profiler* profiler = frameledger_open(&storage, sizeof storage);
  ScratchFolder folder;
  std::string path = folder / "caf\xC3\xA9.tsv";
};

/// A cell of a capture's first row.
std::uint64_t first_cell(const std::string& capture, const std::string& column) {
  std::istringstream table(capture.substr(capture.find("frame\tinterval_ns")));
  std::string heading;
  std::getline(table, heading);
  std::istringstream names(heading);
  std::uint64_t cell = 0;
  for (std::string name; names >> name && table >> cell;) {
    if (name == column) return cell;
  }
  FAIL("no column " << column);
  return 0;
}

void pass_time() { std::this_thread::sleep_for(std::chrono::milliseconds(1)); }
constexpr std::uint64_t passed_ns = 900'000;

}  // namespace

TEST_CASE_METHOD(Host, "C marks, hooks, scopes and counters reach the capture") {
  PFN_vkQueueSubmit submit = [](VkQueue, uint32_t, const VkSubmitInfo*, VkFence) {
    pass_time();
    return VK_SUCCESS;
  };
  const PFN_vkQueueSubmit plain = submit;
  CHECK(!frameledger_hook(profiler, "vkCmdDraw", &submit));
  CHECK(frameledger_hook(profiler, "vkQueueSubmit", &submit));
  CHECK(frameledger_hook(profiler, "vkQueueSubmit", &submit));
  const auto present = PFN_vkQueuePresentKHR(frameledger_wrap(
      profiler, "vkQueuePresentKHR", PFN_vkVoidFunction(Script<>::Table{}.vkQueuePresentKHR)));
  const frameledger_scope audio = frameledger_add_scope(profiler, "audio");
  const frameledger_counter draws = frameledger_add_counter(profiler, "draws");

  REQUIRE(frameledger_start(profiler, {.frames = 2, .warmup_frames = 1}).ok);
  while (frameledger_running(profiler)) {
    frameledger_begin_texture(profiler);
    pass_time();
    frameledger_end_texture(profiler);
    frameledger_begin_sleep(profiler);
    pass_time();
    frameledger_end_sleep(profiler);
    frameledger_begin_nested_frame(profiler);
    frameledger_begin_nested_frame(profiler);
    const frameledger_open_scope open = frameledger_begin_scope(profiler, audio);
    submit({}, 0, nullptr, {});
    frameledger_end_scope(profiler, open);
    frameledger_count(profiler, draws, 7);
    present({}, nullptr);
    frameledger_end_nested_frame(profiler);
    present({}, nullptr);
    frameledger_end_nested_frame(profiler);
  }
  CHECK(frameledger_finished(profiler));

  const frameledger_info info{.build = "abc", .present_mode = "fifo", .refresh_hz = 60};
  const std::string text = capture(&info);
  CHECK_THAT(text, contains("# build: abc\n# present_mode: fifo\n# refresh_hz: 60\n") &&
                       contains("# frames=2 "));
  for (const char* column : {"texture_ns", "sleep_ns", "submit_ns", "scope_audio_ns"}) {
    CHECK(first_cell(text, column) > passed_ns);
  }
  CHECK(first_cell(text, "counter_draws") == 7);
  CHECK(first_cell(text, "present_calls") == 2);
  frameledger_unhook(profiler);
  CHECK(submit == plain);
}

TEST_CASE_METHOD(Host, "C errors are named, and the rows stay") {
  for (const double seconds : {0.0, -1.0, std::nan("")}) {
    CHECK_THAT(frameledger_start(profiler, {.seconds = seconds}).message, contains("seconds"));
  }
  CHECK(!frameledger_stream_drain(profiler).ok);
  REQUIRE(frameledger_start(profiler, {.seconds = INFINITY}).ok);
  frames(4, [] {});
  CHECK_THAT(frameledger_write_capture(profiler, path.c_str(), nullptr).message,
             contains("still running"));
  frameledger_stop(profiler);
  CHECK(frameledger_write_capture(profiler, (path + "/x").c_str(), nullptr).system_error == ENOENT);
  CHECK(!frameledger_write_capture(profiler, nullptr, nullptr).ok);
  CHECK_THAT(capture(), contains("# frames=3 "));
}

TEST_CASE_METHOD(Host, "a C stream outlasts the rows") {
  const std::uint64_t count = 2 * FRAMELEDGER_ROWS;
  REQUIRE(frameledger_stream_start(profiler, path.c_str(), {.frames = count}, nullptr).ok);
  while (!frameledger_finished(profiler)) {
    frames(1000, [] {});
    REQUIRE(frameledger_stream_drain(profiler).ok);
  }
  REQUIRE(frameledger_stream_finish(profiler).ok);
  CHECK_THAT(read_file(path), contains("# frames=" + std::to_string(count) + " "));
}

TEST_CASE_METHOD(Host, "C storage is checked, and can be used again") {
  CHECK(frameledger_open(&storage, sizeof storage) == nullptr);
  CHECK(frameledger_open(nullptr, sizeof storage) == nullptr);
  frameledger_add_scope(profiler, "old");
  frameledger_start(profiler, {.frames = 1});
  frames(2, [] {});
  frameledger_close(profiler);

  CHECK(frameledger_open(&storage, sizeof storage / 2) == nullptr);
  profiler = frameledger_open(&storage, sizeof storage);
  REQUIRE(profiler != nullptr);
  CHECK(!frameledger_finished(profiler));
  CHECK(frameledger_add_scope(profiler, "new").column == 1);
}

TEST_CASE("an idle recorder is all zeros, which the C interface relies on") {
  using namespace frameledger;
  using Idle = Recorder<DefaultClock, 4, gpu::Spans<4>, Scopes<>>;
  static const Idle idle{};
  const std::string zeros(sizeof idle, '\0');
  CHECK(std::memcmp(static_cast<const void*>(&idle), zeros.data(), sizeof idle) == 0);
}

#if !defined(_WIN32)  // it needs mincore
TEST_CASE("a normal launch from C leaves nearly all of the storage untouched") {
  constexpr std::size_t size = sizeof(frameledger_storage);
  void* pages = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  madvise(pages, size, MADV_NOHUGEPAGE);
  frameledger_profiler* profiler = frameledger_open(static_cast<frameledger_storage*>(pages), size);
  REQUIRE(profiler != nullptr);
  frameledger_begin_frame(profiler);
  frameledger_end_frame(profiler);
  frameledger_close(profiler);

  std::vector<unsigned char> resident(size / getpagesize() + 1);
  REQUIRE(mincore(pages, size, resident.data()) == 0);
  CHECK(std::count(resident.begin(), resident.end(), 1) < 16);
  munmap(pages, size);
}
#endif

TEST_CASE_METHOD(Host, "one C profiler at a time has the hooks") {
  const auto other_storage = std::make_unique<frameledger_storage>();
  frameledger_profiler* other = frameledger_open(other_storage.get(), sizeof storage);
  Script<>::Table first;
  Script<1>::Table second;
  CHECK(frameledger_hook(other, "vkQueueSubmit", &first.vkQueueSubmit));
  CHECK(!frameledger_hook(profiler, "vkQueueSubmit", &second.vkQueueSubmit));
  frameledger_close(other);
  CHECK((first == Script<>::Table{}));
  CHECK(frameledger_hook(profiler, "vkQueueSubmit", &second.vkQueueSubmit));
  frameledger_unhook(profiler);
}

TEST_CASE("a null C profiler or timer does nothing") {
  PFN_vkVoidFunction function = [] {};
  CHECK(!frameledger_start(nullptr, {.seconds = 1}).ok);
  CHECK(!frameledger_hook(nullptr, "vkQueueSubmit", &function));
  CHECK(frameledger_wrap(nullptr, "vkQueueSubmit", function) == function);
  frameledger_begin_frame(nullptr);
  frameledger_end_scope(nullptr, frameledger_begin_scope(nullptr, {1}));
  CHECK(
      !frameledger_take_control(nullptr, frameledger_control_paths(nullptr, "x").control, nullptr));
  CHECK(frameledger_timer_begin_frame(nullptr, {}).number == 0);
  frameledger_end_pass(nullptr, {}, frameledger_begin_pass(nullptr, {}, "pass"));
  char hud[] = "old";
  CHECK(frameledger_hud_text(nullptr, hud, sizeof hud) == 1);
  CHECK(hud[0] == '\0');
}

TEST_CASE_METHOD(Host, "the C log keeps its sink, and its hooks, across a reload") {
  std::string text;
  const frameledger_sink keep = [](void* to, frameledger_level level, const char* line) {
    *static_cast<std::string*>(to) += (level == FRAMELEDGER_ERROR ? "!" : "") + std::string(line);
  };
  frameledger_log_set_sink(profiler, keep, &text);
  Script<>::Table table;
  Script<>::result = VK_ERROR_DEVICE_LOST;
  for (const char* build : {"one", "two"}) {
    frameledger_log_start(profiler, build);
    frameledger_hook(profiler, "vkQueueWaitIdle", &table.vkQueueWaitIdle);
    table.vkQueueWaitIdle({});
    frameledger_unhook(profiler);
  }
  Script<>::result = VK_SUCCESS;
  frameledger_log(profiler, FRAMELEDGER_WARNING, "100% {}");
  const std::string failure = "!error: vkQueueWaitIdle failed: VK_ERROR_DEVICE_LOST\n";
  CHECK(text == "build: one\n" + failure + "build: two\n" + failure + "warning: 100% {}\n");
}

TEST_CASE_METHOD(Host, "a C timer names its failure, and times passes on a real queue") {
  const example::Device device;
  const example::Commands commands(device, device.graphics);
  frameledger_timer_options options{.get_device_proc_addr = vkGetDeviceProcAddr,
                                    .device = device.handle,
                                    .timestamp_period = device.properties.limits.timestampPeriod,
                                    .host_query_reset = true,
                                    .synchronization2 = true,
                                    .every_pass = true};
  frameledger_status status{};
  const auto open = [&] {
    return frameledger_timer_open(&timer_storage, sizeof timer_storage, profiler, &options,
                                  &status);
  };
  CHECK(open() == nullptr);
  CHECK_THAT(status.message, contains("no timestamps"));
  options.family = device.graphics.properties;
  frameledger_timer* timer = open();
  REQUIRE(status.ok);

  const char* const fixed[] = {"unused", "game"};
  CHECK_FALSE(frameledger_timer_declare(timer, nullptr, 2).ok);
  CHECK_FALSE(frameledger_timer_declare(timer, fixed, FRAMELEDGER_GPU_PASSES + 1).ok);
  REQUIRE(frameledger_timer_declare(timer, fixed, 2).ok);

  frameledger_start(profiler, {.frames = 3});
  frames(4, [&] {
    commands.begin();
    const frameledger_gpu_frame frame = frameledger_timer_begin_frame(timer, commands);
    frameledger_end_pass(timer, commands, frameledger_begin_fixed_pass(timer, commands, 1));
    frameledger_end_pass(timer, commands, frameledger_begin_pass(timer, commands, "menu"));
    frameledger_timer_end_frame(timer, commands);
    commands.end();
    commands.submit_and_wait();
    CHECK(frameledger_timer_collect(timer, frame));
  });

  commands.begin();
  const frameledger_gpu_frame unsent = frameledger_timer_begin_frame(timer, commands);
  const frameledger_pass stereo = frameledger_begin_multiview_pass(timer, commands, "eyes", 0b11);
  CHECK(frameledger_begin_pass(timer, commands, "next").start_slot == stereo.start_slot + 4);
  frameledger_timer_discard(timer, unsent);
  CHECK(!frameledger_timer_collect(timer, unsent));
  frameledger_timer_pause(timer, true);
  CHECK(frameledger_timer_begin_frame(timer, commands).number == 0);
  frameledger_timer_pause(timer, false);
  frameledger_timer_lose_device(timer);
  CHECK(frameledger_timer_begin_frame(timer, commands).number == 0);
  frameledger_timer_close(timer);
  CHECK_THAT(capture(), contains("gpu_spans=9") && contains("\n2\t0\t1\tgame\t") &&
                            contains("\n2\t0\t1\tmenu\t"));
}

TEST_CASE_METHOD(Host, "with no path, the control is taken from where its paths say") {
  const ScratchFolder folder;
  const std::filesystem::path before = std::filesystem::current_path();
  std::filesystem::current_path(folder.path());
  write_file(frameledger_control_paths(profiler, nullptr).control, "7");
  frameledger_request request{};
  const bool asked = frameledger_take_control(profiler, nullptr, &request);
  std::filesystem::current_path(before);
  CHECK(asked);
  CHECK(request.seconds == 7);
}
