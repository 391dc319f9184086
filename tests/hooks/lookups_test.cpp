// Hooks that come from a wrapped vkGetDeviceProcAddr.
#include "host.hpp"

namespace {

template <class Pointer>
Pointer load(PFN_vkGetDeviceProcAddr loader, std::uintptr_t device, const char* name) {
  return reinterpret_cast<Pointer>(loader(reinterpret_cast<VkDevice>(device), name));
}

}  // namespace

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
