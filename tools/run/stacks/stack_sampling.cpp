#include "run/stacks/stack_sampling.hpp"

#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <frameledger/capture.hpp>
#include <frameledger/partial.hpp>
#include <fstream>
#include <list>
#include <set>
#include <thread>

#include "run/stacks/sample_queue.hpp"
#include "run/system.hpp"

namespace frameledger::run {
namespace {

namespace fs = std::filesystem;

struct SampledStream {
  std::string path;
  std::string obstacle;  ///< Why it is not sampled.
  std::unique_ptr<StackTables> tables;
  std::unique_ptr<StreamSampler> sampler;  ///< Null once there is nothing to sample.
  std::int64_t dropped = 0;
};

/// A run adopts its program's orphans, so all that it started stay its descendants.
bool is_descendant(pid_t process) {
  constexpr std::string_view key = "\nPPid:";
  while (process > 1) {
    const std::string status = read_whole(fmt::format("/proc/{}/status", process));
    const std::size_t at = status.find(key);
    process = at != std::string::npos ? std::atoi(status.c_str() + at + key.size()) : 0;
    if (process == getpid()) return true;
  }
  return false;
}

/// From Linux 6.12 on, a thread that asks for short turns gets a busy CPU sooner when it wakes.
void ask_for_short_turns() {
  struct {
    std::uint32_t size = 48, policy = SCHED_OTHER;
    std::uint64_t flags = 0;
    std::int32_t nice = getpriority(PRIO_PROCESS, 0);
    std::uint32_t priority = 0;
    std::uint64_t runtime_ns = 100'000, deadline_ns = 0, period_ns = 0;
  } attributes;  // sched_attr, which older C libraries lack
  syscall(SYS_sched_setattr, 0, &attributes, 0);
}

void set_suspend_signal(int how, sigset_t* before = nullptr) {
  sigset_t suspend;
  sigemptyset(&suspend);
  sigaddset(&suspend, SIGTSTP);
  pthread_sigmask(how, &suspend, before);
}

class Sampling final : public StackSampling {
 public:
  explicit Sampling(StackOptions options) : options_(std::move(options)) {
    const std::ofstream request(options_.run_folder / layer::beacons_wanted_file);
  }
  ~Sampling() override { stop(); }

  void begin() override {
    if (!watcher_.joinable() && !must_quit_) start();
  }

  std::string add_to_capture(const std::string& stream_path, const fs::path& capture) override {
    const SampledStream* const stream = stop_and_find(stream_path);
    const std::string obstacle =
        stream == nullptr ? "it ended before sampling began" : stream->obstacle;
    const Result written = obstacle.empty() ? stream->tables->add_to_capture(capture)
                                            : note_missing_stacks(capture, obstacle);
    if (obstacle.empty() && written) {
      return stream->tables->is_whole()
                 ? ""
                 : "some stacks are missing, since their file could not be written";
    }
    return "the capture has no stacks: " + (obstacle.empty() ? describe(written) : obstacle);
  }

  std::string last_function(const std::string& stream_path, std::uint64_t row) override {
    const SampledStream* const stream = stop_and_find(stream_path);
    return stream != nullptr && stream->tables != nullptr ? stream->tables->last_function(row) : "";
  }

 private:
  const SampledStream* stop_and_find(const std::string& stream_path) {
    stop();
    const auto stream = std::find_if(streams_.rbegin(), streams_.rend(),
                                     [&](auto& of) { return of.path == stream_path; });
    return stream != streams_.rend() ? &*stream : nullptr;
  }

  void start() {
    keep_symbols_local();
    // Each stop of a thread would otherwise wake the run, as the end of a child does.
    struct sigaction on_child {};
    on_child.sa_flags = SA_NOCLDSTOP;
    sigaction(SIGCHLD, &on_child, nullptr);
    // Only the tracing thread takes Ctrl-Z, and only while it holds no thread of the program.
    set_suspend_signal(SIG_BLOCK, &mask_before_);
    unwinder_ = std::thread([this] { unwind_all(); });
    watcher_ = std::thread([this] {
      while (!must_quit_) std::thread([this] { trace(); }).join();
    });
  }

  void stop() {
    must_quit_ = true;
    if (!watcher_.joinable()) return;
    watcher_.join();
    for (SampledStream& stream : streams_) {
      if (stream.sampler != nullptr) end_sampling(stream);
    }
    queue_.close();
    unwinder_.join();
    pthread_sigmask(SIG_SETMASK, &mask_before_, nullptr);
  }

  void trace() {
    constexpr std::uint64_t search_period_ns = 20'000'000;
    set_suspend_signal(SIG_UNBLOCK);
    prctl(PR_SET_NAME, "sampler");
    prctl(PR_SET_TIMERSLACK, 1000);
    ask_for_short_turns();
    for (Tracer tracer{must_quit_}; !must_quit_ && !tracer.must_retire;) {
      if (MonotonicClock::now() >= next_search_ns_) {
        find_streams();
        drop_ended_streams();
        next_search_ns_ = MonotonicClock::now() + search_period_ns * (streams_.empty() ? 1 : 5);
      }
      std::uint64_t wake_ns = next_search_ns_;
      for (SampledStream& stream : streams_) {
        if (stream.sampler != nullptr) wake_ns = std::min(wake_ns, stream.sampler->tick(tracer));
      }
      const timespec wake{time_t(wake_ns / ns_per_second), long(wake_ns % ns_per_second)};
      if (!tracer.must_retire) clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &wake, nullptr);
    }
  }

  void find_streams() {
    for (const fs::path& file : list_folder(options_.run_folder)) {
      const std::string name = file.filename();
      if (!name.starts_with(layer::beacon_prefix) || beacons_.contains(name)) continue;
      if (std::unique_ptr<BeaconReader> beacon = BeaconReader::open(file)) {
        beacons_.insert(name);
        add_stream(std::move(beacon), name);
      }
    }
  }

  /// A run may start any number of programs in turn, and the symbols of each take much memory.
  void drop_ended_streams() {
    for (SampledStream& stream : streams_) {
      if (stream.sampler == nullptr) continue;
      count_missed(stream);
      if (!stream.sampler->process().exists()) end_sampling(stream);
    }
  }

  static void count_missed(SampledStream& stream) {
    stream.tables->set_missed(stream.dropped + stream.sampler->refusals());
  }

  void end_sampling(SampledStream& stream) {
    stream.sampler->flush();
    count_missed(stream);
    stream.sampler.reset();
    queue_.push_end(*stream.tables);
  }

  void add_stream(std::unique_ptr<BeaconReader> beacon, const std::string& name) {
    const pid_t pid = beacon->page().pid;
    const pid_t thread = beacon->page().thread;
    const bool is_64_bit = beacon->page().pointer_bytes == 8;
    SampledStream& stream = streams_.emplace_back(SampledStream{beacon->page().path.text()});
    stream.sampler = std::make_unique<StreamSampler>(
        std::move(beacon), name, options_.even_hz, [this, &stream](RawSample sample) {
          if (!queue_.push(*stream.tables, std::move(sample))) ++stream.dropped;
        });
    if (!is_descendant(pid)) {
      stream.obstacle = foreign_process;
    } else if (!is_64_bit) {
      stream.obstacle = "it is a 32-bit program";
    } else {
      stream.obstacle = tracing_obstacle(stream.sampler->process(), thread);
    }
    // In a sandbox with pids of its own, the same number may be another process of the run.
    if (stream.obstacle.empty() && !stream.sampler->has_found_process()) {
      stream.obstacle = foreign_process;
    }
    if (stream.obstacle.empty()) {
      stream.tables =
          std::make_unique<StackTables>(pid, stream.sampler->map(), partial_path(stream.path),
                                        fmt::format("even_hz={:g}", options_.even_hz));
    } else {
      stream.sampler.reset();
    }
  }

  void unwind_all() {
    prctl(PR_SET_NAME, "unwinder");
    const sched_param no_priority{};
    sched_setscheduler(0, SCHED_BATCH, &no_priority);  // It then preempts no frame when it wakes.
    for (auto batch = queue_.take(); !batch.empty(); batch = queue_.take()) {
      std::set<StackTables*> changed;
      for (; !batch.empty(); batch.pop_front()) {
        const auto& [tables, sample] = batch.front();
        changed.insert(tables);
        if (sample) {
          tables->add(*sample);
        } else {
          tables->forget_program();
        }
      }
      for (StackTables* const tables : changed) tables->flush();
    }
  }

  static constexpr const char* foreign_process =
      "its process ended at once, was not started by this run, or has a sandbox's own pids";

  const StackOptions options_;
  std::atomic<bool> must_quit_ = false;
  sigset_t mask_before_{};
  std::uint64_t next_search_ns_ = 0;
  std::set<std::string> beacons_;
  std::list<SampledStream> streams_;
  SampleQueue queue_;
  std::thread watcher_;  ///< starts a new tracing thread whenever one has had to retire
  std::thread unwinder_;
};

}  // namespace

std::unique_ptr<StackSampling> start_stack_sampling(const StackOptions& options) {
  return std::make_unique<Sampling>(options);
}

}  // namespace frameledger::run
