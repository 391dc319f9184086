// stall-program KIND FRAMES EVERY STALL_MS WORK_MS [LATER_WORK_MS]
//
// Each frame works for WORK_MS. Every EVERY'th also stalls, by turns before and after that work, in
// the function `stall_KIND`. LATER_WORK_MS follow its submit.
// It is built like a shipping game: optimised, with no frame pointers.
#include <alloca.h>
#include <dlfcn.h>
#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <cmath>
#include <condition_variable>
#include <csignal>
#include <map>
#include <mutex>
#include <string>
#include <thread>

#include "layer/null_app.hpp"

#define OWN_FRAME __attribute__((noinline))
/// Spends the time in the function where it stands.
#define SPIN(time)                                                    \
  for (const auto end = Clock::now() + (time); Clock::now() < end;) { \
    for (int step = 0; step < 50; ++step) asm volatile("");           \
  }

using Clock = std::chrono::steady_clock;
using Time = std::chrono::microseconds;
using namespace std::chrono_literals;

/// After a call, it keeps the compiler from turning that into a jump.
inline void stay() { asm volatile(""); }

OWN_FRAME void usual_work(Time time) { SPIN(time); }
OWN_FRAME void stall_running(Time time) { SPIN(time); }

OWN_FRAME void stall_sleeping(Time time) {
  std::this_thread::sleep_for(time);
  stay();
}

__attribute__((always_inline)) inline void stall_inlined(Time time) { SPIN(time); }
OWN_FRAME void call_inlined(Time time) { stall_inlined(time); }

/// Only its frame pointer leads to its caller.
OWN_FRAME void stall_with_alloca(Time time) {
  void* room = alloca(static_cast<std::size_t>(time.count() / 64));
  asm volatile("" : : "r"(room) : "memory");
  usleep(static_cast<useconds_t>(time.count()));
  stay();
}
OWN_FRAME void call_with_alloca(Time time) {
  stall_with_alloca(time);
  stay();
}

OWN_FRAME void stall_allocating(Time time) {
  for (const auto end = Clock::now() + time; Clock::now() < end;) {
    std::map<int, std::string> texts;
    for (int key = 0; key < 100; ++key) texts[key].assign(4000, 'x');
    asm volatile("" : : "r"(&texts) : "memory");
  }
}

OWN_FRAME void parse(Time time) { SPIN(time); }
OWN_FRAME void decode(Time time) { SPIN(time + 1us); }
OWN_FRAME void stall_in_two(Time time) {
  for (const auto end = Clock::now() + time; Clock::now() < end;) {
    parse(310us);
    decode(310us);
  }
}

OWN_FRAME void stall_worker(Time time) { SPIN(time + 2us); }
OWN_FRAME void stall_sleeping_worker(Time time) {
  usleep(static_cast<useconds_t>(time.count()));
  stay();
}

template <void (*Job)(Time)>
OWN_FRAME void wait_for_worker(Time time) {
  std::thread([time] {
    pthread_setname_np(pthread_self(), "loader");
    Job(time);
    stay();
  }).join();
}

/// With no `pause` instruction, and no system call.
OWN_FRAME void stall_spun_for(Time time) { SPIN(time + 3us); }
OWN_FRAME void spin_for_worker(Time time) {
  std::atomic<bool> is_done = false;
  std::thread worker([&] {
    pthread_setname_np(pthread_self(), "loader");
    stall_spun_for(time);
    is_done = true;
  });
  while (!is_done) continue;
  worker.join();
}

OWN_FRAME void stall_timed_wait(Time time) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable().wait_for(lock, time, [] { return false; });
}

OWN_FRAME void bystander() {
  pthread_setname_np(pthread_self(), "music");
  for (;;) SPIN(1s);
}

/// The two libraries take turns at one address.
OWN_FRAME void call_library(Time time) {
  static int calls = 0;
  void* library = dlopen(++calls % 2 == 0 ? FIRST_LIBRARY : SECOND_LIBRARY, RTLD_NOW);
  expect(library != nullptr);
  reinterpret_cast<void (*)(long)>(dlsym(library, "entry"))(time.count());
  dlclose(library);
}

OWN_FRAME void call_library_late(Time time) {
  stall_sleeping(time / 8);
  call_library(time);
}

OWN_FRAME void stall_then_die(Time time) {
  static int calls = 0;
  stall_sleeping(time);
  if (++calls == 8) raise(SIGKILL);
}

/// The beacon stays behind, and says that a frame is running long.
void replace_program(Time /*time*/) { execlp("sh", "sh", "-c", "sleep 0.3; exit 7", nullptr); }

void play(int argc, char** argv) {
  expect(argc >= 6);
  const std::map<std::string, void (*)(Time)> stalls = {
      {"running", stall_running},
      {"sleeping", stall_sleeping},
      {"inlined", call_inlined},
      {"with_alloca", call_with_alloca},
      {"allocating", stall_allocating},
      {"in_two", stall_in_two},
      {"worker", wait_for_worker<stall_worker>},
      {"sleeping_worker", wait_for_worker<stall_sleeping_worker>},
      {"spun_for", spin_for_worker},
      {"timed_wait", stall_timed_wait},
      {"library", call_library},
      {"late_library", call_library_late},
      {"killed", stall_then_die},
      {"exec", replace_program}};
  const auto stall = stalls.at(argv[1]);
  const int frames = std::atoi(argv[2]);
  const int every = std::atoi(argv[3]);
  const Time stall_time(std::lround(1000 * std::atof(argv[4])));
  const Time work_time(std::lround(1000 * std::atof(argv[5])));
  if (std::getenv("BYSTANDER") != nullptr) std::thread(bystander).detach();

  const NullApp app;
  VkSwapchainKHR swapchain = app.create_swapchain();
  for (int frame = 1; frame <= frames; ++frame) {
    app.wait();
    app.acquire(swapchain);
    const bool stalls_now = frame % every == 0;
    const bool stalls_first = frame / every % 2 == 0;
    if (stalls_now && stalls_first) stall(stall_time);
    usual_work(work_time);
    if (stalls_now && !stalls_first) stall(stall_time);
    app.record(app.commands, 100);
    app.submit(app.commands);
    if (argc > 6) usual_work(std::chrono::milliseconds(std::atoi(argv[6])));
    app.present({swapchain});
  }
}

int main(int argc, char** argv) {
  if (std::getenv("MAIN_ENDS") != nullptr) {
    std::thread([argc, argv] {
      play(argc, argv);
      _exit(0);
    }).detach();
    pthread_exit(nullptr);
  }
  play(argc, argv);
}
