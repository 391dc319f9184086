// stutter-program KIND [busy]: frames of 4 ms of work on one CPU, of which every 40th stutters.
//   crowded   other threads take the CPU
//   works     it has 30 ms more work, and touches a page that is not in memory
//   waits     it waits for a thread called `loader`, which sleeps and then works
// With `busy`, three other threads use that CPU all the time.
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <frameledger/clock.hpp>
#include <semaphore>
#include <string>
#include <thread>

#include "../layer/null_app.hpp"

namespace {

using frameledger::MonotonicClock;
constexpr std::uint64_t ms = 1'000'000;

void spin(std::uint64_t (*clock)(), std::uint64_t ns) {
  for (const std::uint64_t start_ns = clock(); clock() - start_ns < ns;) {
  }
}

void work(std::uint64_t ns) { spin(MonotonicClock::thread_cpu_ns, ns); }

template <class Loop>
void start_threads(int count, const char* name, Loop loop) {
  for (int started = 0; started < count; ++started) {
    std::thread([=] {
      pthread_setname_np(pthread_self(), name);
      for (;;) loop();
    }).detach();
  }
}

void touch_page_on_disk() {
  const int file = open("page", O_RDWR | O_CREAT, 0600);
  expect(write(file, "x", 1) == 1 && fsync(file) == 0);
  posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED);
  void* const page = mmap(nullptr, 1, PROT_READ, MAP_SHARED, file, 0);
  expect(*static_cast<volatile char*>(page) == 'x');
  munmap(page, 1);
  close(file);
}

long major_faults() {
  rusage usage{};
  getrusage(RUSAGE_THREAD, &usage);
  return usage.ru_majflt;
}

}  // namespace

int main(int argc, char** argv) {
  const std::string kind = argv[1];
  const NullApp app;
  const VkSwapchainKHR swapchain = app.create_swapchain();
  expect(app.frame(swapchain) == VK_SUCCESS);  // starts the layer's thread, which may use any CPU
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  expect(sched_setaffinity(0, sizeof one, &one) == 0);

  static std::counting_semaphore<> crowd(0);
  static std::counting_semaphore<> to_load(0);
  static std::counting_semaphore<> loaded(0);
  constexpr int crowd_size = 24;
  if (argc > 2) start_threads(3, "hog", [] { work(ms); });
  if (kind == "crowded") {
    start_threads(crowd_size, "crowd", [] { crowd.acquire(), work(10 * ms); });
  }
  start_threads(1, "loader",
                [] { to_load.acquire(), usleep(150'000), work(40 * ms), loaded.release(); });

  for (int row = 0; row < 220; ++row) {
    const bool stutters = row % 40 == 39;
    if (stutters && kind == "crowded") crowd.release(crowd_size), work(2 * ms);
    if (stutters && kind == "waits") to_load.release(), loaded.acquire();
    if (stutters && kind == "works") {
      const long before = major_faults();
      touch_page_on_disk();
      std::printf("%d %ld\n", row, major_faults() - before);
      work(30 * ms);
    }
    work(stutters && kind == "crowded" ? 2 * ms : 4 * ms);
    expect(app.frame(swapchain) == VK_SUCCESS);
  }
}
