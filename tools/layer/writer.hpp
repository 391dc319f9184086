// The work of a capture's own thread. All of the layer's file I/O for a stream happens here.
#pragma once

#include "frameledger/stream.hpp"
#include "layer/capture.hpp"
#include "layer/host.hpp"
#include "layer/marks.hpp"
#include "layer/slow_frame_threads.hpp"
#include "layer/thread_cpu.hpp"

namespace frameledger::layer {

class Writer {
 public:
  explicit Writer(Capture& capture) : capture_(capture), stream_(capture.recorder) {}

  /// Returns when the capture has ended and its file is closed, or on a failure.
  void run();

 private:
  Result claim_file();
  Result write_until_finished();
  void sleep_until_woken();
  void add_notes(bool finished);
  void add_thread_notes(bool finished);
  void add_sampling_notes(bool is_final);
  void warn_of_costly_stamps();
  void warn(std::string_view warning);
  void publish(Report::Stage stage);
  void conclude(Result result);

  const Settings& settings_ = host().settings;
  const bool under_run_ = !settings_.run_folder.empty();
  Capture& capture_;
  Stream<LayerRecorder> stream_;
  std::uint64_t slept_at_ns_ = 0;
  std::uint64_t rows_at_sleep_ = 0;
  bool warned_of_sampling_ = false;
  std::uint64_t threads_due_ns_ = 0;
  ThreadReader threads_;
  ThreadCpu thread_cpu_;
  SlowFrameThreads slow_frames_;
  std::optional<MarkReader> marks_;
  ReportFile report_file_;
};

}  // namespace frameledger::layer
