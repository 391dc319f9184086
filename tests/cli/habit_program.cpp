// habit-program spin|sleep|worker|starve: gives the GPU next to nothing, and spends 60 ms between
// its frames in one of these ways. Its calls look the same in all four.
#include <sched.h>

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <string_view>
#include <thread>

#include "common/commands.hpp"

namespace {

constexpr std::chrono::milliseconds pause_time{60};

void spin() {
  const auto end = std::chrono::steady_clock::now() + pause_time;
  while (std::chrono::steady_clock::now() < end) continue;
}

/// Leaves this thread a quarter of one CPU at most.
void add_rivals() {
  cpu_set_t one{};
  CPU_SET(sched_getcpu(), &one);
  sched_setaffinity(0, sizeof one, &one);
  for (int rival = 0; rival < 3; ++rival) {
    std::thread([] {
      for (;;) spin();
    }).detach();
  }
}

/// Blocks until a worker that never rests has finished another job.
void wait_for_worker() {
  static std::mutex mutex;
  static std::condition_variable job_done;
  static const std::thread worker([] {
    for (;;) spin(), job_done.notify_one();
  });
  std::unique_lock lock(mutex);
  job_done.wait(lock);
}

}  // namespace

int main(int argc, char** argv) {
  const std::string_view habit = argc > 1 ? argv[1] : "spin";
  const example::Device device;
  const example::Commands commands(device, device.graphics);
  const auto fence = example::create_fence(device);
  // `frameledger run` ends it long before this.
  for (int frame = 0; frame < 5000; ++frame) {
    commands.begin();
    commands.end();
    commands.submit({.fence = fence});
    example::wait_for(device, fence);
    if (habit == "starve" && frame == 0) add_rivals();
    if (habit == "sleep") {
      std::this_thread::sleep_for(pause_time);
    } else {
      habit == "worker" ? wait_for_worker() : spin();
    }
  }
  std::_Exit(0);
}
