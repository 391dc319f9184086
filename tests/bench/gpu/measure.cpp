#include "measure.hpp"

#include <algorithm>
#include <deque>
#include <memory>
#include <random>
#include <string>

#include "frameledger/gpu/spans.hpp"
#include "pool.hpp"

namespace {

namespace gpu = frameledger::gpu;

constexpr std::uint32_t warmup_frames = frameledger::Request{}.warmup_frames;
constexpr std::size_t frames_in_flight = 3;

/// One mode's program, as far as it knows the only one.
struct Host {
  frameledger::GpuRecorder<frameledger::DefaultClock, 64> recorder;
  frameledger::vulkan::Timer<> timer;
  Measured measured;
  std::vector<std::size_t> last_sampled;
};

struct Submission {
  Submission(const example::Device& device)
      : commands(device, device.graphics),
        fence(create_fence(device)),
        outer(pool_for(device, true)) {
    require(outer.open(2));
  }

  example::Commands commands;
  example::Owned<VkFence> fence;
  frameledger::vulkan::QueryPool outer;
  Host* kept_by = nullptr;  // null in warmup
  Host* host = nullptr;
  gpu::Frame frame;
};

void record(Submission& submission, const Scenes& scenes, Scene scene, bool mark_passes) {
  const example::Commands& commands = submission.commands;
  auto& timer = submission.host->timer;
  commands.begin();
  scenes.begin(commands, scene);
  commands.barrier();
  submission.outer.stamp(commands, 0);
  submission.frame = timer.begin_frame(commands);
  for (std::uint32_t pass = 0; pass < Scenes::passes_of(scene); ++pass) {
    const gpu::Pass timed =
        mark_passes ? timer.begin_pass(commands, std::to_string(pass)) : gpu::Pass{};
    scenes.record_pass(commands, scene, pass);
    timer.end_pass(commands, timed);
    Scenes::separate(commands, scene);
  }
  timer.end_frame(commands);
  submission.outer.stamp(commands, 1);
  commands.end();
}

void finish(const example::Device& device, Submission& submission) {
  if (submission.host == nullptr) return;
  wait_for(device, submission.fence);
  gpu::Stamp stamps[2] = {};
  submission.outer.read({0, 2}, stamps);
  submission.outer.recycle({0, 2});
  auto& timer = std::exchange(submission.host, nullptr)->timer;
  const bool read = timer.collect(submission.frame) == gpu::Collected::ready;
  if (read != timer.enabled()) throw std::runtime_error("the timer lost a frame");
  if (submission.kept_by == nullptr) return;

  Measured& measured = submission.kept_by->measured;
  const auto outer_ns = submission.outer.rate().duration_ns(stamps[0].ticks, stamps[1].ticks);
  const auto results = timer.results();
  measured.frames.push_back({static_cast<double>(outer_ns.value()),
                             read ? static_cast<double>(results.frame().value().duration_ns()) : 0,
                             results.size()});
  std::vector<std::size_t>& last_sampled = submission.kept_by->last_sampled;
  for (const std::size_t last : last_sampled) {
    measured.longest_wait_frames =
        std::max(measured.longest_wait_frames, measured.frames.size() - last);
  }
  for (const gpu::PassResult& result : results) {
    const std::size_t pass = std::stoul(std::string(result.label));
    measured.pass_ns[pass].push_back(static_cast<double>(result.duration_ns()));
    last_sampled[pass] = measured.frames.size();
  }
}

std::unique_ptr<Host> open_host(const example::Device& device, Scene scene, Mode mode) {
  auto host = std::make_unique<Host>();
  host->measured.pass_ns.resize(Scenes::passes_of(scene));
  host->last_sampled.resize(Scenes::passes_of(scene));
  if (mode != no_timing) {
    require(host->timer.open(pool_for(device, mode != by_default_command_reset),
                             {.every_pass = mode == every_pass}));
  }
  require(host->timer.attach(host->recorder, "graphics"));
  require(host->recorder.start({.when_full = frameledger::WhenFull::overwrite}));
  return host;
}

Measured close_host(Host& host) {
  const frameledger::QueueReport& report = host.recorder.gpu().queues[0];
  if (report.distortion_known.load()) host.measured.distortion_ns = report.distortion_ns.load();
  host.measured.distortion_error_ns = report.distortion_error_ns.load();
  host.measured.window = report.window.load();
  host.measured.over_budget = report.over_budget.load();
  return std::move(host.measured);
}

}  // namespace

std::array<Measured, mode_count> measure(const example::Device& device, const Scenes& scenes,
                                         Scene scene, std::uint32_t frames) {
  std::vector<Mode> order;
  std::vector<std::unique_ptr<Host>> hosts;
  for (std::size_t mode = 0; mode < mode_count; ++mode) {
    hosts.push_back(open_host(device, scene, order.emplace_back(static_cast<Mode>(mode))));
  }
  std::deque<Submission> ring;
  while (ring.size() < frames_in_flight) ring.emplace_back(device);

  std::mt19937 random(1);
  std::size_t submitted = 0;
  for (std::uint32_t frame = 0; frame < warmup_frames + frames; ++frame) {
    std::shuffle(order.begin(), order.end(), random);
    for (const Mode mode : order) {
      Submission& submission = ring[submitted++ % frames_in_flight];
      finish(device, submission);
      Host& host = *hosts[mode];
      submission.host = &host;
      submission.kept_by = frame >= warmup_frames ? &host : nullptr;
      host.recorder.begin_frame();
      record(submission, scenes, scene, mode != frame_pair_only);
      submission.commands.submit({.fence = submission.fence});
      host.recorder.end_frame();
    }
  }
  for (std::size_t left = 0; left < frames_in_flight; ++left) {
    finish(device, ring[submitted++ % frames_in_flight]);
  }

  std::array<Measured, mode_count> measured;
  for (std::size_t mode = 0; mode < mode_count; ++mode) measured[mode] = close_host(*hosts[mode]);
  return measured;
}
