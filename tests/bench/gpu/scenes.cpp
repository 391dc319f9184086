#include "scenes.hpp"

#include <cover.vert.h>
#include <spin.comp.h>
#include <spin.frag.h>

namespace {

constexpr VkFormat format = VK_FORMAT_R8G8B8A8_UNORM;
constexpr std::uint32_t dispatch_steps = 2200;
constexpr std::uint32_t fragment_steps = 16;

struct Constants {
  std::uint32_t index;
  std::uint32_t steps;
};

}  // namespace

Scenes::Scenes(const example::Device& device, double scale)
    : device_(device),
      scale_(scale),
      results_(device, sizeof(float) * 64 * 64, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT),
      target_(device, {512, 512}, format, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT),
      bindings_(device, {{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, results_.handle}}),
      compute_(create_compute_pipeline(device, bindings_.layout, spin_comp)),
      graphics_(create_graphics_pipeline(
          device, bindings_.layout,
          {.vertex = cover_vert, .fragment = spin_frag, .color_format = format})) {
  const example::Commands commands(device, device.graphics);
  commands.begin();
  commands.transition(target_.handle, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL);
  commands.end();
  commands.submit_and_wait();
}

void Scenes::begin(const example::Commands& commands, Scene scene) const {
  if (scene == Scene::graphics) {
    commands.bind(VK_PIPELINE_BIND_POINT_GRAPHICS, graphics_, bindings_);
    commands.set_viewport({{0, 0}, target_.extent});
  } else {
    commands.bind(VK_PIPELINE_BIND_POINT_COMPUTE, compute_, bindings_);
  }
}

void Scenes::record_pass(const example::Commands& commands, Scene scene, std::uint32_t pass) const {
  const std::uint32_t steps =
      scene == Scene::graphics ? fragment_steps * (1 + pass % 8) : dispatch_steps;
  commands.push(bindings_, Constants{pass, static_cast<std::uint32_t>(steps * scale_)});
  if (scene != Scene::graphics) return device_.vk.vkCmdDispatch(commands, 1, 1, 1);
  commands.begin_rendering({.extent = target_.extent, .color = target_.view});
  device_.vk.vkCmdDraw(commands, 3, 1, 0, 0);
  commands.end_rendering();
}
