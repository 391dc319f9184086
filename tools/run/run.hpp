// `frameledger run`: starts a program, and waits for its capture. Linux only.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "layer/settings.hpp"

namespace frameledger::run {

inline constexpr double default_seconds = 10;

struct Options {
  std::vector<std::string> command;
  std::filesystem::path output;
  std::optional<double> seconds;
  std::optional<double> frames;
  bool until_exit = false;  ///< Record for as long as the program runs, and never end it.
  std::string warmup;       ///< As parse_warmup() reads it. Empty for the default.
  std::optional<double> watch_seconds;
  std::optional<double> budget_percent;
  std::optional<double> gpu_one_in;
  layer::GpuDetail gpu = layer::GpuDetail::frames;
  layer::FrameBoundary boundary = layer::FrameBoundary::present;
  std::string process;
  std::filesystem::path control;  ///< If not empty, the program embeds the library.
  std::optional<std::string> expect_build;
  bool stacks = false;
  std::optional<double> stacks_hz;  ///< how often to sample ordinary frames too
  bool concurrent = false;

  /// 0 for a capture that is counted in frames.
  double capture_seconds() const { return frames ? 0 : seconds.value_or(default_seconds); }
};

/// All texts are fit for a terminal.
struct Outcome {
  bool has_capture = false;  ///< `output` holds frames of this run
  bool was_interrupted = false;
  std::vector<std::string> notes;
  std::string failure;  ///< Empty if the run succeeded. There may be a capture all the same.
};

/// Where a run tells the user what it is doing.
struct Console {
  bool is_terminal = false;  ///< Somebody is there to press Ctrl-C, so no wait needs a limit.
  std::function<void(const std::string&)> show;  ///< a line of progress, in place of the last
  std::function<void(const std::string&)> note;  ///< a line that stays
};

/// Throws `analysis::Error` if the program cannot be started. The calling process adopts the
/// program's orphans, and must have one thread.
Outcome run(Options options, const Console& console);

}  // namespace frameledger::run
