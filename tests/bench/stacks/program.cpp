// bench-stacks-program calls|hitches|stops|ordinary: prints what that costs it, as one number.
#include <alloca.h>
#include <sys/resource.h>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <string_view>
#include <utility>

#include "layer/null_app.hpp"

namespace {

using Clock = std::chrono::steady_clock;

/// A fixed amount, so that a stop makes it longer.
void work(long steps) {
  for (std::uint64_t value = 1; steps > 0; --steps) asm volatile("" : "+r"(value = value * 3 + 1));
}

template <class Work>
double ns_of(Work timed) {
  const auto start = Clock::now();
  timed();
  return std::chrono::duration<double, std::nano>(Clock::now() - start).count();
}

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

long times_blocked() {
  rusage usage{};
  getrusage(RUSAGE_THREAD, &usage);
  return usage.ru_nvcsw;
}

/// Spins for 5 ms with this much more stack in use, and adds the length of each stop meanwhile.
[[gnu::noinline]] void time_stops(std::size_t stack_bytes, std::vector<double>& stops_ns) {
  asm volatile("" : : "r"(std::memset(alloca(stack_bytes), 1, stack_bytes)) : "memory");
  long blocked = times_blocked();
  // A stop can fall on either side of a reading of the clock, so two rounds are timed.
  Clock::time_point earlier = Clock::now();
  Clock::time_point last = earlier;
  for (const auto end = last + std::chrono::milliseconds(5); last < end;) {
    const long count = times_blocked();
    const Clock::time_point now = Clock::now();
    if (std::exchange(blocked, count) != count) {
      stops_ns.push_back(std::chrono::duration<double, std::nano>(now - earlier).count());
    }
    earlier = std::exchange(last, now);
  }
}

}  // namespace

int main(int /*argc*/, char** argv) {
  const NullApp app;
  VkSwapchainKHR swapchain = app.create_swapchain();
  const std::string_view mode = argv[1];
  const auto frames = [&](int count, long steps) {
    for (int frame = 0; frame < count; ++frame) {
      work(steps);
      app.frame(swapchain);
    }
  };
  std::vector<double> values;
  if (mode == "calls") {
    constexpr int batch = 200;
    constexpr int timed_calls = 5;
    for (int round = 0; round < 300; ++round) {
      values.push_back(ns_of([&] { frames(batch, 0); }) / batch / timed_calls);
      frames(1, 500'000);
    }
  } else if (mode == "hitches") {
    for (int round = 0; round < 15; ++round) {
      frames(30, 500'000);
      values.push_back(ns_of([&] { frames(1, std::atol(argv[2])); }));
    }
  } else if (mode == "stops") {
    for (int frame = 0; frame < 300; ++frame) {
      time_stops(std::size_t(std::atol(argv[2])), values);
      app.frame(swapchain);
    }
  } else {
    // Of frames that took their usual time, how many were stopped.
    frames(30, 5'000'000);
    std::vector<std::pair<double, long>> seen;
    for (int frame = 0; frame < 1000; ++frame) {
      const long before = times_blocked();
      values.push_back(ns_of([&] { frames(1, 5'000'000); }));
      seen.emplace_back(values.back(), times_blocked() - before);
    }
    const double limit_ns = median(values) + 1e6;
    values = {static_cast<double>(std::count_if(seen.begin(), seen.end(), [limit_ns](auto frame) {
      return frame.first < limit_ns && frame.second > 0;
    }))};
  }
  std::printf("%f\n", median(values));
}
