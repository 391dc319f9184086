#include "cpu_cost.hpp"

#include <algorithm>
#include <deque>
#include <functional>
#include <memory>
#include <random>
#include <string>

#include "bench/cpu/race.hpp"
#include "frameledger/gpu/spans.hpp"
#include "frameledger/vulkan/profiler.hpp"
#include "pool.hpp"

namespace {

namespace gpu = frameledger::gpu;
using frameledger::MonotonicClock;

constexpr Scene scene = Scene::barriers;
constexpr std::uint32_t passes = 64;
constexpr std::uint32_t slot_count = 2 * (1 + passes);

struct FrameCost {
  double whole_ns;  ///< of recording and reading
  double reading_ns;
  double timed_passes;
};

struct Setup {
  std::uint32_t bare_passes = 0;
  bool every_pass = false;
  bool debug_labels = false;
};

/// The driver calls alone: stamps around the frame and its first passes, and any debug labels.
class BareWay {
 public:
  BareWay(const example::Device& device, const Setup& setup)
      : slots_(setup.bare_passes != 0 ? 2 * (1 + setup.bare_passes) : 0),
        pool_(pool_for(device, true, setup.debug_labels)) {
    require(pool_.open(slot_count));
  }

  void begin_frame(VkCommandBuffer commands) { stamp(commands, 0); }
  void end_frame(VkCommandBuffer commands) { stamp(commands, 1); }
  std::uint32_t begin_pass(VkCommandBuffer commands, std::uint32_t pass, const std::string& label) {
    if (pool_.has_markers()) pool_.begin_marker(commands, label.c_str());
    stamp(commands, 2 + 2 * pass);
    return pass;
  }
  void end_pass(VkCommandBuffer commands, std::uint32_t pass) {
    stamp(commands, 3 + 2 * pass);
    if (pool_.has_markers()) pool_.end_marker(commands);
  }
  void read() {
    if (slots_ == 0) return;
    pool_.read({0, slots_}, stamps_);
    pool_.recycle({0, slots_});
  }
  std::size_t timed_passes() const { return std::max(slots_, 2U) / 2 - 1; }

  frameledger::GpuRecorder<> recorder;

 private:
  void stamp(VkCommandBuffer commands, std::uint32_t slot) {
    if (slot < slots_) pool_.stamp(commands, slot);
  }

  std::uint32_t slots_;
  frameledger::vulkan::QueryPool pool_;
  gpu::Stamp stamps_[slot_count]{};
};

class TimerWay {
 public:
  TimerWay(const example::Device& device, const Setup& setup) {
    require(
        timer_.open(pool_for(device, true, setup.debug_labels), {.every_pass = setup.every_pass}));
    require(timer_.attach(recorder, "graphics"));
  }

  void begin_frame(VkCommandBuffer commands) { frame_ = timer_.begin_frame(commands); }
  void end_frame(VkCommandBuffer commands) { timer_.end_frame(commands); }
  gpu::Pass begin_pass(VkCommandBuffer commands, std::uint32_t /*pass*/, const std::string& label) {
    return timer_.begin_pass(commands, label);
  }
  void end_pass(VkCommandBuffer commands, gpu::Pass pass) { timer_.end_pass(commands, pass); }
  void read() { timer_.collect(frame_); }
  std::size_t timed_passes() const { return timer_.results().size(); }

  frameledger::GpuRecorder<> recorder;

 private:
  gpu::Frame frame_;
  frameledger::vulkan::Timer<> timer_;
};

class ProfilerWay {
 public:
  ProfilerWay(const example::Device& device, const Setup& setup) {
    require(recorder.open({.instance = device.instance,
                           .physical_device = device.physical,
                           .device = device.handle,
                           .get_instance_proc_addr = vkGetInstanceProcAddr,
                           .queue_family = device.graphics.family,
                           .host_query_reset = true,
                           .debug_labels = setup.debug_labels,
                           .every_pass = setup.every_pass}));
  }

  void begin_frame(VkCommandBuffer commands) { recorder.begin_gpu_frame(commands); }
  void end_frame(VkCommandBuffer commands) { recorder.end_gpu_frame(commands); }
  gpu::Pass begin_pass(VkCommandBuffer commands, std::uint32_t /*pass*/, const std::string& label) {
    return recorder.begin_pass(commands, label);
  }
  void end_pass(VkCommandBuffer commands, gpu::Pass pass) { recorder.end_pass(commands, pass); }
  void read() { recorder.collect(); }
  std::size_t timed_passes() const { return recorder.results().size(); }

  frameledger::vulkan::Profiler<> recorder;
};

/// Records, runs and reads one frame.
using Host = std::function<FrameCost(example::Commands&)>;

template <class Way>
Host host_of(const example::Device& device, const Scenes& scenes, const Setup& setup) {
  std::vector<std::string> labels;
  for (std::uint32_t pass = 0; pass < passes; ++pass) {
    labels.push_back(fmt::format("dispatch {}", pass));
  }
  const auto owned = std::make_shared<Way>(device, setup);
  require(owned->recorder.start({.when_full = frameledger::WhenFull::overwrite}));
  return [owned, labels, &scenes](example::Commands& commands) {
    Way& way = *owned;
    way.recorder.begin_frame();
    const frameledger::Ticks began = MonotonicClock::now();
    commands.begin();
    scenes.begin(commands, scene);
    way.begin_frame(commands);
    for (std::uint32_t index = 0; index < passes; ++index) {
      const auto pass = way.begin_pass(commands, index, labels[index]);
      scenes.record_pass(commands, scene, index);
      way.end_pass(commands, pass);
      Scenes::separate(commands, scene);
    }
    way.end_frame(commands);
    commands.end();
    const frameledger::Ticks recorded = MonotonicClock::now();
    commands.submit_and_wait();
    const frameledger::Ticks finished = MonotonicClock::now();
    way.read();
    const frameledger::Ticks read = MonotonicClock::now();
    way.recorder.end_frame();
    return FrameCost{static_cast<double>(recorded - began + read - finished),
                     static_cast<double>(read - finished), static_cast<double>(way.timed_passes())};
  };
}

struct Entrant {
  const char* name;
  Host (*make)(const example::Device&, const Scenes&, const Setup&);
  Setup setup;
  double target = 0;  ///< over what bare stamps add
};

constexpr Entrant entrants[] = {
    {"no timing", host_of<BareWay>, {}},
    {"bare stamps on every pass", host_of<BareWay>, {.bare_passes = passes}},
    {"bare stamps on 4 passes", host_of<BareWay>, {.bare_passes = 4}},
    {"the same, debug labels on all", host_of<BareWay>, {.bare_passes = 4, .debug_labels = true}},
    {"default budget", host_of<TimerWay>, {}, 0.28},
    {"default budget, debug labels", host_of<TimerWay>, {.debug_labels = true}, 0.28},
    {"every pass", host_of<TimerWay>, {.every_pass = true}, 1.3},
    {"every pass, debug labels",
     host_of<TimerWay>,
     {.every_pass = true, .debug_labels = true},
     1.3},
    {"the profiler, default budget", host_of<ProfilerWay>, {}}};

}  // namespace

int report_cpu_cost(const example::Device& device, const Scenes& scenes, std::uint32_t frames) {
  constexpr std::uint32_t warmup_frames = frameledger::Request{}.warmup_frames;
  std::vector<Host> hosts;
  std::vector<std::size_t> order;
  // One for each turn, not for each host: some command buffers are quicker to record than others.
  std::deque<example::Commands> buffers;
  for (const Entrant& entrant : entrants) {
    order.push_back(hosts.size());
    buffers.emplace_back(device, device.graphics);
    hosts.push_back(entrant.make(device, scenes, entrant.setup));
  }
  std::vector<std::vector<FrameCost>> costs(hosts.size());
  std::mt19937 random(1);
  for (std::uint32_t frame = 0; frame < warmup_frames + frames; ++frame) {
    std::shuffle(order.begin(), order.end(), random);
    for (std::size_t turn = 0; turn < order.size(); ++turn) {
      const std::size_t host = order[turn];
      const FrameCost cost = hosts[host](buffers[turn]);
      if (frame >= warmup_frames) costs[host].push_back(cost);
    }
  }

  const auto usual = [&](std::size_t host, double FrameCost::*figure) {
    std::vector<double> values;
    for (const FrameCost& cost : costs[host]) values.push_back(cost.*figure);
    return median(values);
  };
  // Frames of one round are compared with each other, since the machine's speed wanders.
  const auto added_us = [&](std::size_t host, double FrameCost::*figure = &FrameCost::whole_ns) {
    std::vector<double> added;
    for (std::uint32_t frame = 0; frame < frames; ++frame) {
      added.push_back(costs[host][frame].*figure - costs[0][frame].*figure);
    }
    return median(added) / 1e3;
  };
  fmt::print("\nCPU time added to recording and reading {} passes, which take {:.1f} us alone\n",
             passes, usual(0, &FrameCost::whole_ns) / 1e3);
  int missed = 0;
  for (std::size_t host = 1; host < hosts.size(); ++host) {
    const double ratio = added_us(host) / added_us(1);
    const double target = entrants[host].target;
    missed += target != 0 && ratio > target ? 1 : 0;
    const char* const verdict = ratio > target ? "MISSED" : "met";
    fmt::print("  {:<32}{:3} timed {:+7.2f} us ({:+6.2f} reading) {:5.2f} x{}\n",
               entrants[host].name, usual(host, &FrameCost::timed_passes), added_us(host),
               added_us(host, &FrameCost::reading_ns), ratio,
               target != 0 ? fmt::format("  {} (target: at most {})", verdict, target) : "");
  }
  return missed;
}
