// What a pass with no label draws to, and the name that this gives it.
#pragma once

#include <vulkan/vulkan_core.h>

#include <array>
#include <cstdint>
#include <string>

namespace frameledger::layer {

/// All zeros for a run of dispatches.
struct PassShape {
  std::uint32_t width = 0;
  std::uint32_t height = 0;
  std::uint8_t samples = 0;
  bool loads = false;  ///< it draws over what its first attachment held
  std::uint8_t attachments = 0;
  std::array<VkFormat, 9> formats{};  ///< colour, then depth and stencil

  /// Those past the room are left out.
  void add(VkFormat format, VkSampleCountFlagBits sample_count, VkAttachmentLoadOp load) noexcept;

  bool is_compute() const noexcept { return width == 0; }
  bool operator==(const PassShape&) const = default;

  struct Hash {
    std::size_t operator()(const PassShape& shape) const noexcept;
  };
};

/// Such as "1920x1080 RGBA16F+D32".
std::string name_of(const PassShape& shape);

}  // namespace frameledger::layer
