// Long inputs in the formats other than a finished capture's.
#pragma once

#include <fmt/format.h>
#include <fmt/os.h>

#include <frameledger/detail/capture/chunks.hpp>
#include <fstream>
#include <memory>
#include <string>

#include "frames.hpp"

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
