// Exits while a thread calls through a hooked table. It is built with ThreadSanitizer.
#include <atomic>
#include <frameledger/recorder.hpp>
#include <frameledger/vulkan/hooks.hpp>
#include <thread>

static frameledger::Recorder<frameledger::DefaultClock, 16> recorder;
static std::atomic<int> calls = 0;
static struct {
  PFN_vkEndCommandBuffer vkEndCommandBuffer = [](VkCommandBuffer) {
    calls.fetch_add(1, std::memory_order_relaxed);
    return VK_SUCCESS;
  };
} table;

int main() {
  static const auto hooks = frameledger::vulkan::instrument(table, recorder);
  recorder.start();
  std::thread([] {
    for (;;) table.vkEndCommandBuffer({});
  }).detach();
  while (calls.load(std::memory_order_relaxed) < 1000) std::this_thread::yield();
  return hooks ? 0 : 1;
}
