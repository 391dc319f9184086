#include "renderer.hpp"

#include <future>

namespace example {

using frameledger::gpu::PassScope;

Renderer::FrameInFlight::FrameInFlight(const Device& device)
    : graphics(device, device.graphics),
      simulated(create_semaphore(device)),
      done(create_fence(device)) {
  if (device.compute) compute.emplace(device, *device.compute);
  while (batches.size() < Scene::batches.size()) {
    batches.emplace_back(device, device.graphics, VK_COMMAND_BUFFER_LEVEL_SECONDARY);
  }
}

Renderer::Renderer(const Device& device, Recorder& recorder)
    : device_(device),
      recorder_(recorder),
      recording_batches_(recorder.add_scope("record_batches")),
      scene_(device) {
  while (frames_.size() < frames_in_flight) frames_.emplace_back(device);
  open_timer(graphics_timer_, device, device.graphics, "graphics", frames_in_flight, recorder);
  if (device.compute) {
    open_timer(compute_timer_, device, *device.compute, "compute", frames_in_flight, recorder);
  }
}

void Renderer::draw_frame() {
  const Moment moment{uint32_t(frames_drawn_ % frames_in_flight), float(frames_drawn_) / 60};
  ++frames_drawn_;
  FrameInFlight& frame = frames_[moment.slot];

  wait_for(device_, frame.done);
  collect(graphics_timer_, frame.graphics_times, recorder_);
  collect(compute_timer_, frame.compute_times, recorder_);

  if (frame.compute) simulate_on_compute_queue(frame, moment);

  const Commands& commands = frame.graphics;
  commands.begin();
  frame.graphics_times = graphics_timer_.begin_frame(commands);
  if (!frame.compute) record_particles(graphics_timer_, commands, moment);
  record_shadows(commands, moment);
  record_geometry(frame, moment);
  record_post_processing(commands, moment);
  graphics_timer_.end_frame(commands);
  commands.end();
  commands.submit(
      {.wait = frame.compute ? *frame.simulated.address() : VK_NULL_HANDLE, .fence = frame.done});
}

void Renderer::finish() {
  check(device_.vk.vkDeviceWaitIdle(device_.handle));
  graphics_timer_.collect_all();
  compute_timer_.collect_all();
}

// This overlaps the graphics work of earlier frames.
void Renderer::simulate_on_compute_queue(FrameInFlight& frame, Moment moment) {
  const Commands& commands = *frame.compute;
  commands.begin();
  frame.compute_times = compute_timer_.begin_frame(commands);
  record_particles(compute_timer_, commands, moment);
  compute_timer_.end_frame(commands);
  commands.end();
  commands.submit({.signal = frame.simulated});
}

void Renderer::record_particles(GpuTimer& timer, const Commands& commands, Moment moment) {
  const PassScope pass(timer, commands, "particles");
  scene_.simulate_particles(commands, moment);
}

void Renderer::record_shadows(const Commands& commands, Moment moment) {
  const PassScope shadows(graphics_timer_, commands, "shadows");
  scene_.begin_shadows(commands);
  for (int cascade = 0; cascade < Scene::shadow_cascades; ++cascade) {
    // A pass inside another is its child. Labels are copied, so one can be built on the spot.
    const PassScope pass(graphics_timer_, commands, fmt::format("cascade {}", cascade));
    scene_.draw_cascade(commands, moment, cascade);
  }
  commands.end_rendering();
}

void Renderer::record_geometry(const FrameInFlight& frame, Moment moment) {
  const PassScope geometry(graphics_timer_, frame.graphics, "geometry");

  // Threads share the timer with no lock. Their passes name the parent, which is another thread's.
  const auto record_batch = [&](std::size_t index) -> VkCommandBuffer {
    const frameledger::CpuScope scope(recorder_, recording_batches_);
    const Commands& secondary = frame.batches[index];
    const Scene::Batch& batch = Scene::batches[index];
    scene_.begin_batch(secondary);
    {
      const PassScope pass(graphics_timer_, secondary, batch.name, {.parent = geometry.pass()});
      scene_.draw_batch(secondary, moment, batch);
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
    const VkCommandBuffer secondary = job.get();
    device_.vk.vkCmdExecuteCommands(frame.graphics, 1, &secondary);
  }
  frame.graphics.end_rendering();
}

void Renderer::record_post_processing(const Commands& commands, Moment moment) {
  const auto apply = [&](const char* label, Scene::Effect effect) {
    const PassScope pass(graphics_timer_, commands, label);
    scene_.apply(commands, moment, effect);
  };
  apply("occlusion", Scene::Effect::occlusion);
  apply("fog", Scene::Effect::fog);
  {
    const PassScope bloom(graphics_timer_, commands, "bloom");
    apply("blur across", Scene::Effect::blur_across);
    apply("blur down", Scene::Effect::blur_down);
  }
  apply("tonemap", Scene::Effect::tonemap);
}

}  // namespace example
