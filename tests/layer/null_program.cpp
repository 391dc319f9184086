// null-program SCENARIO [COUNT]: programs for the layer to capture, on the null driver.
#include <dlfcn.h>
#include <pthread.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <clocale>
#include <csignal>
#include <filesystem>
#include <frameledger/capture.hpp>
#include <frameledger/recorder.hpp>
#include <locale>
#include <string>
#include <thread>

#include "scenarios.hpp"
// After volk.
#include <frameledger/vulkan/hooks.hpp>

namespace {

std::atomic<bool> disk_is_stuck = false;

void frames(const NullApp& app, VkSwapchainKHR swapchain, int how_many, int pause_us = 0) {
  for (int frame = 0; frame < how_many; ++frame) {
    if (pause_us != 0) usleep(pause_us);
    expect(app.frame(swapchain) == VK_SUCCESS);
  }
}

void present_frames(int how_many, int pause_us = 0) {
  const NullApp app;
  frames(app, app.create_swapchain(), how_many, pause_us);
}

/// Presents, tells the test, and leaves the device alive.
void present_and_stay() {
  static const NullApp* app = new NullApp;
  frames(*app, app->create_swapchain(), count);
  std::puts("presented");
  std::fflush(stdout);
}

/// Until a stream's file has stopped growing by frames, which is all written by then.
void let_the_writer_catch_up() { usleep(600'000); }

long thread_count() {
  using std::filesystem::directory_iterator;
  return std::distance(directory_iterator("/proc/self/task"), directory_iterator());
}

void two_windows() {
  const NullApp app;
  const VkSwapchainKHR fast = app.create_swapchain(640);
  const VkSwapchainKHR slow = app.create_swapchain(320);
  for (int frame = 0; frame < count; ++frame) {
    frames(app, fast, 2, 500);
    frames(app, slow, 1);
  }
}

void presented_together() {
  const NullApp app;
  const VkSwapchainKHR shown = app.create_swapchain(640);
  const VkSwapchainKHR out_of_date = app.create_swapchain(1);
  if (count != 0) app.present({shown}), app.present({out_of_date});
  for (int frame = 0; frame < 10; ++frame) {
    VkResult results[2] = {VK_INCOMPLETE, VK_INCOMPLETE};
    expect(app.present({shown, out_of_date}, results) == VK_ERROR_OUT_OF_DATE_KHR);
    expect(results[0] == VK_SUCCESS && results[1] == VK_ERROR_OUT_OF_DATE_KHR);
  }
}

/// In turn by oldSwapchain, on the same surface, and if `count` says so, on a new one.
void recreate() {
  const NullApp app;
  VkSurfaceKHR surface = app.create_surface();
  VkSwapchainKHR swapchain = app.create_swapchain(640, surface);
  for (int round = 0; round < 100; ++round) {
    frames(app, swapchain, 2);
    const VkSwapchainKHR old = swapchain;
    if (round % 2 == 0) swapchain = app.create_swapchain(640, surface, old);
    app.vk.vkDestroySwapchainKHR(app.device, old, nullptr);
    if (round == count) surface = app.create_surface();
    if (round % 2 != 0) swapchain = app.create_swapchain(round == 99 ? 800 : 640, surface);
  }
  frames(app, swapchain, 1);
}

void suboptimal() {
  const NullApp app;
  const VkSwapchainKHR swapchain = app.create_swapchain(2);
  for (int frame = 0; frame < count; ++frame) {
    expect(app.acquire(swapchain, 1) == VK_TIMEOUT);
    expect(app.present({swapchain}) == VK_SUBOPTIMAL_KHR);
  }
}

void shared_swapchains() {
  const NullApp app;
  VkSwapchainCreateInfoKHR infos[2]{};
  for (std::uint32_t width = 800; VkSwapchainCreateInfoKHR & info : infos) {
    info = {.sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
            .surface = app.create_surface(),
            .imageExtent = {width++, 600}};
  }
  VkSwapchainKHR both[2]{};
  expect(app.vk.vkCreateSharedSwapchainsKHR(app.device, 2, infos, nullptr, both) == VK_SUCCESS);
  for (int frame = 0; frame < count; ++frame) frames(app, both[0], 1), frames(app, both[1], 2);
}

#if defined(VK_EXT_swapchain_maintenance1)
void switch_to_vsync() {
  const NullApp app;
  const VkSwapchainKHR swapchain = app.create_swapchain();
  const VkPresentModeKHR mode = VK_PRESENT_MODE_FIFO_KHR;
  const VkSwapchainPresentModeInfoEXT modes{VK_STRUCTURE_TYPE_SWAPCHAIN_PRESENT_MODE_INFO_EXT,
                                            nullptr, 1, &mode};
  frames(app, swapchain, 1);
  for (int frame = 0; frame < count; ++frame) app.present({swapchain}, nullptr, &modes);
}
#endif

/// One thread acquires and waits, and two others take turns to present.
void threads() {
  const NullApp app;
  const VkSwapchainKHR swapchain = app.create_swapchain();
  std::atomic<int> turn = 0;
  const auto present = [&](int parity) {
    for (int frame = parity; frame < count; frame += 2, ++turn) {
      while (turn != frame) app.wait(), std::this_thread::yield();
      frames(app, swapchain, 1);
    }
  };
  const std::jthread even(present, 0);
  const std::jthread odd(present, 1);
  while (turn != count) app.acquire(swapchain), std::this_thread::yield();
}

/// Each 20th frame shares its core with a rival for 30 ms. The others run for 3 ms, and never
/// sleep.
void rival() {
  cpu_set_t one_core{};
  CPU_SET(sched_getcpu(), &one_core);
  const NullApp app;
  const VkSwapchainKHR swapchain = app.create_swapchain();
  frames(app, swapchain, 1);
  expect(sched_setaffinity(0, sizeof one_core, &one_core) == 0);
  const auto run_for = [](std::uint64_t ns) {
    const auto used_ns = frameledger::MonotonicClock::thread_cpu_ns;
    for (const std::uint64_t until_ns = used_ns() + ns; used_ns() < until_ns;) {
    }
  };
  for (int frame = 1; frame <= count; ++frame) {
    run_for(3'000'000);
    if (frame % 20 == 0) {
      std::atomic<bool> is_done = false;
      std::thread other([&] { run_for(30'000'000), is_done = true; });
      while (!is_done) std::this_thread::yield();
      other.join();
    }
    frames(app, swapchain, 1);
  }
}

void busy_worker() {
  const std::jthread worker([](const std::stop_token& stop) {
    pthread_setname_np(pthread_self(), "busy worker");
    while (!stop.stop_requested()) {
    }
  });
  present_frames(count, 10'000);
}

void short_lives() {
  for (int cycle = 0; cycle < 100; ++cycle) const NullApp unused;
  {
    const NullApp first;
    const NullApp second;
    frames(first, first.create_swapchain(), 11);
    frames(second, second.create_swapchain(), 21);
  }
  present_frames(31);
  while (thread_count() != 1) usleep(1000);  // a joined thread is listed for a moment longer
}

void exit_while_presenting() {
  static const NullApp* app = new NullApp;
  static std::atomic<int> presented = 0;
  std::thread([swapchain = app->create_swapchain()] {
    for (;; ++presented) frames(*app, swapchain, 1, 50);
  }).detach();
  while (presented < count) usleep(100);
  std::exit(0);
}

/// Children come while the parent presents. Each exits, and the last makes a capture of its own.
void forks() {
  const NullApp app;
  const VkSwapchainKHR swapchain = app.create_swapchain();
  const std::jthread presenter([&] { frames(app, swapchain, count, 50); });
  for (int child = 1; child <= 10; ++child) {
    usleep(1000);
    if (fork() == 0) {
      app.wait();
      app.present({swapchain});
      if (child == 10) present_frames(6);
      std::exit(0);
    }
    int status = -1;
    expect(wait(&status) > 0 && status == 0);
  }
}

void with_own_hooks() {
  static frameledger::Recorder<> recorder;
  NullApp app;
  const auto hooks = frameledger::vulkan::instrument(app.vk, recorder);
  const VkSwapchainKHR swapchain = app.create_swapchain();
  expect(bool(recorder.start({.warmup_frames = 0, .frames = 100})));
  while (!recorder.finished()) {
    recorder.begin_frame();
    frames(app, swapchain, 1);
    recorder.end_frame();
  }
  expect(bool(frameledger::write_capture("own.tsv", recorder)));
}

void stuck_disk() {
  const NullApp app;
  const VkSwapchainKHR swapchain = app.create_swapchain();
  disk_is_stuck = true;
  frames(app, swapchain, count);
  disk_is_stuck = false;
}

void flat_memory() {
  const NullApp app;
  const VkSwapchainKHR swapchain = app.create_swapchain();
  frames(app, swapchain, 20'000);
  let_the_writer_catch_up();
  const long before_kib = resident_kib();
  frames(app, swapchain, count);
  std::printf("%ld", resident_kib() - before_kib);
}

void off_screen() {
  const NullApp app;
  for (int frame = 0; frame < count; ++frame) {
    app.record(app.commands, 300);
    app.submit(app.commands);
    app.submit(app.commands);
    app.wait();
    app.wait();
  }
}

const Scenarios scenarios = {
    {"frames", [] { present_frames(count); }},
    {"paced", [] { present_frames(count, 2000); }},
    {"slow", [] { present_frames(count, 100'000); }},
    {"hang", [] { present_and_stay(), pause(); }},
    {"exit", [] { present_and_stay(), std::exit(0); }},
    {"exit-3", [] { present_and_stay(), std::exit(3); }},
    {"quick-exit", [] { present_and_stay(), let_the_writer_catch_up(), _exit(0); }},
    {"stubborn", [] { std::signal(SIGTERM, SIG_IGN), present_frames(count, 2000); }},
    {"two-windows", two_windows},
    {"together", presented_together},
    {"recreate", recreate},
    {"suboptimal", suboptimal},
    {"shared", shared_swapchains},
#if defined(VK_EXT_swapchain_maintenance1)
    {"switch-to-vsync", switch_to_vsync},
#endif
    {"threads", threads},
    {"rival", rival},
    {"busy-worker", busy_worker},
    {"short-lives", short_lives},
    {"exit-while-presenting", exit_while_presenting},
    {"forks", forks},
    {"own-hooks", with_own_hooks},
    {"stuck-disk", stuck_disk},
    {"full-disk",
     [] {
       const rlimit bytes{20'000, 20'000};
       setrlimit(RLIMIT_FSIZE, &bytes);
       present_frames(count, 200);
     }},
    {"german",
     [] {
       std::locale::global(std::locale("de_DE.UTF-8"));  // sets the C locale too
       expect(std::localeconv()->decimal_point[0] == ',');
       present_frames(count);
     }},
    {"flat-memory", flat_memory},
    {"off-screen", off_screen},
};

}  // namespace

/// Takes the place of the C library's, for the layer too.
extern "C" std::size_t fwrite(const void* bytes, std::size_t size, std::size_t items, FILE* file) {
  while (disk_is_stuck) usleep(1000);
  return reinterpret_cast<decltype(&fwrite)>(dlsym(RTLD_NEXT, "fwrite"))(bytes, size, items, file);
}

int main(int argc, char** argv) {
  count = argc > 2 ? std::atoi(argv[2]) : 0;
  Scenarios all = scenarios;
  for (const Scenarios* more : {&gpu_scenarios, &pass_scenarios, &submit_scenarios})
    all.insert(more->begin(), more->end());
  all.at(argv[1])();
}
