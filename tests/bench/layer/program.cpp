// bench-layer-program FRAMES SUBMITS PASSES THREADS WORK_US SLEEP_US: what bench-layer measures.
//
// A frame is wait, acquire, record, submit and present, over the null driver. With THREADS, that
// many other threads record PASSES passes again and again meanwhile, and only they are timed.
// With WORK_US, each frame first sleeps and works for so long, and only its calls are timed.
#include <fmt/format.h>
#include <unistd.h>

#include <frameledger/clock.hpp>
#include <string>
#include <thread>

#include "figures.hpp"
#include "layer/null_app.hpp"

namespace {

using frameledger::MonotonicClock;

constexpr int batch_count = 200;
constexpr int warmup_frames = 400;

double ns_since(std::uint64_t then) { return double(MonotonicClock::now() - then); }

/// The floor. Exact phases need the counter on both sides of each call: the time between two calls
/// is the program's, however short it is, so no reading can serve both.
template <auto Member, class... Args>
void read_counter_round(VolkDeviceTable& table, VkResult (*function)(Args...)) {
  static VkResult (*next)(Args...) = nullptr;
  static volatile frameledger::Ticks total = 0;
  next = function;
  table.*Member = [](Args... arguments) {
    const frameledger::Ticks before = frameledger::CpuCounter::read();
    const VkResult result = next(arguments...);
    total = total + (frameledger::CpuCounter::read() - before);
    return result;
  };
}

template <auto... Members>
void read_counter_round_each(VolkDeviceTable& table) {
  (read_counter_round<Members>(table, table.*Members), ...);
}

struct Program {
  Program(int submit_count, int passes) : submits(submit_count) {
    for (int pass = 0; pass < passes; ++pass) labels.push_back(fmt::format("pass {}", pass % 500));
    if (std::getenv("BENCH_FLOOR") == nullptr) return;
    using Table = VolkDeviceTable;
    read_counter_round_each<&Table::vkWaitForFences, &Table::vkAcquireNextImageKHR,
                            &Table::vkEndCommandBuffer, &Table::vkQueueSubmit,
                            &Table::vkQueuePresentKHR>(app.vk);
  }

  void record_passes(VkCommandBuffer buffer) const {
    app.begin(buffer);
    for (const std::string& label : labels) app.labelled_work(buffer, label.c_str(), 10);
    app.vk.vkEndCommandBuffer(buffer);
  }

  void draw(int frames) const {
    for (int frame = 0; frame < frames; ++frame) {
      if (labels.empty()) {
        app.frame(swapchain, submits);
        continue;
      }
      app.wait();
      app.acquire(swapchain);
      record_passes(app.commands);
      app.submit(app.commands);
      app.present({swapchain});
    }
  }

  /// Short batches, so that the median is of those in which the thread kept its core.
  template <class Work>
  static double median_ns(int frames, Work do_frames) {
    std::vector<double> batches(batch_count);
    const int batch_frames = frames / batch_count;
    for (double& frame_ns : batches) {
      const std::uint64_t then = MonotonicClock::now();
      do_frames(batch_frames);
      frame_ns = ns_since(then) / batch_frames;
    }
    return median(batches);
  }

  /// As in a game, the work between frames leaves the caches cold.
  double long_frame_ns(int frames, int work_us, int sleep_us) const {
    std::vector<char> assets(64 << 20, 1);
    std::size_t at = 0;
    std::vector<double> calls_ns(frames);
    for (double& ns : calls_ns) {
      if (sleep_us != 0) usleep(sleep_us);
      const std::uint64_t began = MonotonicClock::now();
      while (ns_since(began) < 1e3 * work_us) {
        for (int line = 0; line < 1024; ++line, at += 64) ++assets[at % assets.size()];
      }
      const std::uint64_t then = MonotonicClock::now();
      draw(1);
      ns = ns_since(then);
    }
    return median(calls_ns);
  }

  double recording_ns(int frames, int thread_count) const {
    std::vector<double> each(thread_count);
    std::vector<std::jthread> threads;
    threads.reserve(each.size());
    for (double& frame_ns : each) {
      threads.emplace_back([this, frames, &frame_ns] {
        const VkCommandPool pool = app.create_pool();
        const VkCommandBuffer buffer = app.allocate_from(pool);
        frame_ns = median_ns(frames, [&](int count) {
          for (int frame = 0; frame < count; ++frame) record_passes(buffer);
        });
        app.vk.vkDestroyCommandPool(app.device, pool, nullptr);
      });
    }
    threads.clear();
    return median(each);
  }

  NullApp app;
  VkSwapchainKHR swapchain = app.create_swapchain();
  int submits;
  std::vector<std::string> labels;
};

}  // namespace

int main(int argc, char** argv) {
  expect(argc == 7);
  const int frames = std::atoi(argv[1]);
  const int threads = std::atoi(argv[4]);
  const int work_us = std::atoi(argv[5]);
  Figures figures;
  const std::uint64_t started = MonotonicClock::now();
  const Program program(std::atoi(argv[2]), std::atoi(argv[3]));
  program.draw(2);
  figures.start_up_ms = ns_since(started) / 1e6;

  program.draw(warmup_frames);
  // MangoHud starts its log a second after its first frame.
  while (std::getenv("MANGOHUD") != nullptr && ns_since(started) < 1.3e9) {
    usleep(10'000);
    program.draw(1);
  }
  program.draw(frames / 10);
  usleep(20'000);
  figures.memory_kib = double(resident_kib());
  const std::clock_t cpu_before = std::clock();
  figures.frame_ns = threads != 0 ? program.recording_ns(frames, threads)
                     : work_us != 0
                         ? program.long_frame_ns(frames, work_us, std::atoi(argv[6]))
                         : Program::median_ns(frames, [&](int count) { program.draw(count); });
  figures.process_ns = double(std::clock() - cpu_before) * 1e9 / CLOCKS_PER_SEC / frames;
  figures.growth_bytes = (double(resident_kib()) - figures.memory_kib) * 1024 / frames;
  fmt::print("{} {} {} {} {}\n", figures.frame_ns, figures.process_ns, figures.start_up_ms,
             figures.memory_kib, figures.growth_bytes);
  std::fflush(stdout);
}
