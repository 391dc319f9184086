#include <frameledger/vulkan/log.hpp>
#include <map>
#include <memory>
#include <stdexcept>

#include "embed/memory_log.hpp"
#include "scripted_calls.hpp"
#include "support/catch.hpp"

using namespace frameledger;
using vulkan::instrument;

namespace {

using Driver = Script<>;
using Table = Driver::Table;
constexpr std::uint64_t call_ns = Driver::call_ns;
struct OtherTag {};

struct Host {
  Host() {
    Driver::begin(&recorder.clock());
    start_anchored(recorder);
  }

  /// What a frame with one call to `submit` charges for it.
  std::uint64_t charged(PFN_vkQueueSubmit submit) {
    return frame_of(recorder, [&] { submit({}, 0, nullptr, {}); }).submit_ns;
  }

  TestRecorder recorder;
  Table table;
};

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

template <class Returned, class... Args>
void call_with_zeros(Returned(VKAPI_PTR* function)(Args...)) {
  function(Args{}...);
}

template <class Pointer>
Pointer load(PFN_vkGetDeviceProcAddr loader, std::uintptr_t device, const char* name) {
  return reinterpret_cast<Pointer>(loader(reinterpret_cast<VkDevice>(device), name));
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

TEST_CASE_METHOD(Host, "a table may have any spelling, and only some members") {
  struct {
    PFN_vkQueueSubmit fp_vkQueueSubmit = Table{}.vkQueueSubmit;
  } bootstrap;
  struct {
    int other_member = 0;
    PFN_vkQueueSubmit QueueSubmit = Table{}.vkQueueSubmit;
  } bare;
  const auto first = instrument(bootstrap, recorder);
  const auto second = instrument<OtherTag>(bare, recorder);
  CHECK(charged(bootstrap.fp_vkQueueSubmit) == call_ns);
  CHECK(charged(bare.QueueSubmit) == call_ns);
}

TEST_CASE_METHOD(Host, "null stays null, and other names are left alone") {
  table.vkQueueSubmit2 = nullptr;
  auto hooks = instrument(table, recorder);
  CHECK(table.vkQueueSubmit2 == nullptr);
  CHECK(hooks.wrap("vkQueueSubmit", PFN_vkQueueSubmit{}) == nullptr);
  CHECK(hooks.wrap_loader(nullptr) == nullptr);
  CHECK(hooks.wrap("vkCmdDraw", Table{}.vkQueueSubmit) == Table{}.vkQueueSubmit);
  CHECK(hooks.wrap(nullptr, Table{}.vkQueueSubmit) == Table{}.vkQueueSubmit);
  CHECK(!hooks.hook("vkCmdDraw", &table.vkQueueSubmit));
  CHECK(!hooks.hook("vkQueueSubmit", static_cast<PFN_vkQueueSubmit*>(nullptr)));
  CHECK(table.vkGetDeviceProcAddr == Table{}.vkGetDeviceProcAddr);
  CHECK(charged(table.vkQueueSubmit) == call_ns);
  hooks.reset();
  CHECK(table.vkQueueSubmit2 == nullptr);
}

TEST_CASE_METHOD(Host, "a tag refuses a second table until it is free") {
  Script<1>::Table second;
  auto hooks = instrument(table, recorder);
  {
    const auto refused = instrument(second, recorder);
    CHECK(!refused);
    CHECK(refused.status().error == Error::tag_in_use);
    CHECK(refused.wrap("vkQueueSubmit", second.vkQueueSubmit) == second.vkQueueSubmit);
  }
  CHECK(!hooks.hook(second));
  CHECK(!hooks.hook("vkQueueSubmit", &second.vkQueueSubmit));
  CHECK((second == Script<1>::Table{}));
  CHECK(charged(table.vkQueueSubmit) == call_ns);

  hooks.reset();
  CHECK((table == Table{}));
  CHECK(instrument(second, recorder));
}

TEST_CASE_METHOD(Host, "a table that is refused is not hooked in part") {
  auto hooks = vulkan::attach(recorder);
  PFN_vkAllocateMemory allocate = table.vkAllocateMemory;
  REQUIRE(hooks.hook("vkAllocateMemory", &allocate));
  CHECK(!hooks.hook(table));
  CHECK((table == Table{}));
  hooks.reset();
}

TEST_CASE_METHOD(Host, "assigning new hooks hands the tag to the new table") {
  Table second;
  auto hooks = instrument(table, recorder);
  hooks = instrument(second, recorder);
  CHECK(hooks);
  CHECK((table == Table{}));
  CHECK(charged(second.vkQueueSubmit) == call_ns);

  auto moved = std::move(hooks);
  hooks = {};
  CHECK(charged(second.vkQueueSubmit) == call_ns);
  moved = {};
  CHECK((second == Table{}));
}

TEST_CASE_METHOD(Host, "wrapping twice counts each call once") {
  auto hooks = instrument(table, recorder);
  vulkan::Hooks<TestRecorder, OtherTag> above;
  SECTION("with the same hooks") { CHECK(hooks.hook(table)); }
  SECTION("with the same tag") { CHECK(!instrument(table, recorder)); }
  SECTION("by name") {
    table.vkQueuePresentKHR = hooks.wrap("vkQueuePresentKHR", table.vkQueuePresentKHR);
  }
  SECTION("with another tag") { above = instrument<OtherTag>(table, recorder); }
  hooks.refresh();
  above.refresh();

  for (int frame = 0; frame < 100; ++frame) {
    const Row row = frame_of(recorder, [&] { call_with_zeros(table.vkQueuePresentKHR); });
    REQUIRE(row.present_calls == 1);
    REQUIRE(row.present_ns == call_ns);
  }
  CHECK(recorder.row_count() == 100);
  CHECK(Driver::calls == 100);
  Driver::result = VK_ERROR_DEVICE_LOST;
  charged(table.vkQueueSubmit);
  CHECK(recorder.counters().api_failures == 1);
}

TEST_CASE_METHOD(Host, "two recorders share a table, and unhook in either order") {
  TestRecorder other;
  start_anchored(other);
  auto below = instrument(table, recorder);
  auto above = instrument<OtherTag>(table, other);
  const auto present = [&] { call_with_zeros(table.vkQueuePresentKHR); };
  CHECK(frame_of(other, [&] {
          CHECK(frame_of(recorder, present).present_calls == 1);
        }).present_calls == 1);

  if (GENERATE(false, true)) {
    below.reset();
    CHECK(frame_of(other, present).present_calls == 1);
  } else {
    above.reset();
    CHECK(frame_of(recorder, present).present_calls == 1);
  }
  above.reset();
  below.reset();
  CHECK((table == Table{}));
}

TEST_CASE_METHOD(Host, "thunks keep forwarding when the recorder or the hooks are gone") {
  auto short_lived = std::make_unique<TestRecorder>();
  start_anchored(*short_lived);
  auto hooks = instrument(table, *short_lived);
  const Table copy = table;
  if (GENERATE(false, true)) {
    short_lived.reset();
    hooks.refresh();
  } else {
    hooks.reset();
  }
  call_with_zeros(copy.vkQueueSubmit);
  hooks.reset();
  short_lived.reset();
  call_with_zeros(copy.vkQueueSubmit);
  CHECK(Driver::calls == 2);
  CHECK((table == Table{}));
}

TEST_CASE_METHOD(Host, "a reload is wrapped again, and is not undone by unhooking") {
  using Reloaded = Script<1>;
  Reloaded::begin(&recorder.clock());
  auto hooks = instrument(table, recorder);
  table.vkQueueSubmit = Reloaded::Table{}.vkQueueSubmit;
  if (GENERATE(false, true)) {
    hooks.refresh();
    CHECK(charged(table.vkQueueSubmit) == call_ns);
    CHECK(Reloaded::calls == 1);
  }
  hooks.reset();
  CHECK(table.vkQueueSubmit == Reloaded::Table{}.vkQueueSubmit);
}

TEST_CASE_METHOD(Host, "a wrapping loader serves one device at a time") {
  auto hooks = vulkan::attach(recorder);
  const auto loader = hooks.wrap_loader(hooks.wrap_loader(table.vkGetDeviceProcAddr));
  const auto submit = [&](int device) {
    return load<PFN_vkQueueSubmit>(loader, device, "vkQueueSubmit");
  };
  CHECK(charged(submit(1)) == call_ns);
  CHECK(load<PFN_vkGetDeviceProcAddr>(loader, 1, "vkGetDeviceProcAddr") == loader);
  CHECK(load<PFN_vkCmdDraw>(loader, 1, "vkCmdDraw") == nullptr);
  CHECK(submit(2) == table.vkQueueSubmit);
  CHECK(hooks.lookups_refused() == 1);

  load<PFN_vkDestroyDevice>(loader, 1, "vkDestroyDevice")(reinterpret_cast<VkDevice>(1), nullptr);
  CHECK(charged(submit(2)) == call_ns);
  hooks.reset();
  CHECK(submit(2) == table.vkQueueSubmit);
  CHECK(hooks.unwrap(loader) == table.vkGetDeviceProcAddr);
}

TEST_CASE_METHOD(Host, "unhooking takes out all that the loader put in a table, aliases too") {
  auto hooks = instrument(table, recorder);
  REQUIRE(hooks.hook("vkGetDeviceProcAddr", &table.vkGetDeviceProcAddr));
#define X(Name, ...) \
  table.vk##Name = load<decltype(table.vk##Name)>(table.vkGetDeviceProcAddr, 1, "vk" #Name);
  FRAMELEDGER_VULKAN_CALLS(X)
  X(DestroyDevice)
#undef X
  table.vkQueueSubmit2 = table.vkQueueSubmit2KHR;  // as Vulkan-Hpp does
  hooks.refresh();
  CHECK(frame_of(recorder, [&] { call_with_zeros(table.vkQueueSubmit2); }).submit_ns == call_ns);

  hooks.reset();
  Table expected;
  expected.vkQueueSubmit2 = expected.vkQueueSubmit2KHR;
  CHECK((table == expected));
}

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
