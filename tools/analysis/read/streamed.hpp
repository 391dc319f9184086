// Reads FILE.partial. The library turns it into capture text, so there is one parser for both.
#pragma once

#include <filesystem>
#include <frameledger/partial.hpp>

#include "analysis/read/read.hpp"

namespace frameledger::analysis {

/// One that is no longer being written needs `options.partial`. Throws `Error`.
Capture read_streamed(const std::filesystem::path& path, const ReadOptions& options);

/// Follows a growing file.
class RecentFrames {
 public:
  /// Where the file stood just after its stream had been drained.
  struct Place {
    std::uint64_t size_bytes = 0;
    std::uint64_t rows = 0;
  };

  explicit RecentFrames(const std::filesystem::path& partial) : tail_(partial) {}

  /// The frames from there on, with their times from 0, and the notes that any call has met.
  /// Nothing if there are none, or they cannot be read.
  std::optional<Capture> read_since(Place place);

 private:
  PartialTail tail_;
  decltype(Capture::notes) notes_;
};

}  // namespace frameledger::analysis
