// What the library costs on the frame's thread, beside the floor. docs/performance.md has the
// method.
#include <barrier>
#include <thread>

#include "c_host.hpp"
#include "costly_stamps.hpp"
#include "frameledger/flight.hpp"
#include "frameledger/live.hpp"
#include "frameledger/scopes.hpp"
#include "frameledger/stream.hpp"
#include "reference_frame.hpp"
#include "support/files.hpp"

using namespace frameledger;

namespace {

constexpr int frames_a_turn = 1000;

Contender plain_baseline(int passes) {
  return bare_frame<MonotonicClock::now>("plain baseline (clock_gettime)", passes);
}

void phases() {
  using Plain = Host<Recorder<>, struct PlainTag>;
  using Streaming = Host<Recorder<>, struct StreamingTag>;
  using Flying = Host<Recorder<DefaultClock, 1024, Flight<>>, struct FlyingTag>;
  using Watched = Host<Recorder<DefaultClock, 1, Live<>>, struct WatchedTag>;

  const ScratchFolder folder;
  const auto stream = std::make_unique<Stream<Recorder<>>>(Streaming::recorder);
  stream->open(folder / "stream.tsv");
  Streaming::start(WhenFull::drop);
  if (!Flying::recorder.arm_flight({.threshold_ms = 50})) std::abort();
  Flying::start();
  Watched::start();
  const auto restart_when_nearly_full = [] {
    const bool has_room = Plain::recorder.row_count() + frames_a_turn < Plain::recorder.capacity;
    if (!Plain::recorder.running() || !has_room) Plain::start(WhenFull::stop);
  };
  // On another thread, so that the rows leave this core's cache as they would in a host.
  const auto drain = [&stream] { std::thread([&stream] { stream->drain(); }).join(); };

  race("Reference frame, no passes", frames_a_turn,
       {floor_frame(0),
        {"frameledger", Plain::frames, "1.10 x", restart_when_nearly_full},
        {"streaming", Streaming::frames, "1.25 x", drain},
        {"flight recorder", Flying::frames, "1.25 x"},
        c_frame(0, "1.3 x"),
        {"live figures", Watched::frames},
        plain_baseline(0)});

  Plain::start();
  const auto many_submits = [](int frames) {
    for (int frame = 0; frame < frames; ++frame) Plain::frame([] {}, 200);
  };
  race("200 submits a frame", 50, {floor_frame(0, 200), {"frameledger", many_submits, "1.10 x"}});
}

using BigTimer = vulkan::Timer<most_passes>;

/// `record(timer)` records one frame's passes. Each way of recording is a host of its own.
template <class Record>
Contender timed_frame(std::string name, std::string target, gpu::TimerOptions options,
                      Record record, int fixed_passes = 0, const NullTable& vk = null_table()) {
  using GpuHost = Host<GpuRecorder<>, Record>;
  GpuHost::start();
  struct State {
    BigTimer timer;
    std::array<gpu::Frame, 3> in_flight;
    std::size_t slot = 0;
  };
  auto state = std::make_shared<State>();
  state->timer.open({vk, null_queue()}, options);
  state->timer.attach(GpuHost::recorder, "graphics");
  const std::vector<std::string_view> labels(pass_labels().begin(), pass_labels().end());
  state->timer.declare(labels.data(), static_cast<std::size_t>(fixed_passes));
  return {std::move(name),
          [state, record](int frames) {
            State& host = *state;
            for (int frame = 0; frame < frames; ++frame) {
              GpuHost::frame([&] {
                host.slot = host.slot == 2 ? 0 : host.slot + 1;
                host.timer.collect(host.in_flight[host.slot]);
                host.in_flight[host.slot] = host.timer.begin_frame(nullptr);
                record(host.timer);
                host.timer.end_frame(nullptr);
              });
            }
          },
          std::move(target)};
}

FRAMELEDGER_INLINE void record_labelled(BigTimer& timer, const std::string* label, int count) {
  for (const std::string* end = label + count; label != end; ++label) {
    const gpu::PassScope pass(timer, nullptr, *label);
  }
}

/// As a host writes them: each with a literal, at a call site of its own.
void record_literals(BigTimer& timer, int count) {
  for (; count > 0; count -= 8) {
    timer.end_pass(nullptr, timer.begin_pass(nullptr, "shadow cascade"));
    timer.end_pass(nullptr, timer.begin_pass(nullptr, "gbuffer"));
    timer.end_pass(nullptr, timer.begin_pass(nullptr, "ssao"));
    timer.end_pass(nullptr, timer.begin_pass(nullptr, "lighting"));
    timer.end_pass(nullptr, timer.begin_pass(nullptr, "transparent objects"));
    timer.end_pass(nullptr, timer.begin_pass(nullptr, "bloom down"));
    timer.end_pass(nullptr, timer.begin_pass(nullptr, "tone map"));
    timer.end_pass(nullptr, timer.begin_pass(nullptr, "ui"));
  }
}

void passes(int count) {
  const gpu::TimerOptions all{.every_pass = true};
  const std::string* const labels = pass_labels().data();
  const auto labelled = [=](BigTimer& timer) { record_labelled(timer, labels, count); };
  const auto literals = [count](BigTimer& timer) { record_literals(timer, count); };
  const auto fixed = [count](BigTimer& timer) {
    for (std::uint32_t index = 0; index < static_cast<std::uint32_t>(count); ++index) {
      const gpu::PassScope pass(timer, nullptr, gpu::FixedPass{index});
    }
  };
  const auto nested = [=](BigTimer& timer) {
    for (int first = 0; first < count; first += 4) {
      const gpu::PassScope parent(timer, nullptr, labels[first]);
      record_labelled(timer, labels + first + 1, 3);
    }
  };
  std::vector<Contender> contenders{floor_frame(count),
                                    timed_frame("labels built at run time", "1.5 x", all, labelled),
                                    timed_frame("fixed passes", "1.5 x", all, fixed, count)};
  if (count >= 8) {
    contenders.push_back(timed_frame("literal labels", "1.5 x", all, literals));
    contenders.push_back(
        timed_frame("nested, with self time", "1.5 x", all, nested, 0, null_table(true)));
  }
  contenders.push_back(timed_frame("default budget", "1.5 x", {}, labelled));
  if (count >= 16) {
    const auto rotating = [=](BigTimer& timer) { record_labelled(timer, labels, count); };
    contenders.push_back(timed_frame("over budget, with a rotating window", "1.5 x", {}, rotating,
                                     0, CostlyStamps<2 * most_passes + 2>::table()));
  }
  if (count <= FRAMELEDGER_GPU_PASSES) {
    contenders.push_back(c_frame(count, "1.5 x"));
    contenders.push_back(c_frame(count, "1.5 x", true));
  }
  contenders.push_back(plain_baseline(count));
  race(fmt::format("Reference frame, {} passes, read back into the recorder", count),
       std::max(10, 8000 / (count + 16)), contenders);
}

/// What a pass costs a worker of a pool, and then the frame's thread, which reads it back.
void recording_threads() {
  constexpr int threads = 8;
  constexpr int each = most_passes / threads;
  constexpr int frames = 1000;
  const auto timer = std::make_unique<BigTimer>();
  const NullTable vk = null_table();
  timer->open({vk, null_queue()}, {.every_pass = true});
  std::barrier together(threads + 1);
  std::atomic<Ticks> recording_ns = 0;
  std::vector<std::jthread> workers;
  workers.reserve(threads);
  for (int worker = 0; worker < threads; ++worker) {
    workers.emplace_back([&, worker] {
      for (int frame = 0; frame < frames; ++frame) {
        const bool bare = frame % 2 == 0;
        together.arrive_and_wait();
        const Ticks before = MonotonicClock::now();
        for (std::uint32_t slot = 0; bare && slot < 2 * each; ++slot) {
          vk.vkCmdWriteTimestamp(nullptr, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, nullptr, slot);
        }
        // As in a job system, a worker's share differs from frame to frame.
        const std::ptrdiff_t share = (worker + frame / 2) % threads;
        if (!bare) record_labelled(*timer, pass_labels().data() + share * each, each);
        recording_ns += MonotonicClock::now() - before;
        together.arrive_and_wait();
      }
    });
  }
  std::array<std::vector<double>, 3> ns;
  for (int frame = 0; frame < frames; ++frame) {
    const gpu::Frame open = timer->begin_frame(nullptr);
    together.arrive_and_wait();
    together.arrive_and_wait();
    const Ticks before = MonotonicClock::now();
    timer->end_frame(nullptr);
    timer->collect(open);
    const auto reading_ns = static_cast<double>(MonotonicClock::now() - before);
    ns[frame % 2].push_back(static_cast<double>(recording_ns.exchange(0)) / most_passes);
    if (frame % 2 == 1) ns[2].push_back(reading_ns / most_passes);
  }
  fmt::print("\nOne pass, with {} threads recording\n", threads);
  const std::array names = {"floor", "frameledger", "reading it, on the frame's thread"};
  for (std::size_t row = 0; row < names.size(); ++row) {
    fmt::print("  {:<40}{:>10.1f} ns\n", names[row], median(ns[row]));
  }
}

void single_calls() {
  using Idle = Host<Recorder<>, struct IdleTag>;
  static_cast<void>(Idle::hooks.status());
  const auto calls = [](const NullTable& vk) {
    return [&vk](int count) {
      for (int call = 0; call < count; ++call) vk.vkQueueSubmit(nullptr, 0, nullptr, nullptr);
    };
  };
  const NullTable bare = null_table();
  race("A wrapped call while no capture runs", 50'000,
       {{"not wrapped", calls(bare)}, {"frameledger", calls(Idle::vk), "+1 ns"}});

  static Recorder<DefaultClock, 16> polled;
  static struct {
    PFN_vkGetFenceStatus vkGetFenceStatus = [](VkDevice, VkFence) { return VK_NOT_READY; };
  } fences;
  const auto poll_hooks = vulkan::instrument<struct PollTag>(fences, polled);
  polled.start({.when_full = WhenFull::overwrite});
  const auto polls = [](int count) {
    const FrameScope frame(polled);
    for (int poll = 0; poll < count; ++poll) fences.vkGetFenceStatus(nullptr, VK_NULL_HANDLE);
  };

  static Recorder<DefaultClock, 1024, Scopes<>> recorder;
  const ScopeId id = recorder.add_scope("physics");
  recorder.start();
  const auto two_reads = [](int count) {
    for (int read = 0; read < 2 * count; ++read) __asm__ volatile("" : : "r"(CpuCounter::read()));
  };
  const auto scopes = [id](int count) {
    for (int index = 0; index < count; ++index) const CpuScope scope(recorder, id);
  };
  race("A CPU scope", 5000, {{"two counter reads", two_reads}, {"frameledger", scopes, "1.2 x"}});
  race("A poll in a spin loop", 5000, {{"two counter reads", two_reads}, {"frameledger", polls}});
}

/// A real frame pushes the profiler's code and data out of the core's caches.
void cold_caches() {
  std::vector<char> ballast(8 << 20);
  const auto evict = [&ballast] {
    for (std::size_t at = 0; at < ballast.size(); at += 64) ++ballast[at];
  };
  using Plain = Host<Recorder<>, struct ColdTag>;
  Plain::start();
  const auto labelled = [labels = pass_labels().data()](BigTimer& timer) {
    record_labelled(timer, labels, 16);
  };
  for (std::vector<Contender> contenders :
       {std::vector{floor_frame(0), Contender{"no passes", Plain::frames}, plain_baseline(0)},
        std::vector{floor_frame(16), timed_frame("16 passes", "", {.every_pass = true}, labelled),
                    plain_baseline(16)}}) {
    for (Contender& contender : contenders) contender.between_turns = evict;
    race("One frame after 8 MB of other work", 1, contenders);
  }
}

void start_up() {
  static Recorder<> recorder;
  const Ticks before = MonotonicClock::now();
  recorder.start();
  fmt::print("The first start() took {:.0f} us, on the clock `{}`\n",
             static_cast<double>(MonotonicClock::now() - before) / 1e3, recorder.clock().name());
}

}  // namespace

int main(int argc, char** argv) {
  const auto wanted = [&](std::string_view part) { return argc < 2 || argv[1] == part; };
  start_up();
  if (wanted("phases")) phases();
  for (const int count : {1, 16, 64, most_passes}) {
    if (wanted("passes") || wanted(std::to_string(count))) passes(count);
  }
  if (wanted("threads")) recording_threads();
  if (wanted("calls")) single_calls();
  if (wanted("cold")) cold_caches();
}
