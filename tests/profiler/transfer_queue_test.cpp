// The profiler on a queue family that can only transfer. Where the device has none, as with
// lavapipe, its graphics family passes for one.
#include "host.hpp"

namespace {

template <class Function>
PFN_vkVoidFunction any(Function function) {
  return reinterpret_cast<PFN_vkVoidFunction>(function);
}

template <class... Args>
void VKAPI_CALL forbidden(Args... /*arguments*/) {
  FAIL_CHECK("a transfer queue was given a command that it cannot run");
}

PFN_vkVoidFunction VKAPI_CALL load_transfer_commands(VkDevice device, const char* text) {
  const std::string_view name = text;
  if (name == "vkCmdSetEvent") return any(PFN_vkCmdSetEvent{forbidden});
  if (name == "vkCmdResetQueryPool") return any(PFN_vkCmdResetQueryPool{forbidden});
  if (name == "vkCmdCopyQueryPoolResults") return any(PFN_vkCmdCopyQueryPoolResults{forbidden});
  return vkGetDeviceProcAddr(device, text);
}

template <VkQueueFlags Flags>
PFN_vkVoidFunction VKAPI_CALL load_with_families_of(VkInstance instance, const char* text) {
  const PFN_vkGetPhysicalDeviceQueueFamilyProperties list = [](auto gpu, auto* count, auto* all) {
    vkGetPhysicalDeviceQueueFamilyProperties(gpu, count, all);
    for (auto& family : std::span(all, *count)) family.queueFlags = Flags;
  };
  const std::string_view name = text;
  if (name == "vkGetPhysicalDeviceQueueFamilyProperties") return any(list);
  if (name == "vkGetDeviceProcAddr") return any(load_transfer_commands);
  return vkGetInstanceProcAddr(instance, text);
}

struct TransferHost : GpuHost {
  TransferHost() {
    options.get_instance_proc_addr = load_with_families_of<VK_QUEUE_TRANSFER_BIT>;
    options.queue_family = queue.family;
    options.host_query_reset = true;
    REQUIRE(profiler.open(options));
    commands = example::Commands(device, queue);
  }

  example::Queue queue = device.transfer.value_or(device.graphics);
  std::vector<example::Commands> others;
};

}  // namespace

TEST_CASE_METHOD(TransferHost, "a transfer queue's frames are timed") {
  draw("upload", 40);
  const std::string text = capture();
  CHECK(count(text, "\tupload\t") == 40);
  CHECK_THAT(text, !contains(" frames_") && !contains(" passes_"));
  CHECK(profiler.results()[0].duration_ns() > 0);
}

TEST_CASE_METHOD(TransferHost, "a transfer queue needs host reset, and a video queue is refused") {
  options.host_query_reset = false;
  CHECK(profiler.open(options).error == frameledger::Error::needs_host_reset);
  options.host_query_reset = true;
  options.get_instance_proc_addr = load_with_families_of<0>;
  CHECK_THAT(profiler.open(options).message(), contains("cannot draw, compute or transfer"));
}

TEST_CASE_METHOD(TransferHost, "a transfer queue's timing goes on after frames are thrown away") {
  for (int frame = 0; frame < 10; ++frame) {
    record(others.emplace_back(device, queue), "thrown away");
    end_frame();
  }
  draw("untimed", 1);
  draw("upload", 20);
  const std::string text = capture();
  CHECK(count(text, "\tupload\t") == 20);
  CHECK_THAT(text, contains(" frames_lost=7 ") && contains(" frames_untimed=4 "));
}

TEST_CASE_METHOD(TransferHost, "a transfer queue that is far behind keeps its slots") {
  const VkSemaphoreTypeCreateInfo counts{VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, nullptr,
                                         VK_SEMAPHORE_TYPE_TIMELINE};
  const auto gate =
      device.create(device.vk.vkCreateSemaphore, device.vk.vkDestroySemaphore,
                    VkSemaphoreCreateInfo{VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &counts});
  const VkSemaphoreSubmitInfo opened{VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO, nullptr, gate, 1,
                                     VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT};
  const VkSubmitInfo2 wait{VK_STRUCTURE_TYPE_SUBMIT_INFO_2, nullptr, 0, 1, &opened};
  example::check(device.vk.vkQueueSubmit2(queue.handle, 1, &wait, VK_NULL_HANDLE));
  for (int frame = 0; frame < 100; ++frame) {
    record(others.emplace_back(device, queue), frame < 7 ? "timed" : "too late");
    others.back().submit({});
    end_frame();
  }
  const VkSemaphoreSignalInfo open{VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, nullptr, gate, 1};
  example::check(device.vk.vkSignalSemaphore(device.handle, &open));
  profiler.close();
  const std::string text = capture();
  CHECK(count(text, "\ttimed\t") == 7);
  CHECK_THAT(text, contains(" frames_untimed=93 ") && !contains(" frames_lost="));
}
