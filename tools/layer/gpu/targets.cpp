#include "layer/gpu/targets.hpp"

#include <algorithm>
#include <mutex>
#include <span>

#include "layer/dispatch.hpp"

namespace frameledger::layer {
namespace {

/// What is known of an object. One that the layer did not see being made has the defaults.
template <class Map>
const typename Map::mapped_type& find(const Map& known, typename Map::key_type handle) {
  static const auto& unknown = *new typename Map::mapped_type;  // calls may come during exit
  const auto found = known.find(handle);
  return found != known.end() ? found->second : unknown;
}

/// An extent of zeros, which is not known, is taken from the area that is drawn.
void set_size(PassShape& shape, VkExtent2D extent, const VkRect2D& area) {
  const auto far_edge = [](std::int32_t offset, std::uint32_t size) {
    return std::max(1U, static_cast<std::uint32_t>(offset) + size);
  };
  shape.width = extent.width != 0 ? extent.width : far_edge(area.offset.x, area.extent.width);
  shape.height = extent.width != 0 ? extent.height : far_edge(area.offset.y, area.extent.height);
}

}  // namespace

void Targets::add(VkImage image, const VkImageCreateInfo& info) {
  const std::lock_guard lock(mutex_);
  images_[image] = {++images_made_, {info.extent.width, info.extent.height}, info.samples};
  live_images_.insert(images_made_);
}

void Targets::add(VkImageView view, const VkImageViewCreateInfo& info) {
  const std::lock_guard lock(mutex_);
  Image image = find(images_, info.image);
  for (std::uint32_t* side : {&image.extent.width, &image.extent.height}) {
    if (*side != 0) *side = std::max(1U, *side >> info.subresourceRange.baseMipLevel);
  }
  views_[view] = {image, info.subresourceRange.baseArrayLayer, info.format};
}

void Targets::add(VkFramebuffer framebuffer, const VkFramebufferCreateInfo& info) {
  const bool has_views = (info.flags & VK_FRAMEBUFFER_CREATE_IMAGELESS_BIT) == 0;
  const std::span views(info.pAttachments, has_views ? info.attachmentCount : 0);
  const std::lock_guard lock(mutex_);
  framebuffers_[framebuffer] = {{info.width, info.height}, {views.begin(), views.end()}};
}

/// Its attachments are those that some subpass draws to: not those that are only read or resolved.
template <class Info>
void Targets::add_pass(VkRenderPass pass, const Info& info) {
  std::vector<std::uint32_t> drawn;
  const std::span subpasses(info.pSubpasses, info.subpassCount);
  for (const auto& subpass : subpasses) {
    for (const auto& colour : std::span(subpass.pColorAttachments, subpass.colorAttachmentCount)) {
      drawn.push_back(colour.attachment);
    }
  }
  for (const auto& subpass : subpasses) {
    if (const auto* depth = subpass.pDepthStencilAttachment) drawn.push_back(depth->attachment);
  }

  Pass described;
  for (auto each = drawn.begin(); each != drawn.end(); ++each) {
    if (*each == VK_ATTACHMENT_UNUSED || std::find(drawn.begin(), each, *each) != each) continue;
    if (described.shape.attachments == 0) described.first_attachment = *each;
    const auto& attachment = info.pAttachments[*each];
    described.shape.add(attachment.format, attachment.samples, attachment.loadOp);
  }
  const std::lock_guard lock(mutex_);
  passes_[pass] = described;
}

void Targets::add(VkRenderPass pass, const VkRenderPassCreateInfo& info) { add_pass(pass, info); }
void Targets::add(VkRenderPass pass, const VkRenderPassCreateInfo2& info) { add_pass(pass, info); }

void Targets::remove_image(VkImage image) {
  const std::lock_guard lock(mutex_);
  if (const auto removed = images_.extract(image)) live_images_.erase(removed.mapped().number);
}

void Targets::remove_view(VkImageView view) {
  const std::lock_guard lock(mutex_);
  views_.erase(view);
}

void Targets::remove_framebuffer(VkFramebuffer framebuffer) {
  const std::lock_guard lock(mutex_);
  framebuffers_.erase(framebuffer);
}

void Targets::remove_pass(VkRenderPass pass) {
  const std::lock_guard lock(mutex_);
  passes_.erase(pass);
}

Target Targets::of(const VkRenderPassBeginInfo& info) const {
  const std::shared_lock lock(mutex_);
  const Pass& pass = find(passes_, info.renderPass);
  const Framebuffer& framebuffer = find(framebuffers_, info.framebuffer);
  Target target{pass.shape};
  set_size(target.shape, framebuffer.extent, info.renderArea);

  std::span<const VkImageView> views = framebuffer.views;
  const auto* given = find_in_chain<VkRenderPassAttachmentBeginInfo>(
      info.pNext, VK_STRUCTURE_TYPE_RENDER_PASS_ATTACHMENT_BEGIN_INFO);
  if (views.empty() && given != nullptr) views = {given->pAttachments, given->attachmentCount};
  if (pass.first_attachment < views.size()) {
    const View& first = find(views_, views[pass.first_attachment]);
    target.id = {first.image.number, first.layer};
  }
  return target;
}

Target Targets::of(const VkRenderingInfo& info) const {
  const std::shared_lock lock(mutex_);
  Target target;
  VkExtent2D extent{};
  const auto add_attachment = [&](const VkRenderingAttachmentInfo* attachment) {
    if (attachment == nullptr || attachment->imageView == VK_NULL_HANDLE) return false;
    const View& view = find(views_, attachment->imageView);
    if (target.shape.attachments == 0) {
      target.id = {view.image.number, view.layer};
      extent = view.image.extent;
    }
    target.shape.add(view.format, view.image.samples, attachment->loadOp);
    return true;
  };
  for (const auto& colour : std::span(info.pColorAttachments, info.colorAttachmentCount)) {
    add_attachment(&colour);
  }
  if (!add_attachment(info.pDepthAttachment)) add_attachment(info.pStencilAttachment);
  set_size(target.shape, extent, info.renderArea);
  return target;
}

bool Targets::exists(TargetId target) const {
  const std::shared_lock lock(mutex_);
  return live_images_.contains(target.image);
}

}  // namespace frameledger::layer
