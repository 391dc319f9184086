// A host that has those macros, and names the library's types.
#if defined(HOST_FIRST)
// fmt has a function named `check`, so an Unreal host includes it before the engine.
#include <fmt/chrono.h>
#include <fmt/format.h>

#include "host_macros.hpp"
#define VK_USE_PLATFORM_XLIB_KHR
#endif

#include <volk.h>

#include "public_headers.hpp"
// A second time, or the first.
#include "host_macros.hpp"

#if defined(HOST_FIRST)
#include <frameledger/frameledger.cpp>  // NOLINT(bugprone-suspicious-include): as a host may
#endif

#if !defined(Status) || !defined(None) || !defined(slots) || !defined(emit) || !defined(check)
#error "The host's macros must stay defined."
#endif

frameledger::Result profile(VolkDeviceTable& table, VkCommandBuffer commands) {
  static frameledger::GpuRecorder<> recorder;
  static frameledger::vulkan::Timer<> timer;
  const auto hooks = frameledger::vulkan::instrument(table, recorder);
  const frameledger::Result opened = timer.open({table, frameledger::vulkan::Queue{}});
  if (opened.error != frameledger::Error::none) return opened;
  check(timer.attach(recorder, "graphics"));
  verify(recorder.start(frameledger::Request{.seconds = 1}));

  recorder.begin_frame();
  const frameledger::gpu::Frame frame = timer.begin_frame(commands);
  const frameledger::gpu::Pass pass = timer.begin_pass(commands, "scene");
  timer.end_pass(commands, pass);
  timer.end_frame(commands);
  recorder.end_frame();
  timer.collect(frame);
  return frameledger::write_capture("frames.tsv", recorder);
}
