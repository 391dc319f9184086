#include "scene.hpp"

#include <blur.comp.h>
#include <box.frag.h>
#include <box.vert.h>
#include <fog.comp.h>
#include <occlusion.comp.h>
#include <particles.comp.h>
#include <tonemap.comp.h>

namespace example {
namespace {

constexpr VkFormat color_format = VK_FORMAT_R16G16B16A16_SFLOAT;
constexpr VkFormat depth_format = VK_FORMAT_D16_UNORM;
constexpr VkImageUsageFlags color_usage =
    VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_STORAGE_BIT;
constexpr VkImageUsageFlags depth_usage =
    VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT | VK_IMAGE_USAGE_SAMPLED_BIT;

constexpr uint32_t box_vertices = 36;
constexpr uint32_t building_count = Scene::batches.back().first;
constexpr uint32_t particle_count = Scene::batches.back().count;
constexpr int from_camera = -1;

struct Constants {
  float seconds;
  int variant;
};

/// Small on a software driver, so that it too draws many frames a second.
VkExtent2D picture_size(const Device& device) {
  const bool software = device.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
  return software ? VkExtent2D{256, 144} : VkExtent2D{1920, 1080};
}

}  // namespace

Scene::Scene(const Device& device)
    : device_(device),
      color_(device, picture_size(device), color_format, color_usage),
      glow_(device, extent(), color_format, color_usage),
      scratch_(device, extent(), color_format, color_usage),
      depth_(device, extent(), depth_format, depth_usage),
      shadow_atlas_(device, {extent().width * shadow_cascades, extent().width}, depth_format,
                    depth_usage) {
  for (uint32_t slot = 0; slot < frames_in_flight; ++slot) {
    const Buffer& particles = particles_.emplace_back(device, particle_count * sizeof(float[4]),
                                                      VK_BUFFER_USAGE_STORAGE_BUFFER_BIT);
    bindings_.push_back({device,
                         {{.type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, .buffer = particles.handle},
                          {.type = VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, .image = shadow_atlas_.view},
                          {.type = VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, .image = depth_.view},
                          {.type = VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, .image = color_.view},
                          {.type = VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, .image = glow_.view},
                          {.type = VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, .image = scratch_.view}}});
  }

  const VkPipelineLayout layout = bindings_[0].layout;
  simulate_ = create_compute_pipeline(device, layout, particles_comp);
  shadow_ =
      create_graphics_pipeline(device, layout, {.vertex = box_vert, .depth_format = depth_format});
  geometry_ =
      create_graphics_pipeline(device, layout, {box_vert, box_frag, color_format, depth_format});
  occlusion_ = create_compute_pipeline(device, layout, occlusion_comp);
  fog_ = create_compute_pipeline(device, layout, fog_comp);
  blur_ = create_compute_pipeline(device, layout, blur_comp);
  tonemap_ = create_compute_pipeline(device, layout, tonemap_comp);

  const Commands commands(device, device.graphics);
  commands.begin();
  for (const Image* image : {&color_, &glow_, &scratch_, &depth_, &shadow_atlas_}) {
    commands.transition(image->handle, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL,
                        image->aspect);
  }
  commands.end();
  commands.submit_and_wait();
}

void Scene::bind(const Commands& commands, Moment moment, VkPipelineBindPoint point,
                 VkPipeline pipeline, int variant) const {
  commands.bind(point, pipeline, bindings_[moment.slot]);
  commands.push(bindings_[moment.slot], Constants{moment.seconds, variant});
}

void Scene::simulate_particles(const Commands& commands, Moment moment) const {
  commands.barrier();
  bind(commands, moment, VK_PIPELINE_BIND_POINT_COMPUTE, simulate_, 0);
  device_.vk.vkCmdDispatch(commands, particle_count / 64, 1, 1);
}

void Scene::begin_shadows(const Commands& commands) const {
  commands.barrier();
  commands.begin_rendering({.extent = shadow_atlas_.extent, .depth = shadow_atlas_.view});
}

void Scene::draw_cascade(const Commands& commands, Moment moment, int cascade) const {
  const uint32_t side = shadow_atlas_.extent.height;
  bind(commands, moment, VK_PIPELINE_BIND_POINT_GRAPHICS, shadow_, cascade);
  commands.set_viewport({{cascade * int(side), 0}, {side, side}});
  device_.vk.vkCmdDraw(commands, box_vertices, building_count, 0, 0);
}

void Scene::begin_geometry(const Commands& commands) const {
  commands.barrier();
  commands.begin_rendering({extent(), color_.view, depth_.view},
                           VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT);
}

void Scene::begin_batch(const Commands& secondary) const {
  secondary.begin_inside_rendering(color_format, depth_format);
}

void Scene::draw_batch(const Commands& secondary, Moment moment, const Batch& batch) const {
  bind(secondary, moment, VK_PIPELINE_BIND_POINT_GRAPHICS, geometry_, from_camera);
  secondary.set_viewport({{0, 0}, extent()});
  device_.vk.vkCmdDraw(secondary, box_vertices, batch.count, 0, batch.first);
}

void Scene::apply(const Commands& commands, Moment moment, Effect effect) const {
  const VkPipeline pipelines[] = {occlusion_, fog_, blur_, blur_, tonemap_};
  commands.barrier();
  bind(commands, moment, VK_PIPELINE_BIND_POINT_COMPUTE, pipelines[int(effect)],
       effect == Effect::blur_down);
  device_.vk.vkCmdDispatch(commands, extent().width / 8, extent().height / 8, 1);
}

}  // namespace example
