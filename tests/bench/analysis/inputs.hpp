// Long inputs in each format, with noise and hitches so that no statistic has an easy time.
#pragma once

#include <fmt/format.h>
#include <fmt/os.h>

#include <array>
#include <cstdint>
#include <numeric>
#include <random>
#include <string>

/// The same frames each time that it is made.
class FrameSource {
 public:
  /// The interval, then the seven phases.
  std::array<std::int64_t, 8> next() {
    std::array<std::int64_t, 8> times = {0,      3'000'000, 400'000, 2'500'000,
                                         30'000, 300'000,   200'000, 9'000'000};
    for (std::int64_t& time : times)
      time += time * static_cast<std::int64_t>(random_() % 20'000) / 100'000;
    if (random_() % 500 == 0) times[3] += 30'000'000;
    times[0] = std::accumulate(times.begin(), times.end(), std::int64_t{0});
    return times;
  }

 private:
  std::minstd_rand random_;
};

/// With `passes`, each frame has that many GPU spans and one for the whole of it.
inline void write_capture_file(const std::string& path, std::int64_t frames, int passes = 0) {
  std::int64_t elapsed_ns = 0;
  FrameSource source;
  for (std::int64_t frame = 0; frame < frames; ++frame) elapsed_ns += source.next()[0];
  auto file = fmt::output_file(path);
  file.print(
      "# frameledger 1\n# frames={} elapsed_ns={} capacity_reached=0 api_failures=0{}\n"
      "frame\tinterval_ns\toutside_ns\ttexture_ns\tprepare_ns\tend_ns\tsubmit_ns\tpresent_ns\t"
      "wait_ns\tpresent_interval_ns\tpresent_calls\n",
      frames, elapsed_ns, passes > 0 ? fmt::format(" gpu_spans={}", frames * (passes + 1)) : "");
  source = {};
  for (std::int64_t frame = 0; frame < frames; ++frame) {
    const auto times = source.next();
    file.print("{}\t{}\t{}\t1\n", frame, fmt::join(times, "\t"), times[0]);
  }
  if (passes == 0) return;
  file.print("\nframe\tqueue\tdepth\tlabel\tstart_ns\tduration_ns\n");
  source = {};
  for (std::int64_t frame = 0, start_ns = 0; frame < frames; ++frame) {
    const auto times = source.next();
    const std::int64_t pass_ns = times[7] / passes;
    file.print("{}\t0\t0\tframe\t{}\t{}\n", frame, start_ns, times[7]);
    for (int pass = 0; pass < passes; ++pass) {
      file.print("{}\t0\t1\tpass {}\t{}\t{}\n", frame, pass, start_ns + pass * pass_ns,
                 pass_ns - pass);
    }
    start_ns += times[0];
  }
}

/// The current schema, with as many digits as PresentMon writes.
inline void write_presentmon_file(const std::string& path, std::int64_t frames) {
  auto file = fmt::output_file(path);
  file.print(
      "Application,ProcessID,SwapChainAddress,PresentRuntime,SyncInterval,PresentFlags,"
      "AllowsTearing,"
      "PresentMode,FrameType,TimeInQPC,MsBetweenSimulationStart,MsBetweenPresents,"
      "MsBetweenDisplayChange,MsInPresentAPI,MsRenderPresentLatency,MsUntilDisplayed,MsPCLatency,"
      "CPUStartQPC,MsBetweenAppStart,MsCPUBusy,MsCPUWait,MsGPULatency,MsGPUTime,MsGPUBusy,"
      "MsGPUWait,"
      "MsVideoBusy,MsAnimationError,AnimationTime,MsFlipDelay,MsAllInputToPhotonLatency,"
      "MsClickToPhotonLatency,MsInstrumentedLatency\n");
  FrameSource source;
  for (std::int64_t frame = 0; frame < frames; ++frame) {
    const auto times = source.next();
    const auto ms = [&times](std::size_t index) { return static_cast<double>(times[index]) / 1e6; };
    file.print(
        "game.exe,4242,0x1A2B3C4D5E0,DXGI,0,0,0,Composed: Flip,Application,{0},NA,{1}0000000000,"
        "{1}0000000000,{2}0000000000,{2}0000000000,{1},NA,{0},{1},{3},{2},{2},{3},{3},{2},0.0000,"
        "NA,"
        "{1},NA,NA,NA,NA\n",
        2'000'000'000'000 + frame * 170'000, fmt::format("{:.4f}", ms(0)),
        fmt::format("{:.4f}", ms(6)), fmt::format("{:.4f}", ms(7)));
  }
}

inline void write_mangohud_file(const std::string& path, std::int64_t frames) {
  auto file = fmt::output_file(path);
  file.print(
      "os,cpu,gpu,ram,kernel,driver,cpuscheduler\nLinux,CPU,GPU,1,6,1,\nfps,frametime,cpu_load,"
      "cpu_power,gpu_load,cpu_temp,gpu_temp,gpu_core_clock,gpu_mem_clock,gpu_vram_used,gpu_power,"
      "ram_used,swap_used,process_rss,cpu_mhz,elapsed\n");
  FrameSource source;
  for (std::int64_t frame = 0, elapsed_ns = 0; frame < frames; ++frame) {
    const std::int64_t ns = source.next()[0];
    const double ms = static_cast<double>(ns) / 1e6;
    file.print("{:g},{:g},41.2371,35,97,61,66,2400,1000,3.21875,180,9.12345,0,2.5,4200,{}\n",
               1000 / ms, ms, elapsed_ns += ns);
  }
}
