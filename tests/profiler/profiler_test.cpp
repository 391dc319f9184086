// vulkan::Profiler: its frames on the fake clock, and its GPU times on a real driver.
#include "common/commands.hpp"
#include "common/resources.hpp"
// volk comes first.
#include <frameledger/vulkan/profiler.hpp>
#include <memory>

#include "support/catch.hpp"
#include "support/files.hpp"

namespace {

using frameledger::vulkan::QueueId;
using Profiler = frameledger::vulkan::Profiler<frameledger::FakeClock>;
constexpr std::uint64_t ms = 1'000'000;

std::size_t count(const std::string& text, const std::string& part) {
  std::size_t found = 0;
  for (auto at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++found;
  return found;
}

/// On hardware the profiler reads its queries, and does not copy them.
PFN_vkVoidFunction VKAPI_CALL load_as_hardware(VkInstance instance, const char* name) {
  const PFN_vkGetPhysicalDeviceProperties describe = [](auto gpu, auto* properties) {
    vkGetPhysicalDeviceProperties(gpu, properties);
    properties->deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
  };
  return std::string_view(name) == "vkGetPhysicalDeviceProperties"
             ? reinterpret_cast<PFN_vkVoidFunction>(describe)
             : vkGetInstanceProcAddr(instance, name);
}

struct Host {
  void pass(std::uint64_t ns) const { profiler.clock().advance_ns(ns); }
  void present() const {
    profiler.timed(frameledger::Call::present, [this] { pass(ms); });
  }
  std::string capture() const {
    profiler.stop();
    REQUIRE(frameledger::write_capture(path, profiler));
    return read_file(path);
  }

  std::unique_ptr<Profiler> storage = std::make_unique<Profiler>();
  Profiler& profiler = *storage;
  ScratchFolder folder;
  std::string path = folder / "frames.tsv";
};

struct GpuHost : Host {
  GpuHost() {
    REQUIRE(profiler.open(options));
    profiler.start({.warmup_frames = 0});
    profiler.end_frame();
  }
  GpuHost(const GpuHost&) = delete;
  GpuHost& operator=(const GpuHost&) = delete;
  ~GpuHost() { profiler.close(); }

  void fill(const example::Commands& into, const char* label) const {
    FRAMELEDGER_PASS(VkCommandBuffer(into), label);
    into.barrier();
    device.vk.vkCmdFillBuffer(into, buffer.handle, 0, VK_WHOLE_SIZE, 7);
  }
  void record(const example::Commands& into, const char* label) const {
    into.begin();
    profiler.begin_gpu_frame(into);
    fill(into, label);
    profiler.end_gpu_frame(into);
    into.end();
  }
  void end_frame() const {
    pass(ms);
    profiler.end_frame();
  }

  example::Device device;
  frameledger::vulkan::ProfilerOptions options{.instance = device.instance,
                                               .physical_device = device.physical,
                                               .device = device.handle,
                                               .get_instance_proc_addr = vkGetInstanceProcAddr,
                                               .queue_family = device.graphics.family,
                                               .every_pass = true};
  example::Buffer buffer{device, 1 << 20, VK_BUFFER_USAGE_TRANSFER_DST_BIT};
  example::Commands commands{device, device.graphics};
};

}  // namespace

TEST_CASE_METHOD(Host, "a frame ends when its present returns") {
  static Host* host;
  host = this;
  struct {
    PFN_vkQueuePresentKHR vkQueuePresentKHR = [](VkQueue, const VkPresentInfoKHR*) {
      host->pass(2 * ms);
      return VK_SUCCESS;
    };
  } table;
  const auto hooks = frameledger::vulkan::instrument(table, profiler);
  const bool also_ends_it = GENERATE(false, true);
  profiler.start({.warmup_frames = 0, .frames = 5});
  for (const VkPresentInfoKHR info{}; !profiler.finished();) {
    {
      FRAMELEDGER_SCOPE("physics");
      pass(3 * ms);
    }
    table.vkQueuePresentKHR(nullptr, &info);
    if (also_ends_it) profiler.end_frame();
  }
  REQUIRE(profiler.row_count() == 5);
  for (std::size_t row = 0; row < 5; ++row) {
    CHECK(profiler.row(row).interval_ns == 5 * ms);
    CHECK(profiler.row(row).prepare_ns == 3 * ms);
    CHECK(profiler.row(row).present_ns == 2 * ms);
  }
  const std::string text = capture();
  CHECK(count(text, "\tscope\tphysics\t") == 5);
  CHECK(count(text, "\tpresent\tvkQueuePresentKHR\t") == 5);
}

TEST_CASE_METHOD(Host, "a host that begins frames itself may present several times in each") {
  profiler.start({.warmup_frames = 0, .frames = 2});
  while (!profiler.finished()) {
    pass(4 * ms);
    const frameledger::FrameScope frame(profiler);
    present();
    present();
  }
  CHECK(profiler.row(1).outside_ns == 4 * ms);
  CHECK(profiler.row(1).present_calls == 2);
  CHECK(profiler.counters().dropped_frames == 0);
}

TEST_CASE_METHOD(Host, "by default it holds a minute at 1,000 frames a second") {
  profiler.start({.seconds = 60});
  while (!profiler.finished()) present();
  CHECK(profiler.row_count() == 60'000);
  CHECK(profiler.counters().capacity_reached == 0);
}

TEST_CASE_METHOD(Host, "left running, it saves a hitch and its last seconds") {
  REQUIRE(profiler.arm_flight({.threshold_ms = 20}));
  profiler.start();
  for (std::size_t frame = 0; frame < Profiler::capacity + 3000; ++frame) {
    if (frame == Profiler::capacity) {
      FRAMELEDGER_SCOPE("stall");
      pass(50 * ms);
    }
    present();
  }
  REQUIRE(frameledger::save_flight(path, profiler));
  CHECK(count(read_file(path), "\tscope\tstall\t") == 1);
  REQUIRE(frameledger::write_capture(path, frameledger::Snapshot(profiler, 2)));
  CHECK_THAT(read_file(path), contains("# frames=2000 ") && !contains("\tstall\t"));
  CHECK(profiler.running());
}

TEST_CASE_METHOD(GpuHost, "it collects every frame's passes by itself") {
  if (GENERATE(false, true)) options.get_instance_proc_addr = load_as_hardware;
  REQUIRE(profiler.open(options));
  for (int frame = 0; frame < 40; ++frame) {
    record(commands, "shadow");
    commands.submit_and_wait();
    end_frame();
  }
  const std::string text = capture();
  CHECK(count(text, "\tshadow\t") == 40);
  CHECK_THAT(text,
             contains("# device: llvmpipe") && !contains(" frames_") && !contains(" passes_"));
  CHECK(profiler.results()[0].duration_ns() > 0);
}

TEST_CASE_METHOD(GpuHost, "it neither waits for a stalled GPU nor takes old stamps for new") {
  for (int frame = 0; frame < 20; ++frame) {
    record(commands, "before");
    commands.submit_and_wait();
    end_frame();
  }
  const auto gate = device.create(device.vk.vkCreateEvent, device.vk.vkDestroyEvent,
                                  VkEventCreateInfo{VK_STRUCTURE_TYPE_EVENT_CREATE_INFO});
  commands.begin();
  device.vk.vkCmdWaitEvents(commands, 1, gate.address(), VK_PIPELINE_STAGE_HOST_BIT,
                            VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, nullptr, 0, nullptr, 0, nullptr);
  commands.end();
  commands.submit({});
  std::vector<example::Commands> held;
  for (int frame = 0; frame < 100; ++frame) {
    record(held.emplace_back(device, device.graphics), "held");
    held.back().submit({});
    end_frame();
  }
  CHECK(count(capture(), "\theld\t") == 0);

  device.vk.vkSetEvent(device.handle, gate);
  profiler.close();
  const std::string text = capture();
  CHECK(count(text, "\tbefore\t") == 20);
  CHECK(count(text, "\theld\t") == 7);
  CHECK_THAT(text, contains(" frames_untimed=93 "));
}

TEST_CASE_METHOD(GpuHost, "frames that are never submitted cost no others") {
  if (GENERATE(false, true)) options.get_instance_proc_addr = load_as_hardware;
  REQUIRE(profiler.open(options));
  for (int frame = 0; frame < 60; ++frame) {
    const bool submitted = frame < 20 || frame >= 40;
    record(commands, submitted ? "drawn" : "thrown away");
    if (submitted) commands.submit_and_wait();
    end_frame();
  }
  const std::string text = capture();
  CHECK(count(text, "\tdrawn\t") == 40);
  CHECK_THAT(text, !contains("\tthrown away\t") && contains(" frames_lost=20 "));
}

TEST_CASE_METHOD(GpuHost, "a pass goes to the queue whose frame began in its command buffer") {
  constexpr QueueId compute{1};
  REQUIRE(profiler.open_queue(compute, device.graphics.family, "compute"));
  CHECK_FALSE(profiler.open_queue(compute, device.graphics.family, "again"));
  CHECK_THAT(profiler.open_queue({2}, 63, "none").message(), contains("no queue family 63"));
  const example::Commands other(device, device.graphics);
  commands.begin();
  other.begin();
  profiler.begin_gpu_frame(commands);
  profiler.begin_gpu_frame(other, compute);
  fill(commands, "shadow");
  fill(other, "particles");
  for (const example::Commands* each : {&other, &std::as_const(commands)}) {
    profiler.end_gpu_frame(*each);
    each->end();
    each->submit_and_wait();
  }
  profiler.collect();
  REQUIRE(profiler.results().size() == 1);
  REQUIRE(profiler.results(compute).size() == 1);
  CHECK(profiler.results()[0].label == "shadow");
  CHECK(profiler.results(compute)[0].label == "particles");
}

TEST_CASE_METHOD(GpuHost, "commands that were recorded once are timed at each run") {
  for (int recording = 0; recording < 10; ++recording) {
    commands.begin(0);
    const auto reusable = profiler.begin_reusable_gpu_frame(commands);
    REQUIRE(reusable);
    fill(commands, "cube");
    profiler.end_gpu_frame(commands);
    commands.end();
    for (int run = 0; run < 3; ++run) {
      profiler.replay(reusable);
      commands.submit_and_wait();
      end_frame();
    }
    if (recording == 0) profiler.release(reusable);
  }
  CHECK(count(capture(), "\tcube\t") == 30);
}

TEST_CASE_METHOD(GpuHost, "options that lack a handle are refused by name") {
  options.physical_device = nullptr;
  CHECK_THAT(profiler.open(options).message(), contains("lack physical_device"));
  record(commands, "untimed");
  end_frame();
  CHECK(profiler.row_count() == 1);
}
