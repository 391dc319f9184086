// Captures 120 frames of a D3D12 loop: frameledger-example-d3d12 [FILE]
#include <cstdio>

#include "frameledger/capture.hpp"
#include "frameledger/d3d12/present.hpp"
#include "frameledger/d3d12/timestamps.hpp"
#include "frameledger/timeline.hpp"
#include "gpu.hpp"

namespace {

using example::d3d12::Gpu;
using frameledger::Call;

frameledger::GpuRecorder<frameledger::DefaultClock, 8192, frameledger::Timeline<>> recorder;

void require(frameledger::Result status) {
  if (!status) throw std::runtime_error(frameledger::describe(status));
}

void capture(const char* path) {
  Gpu gpu;
#if defined(_WIN32)
  const auto swapchain = example::d3d12::create_swapchain(gpu.queue.get());
#endif
  frameledger::d3d12::Timer<16> timer;
  require(timer.open({gpu.queue.get(), gpu.type}));
  require(timer.attach(recorder, "direct"));
  recorder.route_passes(timer);
  require(timer.declare({"shadow", "main"}));
  constexpr frameledger::gpu::FixedPass shadow{0};
  constexpr frameledger::gpu::FixedPass main_pass{1};

  struct {
    frameledger::gpu::Frame frame;
    std::uint64_t fence_value = 0;
  } in_flight[Gpu::frames_in_flight];

  require(recorder.start({.warmup_frames = 10, .frames = 120}));
  for (std::uint32_t slot = 0; !recorder.finished(); slot = (slot + 1) % Gpu::frames_in_flight) {
    recorder.begin_frame();
    recorder.timed(Call::wait, [&] { gpu.wait(in_flight[slot].fence_value); });
    timer.collect(in_flight[slot].frame);

    ID3D12GraphicsCommandList* list = gpu.begin(slot);
    in_flight[slot].frame = timer.begin_frame(list);
    const auto draw = [&](frameledger::gpu::FixedPass label, int units) {
      const frameledger::gpu::PassScope pass(timer, list, label);
      gpu.work(list, units);
    };
    draw(shadow, 1);
    draw(main_pass, 4);
    {
      FRAMELEDGER_SCOPE("post");
      FRAMELEDGER_PASS(list, "bloom");  // a pass may also be named as it is recorded
      gpu.work(list, 2);
    }
    timer.end_frame(list);

    recorder.timed(Call::end, [&] { return list->Close(); });
    recorder.timed(Call::submit, [&] { gpu.execute(list); });
#if defined(_WIN32)
    frameledger::d3d12::timed_present(recorder, swapchain.get(), 0, 0);
#endif
    in_flight[slot].fence_value = gpu.signal();
    recorder.end_frame();
  }

  require(timer.collect_all({gpu.fence.get(), gpu.last_signal}, 60 * frameledger::ns_per_second));
  require(frameledger::write_capture(path, recorder));
}

}  // namespace

int main(int argc, char** argv) try {
  capture(argc > 1 ? argv[1] : "gpu-profile.tsv");
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
