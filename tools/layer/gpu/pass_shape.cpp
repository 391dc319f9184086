#include "layer/gpu/pass_shape.hpp"

#include <fmt/format.h>

#include <span>
#include <string_view>

namespace frameledger::layer {
namespace {

struct FormatName {
  VkFormat format;
  std::string_view name;
};

/// The formats that are commonly drawn to, spelled as in OpenGL.
// clang-format off
#define FRAMELEDGER_INTEGERS(Format, name)                                         \
  {VK_FORMAT_##Format##_UINT, name "UI"}, {VK_FORMAT_##Format##_SINT, name "I"}
#define FRAMELEDGER_FIXED(Format, name)                                            \
  {VK_FORMAT_##Format##_UNORM, name}, {VK_FORMAT_##Format##_SNORM, name "_SNORM"}, \
  FRAMELEDGER_INTEGERS(Format, name)
#define FRAMELEDGER_8(Format, name)                                                \
  FRAMELEDGER_FIXED(Format, name), {VK_FORMAT_##Format##_SRGB, name "_SRGB"}
#define FRAMELEDGER_16(Format, name)                                               \
  FRAMELEDGER_FIXED(Format, name), {VK_FORMAT_##Format##_SFLOAT, name "F"}
#define FRAMELEDGER_32(Format, name)                                               \
  FRAMELEDGER_INTEGERS(Format, name), {VK_FORMAT_##Format##_SFLOAT, name "F"}
constexpr FormatName format_names[] = {
    FRAMELEDGER_8(R8, "R8"), FRAMELEDGER_8(R8G8, "RG8"), FRAMELEDGER_8(R8G8B8, "RGB8"),
    FRAMELEDGER_8(R8G8B8A8, "RGBA8"), FRAMELEDGER_8(B8G8R8A8, "BGRA8"),
    FRAMELEDGER_16(R16, "R16"), FRAMELEDGER_16(R16G16, "RG16"), FRAMELEDGER_16(R16G16B16, "RGB16"),
    FRAMELEDGER_16(R16G16B16A16, "RGBA16"),
    FRAMELEDGER_32(R32, "R32"), FRAMELEDGER_32(R32G32, "RG32"), FRAMELEDGER_32(R32G32B32, "RGB32"),
    FRAMELEDGER_32(R32G32B32A32, "RGBA32"),
    {VK_FORMAT_A8B8G8R8_UNORM_PACK32, "ABGR8"}, {VK_FORMAT_A8B8G8R8_SRGB_PACK32, "ABGR8_SRGB"},
    {VK_FORMAT_A2B10G10R10_UNORM_PACK32, "RGB10A2"}, {VK_FORMAT_A2B10G10R10_UINT_PACK32, "RGB10A2UI"},
    {VK_FORMAT_A2R10G10B10_UNORM_PACK32, "BGR10A2"},
    {VK_FORMAT_B10G11R11_UFLOAT_PACK32, "R11G11B10F"}, {VK_FORMAT_E5B9G9R9_UFLOAT_PACK32, "RGB9E5"},
    {VK_FORMAT_R5G6B5_UNORM_PACK16, "RGB565"}, {VK_FORMAT_B5G6R5_UNORM_PACK16, "BGR565"},
    {VK_FORMAT_R5G5B5A1_UNORM_PACK16, "RGB5A1"}, {VK_FORMAT_A1R5G5B5_UNORM_PACK16, "A1RGB5"},
    {VK_FORMAT_R4G4B4A4_UNORM_PACK16, "RGBA4"}, {VK_FORMAT_B4G4R4A4_UNORM_PACK16, "BGRA4"},
    {VK_FORMAT_D16_UNORM, "D16"}, {VK_FORMAT_X8_D24_UNORM_PACK32, "D24"},
    {VK_FORMAT_D32_SFLOAT, "D32"}, {VK_FORMAT_S8_UINT, "S8"},
    {VK_FORMAT_D16_UNORM_S8_UINT, "D16S8"}, {VK_FORMAT_D24_UNORM_S8_UINT, "D24S8"},
    {VK_FORMAT_D32_SFLOAT_S8_UINT, "D32S8"}};
// clang-format on

std::string name_of(VkFormat format) {
  for (const FormatName& known : format_names) {
    if (known.format == format) return std::string(known.name);
  }
  return fmt::format("format{}", static_cast<int>(format));
}

}  // namespace

void PassShape::add(VkFormat format, VkSampleCountFlagBits sample_count,
                    VkAttachmentLoadOp load) noexcept {
  if (attachments == 0) {
    samples = static_cast<std::uint8_t>(sample_count);
    loads = load == VK_ATTACHMENT_LOAD_OP_LOAD;
  }
  if (attachments < formats.size()) formats[attachments++] = format;
}

std::size_t PassShape::Hash::operator()(const PassShape& shape) const noexcept {
  std::size_t hash = shape.width * std::size_t{65'599} + shape.height;
  for (const VkFormat format : std::span(shape.formats.data(), shape.attachments)) {
    hash = hash * 251 + static_cast<std::size_t>(format);
  }
  return hash;
}

std::string name_of(const PassShape& shape) {
  if (shape.is_compute()) return "compute";
  std::string name = fmt::format("{}x{}", shape.width, shape.height);
  for (std::size_t index = 0; index < shape.attachments; ++index) {
    name += (index == 0 ? ' ' : '+') + name_of(shape.formats[index]);
  }
  if (shape.samples > 1) name += fmt::format(" MSAA{}", shape.samples);
  if (shape.loads) name += " loaded";
  return name;
}

}  // namespace frameledger::layer
