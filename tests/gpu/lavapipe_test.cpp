// The timer on a real driver, with the validation layer watching.
#include <chrono>
#include <deque>
#include <memory>
#include <thread>

#include "common/commands.hpp"
#include "common/resources.hpp"
#include "frameledger/gpu/spans.hpp"
#include "frameledger/vulkan/timestamps.hpp"
#include "support/catch.hpp"

namespace {

namespace gpu = frameledger::gpu;
using example::Commands;
using Timer = frameledger::vulkan::Timer<32>;

constexpr VkFormat format = VK_FORMAT_R8G8B8A8_UNORM;

const example::Device& shared_device() {
  static const example::Device device;
  return device;
}

/// Runs a test with both kinds of reset and both kinds of stamp.
struct Host {
  explicit Host(const gpu::TimerOptions& options = {.every_pass = true}) {
    REQUIRE(device.has_debug_utils);
    const int variant = GENERATE(0, 1, 2, 3);
    const bool labels = variant == 1 || variant == 2;
    REQUIRE(timer->open({device.vk,
                         {.device = device.handle,
                          .family = device.graphics.properties,
                          .timestamp_period = device.properties.limits.timestampPeriod,
                          .host_query_reset = variant % 2 == 0,
                          .synchronization2 = variant / 2 == 0,
                          .calibrated_timestamps = device.has_calibrated_timestamps,
                          .begin_label = labels ? vkCmdBeginDebugUtilsLabelEXT : nullptr,
                          .end_label = vkCmdEndDebugUtilsLabelEXT}},
                        options));
  }
  ~Host() { device.vk.vkDeviceWaitIdle(device.handle); }

  void fill(const Commands& into, std::string_view label, const gpu::PassOptions& options = {}) {
    const gpu::PassScope pass(*timer, into, label, options);
    into.barrier();
    device.vk.vkCmdFillBuffer(into, buffer.handle, 0, VK_WHOLE_SIZE, 1);
  }

  /// The last results, as in `1:scene 2:fill`. They must lie in the frame, and nothing is lost.
  std::string passes() const {
    std::string text;
    const auto frame = timer->results().frame();
    for (const gpu::PassResult& pass : timer->results()) {
      text +=
          (text.empty() ? "" : " ") + std::to_string(pass.depth) + ":" + std::string(pass.label);
      if (frame) CHECK((pass.start_ns >= frame->start_ns && pass.end_ns <= frame->end_ns));
      if (pass.label == "fill") CHECK(pass.duration_ns() > 1000);
    }
    for (std::size_t loss = 0; loss < frameledger::loss_count; ++loss) {
      CHECK(timer->losses(static_cast<frameledger::Loss>(loss)) == 0);
    }
    return text;
  }

  std::string run(const std::function<void()>& body) {
    commands.begin();
    const gpu::Frame frame = timer->begin_frame(commands);
    body();
    timer->end_frame(commands);
    commands.end();
    commands.submit_and_wait();
    REQUIRE(timer->collect(frame) == gpu::Collected::ready);
    return passes();
  }

  const example::Device& device = shared_device();
  example::Buffer buffer{device, 1U << 20U, VK_BUFFER_USAGE_TRANSFER_DST_BIT};
  Commands commands{device, device.graphics};
  std::unique_ptr<Timer> timer = std::make_unique<Timer>();
};

struct InFlight {
  explicit InFlight(const example::Device& device)
      : commands(device, device.graphics), fence(create_fence(device)) {}

  Commands commands;
  example::Owned<VkFence> fence;
  gpu::Frame frame;
  gpu::ReusableFrame reusable;
};

}  // namespace

TEST_CASE("three frames in flight, with one thrown away, under the default budget") {
  Host host(gpu::TimerOptions{});
  std::deque<InFlight> ring;
  while (ring.size() < 3) ring.emplace_back(host.device);
  int read = 0;
  for (std::size_t number = 0; number < 43; ++number) {
    InFlight& slot = ring[number % 3];
    wait_for(host.device, slot.fence);
    if (host.timer->collect(slot.frame) == gpu::Collected::ready) {
      CHECK(host.timer->results().frame().value().duration_ns() > 1000);
      ++read;
    }
    if (number >= 40) continue;
    slot.commands.begin();
    slot.frame = host.timer->begin_frame(slot.commands);
    for (std::size_t pass = 0; pass <= number % 5; ++pass) host.fill(slot.commands, "fill");
    host.timer->end_frame(slot.commands);
    slot.commands.end();
    if (number != 5) slot.commands.submit({.fence = slot.fence});
  }
  CHECK(read == 39);
  CHECK(host.timer->losses(frameledger::Loss::frames_lost) == 1);
}

TEST_CASE("passes in secondary buffers from other threads, inside a render pass and outside") {
  Host host;
  const example::Device& device = host.device;
  const example::Image image(device, {64, 64}, format, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT);
  const Commands outside(device, device.graphics, VK_COMMAND_BUFFER_LEVEL_SECONDARY);
  const Commands inside(device, device.graphics, VK_COMMAND_BUFFER_LEVEL_SECONDARY);
  const auto execute = [&](VkCommandBuffer secondary) {
    device.vk.vkCmdExecuteCommands(host.commands, 1, &secondary);
  };
  for (int frame = 0; frame < 3; ++frame) {
    CHECK(host.run([&] {
      const gpu::PassScope scene(*host.timer, host.commands, "scene");
      std::thread([&] {
        const VkCommandBufferInheritanceInfo nothing{
            .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO};
        outside.begin(0, &nothing);
        host.fill(outside, "fill", {.parent = scene.pass()});
        outside.end();
        inside.begin_inside_rendering(format, VK_FORMAT_UNDEFINED);
        { const gpu::PassScope pass(*host.timer, inside, "draw", {.parent = scene.pass()}); }
        inside.end();
      }).join();
      execute(outside);
      host.commands.transition(image.handle, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL);
      host.commands.begin_rendering({.extent = image.extent, .color = image.view},
                                    VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT);
      execute(inside);
      host.commands.end_rendering();
    }) == "1:scene 2:fill 2:draw");
  }
}

TEST_CASE("passes under multiview") {
  Host host;
  const VkRenderingInfo two_views{.sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
                                  .renderArea = {{0, 0}, {64, 64}},
                                  .layerCount = 1,
                                  .viewMask = 0b101};
  for (int frame = 0; frame < 3; ++frame) {
    CHECK(host.run([&] {
      host.device.vk.vkCmdBeginRendering(host.commands, &two_views);
      for (const char* label : {"near", "far"}) {
        const gpu::PassScope pass(*host.timer, host.commands, label, {.view_mask = 0b101});
      }
      host.commands.end_rendering();
      host.fill(host.commands, "fill");
    }) == "1:near 1:far 1:fill");
  }
}

TEST_CASE("pre-recorded frames give a new sample for each submission") {
  Host host;
  std::deque<InFlight> ring;
  while (ring.size() < 3) {
    InFlight& slot = ring.emplace_back(host.device);
    slot.commands.begin(0);
    slot.reusable = host.timer->begin_reusable_frame(slot.commands);
    host.fill(slot.commands, "fill");
    host.timer->end_frame(slot.commands);
    slot.commands.end();
  }
  std::int64_t last_end_ns = 0;
  for (std::size_t number = 0; number < 15; ++number) {
    InFlight& slot = ring[number % 3];
    wait_for(host.device, slot.fence);
    if (number >= 3) {
      REQUIRE(host.timer->collect(slot.frame) == gpu::Collected::ready);
      REQUIRE(host.passes() == "1:fill");
      CHECK(host.timer->results()[0].start_ns >= last_end_ns);
      last_end_ns = host.timer->results()[0].end_ns;
    }
    if (number >= 12) continue;
    slot.frame = host.timer->replay(slot.reusable);
    slot.commands.submit({.fence = slot.fence});
  }
}

TEST_CASE("one-shot rounds") {
  Host host;
  const example::Owned<VkFence> fence = create_fence(host.device);
  for (int round = 0; round < 3; ++round) {
    host.commands.begin();
    host.timer->reset(host.commands);
    host.fill(host.commands, "fill");
    host.commands.end();
    host.commands.submit({.fence = fence});
    REQUIRE(host.timer->resolve(fence, 60'000'000'000));
    CHECK(host.passes() == "1:fill");
  }
}

TEST_CASE("calibrated spans lie between their submit and their fence") {
  Host host;
  REQUIRE(host.device.has_calibrated_timestamps);
  using Recorder = frameledger::GpuRecorder<frameledger::DefaultClock, 64>;
  const auto recorder = std::make_unique<Recorder>();
  REQUIRE(host.timer->attach(*recorder, "graphics"));
  REQUIRE(recorder->start({.warmup_frames = 2}));
  const frameledger::QueueReport& report = recorder->gpu().queues[0];
  for (int frame = 0; frame < 8; ++frame) {
    recorder->begin_frame();
    // So that a guess, which is the start of the frame, would be found out.
    std::this_thread::sleep_for(std::chrono::milliseconds(3));
    const std::int64_t before_ns = recorder->now_ns();
    host.run([&] { host.fill(host.commands, "fill"); });
    const std::int64_t after_ns = recorder->now_ns();
    recorder->end_frame();
    if (frame < 2) continue;
    const auto slack_ns = static_cast<std::int64_t>(report.uncertainty_ns.load()) + 100'000;
    CHECK(host.timer->results()[0].start_ns >= before_ns - slack_ns);
    CHECK(host.timer->results()[0].end_ns <= after_ns + slack_ns);
  }
  CHECK((report.calibrated.load() && !report.untrusted.load()));
}
