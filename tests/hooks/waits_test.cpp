// Each way to poll through Vulkan, and what each failure is taken for.
#include <frameledger/capture.hpp>
#include <frameledger/vulkan/timestamps.hpp>
#include <functional>
#include <memory>

#include "scripted_calls.hpp"
#include "support/catch.hpp"
#include "support/null_driver.hpp"

using namespace frameledger;

namespace {

using Driver = Script<>;
constexpr std::uint64_t call_ns = Driver::call_ns;

struct Host {
  Host() {
    Driver::begin(&recorder.clock());
    start_anchored(recorder);
  }

  std::string text() {
    recorder.stop();
    std::string all;
    REQUIRE(render_capture([&](std::string_view piece) { all += piece; }, recorder));
    return all;
  }

  TestRecorder recorder;
  Driver::Table vk;
  vulkan::Hooks<TestRecorder> hooks = vulkan::instrument(vk, recorder);
};

}  // namespace

TEST_CASE_METHOD(Host, "a spin through any call that can be polled is a wait") {
  const VkFence fence{};
  const VkSemaphore semaphore{};
  std::uint64_t value = 0;
  const VkSemaphoreWaitInfo semaphores{.semaphoreCount = 1, .pSemaphores = &semaphore};
  const VkAcquireNextImageInfoKHR image{.timeout = 1000};
  struct Way {
    const char* name;
    VkResult pending, done;
    std::function<void()> poll;
  };
  const Way ways[] = {
      {"fence", VK_NOT_READY, VK_SUCCESS, [&] { vk.vkGetFenceStatus({}, fence); }},
      {"event", VK_EVENT_RESET, VK_EVENT_SET, [&] { vk.vkGetEventStatus({}, {}); }},
      {"counter", VK_SUCCESS, VK_SUCCESS, [&] { vk.vkGetSemaphoreCounterValue({}, {}, &value); }},
      {"query", VK_NOT_READY, VK_SUCCESS,
       [&] { vk.vkGetQueryPoolResults({}, {}, 0, 1, 8, &value, 8, 0); }},
      {"fences", VK_TIMEOUT, VK_SUCCESS, [&] { vk.vkWaitForFences({}, 1, &fence, VK_TRUE, 0); }},
      {"semaphores", VK_TIMEOUT, VK_SUCCESS, [&] { vk.vkWaitSemaphores({}, &semaphores, 1000); }},
      {"image", VK_NOT_READY, VK_SUBOPTIMAL_KHR,
       [&] { vk.vkAcquireNextImageKHR({}, {}, 0, {}, {}, nullptr); }},
      {"image 2", VK_TIMEOUT, VK_SUCCESS, [&] { vk.vkAcquireNextImage2KHR({}, &image, nullptr); }},
      {"present", VK_TIMEOUT, VK_SUCCESS, [&] { vk.vkWaitForPresentKHR({}, {}, 1, 0); }},
      {"present 2", VK_TIMEOUT, VK_SUCCESS, [&] { vk.vkWaitForPresent2KHR({}, {}, nullptr); }},
      {"timed()", VK_NOT_READY, VK_SUCCESS,
       [&] { recorder.timed(Call::wait, Driver::Table{}.vkGetFenceStatus, VkDevice{}, fence); }},
  };
  for (const Way& way : ways) {
    CAPTURE(way.name);
    const Row row = frame_of(recorder, [&] {
      Driver::result = way.pending;
      for (int turn = 0; turn < 100; ++turn) way.poll(), recorder.clock().advance_ns(2000);
      Driver::result = way.done;
      ++value;
      way.poll();
      recorder.clock().advance_ns(7);
    });
    CHECK(row.wait_ns == 101 * call_ns + 100 * 2000);
    CHECK(row.prepare_ns == 7);
  }
}

TEST_CASE_METHOD(Host, "a GPU timer's own reads are not the host's") {
  NullTable table = null_table();
  table.vkGetQueryPoolResults = Driver::Table{}.vkGetQueryPoolResults;
  const auto timer_hooks = vulkan::instrument<struct TimerTag>(table, recorder);
  const auto timer = std::make_unique<vulkan::Timer<4>>();
  REQUIRE(timer->open({table, null_queue()}));
  const Row row = frame_of(recorder, [&] {
    const gpu::Frame frame = timer->begin_frame(nullptr);
    timer->end_frame(nullptr);
    static_cast<void>(timer->collect(frame));
  });
  CHECK(Driver::calls > 0);
  CHECK(row.wait_ns == 0);
}

TEST_CASE_METHOD(Host, "a failure that a program can handle is a warning that names it") {
  const VkPresentInfoKHR present{};
  frame_of(recorder, [&] {
    Driver::result = VK_ERROR_OUT_OF_DEVICE_MEMORY;
    vk.vkAllocateMemory({}, nullptr, nullptr, nullptr);
    vk.vkCreateShadersEXT({}, 0, nullptr, nullptr, nullptr);
    vk.vkQueueBindSparse({}, 0, nullptr, {});
    Driver::result = static_cast<VkResult>(-1000208000);
    vk.vkQueuePresentKHR({}, &present);
  });
  CHECK(recorder.row(0).present_calls == 0);
  CHECK_THAT(text(),
             contains("api_failures=0") &&
                 contains("# warning: vkAllocateMemory returned VK_ERROR_OUT_OF_DEVICE_MEMORY; "
                          "vkCreateShadersEXT returned VK_ERROR_OUT_OF_DEVICE_MEMORY; "
                          "vkQueueBindSparse returned VK_ERROR_OUT_OF_DEVICE_MEMORY; "
                          "vkQueuePresentKHR returned VK_ERROR_PRESENT_TIMING_QUEUE_FULL_EXT\n"));
}

TEST_CASE_METHOD(Host, "a lost device fails the frame in any call, and the first is named") {
  Driver::result = VK_ERROR_DEVICE_LOST;
  frame_of(recorder, [&] {
    vk.vkQueueSubmit({}, 0, nullptr, {});
    vk.vkQueueBindSparse({}, 0, nullptr, {});
    vk.vkAllocateMemory({}, nullptr, nullptr, nullptr);
  });
  CHECK_THAT(text(), contains("api_failures=3") && !contains("warning") &&
                         contains("# api_failure: vkQueueSubmit returned VK_ERROR_DEVICE_LOST\n"));
}
