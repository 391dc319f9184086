#include "cpu_cost.hpp"

#include <algorithm>
#include <deque>
#include <memory>
#include <random>
#include <string>

#include "bench/cpu/race.hpp"
#include "frameledger/gpu/spans.hpp"
#include "pool.hpp"

namespace {

namespace gpu = frameledger::gpu;
using frameledger::MonotonicClock;

constexpr Scene scene = Scene::barriers;
constexpr std::uint32_t passes = 64;
constexpr std::uint32_t slot_count = 2 * (1 + passes);

enum class Way { untimed, bare_stamps, few_stamps, timer };

struct Setup {
  const char* name;
  Way way;
  bool every_pass = false;
  bool debug_labels = false;
  double target = 0;  ///< over what bare stamps add
};

constexpr Setup setups[] = {{"no timing", Way::untimed},
                            {"bare stamps on every pass", Way::bare_stamps},
                            {"bare stamps on 4 passes", Way::few_stamps},
                            {"default budget", Way::timer, false, false, 0.28},
                            {"default budget, debug labels", Way::timer, false, true, 0.28},
                            {"every pass", Way::timer, true, false, 1.3},
                            {"every pass, debug labels", Way::timer, true, true, 1.3}};

struct FrameCost {
  double whole_ns;  ///< of recording and reading
  double reading_ns;
  double timed_passes;
};

class TimedHost {
 public:
  TimedHost(const example::Device& device, const Scenes& scenes, const Setup& setup)
      : scenes_(scenes), way_(setup.way) {
    for (std::uint32_t pass = 0; pass < passes; ++pass) {
      labels_.push_back(fmt::format("dispatch {}", pass));
    }
    require(recorder_.start({.when_full = frameledger::WhenFull::overwrite}));
    if (bare_slots_ != 0) require((bare_ = pool_for(device, true)).open(slot_count));
    if (way_ != Way::timer) return;
    require(
        timer_.open(pool_for(device, true, setup.debug_labels), {.every_pass = setup.every_pass}));
    require(timer_.attach(recorder_, "graphics"));
  }

  FrameCost run_frame(example::Commands& commands) {
    recorder_.begin_frame();
    const frameledger::Ticks began = MonotonicClock::now();
    const gpu::Frame frame = record(commands);
    const frameledger::Ticks recorded = MonotonicClock::now();
    commands.submit_and_wait();
    const frameledger::Ticks finished = MonotonicClock::now();
    if (way_ == Way::timer) timer_.collect(frame);
    if (bare_slots_ != 0) {
      bare_.read({0, bare_slots_}, stamps_);
      bare_.recycle({0, bare_slots_});
    }
    const frameledger::Ticks read = MonotonicClock::now();
    recorder_.end_frame();
    return {static_cast<double>(recorded - began + read - finished),
            static_cast<double>(read - finished),
            way_ == Way::timer ? static_cast<double>(timer_.results().size())
                               : std::max(bare_slots_, 2U) / 2.0 - 1};
  }

 private:
  gpu::Frame record(example::Commands& commands) {
    const auto stamp = [&](std::uint32_t slot) {
      if (slot < bare_slots_) bare_.stamp(commands, slot);
    };
    const bool timed = way_ == Way::timer;
    commands.begin();
    scenes_.begin(commands, scene);
    stamp(0);
    const gpu::Frame frame = timed ? timer_.begin_frame(commands) : gpu::Frame{};
    for (std::uint32_t index = 0; index < passes; ++index) {
      stamp(2 + 2 * index);
      const gpu::Pass pass = timed ? timer_.begin_pass(commands, labels_[index]) : gpu::Pass{};
      scenes_.record_pass(commands, scene, index);
      if (timed) timer_.end_pass(commands, pass);
      stamp(3 + 2 * index);
      Scenes::separate(commands, scene);
    }
    if (timed) timer_.end_frame(commands);
    stamp(1);
    commands.end();
    return frame;
  }

  frameledger::GpuRecorder<> recorder_;
  frameledger::vulkan::Timer<> timer_;
  const Scenes& scenes_;
  Way way_;
  std::uint32_t bare_slots_ = way_ == Way::bare_stamps  ? slot_count
                              : way_ == Way::few_stamps ? 10
                                                        : 0;
  std::vector<std::string> labels_;
  frameledger::vulkan::QueryPool bare_;
  gpu::Stamp stamps_[slot_count]{};
};

}  // namespace

int report_cpu_cost(const example::Device& device, const Scenes& scenes, std::uint32_t frames) {
  constexpr std::uint32_t warmup_frames = frameledger::Request{}.warmup_frames;
  std::vector<std::unique_ptr<TimedHost>> hosts;
  std::vector<std::size_t> order;
  // One for each turn, not for each host: some command buffers are quicker to record than others.
  std::deque<example::Commands> buffers;
  for (const Setup& setup : setups) {
    order.push_back(hosts.size());
    buffers.emplace_back(device, device.graphics);
    hosts.push_back(std::make_unique<TimedHost>(device, scenes, setup));
  }
  std::vector<std::vector<FrameCost>> costs(hosts.size());
  std::mt19937 random(1);
  for (std::uint32_t frame = 0; frame < warmup_frames + frames; ++frame) {
    std::shuffle(order.begin(), order.end(), random);
    for (std::size_t turn = 0; turn < order.size(); ++turn) {
      const std::size_t host = order[turn];
      const FrameCost cost = hosts[host]->run_frame(buffers[turn]);
      if (frame >= warmup_frames) costs[host].push_back(cost);
    }
  }

  const auto usual = [&](std::size_t host, double FrameCost::*figure) {
    std::vector<double> values;
    for (const FrameCost& cost : costs[host]) values.push_back(cost.*figure);
    return median(values);
  };
  const auto added_us = [&](std::size_t host, double FrameCost::*figure = &FrameCost::whole_ns) {
    return (usual(host, figure) - usual(0, figure)) / 1e3;
  };
  fmt::print("\nCPU time added to recording and reading {} passes, which take {:.1f} us alone\n",
             passes, usual(0, &FrameCost::whole_ns) / 1e3);
  int missed = 0;
  for (std::size_t host = 1; host < hosts.size(); ++host) {
    const double ratio = added_us(host) / added_us(1);
    const double target = setups[host].target;
    missed += target != 0 && ratio > target ? 1 : 0;
    const char* const verdict = ratio > target ? "MISSED" : "met";
    fmt::print("  {:<32}{:3} timed {:+7.2f} us ({:+6.2f} reading) {:5.2f} x{}\n", setups[host].name,
               usual(host, &FrameCost::timed_passes), added_us(host),
               added_us(host, &FrameCost::reading_ns), ratio,
               target != 0 ? fmt::format("  {} (target: at most {})", verdict, target) : "");
  }
  return missed;
}
