// vulkan/loader.hpp, with the real loader and calls from another source file.
#include <cstdlib>
#include <frameledger/vulkan/loader.hpp>
#include <frameledger/vulkan/profiler.hpp>

#include "linked_host.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

namespace {
frameledger::vulkan::Profiler<> profiler;
thread_local std::size_t allocations = 0;
}  // namespace

void* operator new(std::size_t size) {
  ++allocations;
  return std::malloc(size);
}
void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
  return operator new(size);
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*size*/) noexcept { std::free(memory); }

TEST_CASE("calls from another source file are timed, and nothing is allocated meanwhile") {
  const LinkedHost host;
  const LinkedHost other_device;
  const auto draw = [](const LinkedHost& on) {
    return on.begin() == VK_SUCCESS && on.submit_and_wait() == VK_SUCCESS;
  };
  CHECK(draw(host));
  REQUIRE(profiler.open({.instance = host.instance,
                         .physical_device = host.gpu,
                         .device = host.device,
                         .get_instance_proc_addr = vkGetInstanceProcAddr,
                         .queue_family = 0}));

  const std::size_t allocations_before = allocations;
  bool drawn = true;
  profiler.start({.warmup_frames = 2, .frames = 20});
  while (!profiler.finished()) {
    FRAMELEDGER_COUNT("draws", 1);
    host.begin();
    profiler.begin_gpu_frame(host.commands);
    { FRAMELEDGER_PASS(host.commands, "shadow"); }
    profiler.end_gpu_frame(host.commands);
    drawn = drawn && host.submit_and_wait() == VK_SUCCESS && draw(other_device);
    profiler.end_frame();
  }
  CHECK(allocations == allocations_before);
  CHECK(drawn);

  const ScratchFolder folder;
  REQUIRE(frameledger::write_capture(folder / "frames.tsv", profiler));
  profiler.close();
  CHECK(draw(host));
  CHECK_THAT(read_file(folder / "frames.tsv"),
             contains("\tend\tvkEndCommandBuffer\t") && contains("\tsubmit\tvkQueueSubmit\t") &&
                 contains("\twait\tvkQueueWaitIdle\t") && contains("\tshadow\t") &&
                 !contains("vkGetEventStatus") && !contains("# warning"));
}

TEST_CASE("a static profiler adds nothing to the executable file") {
  CHECK(std::filesystem::file_size("/proc/self/exe") < sizeof profiler);
}
