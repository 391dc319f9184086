// Opens a capture or another tool's log, told apart by what they hold.
#pragma once

#include <filesystem>
#include <iosfwd>
#include <optional>
#include <string>
#include <vector>

#include "analysis/callbacks.hpp"
#include "analysis/capture.hpp"
#include "analysis/range.hpp"

namespace frameledger::analysis {

struct ReadOptions {
  bool partial = false;                  ///< Take the sound part of an incomplete capture.
  bool accept_capacity_reached = false;  ///< The same, only where the rows ran out.
  std::optional<std::string> expect_build;
  std::string process;  ///< `NAME`, `PID` or `PID:SWAPCHAIN`, to pick one of several streams.
  double skip_seconds = 0;
  Range range;
  Progress progress;
};

/// These throw `Error`. A capture that they return has at least one frame. `size_bytes` is 0 where
/// it is unknown.
Capture read_capture(const std::filesystem::path& path, const ReadOptions& options = {});
Capture read_capture(std::istream& input, const std::string& name, const ReadOptions& options = {},
                     std::uint64_t size_bytes = 0);
/// The first half of that: no derived columns, and no range.
Capture parse_capture(std::istream& input, const std::string& name, const ReadOptions& options,
                      std::uint64_t size_bytes);

}  // namespace frameledger::analysis
