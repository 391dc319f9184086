// A host that uses all of the profiler, built with FRAMELEDGER_DISABLE.
#define FRAMELEDGER_DISABLE
#include <frameledger/hud.hpp>
#include <frameledger/stream.hpp>
#include <frameledger/vulkan/loader.hpp>
#include <frameledger/vulkan/profiler.hpp>

#include "support/catch.hpp"
#include "support/files.hpp"

TEST_CASE("a disabled profiler has no storage, hooks nothing and writes nothing") {
  static frameledger::vulkan::Profiler<> profiler;
  STATIC_REQUIRE(sizeof profiler == 1);
  const PFN_vkDeviceWaitIdle wait = [](VkDevice) { return VK_SUCCESS; };
  struct {
    PFN_vkDeviceWaitIdle vkDeviceWaitIdle;
  } table{wait};
  VkCommandBuffer commands = nullptr;
  const ScratchFolder folder;

  CHECK(profiler.open({.queue_family = 0}));
  const auto hooks = frameledger::vulkan::instrument(table, profiler);
  CHECK(profiler.start({.seconds = 10}));
  profiler.begin_gpu_frame(commands);
  {
    FRAMELEDGER_SCOPE("physics");
    FRAMELEDGER_PASS(commands, "shadow");
    const frameledger::gpu::PassScope pass(profiler, commands, "cascade");
    const frameledger::CpuScope scope(profiler, profiler.add_scope("audio"));
  }
  profiler.end_gpu_frame(commands);
  profiler.replay(profiler.begin_reusable_gpu_frame(commands));
  profiler.end_frame();
  char hud[frameledger::hud_buffer_size];
  CHECK(frameledger::hud_text(hud, profiler).text.empty());
  CHECK(frameledger::Stream(profiler).finish());
  CHECK(frameledger::write_capture(folder / "all.tsv", profiler));
  CHECK(frameledger::write_capture(folder / "last.tsv", frameledger::Snapshot(profiler, 1)));
  CHECK_FALSE(frameledger::save_flight(folder / "hitch.tsv", profiler));
  profiler.close();

  CHECK(profiler.finished());
  CHECK(table.vkDeviceWaitIdle == wait);
  CHECK(std::filesystem::is_empty(folder.path()));
}
