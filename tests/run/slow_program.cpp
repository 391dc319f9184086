// slow-program MS: frames that each take that long, on the null driver.
#include <chrono>
#include <string>
#include <thread>

#include "../layer/null_app.hpp"

int main(int /*count*/, char** arguments) {
  const NullApp app;
  const VkSwapchainKHR swapchain = app.create_swapchain();
  for (int frame = 0; frame < 10'000; ++frame) {
    std::this_thread::sleep_for(std::chrono::milliseconds(std::stoi(arguments[1])));
    expect(app.frame(swapchain) == VK_SUCCESS);
  }
}
