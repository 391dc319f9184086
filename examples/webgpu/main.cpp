// Captures 120 frames of a WebGPU loop: frameledger-example-webgpu [FILE]
#include <cstdio>

#include "frameledger/capture.hpp"
#include "frameledger/timeline.hpp"
#include "frameledger/webgpu/timestamps.hpp"
#include "gpu.hpp"

namespace {

using frameledger::Call;

frameledger::GpuRecorder<frameledger::DefaultClock, 8192, frameledger::Timeline<>> recorder;

void require(frameledger::Result status) {
  if (!status) throw std::runtime_error(frameledger::describe(status));
}

void capture(const char* path) {
  const example::webgpu::Gpu gpu;
  frameledger::webgpu::Timer<16> timer;
  require(timer.open({gpu.instance, gpu.device}));
  require(timer.attach(recorder, "queue"));
  recorder.route_passes(timer);

  // With a surface, acquiring its texture would hold the loop back instead.
  WGPUSubmissionIndex in_flight[2] = {};

  require(recorder.start({.warmup_frames = 10, .frames = 120}));
  for (std::size_t slot = 0; !recorder.finished(); slot = 1 - slot) {
    recorder.begin_frame();
    recorder.timed(Call::wait, [&] { gpu.wait(in_flight[slot]); });

    const WGPUCommandEncoder encoder = gpu.begin();
    const frameledger::gpu::Frame frame = timer.begin_frame(encoder);
    {
      FRAMELEDGER_SCOPE("record_shadows");
      FRAMELEDGER_PASS(encoder, "shadow");  // stamps in the encoder
      gpu.work(encoder, 1);
    }
    const frameledger::webgpu::TimestampWrites writes(timer, "main");  // or in a pass's descriptor
    WGPUComputePassDescriptor descriptor{};
    descriptor.timestampWrites = writes.compute();
    gpu.work(encoder, 4, descriptor);
    timer.end_frame(encoder);

    const auto commands = recorder.timed(Call::end, [&] { return gpu.finish(encoder); });
    in_flight[slot] = recorder.timed(Call::submit, [&] { return gpu.submit(commands); });
    timer.collect(frame);  // starts to map this frame's stamps, and reads any that have arrived
    recorder.end_frame();
  }

  require(timer.collect_all({}, 60 * frameledger::ns_per_second));
  if (!gpu.errors.empty()) throw std::runtime_error(gpu.errors);
  require(frameledger::write_capture(path, recorder));
}

}  // namespace

int main(int argc, char** argv) try {
  capture(argc > 1 ? argv[1] : "gpu-profile.tsv");
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
