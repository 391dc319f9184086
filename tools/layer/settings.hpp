// The layer's settings, which come from the environment. `frameledger run` writes them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "frameledger/recorder.hpp"

namespace frameledger::layer {

/// Set to 1, it turns the layer on. Every other variable starts with this name and `_`.
inline constexpr std::string_view switch_variable = "FRAMELEDGER_LAYER";

inline constexpr double least_seconds = 0.001;
inline constexpr std::uint32_t sparsest_gpu_one_in = 32;

enum class GpuDetail : std::uint8_t { off, frames, passes };
inline constexpr std::string_view gpu_detail_names[] = {"off", "frames", "passes"};

enum class FrameBoundary : std::uint8_t { present, submit, wait };
inline constexpr std::string_view frame_boundary_names[] = {"present", "submit", "wait"};

struct Settings {
  bool enabled = false;
  std::string output = "frameledger.tsv";
  Request request{.when_full = WhenFull::drop};
  GpuDetail gpu = GpuDetail::frames;
  std::uint32_t gpu_one_in = 1;  ///< only one frame in so many has GPU time. Not with passes
  double budget_percent = 1;     ///< 0 times every pass regardless
  FrameBoundary boundary = FrameBoundary::present;
  std::string process;     ///< if not empty, programs of any other name are left alone
  std::string run_folder;  ///< where `frameledger run` reads reports; empty without it
};

struct ParsedSettings {
  Settings settings;  ///< not enabled if there is any problem
  std::vector<std::string> problems;
};

/// `environment` holds `NAME=value` entries.
ParsedSettings parse_settings(const std::vector<std::string>& environment);

/// The variables that parse_settings() turns into these settings.
std::vector<std::string> to_environment(const Settings& settings);

}  // namespace frameledger::layer
