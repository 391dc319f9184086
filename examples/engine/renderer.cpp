#include "renderer.hpp"

#include <cstdio>
#include <future>

namespace example {

constexpr frameledger::vulkan::QueueId compute_queue{1};

Renderer::FrameInFlight::FrameInFlight(const Device& device)
    : graphics(device, device.graphics),
      simulated(create_semaphore(device)),
      done(create_fence(device)) {
  if (device.compute) compute.emplace(device, *device.compute);
  while (batches.size() < Scene::batches.size()) {
    batches.emplace_back(device, device.graphics, VK_COMMAND_BUFFER_LEVEL_SECONDARY);
  }
}

Renderer::Renderer(const Device& device, Profiler& profiler)
    : device_(device), profiler_(profiler), scene_(device) {
  while (frames_.size() < frames_in_flight) frames_.emplace_back(device);
  frameledger::Result opened = profiler.open({.instance = device.instance,
                                              .physical_device = device.physical,
                                              .device = device.handle,
                                              .get_instance_proc_addr = vkGetInstanceProcAddr,
                                              .queue_family = device.graphics.family,
                                              .debug_labels = device.has_debug_utils});
  if (opened && device.compute) {
    opened = profiler.open_queue(compute_queue, device.compute->family, "compute");
  }
  if (!opened) std::fprintf(stderr, "no GPU times: %s\n", opened.message());
}

Renderer::~Renderer() {
  device_.vk.vkDeviceWaitIdle(device_.handle);
  profiler_.close();
}

void Renderer::draw_frame() {
  FRAMELEDGER_SCOPE("render");
  const Moment moment{uint32_t(frames_drawn_ % frames_in_flight), float(frames_drawn_) / 60};
  ++frames_drawn_;
  FrameInFlight& frame = frames_[moment.slot];

  wait_for(device_, frame.done);
  if (frame.compute) simulate_on_compute_queue(frame, moment);

  const Commands& commands = frame.graphics;
  commands.begin();
  profiler_.begin_gpu_frame(commands);
  if (!frame.compute) record_particles(commands, moment);
  record_shadows(commands, moment);
  record_geometry(frame, moment);
  record_post_processing(commands, moment);
  profiler_.end_gpu_frame(commands);
  commands.end();
  commands.submit(
      {.wait = frame.compute ? *frame.simulated.address() : VK_NULL_HANDLE, .fence = frame.done});
}

// This overlaps the graphics work of earlier frames.
void Renderer::simulate_on_compute_queue(FrameInFlight& frame, Moment moment) {
  const Commands& commands = *frame.compute;
  commands.begin();
  profiler_.begin_gpu_frame(commands, compute_queue);
  record_particles(commands, moment);
  profiler_.end_gpu_frame(commands, compute_queue);
  commands.end();
  commands.submit({.signal = frame.simulated});
}

void Renderer::record_particles(const Commands& commands, Moment moment) {
  FRAMELEDGER_PASS(commands, "particles");
  scene_.simulate_particles(commands, moment);
}

void Renderer::record_shadows(const Commands& commands, Moment moment) {
  FRAMELEDGER_PASS(commands, "shadows");
  scene_.begin_shadows(commands);
  for (int cascade = 0; cascade < Scene::shadow_cascades; ++cascade) {
    // A pass inside another is its child. Labels are copied, so one can be built on the spot.
    FRAMELEDGER_PASS(commands, "cascade " + std::to_string(cascade));
    scene_.draw_cascade(commands, moment, cascade);
  }
  commands.end_rendering();
}

void Renderer::record_geometry(const FrameInFlight& frame, Moment moment) {
  using frameledger::gpu::PassScope;
  const PassScope geometry(profiler_, frame.graphics, "geometry");

  // These passes name their parent, since it is another thread's. That takes PassScope.
  const auto record_batch = [&](std::size_t index) -> VkCommandBuffer {
    FRAMELEDGER_THREAD("worker");
    FRAMELEDGER_SCOPE("record_batch");
    const Commands& secondary = frame.batches[index];
    const Scene::Batch& batch = Scene::batches[index];
    scene_.begin_batch(secondary);
    {
      const PassScope pass(profiler_, secondary, batch.name, {.parent = geometry.pass()});
      scene_.draw_batch(secondary, moment, batch);
      FRAMELEDGER_COUNT("boxes", batch.count);
    }
    secondary.end();
    return secondary;
  };
  std::array<std::future<VkCommandBuffer>, Scene::batches.size()> jobs;
  for (std::size_t index = 0; index < jobs.size(); ++index) {
    jobs[index] = std::async(std::launch::async, record_batch, index);
  }

  scene_.begin_geometry(frame.graphics);
  for (auto& job : jobs) {
    FRAMELEDGER_WAIT("batches");
    const VkCommandBuffer secondary = job.get();
    device_.vk.vkCmdExecuteCommands(frame.graphics, 1, &secondary);
  }
  frame.graphics.end_rendering();
}

void Renderer::record_post_processing(const Commands& commands, Moment moment) {
  const auto apply = [&](const char* label, Scene::Effect effect) {
    FRAMELEDGER_PASS(commands, label);
    scene_.apply(commands, moment, effect);
  };
  apply("occlusion", Scene::Effect::occlusion);
  apply("fog", Scene::Effect::fog);
  {
    FRAMELEDGER_PASS(commands, "bloom");
    apply("blur across", Scene::Effect::blur_across);
    apply("blur down", Scene::Effect::blur_down);
  }
  apply("tonemap", Scene::Effect::tonemap);
}

}  // namespace example
