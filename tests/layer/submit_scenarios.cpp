// The scenarios of null-program that have many submits in a frame.
#include <unistd.h>

#include <atomic>
#include <mutex>
#include <thread>

#include "many_submits.hpp"
#include "scenarios.hpp"

namespace {

using namespace many_submits;

struct Habits {
  bool varies = false;
  bool has_fence = false;    ///< on each frame's last submit
  bool on_a_thread = false;  ///< other than the one that waits and presents
};

void submit_many(Habits habits) {
  const NullApp app;
  const VkSwapchainKHR swapchain = app.create_swapchain();
  const VkFenceCreateInfo info{VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
  VkFence fence = VK_NULL_HANDLE;
  if (habits.has_fence) app.vk.vkCreateFence(app.device, &info, nullptr, &fence);
  // Presents go to the other queue, so that they do not hand this one to their thread.
  const std::uint32_t present_family = habits.on_a_thread ? 1 : 0;
  for (int row = -warmup; row < frames; ++row) {
    const auto submit_frame = [&] {
      const int batches = habits.varies ? varying_batches(count, row) : count;
      app.record(app.commands, batch_us);
      for (int done = 1; done < batches; ++done) app.submit(app.commands);
      app.record(app.commands, last_batch_us(row));
      app.submit(app.commands, 0, nullptr, fence);
    };
    if (habits.on_a_thread) {
      std::thread(submit_frame).join();
    } else {
      submit_frame();
    }
    app.wait();
    app.present({swapchain}, nullptr, nullptr, present_family);
  }
}

/// After warmup, `count` submits take 1 µs each in even frames, and 3 µs in odd ones.
void uneven_submits() {
  const NullApp app;
  const VkSwapchainKHR swapchain = app.create_swapchain();
  for (int frame = 0; frame < warmup + 1600; ++frame) {
    app.record(app.commands, frame % 2 == 0 ? 1 : 3);
    for (int done = 0; done < count; ++done) app.submit(app.commands);
    app.present({swapchain});
  }
}

/// Two threads share a queue under the program's lock, which is not held during a wait.
void shared_queue() {
  const NullApp app;
  app.record(app.commands, batch_us);
  std::mutex queue_mutex;
  const auto submit = [&](int batches) {
    const std::lock_guard lock(queue_mutex);
    for (int done = 0; done < batches; ++done) app.submit(app.commands);
  };
  std::atomic<bool> is_done = false;
  std::thread uploader([&] {
    for (; !is_done; usleep(300)) submit(1);
  });
  for (int frame = 0; frame < count; ++frame) {
    submit(varying_batches(40, frame) - 25);
    app.wait();
  }
  is_done = true;
  uploader.join();
}

}  // namespace

const Scenarios submit_scenarios = {
    {"steady-submits", [] { submit_many({}); }},
    {"varying-submits", [] { submit_many({.varies = true}); }},
    {"varying-on-a-thread", [] { submit_many({.varies = true, .on_a_thread = true}); }},
    {"fenced-on-a-thread",
     [] {
       submit_many({true, true, true});
     }},
    {"uneven-submits", uneven_submits},
    {"shared-queue", shared_queue},
};
