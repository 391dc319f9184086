// The calls that are intercepted to time passes. gpu/pass_recorder.hpp does the work.
#include "layer/pass_hooks.hpp"

#include <functional>

#include "layer/hooks.hpp"

namespace frameledger::layer {
namespace {

VKAPI_ATTR VkResult VKAPI_CALL create_pool(VkDevice handle, const VkCommandPoolCreateInfo* info,
                                           const VkAllocationCallbacks* allocator,
                                           VkCommandPool* pool) {
  const Device& device = devices.of(handle);
  const VkResult result = device.next.CreateCommandPool(handle, info, allocator, pool);
  if (result != VK_SUCCESS) return result;
  with_passes(device, [&](PassRecorder& passes) { passes.add_pool(*pool, *info); });
  return result;
}

VKAPI_ATTR void VKAPI_CALL destroy_pool(VkDevice handle, VkCommandPool pool,
                                        const VkAllocationCallbacks* allocator) {
  const Device& device = devices.of(handle);
  with_passes(device, [&](PassRecorder& passes) { passes.recordings().remove_pool(pool); });
  device.next.DestroyCommandPool(handle, pool, allocator);
}

VKAPI_ATTR VkResult VKAPI_CALL allocate_buffers(VkDevice handle,
                                                const VkCommandBufferAllocateInfo* info,
                                                VkCommandBuffer* buffers) {
  const Device& device = devices.of(handle);
  const VkResult result = device.next.AllocateCommandBuffers(handle, info, buffers);
  if (result != VK_SUCCESS) return result;
  with_passes(device,
              [&](PassRecorder& passes) { passes.recordings().add_buffers(*info, buffers); });
  return result;
}

VKAPI_ATTR void VKAPI_CALL free_buffers(VkDevice handle, VkCommandPool pool, std::uint32_t count,
                                        const VkCommandBuffer* buffers) {
  const Device& device = devices.of(handle);
  with_passes(device, [&](PassRecorder& passes) {
    passes.recordings().remove_buffers(pool, {buffers, count});
  });
  device.next.FreeCommandBuffers(handle, pool, count, buffers);
}

VKAPI_ATTR VkResult VKAPI_CALL begin_buffer(VkCommandBuffer commands,
                                            const VkCommandBufferBeginInfo* info) {
  const auto begin = [&](PassRecorder& passes, Recording& buffer) { passes.begin(buffer, *info); };
  return with_recording(commands, begin).BeginCommandBuffer(commands, info);
}

VKAPI_ATTR void VKAPI_CALL execute(VkCommandBuffer commands, std::uint32_t count,
                                   const VkCommandBuffer* secondaries) {
  const auto take_in = [&](PassRecorder& passes, Recording& buffer) {
    for (const VkCommandBuffer handle : std::span(secondaries, count)) {
      if (Recording* secondary = passes.recordings().find(handle))
        passes.execute(buffer, *secondary);
    }
  };
  with_recording(commands, take_in).CmdExecuteCommands(commands, count, secondaries);
}

void note_views(PassRecorder& passes, const VkRenderPassCreateInfo& info) {
  const auto* views = find_in_chain<VkRenderPassMultiviewCreateInfo>(
      info.pNext, VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO);
  if (views == nullptr) return;
  for (const std::uint32_t mask : std::span(views->pViewMasks, views->subpassCount)) {
    passes.note_view_mask(mask);
  }
}

void note_views(PassRecorder& passes, const VkRenderPassCreateInfo2& info) {
  for (const auto& subpass : std::span(info.pSubpasses, info.subpassCount)) {
    passes.note_view_mask(subpass.viewMask);
  }
}

/// Makes an image, a view, a render pass or a framebuffer.
template <auto Next, class Info, class Handle>
VKAPI_ATTR VkResult VKAPI_CALL create_target(VkDevice handle, const Info* info,
                                             const VkAllocationCallbacks* allocator, Handle* made) {
  const Device& device = devices.of(handle);
  const VkResult result = (device.next.*Next)(handle, info, allocator, made);
  if (result != VK_SUCCESS) return result;
  with_passes(device, [&](PassRecorder& passes) {
    if constexpr (requires { info->pSubpasses; }) note_views(passes, *info);
    passes.targets().add(*made, *info);
  });
  return result;
}

template <auto Remove, auto Next, class Handle>
VKAPI_ATTR void VKAPI_CALL destroy_target(VkDevice handle, Handle target,
                                          const VkAllocationCallbacks* allocator) {
  const Device& device = devices.of(handle);
  with_passes(device, [&](PassRecorder& passes) { (passes.targets().*Remove)(target); });
  (device.next.*Next)(handle, target, allocator);
}

bool is_inline(VkSubpassContents contents) { return contents == VK_SUBPASS_CONTENTS_INLINE; }
bool is_inline(const VkSubpassBeginInfo* info) { return is_inline(info->contents); }

template <auto Next, class Subpass>
VKAPI_ATTR void VKAPI_CALL begin_render_pass(VkCommandBuffer commands,
                                             const VkRenderPassBeginInfo* info, Subpass subpass) {
  const auto begin = [&](PassRecorder& passes, Recording& buffer) {
    constexpr VkRenderingFlags secondaries = VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT;
    passes.begin_render(buffer, passes.targets().of(*info), is_inline(subpass) ? 0 : secondaries);
  };
  (with_recording(commands, begin).*Next)(commands, info, subpass);
}

template <auto Next, class Subpass, class... Args>
VKAPI_ATTR void VKAPI_CALL next_subpass(VkCommandBuffer commands, Subpass subpass, Args... rest) {
  const auto move_on = [&](PassRecorder& /*passes*/, Recording& buffer) {
    buffer.place = is_inline(subpass) ? Recording::Place::inside : Recording::Place::unstampable;
  };
  (with_recording(commands, move_on).*Next)(commands, subpass, rest...);
}

template <auto Next>
VKAPI_ATTR void VKAPI_CALL begin_rendering(VkCommandBuffer commands, const VkRenderingInfo* info) {
  const auto begin = [&](PassRecorder& passes, Recording& buffer) {
    passes.note_view_mask(info->viewMask);
    passes.begin_render(buffer, passes.targets().of(*info), info->flags);
  };
  (with_recording(commands, begin).*Next)(commands, info);
}

template <auto Next, class... Args>
VKAPI_ATTR void VKAPI_CALL end_render(VkCommandBuffer commands, Args... rest) {
  (devices.of(commands).next.*Next)(commands, rest...);
  with_recording(commands, std::mem_fn(&PassRecorder::end_render));
}

const char* text_of(const VkDebugUtilsLabelEXT& label) { return label.pLabelName; }
const char* text_of(const VkDebugMarkerMarkerInfoEXT& marker) { return marker.pMarkerName; }

template <auto Next, class Label>
VKAPI_ATTR void VKAPI_CALL begin_label(VkCommandBuffer commands, const Label* label) {
  const auto begin = [&](PassRecorder& passes, Recording& buffer) {
    passes.begin_label(buffer, text_of(*label));
  };
  (with_recording(commands, begin).*Next)(commands, label);
}

template <auto Next>
VKAPI_ATTR void VKAPI_CALL end_label(VkCommandBuffer commands) {
  (with_recording(commands, std::mem_fn(&PassRecorder::end_label)).*Next)(commands);
}

}  // namespace

PFN_vkVoidFunction find_pass_hook(std::string_view name) {
#define FRAMELEDGER_HOOK(Name, function) \
  if (name == "vk" #Name) return as_hook<PFN_vk##Name>(function);
#define FRAMELEDGER_SHARED_HOOK(Name, function) FRAMELEDGER_HOOK(Name, function<&DeviceTable::Name>)
#define FRAMELEDGER_DESTROY_HOOK(Name, remove) \
  FRAMELEDGER_HOOK(Name, (destroy_target<&Targets::remove, &DeviceTable::Name>))
  FRAMELEDGER_HOOK(CreateCommandPool, create_pool)
  FRAMELEDGER_HOOK(DestroyCommandPool, destroy_pool)
  FRAMELEDGER_HOOK(AllocateCommandBuffers, allocate_buffers)
  FRAMELEDGER_HOOK(FreeCommandBuffers, free_buffers)
  FRAMELEDGER_HOOK(BeginCommandBuffer, begin_buffer)
  FRAMELEDGER_HOOK(CmdExecuteCommands, execute)
  FRAMELEDGER_DESTROY_HOOK(DestroyImage, remove_image)
  FRAMELEDGER_DESTROY_HOOK(DestroyImageView, remove_view)
  FRAMELEDGER_DESTROY_HOOK(DestroyFramebuffer, remove_framebuffer)
  FRAMELEDGER_DESTROY_HOOK(DestroyRenderPass, remove_pass)
  FRAMELEDGER_SHARED_HOOK(CreateImage, create_target)
  FRAMELEDGER_SHARED_HOOK(CreateImageView, create_target)
  FRAMELEDGER_SHARED_HOOK(CreateFramebuffer, create_target)
  FRAMELEDGER_SHARED_HOOK(CreateRenderPass, create_target)
  FRAMELEDGER_SHARED_HOOK(CreateRenderPass2, create_target)
  FRAMELEDGER_SHARED_HOOK(CreateRenderPass2KHR, create_target)
  FRAMELEDGER_SHARED_HOOK(CmdBeginRenderPass, begin_render_pass)
  FRAMELEDGER_SHARED_HOOK(CmdBeginRenderPass2, begin_render_pass)
  FRAMELEDGER_SHARED_HOOK(CmdBeginRenderPass2KHR, begin_render_pass)
  FRAMELEDGER_SHARED_HOOK(CmdNextSubpass, next_subpass)
  FRAMELEDGER_SHARED_HOOK(CmdNextSubpass2, next_subpass)
  FRAMELEDGER_SHARED_HOOK(CmdNextSubpass2KHR, next_subpass)
  FRAMELEDGER_SHARED_HOOK(CmdBeginRendering, begin_rendering)
  FRAMELEDGER_SHARED_HOOK(CmdBeginRenderingKHR, begin_rendering)
  FRAMELEDGER_SHARED_HOOK(CmdEndRenderPass, end_render)
  FRAMELEDGER_SHARED_HOOK(CmdEndRenderPass2, end_render)
  FRAMELEDGER_SHARED_HOOK(CmdEndRenderPass2KHR, end_render)
  FRAMELEDGER_SHARED_HOOK(CmdEndRendering, end_render)
  FRAMELEDGER_SHARED_HOOK(CmdEndRenderingKHR, end_render)
  FRAMELEDGER_SHARED_HOOK(CmdEndRendering2EXT, end_render)
  FRAMELEDGER_SHARED_HOOK(CmdEndRendering2KHR, end_render)
  FRAMELEDGER_SHARED_HOOK(CmdBeginDebugUtilsLabelEXT, begin_label)
  FRAMELEDGER_SHARED_HOOK(CmdDebugMarkerBeginEXT, begin_label)
  FRAMELEDGER_SHARED_HOOK(CmdEndDebugUtilsLabelEXT, end_label)
  FRAMELEDGER_SHARED_HOOK(CmdDebugMarkerEndEXT, end_label)
#undef FRAMELEDGER_DESTROY_HOOK
#undef FRAMELEDGER_SHARED_HOOK
#undef FRAMELEDGER_HOOK
  return find_work_hook(name);
}

}  // namespace frameledger::layer
