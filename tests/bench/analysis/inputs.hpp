// Long inputs in each format, with noise and hitches so that no statistic has an easy time.
#pragma once

#include <fmt/format.h>
#include <fmt/os.h>
#include <fmt/ranges.h>

#include <array>
#include <cstdint>
#include <frameledger/detail/capture/chunks.hpp>
#include <fstream>
#include <memory>
#include <numeric>
#include <random>
#include <string>

struct Shape {
  std::int64_t frames = 1'000'000;
  int passes = 0;  ///< In each frame, beside the span for the whole of it.
  int depth = 1;   ///< The passes nest in chains of this many.
  int queues = 1;  ///< Each has all those passes, and runs late into the next frame.
  int scopes = 0;
  /// One frame in this many is a hitch. Past one in four, they would no longer stand out.
  unsigned hitch_rarity = 500;
};

/// The same frames each time that it is made.
class FrameSource {
 public:
  explicit FrameSource(unsigned hitch_rarity = Shape().hitch_rarity) : rarity_(hitch_rarity) {}

  /// The interval, then the seven phases.
  std::array<std::int64_t, 8> next() {
    std::array<std::int64_t, 8> times = {0,      3'000'000, 400'000, 2'500'000,
                                         30'000, 300'000,   200'000, 9'000'000};
    for (std::int64_t& time : times) time = varied(time);
    if (random_() % rarity_ == 0) times[++hitches_ % 2 == 0 ? 3 : 7] += 30'000'000;
    times[0] = std::accumulate(times.begin(), times.end(), std::int64_t{0});
    return times;
  }

  /// Up to a fifth more.
  std::int64_t varied(std::int64_t time) {
    return time + time * static_cast<std::int64_t>(random_() % 20'000) / 100'000;
  }

 private:
  unsigned rarity_;
  unsigned hitches_ = 0;
  std::minstd_rand random_;
};

inline void write_spans(fmt::ostream& file, const Shape& shape) {
  file.print("\nframe\tqueue\tdepth\tlabel\tstart_ns\tduration_ns{}\n",
             shape.depth > 1 ? "\tself_ns" : "");
  FrameSource source(shape.hitch_rarity);
  FrameSource noise;
  for (std::int64_t frame = 0, frame_start_ns = 0; frame < shape.frames; ++frame) {
    const auto times = source.next();
    const std::int64_t chain_ns = times[7] * shape.depth / shape.passes;
    for (int queue = 0; queue < shape.queues; ++queue) {
      const std::int64_t start_ns = frame_start_ns + std::int64_t{queue} * 7'000'000;
      file.print("{}\t{}\t0\tframe\t{}\t{}{}\n", frame, queue, start_ns, times[7],
                 shape.depth > 1 ? "\tNA" : "");
      for (int pass = 0; pass < shape.passes; ++pass) {
        const int level = pass % shape.depth;
        const std::int64_t margin_ns = chain_ns / 2 / shape.depth;
        file.print("{}\t{}\t{}\tpass {}\t{}\t{}", frame, queue, 1 + level, pass,
                   start_ns + pass / shape.depth * chain_ns + level * margin_ns,
                   chain_ns - 2 * level * margin_ns - noise.varied(margin_ns / 2));
        shape.depth > 1 ? file.print("\t{}\n", noise.varied(margin_ns)) : file.print("\n");
      }
    }
    frame_start_ns += times[0];
  }
}

inline void write_capture_file(const std::string& path, const Shape& shape) {
  std::int64_t elapsed_ns = 0;
  FrameSource source(shape.hitch_rarity);
  for (std::int64_t frame = 0; frame < shape.frames; ++frame) elapsed_ns += source.next()[0];
  auto file = fmt::output_file(path);
  file.print("# frameledger 1\n");
  for (int queue = 0; shape.passes > 0 && queue < shape.queues; ++queue) {
    file.print("# gpu_queue_{}: placement=calibrated\n", queue);
  }
  const std::int64_t spans = shape.frames * (shape.passes + 1) * shape.queues;
  file.print(
      "# frames={} elapsed_ns={} capacity_reached=0 api_failures=0{}\n"
      "frame\tinterval_ns\toutside_ns\ttexture_ns\tprepare_ns\tend_ns\tsubmit_ns\tpresent_ns\t"
      "wait_ns\tpresent_interval_ns\tpresent_calls",
      shape.frames, elapsed_ns, shape.passes > 0 ? fmt::format(" gpu_spans={}", spans) : "");
  for (int scope = 0; scope < shape.scopes; ++scope) file.print("\tscope_system {}_ns", scope);
  source = FrameSource(shape.hitch_rarity);
  FrameSource noise;
  for (std::int64_t frame = 0; frame < shape.frames; ++frame) {
    const auto times = source.next();
    file.print("\n{}\t{}\t{}\t1", frame, fmt::join(times, "\t"), times[0]);
    for (int scope = 0; scope < shape.scopes; ++scope) {
      file.print("\t{}", noise.varied(times[3] / (2 + scope)));
    }
  }
  file.print("\n");
  if (shape.passes > 0) write_spans(file, shape);
}

/// What a streaming program leaves when it is killed.
inline void write_partial_file(const std::string& path, std::int64_t frames) {
  namespace detail = frameledger::detail;
  std::ofstream file(path, std::ios::binary);
  file << detail::partial_magic;
  const auto chunk = std::make_unique<detail::ChunkWriter>();
  FrameSource source;
  frameledger::Row row{.present_calls = 1};
  for (std::int64_t frame = 0; frame < frames; ++frame) {
    const auto times = source.next();
    row.start_ns += row.interval_ns;
    for (std::size_t i = 0; i < times.size(); ++i) {
      row.*frameledger::columns[i].cell = static_cast<std::uint64_t>(times[i]);
    }
    row.present_interval_ns = row.interval_ns;
    ++row.serial;
    if (chunk->room() < detail::ChunkWriter::row_bytes(0)) file << chunk->take();
    chunk->row(row, {});
  }
  file << chunk->take();
}

/// Of ASCII text, as PowerShell's `>` would save it.
inline void write_utf16_copy(const std::string& path, const std::string& original) {
  std::ifstream text(original, std::ios::binary);
  std::ofstream file(path, std::ios::binary);
  file << "\xFF\xFE";
  for (char letter = 0; text.get(letter);) file.put(letter).put('\0');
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
