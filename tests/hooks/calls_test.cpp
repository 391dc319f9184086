// What a hooked call passes on, and what is recorded of it.
#include <map>
#include <stdexcept>

#include "host.hpp"

namespace {

/// Gives each argument another value. Some pointers are read, so all lead to zeros.
template <class Returned, class... Args>
void check_passes_through(Returned(VKAPI_PTR* function)(Args...)) {
  static std::uint64_t zeros[32];
  std::vector<std::uint64_t> sent;
  const auto next = [&sent]<class Argument>(Argument*) {
    auto value = (Argument)(0xABCDEF0123456700U + sent.size());
    if constexpr (std::is_pointer_v<Argument>) value = (Argument)&zeros[sent.size()];
    sent.push_back((std::uint64_t)value);
    return value;
  };
  const std::tuple<Args...> arguments{next(static_cast<Args*>(nullptr))...};
  if constexpr (std::is_void_v<Returned>) {
    std::apply(function, arguments);
  } else {
    CHECK(std::apply(function, arguments) == Driver::result);
  }
  CHECK(Driver::last_arguments == sent);
}

}  // namespace

TEST_CASE_METHOD(Host, "each entry point goes to its own column") {
  std::map<std::string, std::uint64_t Row::*> columns = {
      {"vkEndCommandBuffer", &Row::end_ns},
      {"vkQueueSubmit", &Row::submit_ns},
      {"vkQueueSubmit2", &Row::submit_ns},
      {"vkQueueSubmit2KHR", &Row::submit_ns},
      {"vkQueueBindSparse", &Row::submit_ns},
      {"vkQueuePresentKHR", &Row::present_ns},
      {"vkWaitForFences", &Row::wait_ns},
      {"vkAcquireNextImageKHR", &Row::wait_ns},
      {"vkAcquireNextImage2KHR", &Row::wait_ns},
      {"vkWaitSemaphores", &Row::wait_ns},
      {"vkWaitSemaphoresKHR", &Row::wait_ns},
      {"vkQueueWaitIdle", &Row::wait_ns},
      {"vkDeviceWaitIdle", &Row::wait_ns},
      {"vkWaitForPresentKHR", &Row::wait_ns},
      {"vkWaitForPresent2KHR", &Row::wait_ns},
      {"vkGetFenceStatus", &Row::wait_ns},
      {"vkGetEventStatus", &Row::wait_ns},
      {"vkGetQueryPoolResults", &Row::wait_ns},
      {"vkGetSemaphoreCounterValue", &Row::wait_ns},
      {"vkGetSemaphoreCounterValueKHR", &Row::wait_ns},
      {"vkAntiLagUpdateAMD", &Row::wait_ns},
      {"vkLatencySleepNV", &Row::wait_ns},
      {"vkCreateShadersEXT", &Row::pipeline_ns},
      {"vkCreatePipelineBinariesKHR", &Row::pipeline_ns},
      {"vkCreateRayTracingPipelinesNV", &Row::pipeline_ns},
      {"vkCompileDeferredNV", &Row::pipeline_ns},
      {"vkCreateDataGraphPipelinesARM", &Row::pipeline_ns},
      {"vkCreateGraphicsPipelines", &Row::pipeline_ns},
      {"vkCreateComputePipelines", &Row::pipeline_ns},
      {"vkCreateRayTracingPipelinesKHR", &Row::pipeline_ns},
      {"vkAllocateMemory", &Row::allocate_ns}};
  CHECK(columns.size() == vulkan::entry_point_count);

  const auto hooks = instrument(table, recorder);
  const auto check = [&](const char* name, auto function) {
    CAPTURE(name);
    const Row row = frame_of(recorder, [&] { call_with_zeros(function); });
    const auto column = columns.at(name);
    CHECK(vulkan::entry_point_names[Driver::last_entry] == std::string(name));
    CHECK(row.interval_ns == call_ns);
    CHECK(row.*column == call_ns);
    const bool inside_prepare = column == &Row::pipeline_ns || column == &Row::allocate_ns;
    CHECK(row.prepare_ns == (inside_prepare ? call_ns : 0));
    CHECK(row.present_calls == (column == &Row::present_ns ? 1 : 0));
  };
#define X(Name, kind) check("vk" #Name, table.vk##Name);
  FRAMELEDGER_VULKAN_CALLS(X)
#undef X
}

TEST_CASE_METHOD(Host, "arguments and results pass through, with and without a capture") {
  const auto hooks = instrument(table, recorder);
  if (GENERATE(false, true)) recorder.stop();
  Driver::result = GENERATE(VK_SUCCESS, VK_TIMEOUT, VK_ERROR_DEVICE_LOST);
#define X(Name, kind) check_passes_through(table.vk##Name);
  FRAMELEDGER_VULKAN_CALLS(X)
#undef X
  CHECK(Driver::calls == vulkan::entry_point_count);
}

TEST_CASE_METHOD(Host, "a present is judged by its result and by each swapchain's") {
  constexpr VkResult stale = VK_ERROR_OUT_OF_DATE_KHR;
  constexpr VkResult lost = VK_ERROR_SURFACE_LOST_KHR;
  struct Case {
    VkResult result;
    std::vector<VkResult> each;
    std::uint64_t presents, failures, changes;
  };
  const Case cases[] = {
      {VK_SUCCESS, {}, 1, 0, 0},
      {VK_SUBOPTIMAL_KHR, {VK_SUBOPTIMAL_KHR}, 1, 0, 0},
      {stale, {}, 0, 0, 1},
      {VK_ERROR_FULL_SCREEN_EXCLUSIVE_MODE_LOST_EXT, {}, 0, 0, 1},
      {VK_ERROR_DEVICE_LOST, {}, 0, 1, 0},
      {stale, {VK_SUCCESS, stale}, 1, 0, 1},
      {stale, {stale, stale}, 0, 0, 1},
      {lost, {VK_SUCCESS, lost}, 1, 1, 0},
      {VK_SUCCESS, {lost}, 0, 1, 0},
      {VK_SUCCESS, {lost, stale}, 0, 1, 1},
      {stale, {VK_SUCCESS}, 0, 0, 1},
      {VK_ERROR_OUT_OF_HOST_MEMORY, {VK_SUCCESS, VK_SUCCESS}, 0, 1, 0},  // left as the host set it
  };
  const auto hooks = instrument(table, recorder);
  for (Case each : cases) {
    CAPTURE(each.result, each.each);
    start_anchored(recorder);
    Driver::result = each.result;
    VkPresentInfoKHR info{};
    info.swapchainCount = std::max(1U, static_cast<unsigned>(each.each.size()));
    info.pResults = each.each.empty() ? nullptr : each.each.data();
    const Row row = frame_of(recorder, [&] { table.vkQueuePresentKHR({}, &info); });
    CHECK(row.present_ns == call_ns);
    CHECK(row.present_calls == each.presents);
    CHECK(recorder.counters().api_failures == each.failures);
    CHECK(recorder.counters().swapchain_changes == each.changes);
  }
}

TEST_CASE_METHOD(Host, "a wait that times out is no failure") {
  const auto hooks = instrument(table, recorder);
  for (const VkResult result : {VK_TIMEOUT, VK_NOT_READY, VK_SUBOPTIMAL_KHR,
                                VK_ERROR_OUT_OF_DATE_KHR, VK_ERROR_DEVICE_LOST}) {
    CHECK(recorder.counters().api_failures == 0);
    Driver::result = result;
    CHECK(frame_of(recorder, [&] { call_with_zeros(table.vkAcquireNextImageKHR); }).wait_ns ==
          call_ns);
  }
  CHECK(recorder.counters().api_failures == 1);
  CHECK(recorder.counters().swapchain_changes == 1);
}

TEST_CASE_METHOD(Host, "a hooked call that a debug callback throws out of still ends") {
  table.vkQueueWaitIdle = [](VkQueue) -> VkResult { throw std::runtime_error("validation"); };
  const auto hooks = instrument(table, recorder);
  const Row row = frame_of(recorder, [&] {
    CHECK_THROWS(table.vkQueueWaitIdle({}));
    recorder.clock().advance_ns(7);
  });
  CHECK(row.wait_ns == 0);
  CHECK(row.prepare_ns == 7);
}
