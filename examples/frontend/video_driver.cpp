#include "video_driver.hpp"

#include <game.frag.h>
#include <menu.frag.h>
#include <viewport.vert.h>

#include <algorithm>
#include <cstring>

namespace example {
namespace {

// The passes never change, so they have fixed slots, in the order given to declare().
constexpr frameledger::gpu::FixedPass game_pass{0};
constexpr frameledger::gpu::FixedPass menu_pass{1};

/// The menu in the middle of the window, enlarged a whole number of times.
VkRect2D menu_area(VkExtent2D window) {
  const uint32_t fits = std::min(window.width / Menu::width, window.height / Menu::height);
  const uint32_t scale = std::max(fits * 3 / 4, 1U);
  const VkExtent2D size{std::min(Menu::width * scale, window.width),
                        std::min(Menu::height * scale, window.height)};
  return {{int(window.width - size.width) / 2, int(window.height - size.height) / 2}, size};
}

}  // namespace

VideoDriver::VideoDriver(const Device& device, Recorder& recorder)
    : device_(device),
      recorder_(recorder),
      swapchain_(device),
      menu_texture_(device, {Menu::width, Menu::height}, VK_FORMAT_R8G8B8A8_UNORM,
                    VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT),
      bindings_(device, {{.type = VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, .image = menu_texture_.view}}),
      game_pipeline_(create_graphics_pipeline(device, bindings_.layout,
                                              {viewport_vert, game_frag, swapchain_.format()})),
      menu_pipeline_(create_graphics_pipeline(device, bindings_.layout,
                                              {viewport_vert, menu_frag, swapchain_.format()})) {
  for (uint32_t slot = 0; slot < frames_in_flight; ++slot) {
    uploads_.push_back(
        {Buffer(device, sizeof(Menu::Pixels), VK_BUFFER_USAGE_TRANSFER_SRC_BIT, Memory::host),
         Commands(device, device.graphics), create_fence(device)});
    frames_.push_back(
        {Commands(device, device.graphics), create_semaphore(device), create_fence(device)});
  }
  open_timer(timer_, device, device.graphics, "graphics", frames_in_flight, recorder);
  timer_.declare({"game", "menu"});
}

void VideoDriver::set_menu_texture(const Menu::Pixels& pixels) {
  const frameledger::TextureScope texture_phase(recorder_);

  const Upload& upload = uploads_[uploads_made_++ % frames_in_flight];
  wait_for(device_, upload.done);
  std::memcpy(upload.staging.mapped, pixels.data(), sizeof pixels);

  const VkBufferImageCopy whole{.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                .imageExtent = {Menu::width, Menu::height, 1}};
  const Commands& commands = upload.commands;
  commands.begin();
  commands.transition(menu_texture_.handle, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL);
  device_.vk.vkCmdCopyBufferToImage(commands, upload.staging.handle, menu_texture_.handle,
                                    VK_IMAGE_LAYOUT_GENERAL, 1, &whole);
  commands.barrier();
  commands.end();
  commands.submit({.fence = upload.done});
}

void VideoDriver::frame(VkExtent2D window_size, float game_seconds) {
  // The hooks time the waits, the end, the submit and the present. The rest is `prepare`.
  const frameledger::FrameScope callback(recorder_);

  FrameInFlight& frame = frames_[frames_begun_++ % frames_in_flight];
  wait_for(device_, frame.done);
  collect(timer_, frame.times, recorder_);
  const Swapchain::Target* target = swapchain_.acquire(window_size, frame.acquired);
  if (!target) return;

  frame.commands.begin();
  timer_.pause(!recorder_.running());  // No timestamps unless a capture wants them.
  frame.times = timer_.begin_frame(frame.commands);
  draw(frame.commands, *target, game_seconds);
  timer_.end_frame(frame.commands);
  frame.commands.end();
  frame.commands.submit({.wait = frame.acquired, .signal = target->drawn, .fence = frame.done});
  swapchain_.present(*target);
}

void VideoDriver::collect_gpu_times() {
  check(device_.vk.vkDeviceWaitIdle(device_.handle));
  timer_.collect_all();
}

// Each layer is a render pass of its own. A tiled renderer, lavapipe too, interleaves the draws of
// one render pass, so timestamps between those would not tell them apart.
void VideoDriver::draw(const Commands& commands, const Swapchain::Target& target,
                       float game_seconds) {
  const auto draw_layer = [&](frameledger::gpu::FixedPass pass, VkPipeline pipeline, VkRect2D area,
                              VkAttachmentLoadOp load) {
    const frameledger::gpu::PassScope scope(timer_, commands, pass);
    commands.barrier();
    commands.begin_rendering({.extent = extent(), .color = target.view, .load = load});
    commands.bind(VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline, bindings_);
    commands.set_viewport(area);
    device_.vk.vkCmdDraw(commands, 3, 1, 0, 0);
    commands.end_rendering();
  };
  commands.transition(target.image, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL);
  commands.push(bindings_, game_seconds);
  draw_layer(game_pass, game_pipeline_, {{0, 0}, extent()}, VK_ATTACHMENT_LOAD_OP_DONT_CARE);
  draw_layer(menu_pass, menu_pipeline_, menu_area(extent()), VK_ATTACHMENT_LOAD_OP_LOAD);
  commands.transition(target.image, VK_IMAGE_LAYOUT_GENERAL, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR);
}

}  // namespace example
