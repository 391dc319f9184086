#include "layer/open_captures.hpp"

#include <csignal>
#include <vector>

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

std::shared_ptr<Capture> start_capture(std::string device_name, std::string warning) {
  OpenCaptures& open = open_captures();
  const std::lock_guard lock(open.mutex);
  if (open.exiting) return nullptr;
  std::erase_if(open.captures, [](const auto& capture) { return capture.expired(); });

  // Not make_shared, or the list would keep the recorder's memory.
  std::shared_ptr<Capture> capture(new Capture(std::move(device_name), std::move(warning)));
  open.captures.push_back(capture);
  if (start_thread(capture->writer_thread, capture)) return capture;
  say("cannot start a thread to write the capture.");
  return nullptr;
}

std::size_t captures_of_this_thread(std::span<std::shared_ptr<Capture>> found) noexcept {
  OpenCaptures* open = process_captures;
  if (open == nullptr) return 0;
  const std::lock_guard lock(open->mutex);
  std::size_t count = 0;
  for (const std::weak_ptr<Capture>& each : open->captures) {
    std::shared_ptr<Capture> capture = each.lock();
    if (capture == nullptr || !capture->recorder.owns_frame()) continue;
    if (count < found.size()) found[count++] = std::move(capture);
  }
  return count;
}

}  // namespace frameledger::layer
