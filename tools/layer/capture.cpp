#include "layer/capture.hpp"

#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <vector>

#include "layer/host.hpp"
#include "layer/writer.hpp"

namespace frameledger::layer {
namespace {

/// The captures of one process that exit must finish.
struct OpenCaptures {
  std::mutex mutex;
  std::vector<std::weak_ptr<Capture>> captures;
  bool exiting = false;
};

// Never destroyed. A child of fork() has none of its parent's writers, so it starts a new list.
std::atomic<OpenCaptures*> process_captures = nullptr;

OpenCaptures& open_captures() {
  [[maybe_unused]] static const int watching_forks =
      pthread_atfork(nullptr, nullptr, [] { process_captures = nullptr; });
  OpenCaptures* open = process_captures;
  if (open != nullptr) return *open;
  auto made = std::make_unique<OpenCaptures>();
  return process_captures.compare_exchange_strong(open, made.get()) ? *made.release() : *open;
}

/// Runs after the program's own exit handlers, which may still present.
__attribute__((destructor)) void finish_at_exit() {
  OpenCaptures* open = process_captures;
  if (open == nullptr) return;
  {
    const std::lock_guard lock(open->mutex);
    open->exiting = true;
  }
  for (const std::weak_ptr<Capture>& each : open->captures) {
    if (const std::shared_ptr<Capture> capture = each.lock()) capture->finish();
  }
}

void* write_capture(void* argument) {
  const std::unique_ptr<std::shared_ptr<Capture>> capture(
      static_cast<std::shared_ptr<Capture>*>(argument));
  pthread_setname_np(pthread_self(), "frameledger");
  if (!guarded([&] { Writer(**capture).run(); })) (*capture)->recorder.stop();
  return nullptr;
}

/// The thread takes none of the program's signals, nor a SIGXFSZ or SIGPIPE of its own making.
bool start_thread(pthread_t& thread, const std::shared_ptr<Capture>& capture) {
  auto argument = std::make_unique<std::shared_ptr<Capture>>(capture);
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  const bool started = pthread_create(&thread, nullptr, write_capture, argument.get()) == 0;
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (started) static_cast<void>(argument.release());
  return started;
}

}  // namespace

std::shared_ptr<Capture> Capture::start(std::string device_name, std::string warning) {
  OpenCaptures& open = open_captures();
  const std::lock_guard lock(open.mutex);
  if (open.exiting) return nullptr;
  std::erase_if(open.captures, [](const auto& capture) { return capture.expired(); });

  // Not make_shared, or the list would keep the recorder's memory.
  std::shared_ptr<Capture> capture(new Capture(std::move(device_name), std::move(warning)));
  open.captures.push_back(capture);
  if (start_thread(capture->writer_, capture)) return capture;
  say("cannot start a thread to write the capture.");
  return nullptr;
}

Capture::Capture(std::string device_name, std::string warning)
    : device_name_(std::move(device_name)), warning_(std::move(warning)) {
  sem_init(&wake_, 0, 0);
  static_cast<void>(recorder.start(host().settings.request));  // the settings were checked
  warmup_left_ = recorder.warmup_remaining();
  note_presenting_thread();
}

Capture::~Capture() { sem_destroy(&wake_); }

void Capture::note_presenting_thread() noexcept { presenting_thread_.store(gettid(), relaxed); }

void Capture::describe(const Output& output) noexcept {
  const std::lock_guard lock(output_mutex_);
  new_output_ = output;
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
  if (pthread_timedjoin_np(writer_, nullptr, &deadline) != 0) pthread_detach(writer_);
}

}  // namespace frameledger::layer
