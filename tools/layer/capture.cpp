#include "layer/capture.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

#include "layer/host.hpp"

namespace frameledger::layer {
namespace {

/// Most of a recorder is never used, and then takes no memory.
LayerRecorder& new_recorder() {
  void* const zeros = mmap(nullptr, sizeof(LayerRecorder), PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (zeros == MAP_FAILED) throw std::bad_alloc();
  madvise(zeros, sizeof(LayerRecorder), MADV_NOHUGEPAGE);
  return recorder_in_zeros<LayerRecorder>(zeros);
}

}  // namespace

Capture::Capture(std::string device_name, std::string warning)
    : recorder(new_recorder()), device_name_(std::move(device_name)), warning_(std::move(warning)) {
  sem_init(&wake_, 0, 0);
  static_cast<void>(recorder.start(host().settings.request));  // the settings were checked
  warmup_left_ = recorder.warmup_remaining();
  note_presenting_thread();
}

Capture::~Capture() {
  sem_destroy(&wake_);
  munmap(&recorder, sizeof recorder);
}

void Capture::note_presenting_thread() noexcept {
  const pid_t thread = gettid();
  presenting_thread_.store(thread, relaxed);
  beacon.note_thread(thread);
}

void Capture::describe(const Output& output) noexcept {
  const std::lock_guard lock(output_mutex_);
  new_output_ = output;
}

void Capture::read_schedule() noexcept {
  ScheduleMeter::FrameEnd frame{.thread = presenting_thread_.load(relaxed),
                                .rows = recorder.rows().end(),
                                .end_ns = recorder.position().frame_start_ns,
                                .now_ns = std::uint64_t(recorder.now_ns())};
  if (frame.rows != 0) {
    const Row& last = recorder.rows()[frame.rows - 1];
    if (last.serial + 1 == recorder.position().serial) frame.interval_ns = last.interval_ns;
  }
  schedule_.read(frame);
}

void Capture::tell_writer() noexcept {
  warmup_left_.store(recorder.warmup_remaining(), relaxed);
  if (recorder.capturing()) {
    bool is_needed = wake_at_row_ == 0;  // for its first sample of the threads
    const auto next_look = [&is_needed](const auto& ring, std::uint64_t capacity) {
      const std::uint64_t half_full = ring.begin() + capacity / 2;
      is_needed |= ring.end() >= half_full;
      return ring.end() < half_full ? half_full : ring.end() + capacity / 4;
    };
    wake_at_row_ = next_look(recorder.rows(), LayerRecorder::capacity);
    wake_at_span_ = next_look(recorder.gpu().ring, span_capacity);
    if (is_needed) sem_post(&wake_);
  } else if (recorder.finished() && !nothing_to_come_.load(relaxed)) {
    const auto is_empty = [](const QueueReport& of) { return of.frames_in_flight.load() == 0; };
    const auto& queues = recorder.gpu().queues;
    nothing_to_come_ = std::all_of(std::begin(queues), std::end(queues), is_empty);
    sem_post(&wake_);
  }
}

void Capture::cut_short() noexcept {
  if (!recorder.running()) return;
  was_cut_short_ = true;
  recorder.stop();
  beacon.end_capture();
}

void Capture::finish() noexcept {
  if (joined_.exchange(true)) return;
  cut_short();
  nothing_to_come_ = true;
  sem_post(&wake_);
  // A disk that does not answer must not hang the program. The partial file is there to be read.
  constexpr int patience_seconds = 20;
  timespec deadline{};
  clock_gettime(CLOCK_REALTIME, &deadline);
  deadline.tv_sec += patience_seconds;
  if (pthread_timedjoin_np(writer_thread, nullptr, &deadline) != 0) pthread_detach(writer_thread);
}

}  // namespace frameledger::layer
