// The program's images, views, render passes and framebuffers, as far as they describe a pass.
#pragma once

#include <shared_mutex>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "layer/gpu/pass_shape.hpp"

namespace frameledger::layer {

/// A layer of an image. Handles are reused, so images are numbered in the order of their creation.
struct TargetId {
  /// A swapchain's images have this one number, as has whatever is not known.
  static constexpr std::uint64_t window = ~std::uint64_t{0};

  std::uint64_t image = window;
  std::uint32_t layer = 0;

  bool operator==(const TargetId&) const = default;
};

struct Target {
  PassShape shape;
  TargetId id;  ///< of its first attachment
};

/// For any thread.
class Targets {
 public:
  void add(VkImage image, const VkImageCreateInfo& info);
  void add(VkImageView view, const VkImageViewCreateInfo& info);
  void add(VkFramebuffer framebuffer, const VkFramebufferCreateInfo& info);
  void add(VkRenderPass pass, const VkRenderPassCreateInfo& info);
  void add(VkRenderPass pass, const VkRenderPassCreateInfo2& info);
  // A 32-bit build has one type for all of these handles.
  void remove_image(VkImage image);
  void remove_view(VkImageView view);
  void remove_framebuffer(VkFramebuffer framebuffer);
  void remove_pass(VkRenderPass pass);

  Target of(const VkRenderPassBeginInfo& info) const;
  Target of(const VkRenderingInfo& info) const;
  bool exists(TargetId target) const;

 private:
  struct Image {
    std::uint64_t number = TargetId::window;
    VkExtent2D extent{};  ///< zeros if not known
    VkSampleCountFlagBits samples = VK_SAMPLE_COUNT_1_BIT;
  };
  struct View {
    Image image;  ///< with the extent of the view's mip level
    std::uint32_t layer = 0;
    VkFormat format = VK_FORMAT_UNDEFINED;
  };
  struct Framebuffer {
    VkExtent2D extent{};
    std::vector<VkImageView> views;  ///< empty if it is imageless
  };
  struct Pass {
    PassShape shape;  ///< with no size
    std::uint32_t first_attachment = VK_ATTACHMENT_UNUSED;
  };

  template <class Info>
  void add_pass(VkRenderPass pass, const Info& info);

  mutable std::shared_mutex mutex_;
  std::uint64_t images_made_ = 0;
  std::unordered_set<std::uint64_t> live_images_;
  std::unordered_map<VkImage, Image> images_;
  std::unordered_map<VkImageView, View> views_;
  std::unordered_map<VkFramebuffer, Framebuffer> framebuffers_;
  std::unordered_map<VkRenderPass, Pass> passes_;
};

}  // namespace frameledger::layer
