// Hooks that tell a log of their calls.
#include <frameledger/vulkan/log.hpp>

#include "embed/memory_log.hpp"
#include "host.hpp"

TEST_CASE_METHOD(Host, "the log gets probes and failures, and nothing from routine frames") {
  recorder.stop();
  MemoryLog log;
  const auto hooks = instrument(table, recorder);
  hooks.observe(vulkan::log_calls(log, 2));
  const auto run = [&](VkResult result) {
    log.lines.clear();
    Driver::result = result;
    for (int frame = 0; frame < 1000; ++frame) call_with_zeros(table.vkQueuePresentKHR);
    return log.lines.size();
  };
  CHECK(run(VK_SUCCESS) == 2);
  CHECK(log.lines[0] == "info: vkQueuePresentKHR: VK_SUCCESS\n");
  CHECK(run(VK_SUBOPTIMAL_KHR) == 0);
  CHECK(run(VK_ERROR_OUT_OF_DATE_KHR) == 0);
  CHECK(run(VK_ERROR_DEVICE_LOST) == 8 + 6);
  CHECK(log.lines[0] == "error: vkQueuePresentKHR failed: VK_ERROR_DEVICE_LOST\n");
  CHECK(run(VK_ERROR_FRAGMENTATION) == 8 + 6);
  CHECK(log.lines[0] == "error: vkQueuePresentKHR failed: VkResult -1000161000\n");
}

TEST_CASE("with no capture, a hooked and logged frame reads no clock") {
  struct CountingClock {
    Ticks now() { return ++readings; }
    Ticks readings = 0;
  };
  Recorder<CountingClock, 4> recorder;
  Driver::begin(nullptr);
  Table table;
  MemoryLog log;
  const auto hooks = instrument(table, recorder);
  hooks.observe(vulkan::log_calls(log));
  recorder.begin_frame();
#define X(Name, kind) call_with_zeros(table.vk##Name);
  FRAMELEDGER_VULKAN_CALLS(X)
#undef X
  recorder.end_frame();
  CHECK(Driver::calls == vulkan::entry_point_count);
  CHECK(recorder.clock().readings == 0);
}
