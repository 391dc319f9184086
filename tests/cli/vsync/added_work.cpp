// Preloaded into a program, it adds WORK_MS of CPU work before every WORK_EVERY'th submit.
#include <dlfcn.h>
#include <vulkan/vulkan_core.h>

#include <chrono>
#include <cstdlib>

extern "C" VkResult vkQueueSubmit(VkQueue queue, std::uint32_t count, const VkSubmitInfo* submits,
                                  VkFence fence) {
  static const auto next = reinterpret_cast<PFN_vkQueueSubmit>(dlsym(RTLD_NEXT, "vkQueueSubmit"));
  static const std::chrono::milliseconds work(std::atoi(std::getenv("WORK_MS")));
  static const int every = std::atoi(std::getenv("WORK_EVERY"));
  static int calls = 0;
  const auto start = std::chrono::steady_clock::now();
  if (++calls % every == 0) {
    while (std::chrono::steady_clock::now() - start < work) continue;
  }
  return next(queue, count, submits, fence);
}
