// clashing-program: a host that exports its own, incompatible copies of functions of fmt and
// libstdc++ that the layer uses. Each aborts. It presents 21 frames on the null driver.
#include <fmt/format.h>

#include <cstdlib>
#include <filesystem>

#include "null_app.hpp"

// NOLINTBEGIN(cert-dcl58-cpp, readability-named-parameter): the clash is the point
std::string fmt::vformat(fmt::string_view, fmt::format_args) { std::abort(); }

std::filesystem::path std::filesystem::absolute(const path&, std::error_code&) { std::abort(); }

std::filesystem::file_status std::filesystem::status(const path&, std::error_code&) noexcept {
  std::abort();
}
// NOLINTEND(cert-dcl58-cpp, readability-named-parameter)

int main() {
  const NullApp app;
  const VkSwapchainKHR swapchain = app.create_swapchain();
  for (int frame = 0; frame <= 20; ++frame) expect(app.frame(swapchain) == VK_SUCCESS);
}
