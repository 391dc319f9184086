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
                      Record record, int fixed_passes = 0, const NullTable& vk = null_table(),
                      bool debug_labels = true) {
  using GpuHost = Host<GpuRecorder<>, Record>;
  GpuHost::start();
  struct State {
    BigTimer timer;
    std::array<gpu::Frame, 3> in_flight;
    std::size_t slot = 0;
  };
  auto state = std::make_shared<State>();
  state->timer.open({vk, null_queue(debug_labels)}, options);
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

inline void record_labelled(BigTimer& timer, const std::string* label, int count) {
  for (const std::string* end = label + count; label != end; ++label) {
    const gpu::PassScope pass(timer, nullptr, *label);
  }
}

/// In groups of a parent and three children.
void record_nested(BigTimer& timer, const std::string* labels, int count) {
  for (int first = 0; first < count; first += 4) {
    const gpu::PassScope parent(timer, nullptr, labels[first]);
    record_labelled(timer, labels + first + 1, 3);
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
  const auto nested = [=](BigTimer& timer) { record_nested(timer, labels, count); };
  const char* const target = count == 64 ? "15 ns a pass" : "";
  std::vector<Contender> contenders{
      floor_frame(count, 1, true),
      timed_frame("nested", target, all, nested, 0, null_table(true)),
      timed_frame("not nested", target, all, labelled),
      timed_frame("literal labels", count == 64 ? "10 ns a pass" : "", all, literals),
      timed_frame("fixed passes", target, all, fixed, count),
      timed_frame(
          "over budget, with a rotating window", "", {}, [=](BigTimer& timer) { labelled(timer); },
          0, CostlyStamps<2 * most_passes + 2>::table())};
  if (count <= FRAMELEDGER_GPU_PASSES) {
    contenders.push_back(c_frame(count, target));
    contenders.push_back(c_frame(count, target, true));
  }
  const int repeats = std::max(10, 4000 / (count + 16));
  race(fmt::format("Reference frame, {} passes with debug labels", count), repeats, contenders, 301,
       count);
  if (count != 64) return;
  race("The same with no debug labels", repeats,
       {floor_frame(count), timed_frame(
                                "nested", target, all, [=](BigTimer& timer) { nested(timer); }, 0,
                                null_table(true), false)},
       301, count);
}

/// Nested passes with debug labels: `own` on the frame's thread, and `each` on every worker at the
/// same time. It adds up what all threads spend, but not their waits for one another.
void with_threads(const char* title, int threads, int each, int own, const char* target) {
  using GpuHost = Host<GpuRecorder<>, struct ThreadsTag>;
  GpuHost::start();
  const auto timer = std::make_unique<BigTimer>();
  const NullTable vk = null_table(true);
  const vulkan::Queue queue = null_queue(true);
  timer->open({vk, queue}, {.every_pass = true});
  timer->attach(GpuHost::recorder, "graphics");

  // Every second one is the floor. Most must come after the recorder has touched all its memory.
  constexpr int frames = 20'000;
  const int passes = own + threads * each;
  std::barrier together(threads + 1);
  std::atomic<Ticks> spent_ns = 0;
  const auto timed = [&](auto&& work) {
    const Ticks before = MonotonicClock::now();
    work();
    spent_ns += MonotonicClock::now() - before;
  };
  const auto record = [&](int frame, int first, int count) {
    timed([&] {
      frame % 2 == 0 ? bare_passes(vk, queue, count)
                     : record_nested(*timer, pass_labels().data() + first, count);
    });
  };
  std::vector<std::jthread> workers;
  workers.reserve(static_cast<std::size_t>(threads));
  for (int worker = 0; worker < threads; ++worker) {
    workers.emplace_back([&, worker] {
      for (int frame = 0; frame < frames; ++frame) {
        together.arrive_and_wait();
        // As in a job system, a worker's share differs from frame to frame.
        record(frame, own + (worker + frame / 2) % threads * each, each);
        together.arrive_and_wait();
      }
    });
  }
  std::vector<gpu::Stamp> stamps(2 * static_cast<std::size_t>(1 + passes));
  const auto count = static_cast<std::uint32_t>(stamps.size());
  std::array<std::vector<double>, 2> ns;
  for (int frame = 0; frame < frames; ++frame) {
    const bool bare = frame % 2 == 0;
    gpu::Frame open;
    GpuHost::recorder.begin_frame();
    timed([&] {
      bare ? bare_passes(vk, null_queue(), 1) : void(open = timer->begin_frame(nullptr));
    });
    together.arrive_and_wait();
    record(frame, 0, own);
    together.arrive_and_wait();
    timed([&] {
      if (bare) {
        vk.vkGetQueryPoolResults(nullptr, nullptr, 0, count, 0, stamps.data(), 16, 0);
        vk.vkResetQueryPool(nullptr, nullptr, 0, count);
      } else {
        timer->end_frame(nullptr);
        timer->collect(open);
      }
    });
    GpuHost::recorder.end_frame();
    ns[frame % 2].push_back(static_cast<double>(spent_ns.exchange(0)) / passes);
  }
  fmt::print("\n{}: {} nested passes with debug labels, {} of them on {} other threads\n", title,
             passes, passes - own, threads);
  fmt::print("  {:<40}{:>10.1f} ns a pass\n", "floor", median(ns[0]));
  fmt::print("  {:<40}{:>+10.1f} ns a pass   target: {}\n", "frameledger",
             median(ns[1]) - median(ns[0]), target);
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
        std::vector{floor_frame(16, 1, true),
                    timed_frame("16 passes", "", {.every_pass = true}, labelled)}}) {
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
  if (wanted("engine")) with_threads("An engine's frame", 2, 8, 48, "15 ns");
  if (wanted("threads")) with_threads("A pool of threads", 8, 100, 0, "30 ns");
  if (wanted("phases")) phases();
  for (const int count : {16, 64, most_passes}) {
    if (wanted("passes") || wanted(std::to_string(count))) passes(count);
  }
  if (wanted("calls")) single_calls();
  if (wanted("cold")) cold_caches();
}
