// bench-gpu [FRAMES [WORK_SCALE [RAW_FILE]]]
//
// What pass timing adds to a frame on the CPU and the GPU, beside its targets. Run it on a real
// GPU: on a software driver the noise hides everything. RAW_FILE gets every frame's times.
#include <fmt/format.h>
#include <fmt/os.h>

#include <algorithm>
#include <cmath>
#include <exception>
#include <string>

#include "bench/cpu/race.hpp"
#include "cpu_cost.hpp"
#include "frameledger/gpu/budget.hpp"
#include "measure.hpp"

namespace {

using Results = std::array<Measured, mode_count>;
using frameledger::gpu::Estimate;

double median_us(const Measured& measured) {
  std::vector<double> values(measured.frames.size());
  std::transform(measured.frames.begin(), measured.frames.end(), values.begin(),
                 [](const FrameSample& frame) { return frame.outer_ns / 1e3; });
  return median(values);
}

/// Frames of one turn are compared with each other, so that slow changes cancel.
Estimate added_us(const Measured& measured, const Measured* base) {
  Estimate added;
  for (std::size_t frame = 0; frame < measured.frames.size(); ++frame) {
    const double base_ns = base != nullptr ? base->frames[frame].outer_ns : 0;
    added.add((measured.frames[frame].outer_ns - base_ns) / 1e3);
  }
  return added;
}

void print_modes(Scene scene, const Results& results) {
  const Measured& base = results[no_timing];
  const double base_us = added_us(base, nullptr).mean();
  fmt::print("\n{}: {} passes; with no timing, mean {:.1f} us and median {:.1f} us\n",
             name_of(scene), Scenes::passes_of(scene), base_us, median_us(base));
  for (std::size_t mode = frame_pair_only; mode < mode_count; ++mode) {
    const Estimate added = added_us(results[mode], &base);
    fmt::print("  {:<24}mean {:+8.2f} +- {:.2f} us ({:+8.2f}%)  median {:+8.2f} us  window {}{}\n",
               mode_names[mode], added.mean(), added.error(), 100 * added.mean() / base_us,
               median_us(results[mode]) - median_us(base), results[mode].window,
               results[mode].over_budget ? ", over budget" : "");
  }
}

/// Returns the number of targets missed.
int check_targets(Scene scene, const Results& results) {
  int missed = 0;
  const auto check = [&missed](bool met, const std::string& figure, const char* target) {
    fmt::print("  {:<7}{} (target: {})\n", met ? "met" : "MISSED", figure, target);
    missed += met ? 0 : 1;
  };
  const Measured& ours = results[by_default];
  const double ours_us = added_us(ours, &results[no_timing]).mean();
  const double percent = 100 * ours_us / added_us(results[no_timing], nullptr).mean();
  if (scene == Scene::independent) {
    const double every_us = added_us(results[every_pass], &results[no_timing]).mean();
    check(20 * ours_us <= every_us,
          fmt::format("{:.1f} times less than every pass", every_us / ours_us), "at least 20");
  } else {
    check(percent <= 1, fmt::format("{:.2f}% added", percent), "at most 1%");
    const double reset_percent =
        percent * added_us(results[by_default_command_reset], &results[no_timing]).mean() / ours_us;
    check(reset_percent <= 1, fmt::format("{:.2f}% added with recorded resets", reset_percent),
          "at most 1%");
  }
  check(ours.longest_wait_frames <= frameledger::gpu::Budget::coverage_frames,
        fmt::format("every pass sampled within {} frames", ours.longest_wait_frames), "128");
  check(percent <= 1 || ours.over_budget,
        fmt::format("the capture states over_budget={:d}", ours.over_budget), "1 if over 1%");

  if (scene != Scene::independent) {
    double worst = 0;
    for (std::size_t pass = 0; pass < ours.pass_ns.size(); ++pass) {
      const double off =
          std::fabs(median(ours.pass_ns[pass]) / median(results[every_pass].pass_ns[pass]) - 1);
      if (!(off <= worst)) worst = off;
    }
    check(worst <= 0.03,
          fmt::format("pass medians within {:.2f}% of timing every pass", 100 * worst), "3%");
  }

  // No control frame can do without the whole-frame pair, so a capture states the passes' share.
  const Estimate passes = added_us(ours, &results[frame_pair_only]);
  const double stated_us = ours.distortion_ns.value_or(NAN) / 1e3;
  const double noise_us = 2 * std::hypot(passes.error(), ours.distortion_error_ns / 1e3);
  check(std::fabs(stated_us - passes.mean()) <= std::max(std::fabs(passes.mean()) / 4, noise_us),
        fmt::format("distortion stated {:.2f} +- {:.2f} us, measured {:.2f} +- {:.2f} us",
                    stated_us, ours.distortion_error_ns / 1e3, passes.mean(), passes.error()),
        "within a quarter, or the noise");
  return missed;
}

void dump(fmt::ostream& file, Scene scene, const Results& results) {
  for (std::size_t mode = 0; mode < mode_count; ++mode) {
    const auto name = fmt::format("{}\t{}", name_of(scene), mode_names[mode]);
    for (const FrameSample& frame : results[mode].frames) {
      file.print("{}\tframe\t{}\t{}\t{}\n", name, frame.timed_passes, frame.outer_ns,
                 frame.inner_ns);
    }
    for (std::size_t pass = 0; pass < results[mode].pass_ns.size(); ++pass) {
      const std::vector<double>& samples = results[mode].pass_ns[pass];
      file.print("{}\tpass\t{}\t{}\t{}\n", name, pass, samples.size(), median(samples));
    }
  }
}

}  // namespace

int main(int count, char** arguments) try {
  const auto frames = static_cast<std::uint32_t>(count > 1 ? std::stoul(arguments[1]) : 4000);
  const example::Device device;
  const Scenes scenes(device, count > 2 ? std::stod(arguments[2]) : 1);
  std::optional<fmt::ostream> raw;
  if (count > 3) raw.emplace(fmt::output_file(arguments[3]));
  fmt::print("{}, {} frames of each kind, interleaved\n", device.properties.deviceName, frames);
  int missed = report_cpu_cost(device, scenes, frames);
  for (const Scene scene : {Scene::barriers, Scene::independent, Scene::graphics}) {
    const Results results = measure(device, scenes, scene, frames);
    print_modes(scene, results);
    missed += check_targets(scene, results);
    if (raw) dump(*raw, scene, results);
  }
  return missed == 0 ? 0 : 3;
} catch (const std::exception& error) {
  fmt::print(stderr, "bench-gpu: {}\nusage: bench-gpu [FRAMES [WORK_SCALE [RAW_FILE]]]\n",
             error.what());
  return 1;
}
