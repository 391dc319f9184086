// A recording whose test runs twice: once with a streamed capture, and once with one in memory.
#pragma once

#include "frameledger/stream.hpp"
#include "recording.hpp"
#include "support/files.hpp"

/// It has been started.
class StreamedRecording : public Recording<> {
 public:
  StreamedRecording() {
    if (streams_) REQUIRE(stream_->open(folder_ / "frames.tsv"));
    start(frameledger::WhenFull::drop);
  }

  void drain() {
    if (streams_) REQUIRE(stream_->drain());
  }

  /// Ends the capture, and gives its text.
  std::string written() {
    if (!streams_) return capture();
    REQUIRE(stream_->finish());
    return read_file(folder_ / "frames.tsv");
  }

 private:
  using Stream = frameledger::Stream<Recorder>;

  const ScratchFolder folder_;
  const bool streams_ = GENERATE(true, false);
  const std::unique_ptr<Stream> stream_ = std::make_unique<Stream>(*recorder);
};
