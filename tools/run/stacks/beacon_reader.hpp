// Reads a stream's beacon: where its frame stands, and whether that is later than usual.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>

#include "layer/beacon_page.hpp"

namespace frameledger::run {

/// A stretch, or a whole frame, that has outlasted its usual length.
struct Overrun {
  std::int64_t due_ns = 0;  ///< When it would usually have ended.
  std::int64_t usual_ns = 0;
  bool operator==(const Overrun&) const = default;
};

/// Times are on the axis of the capture's `start_ns`.
struct FrameState {
  std::uint64_t row = 0;
  pid_t thread = 0;
  std::int64_t now_ns = 0;
  std::int64_t stretch_start_ns = 0;
  bool is_in_wait = false;  ///< in a timed call that waits or presents
  std::optional<Overrun> overrun;
  std::int64_t usual_ns = 0;       ///< of the stretch
  std::int64_t until_late_ns = 0;  ///< if no timed call comes first
};

class BeaconReader {
 public:
  /// Null until the stream has filled the file in.
  static std::unique_ptr<BeaconReader> open(const std::filesystem::path& file);
  BeaconReader(const BeaconReader&) = delete;
  BeaconReader& operator=(const BeaconReader&) = delete;
  ~BeaconReader();

  const layer::BeaconPage& page() const { return page_; }
  /// Nothing while frames are not captured.
  std::optional<FrameState> read() const;

 private:
  explicit BeaconReader(const layer::BeaconPage& page) : page_(page) {}

  const layer::BeaconPage& page_;
};

}  // namespace frameledger::run
