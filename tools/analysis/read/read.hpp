// Opens a capture, a PresentMon CSV or a MangoHud log, told apart by what they hold.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "analysis/capture.hpp"
#include "analysis/read/lines.hpp"

namespace frameledger::analysis {

struct ReadOptions {
  bool partial = false;  ///< Take the sound part of an incomplete capture.
  std::optional<std::string> expect_build;
  std::string process;  ///< `NAME`, `PID` or `PID:SWAPCHAIN`, to pick one of several streams.
  double skip_seconds = 0;
  Progress progress;
};

/// These throw `Error`. A capture that they return has at least one frame.
Capture read_capture(const std::filesystem::path& path, const ReadOptions& options = {});
Capture read_capture(std::istream& input, const std::string& name, const ReadOptions& options = {},
                     std::uint64_t size_bytes = 0);

}  // namespace frameledger::analysis
