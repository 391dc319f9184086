// What scopes and the macros cost, with the frames' ends that gather and keep them.
#include "frameledger/timeline.hpp"

#include "c_host.hpp"
#include "frameledger/vulkan/profiler.hpp"
#include "reference_frame.hpp"

using namespace frameledger;

namespace {

constexpr int scopes_a_frame = 1000;
constexpr int frames_a_turn = 8;

FRAMELEDGER_INLINE void read_counter() { __asm__ volatile("" : : "r"(CpuCounter::read())); }

// Each of these marks ten scopes.

void flat() {
  for (int scope = 0; scope < 10; ++scope) FRAMELEDGER_SCOPE("step");
}

void nested() {
  FRAMELEDGER_SCOPE("update");
  for (int group = 0; group < 3; ++group) {
    FRAMELEDGER_SCOPE("entity");
    { FRAMELEDGER_SCOPE("animate"); }
    { FRAMELEDGER_SCOPE("collide"); }
  }
}

void named_at_run_time() {
  static const std::string names[] = {"animate", "collide"};
  for (int scope = 0; scope < 10; ++scope) FRAMELEDGER_SCOPE(names[scope % 2]);
}

using Marked = TimelineRecorder<DefaultClock, 1 << 17>;
Marked recorder;

void registered() {
  static const ScopeId id = recorder.add_scope("physics");
  for (int scope = 0; scope < 10; ++scope) const CpuScope open(recorder, id);
}

/// `count` is in scopes.
template <void (*TenScopes)(), bool Waits = false>
void frames(int count) {
  for (; count > 0; count -= scopes_a_frame) {
    const FrameScope frame(recorder);
    for (int ten = 0; ten < scopes_a_frame; ten += 10) TenScopes();
    if (Waits) FRAMELEDGER_WAIT("jobs");
  }
}

void two_reads(int count) {
  for (int read = 0; read < 2 * count; ++read) read_counter();
}

void race_scopes(const std::string& title, const std::function<void()>& between_turns) {
  race(title, frames_a_turn * scopes_a_frame,
       {{"two counter reads", two_reads},
        {"FRAMELEDGER_SCOPE", frames<flat>, "1.2 x", between_turns},
        {"nested", frames<nested>, "1.2 x", between_turns},
        {"nested, with a wait in each frame", frames<nested, true>, "1.2 x", between_turns},
        {"named at run time", frames<named_at_run_time>, "", between_turns},
        {"a registered CpuScope", frames<registered>, "", between_turns}});
}

void scopes() {
  const auto restart = [] {
    if (!recorder.running() || recorder.row_count() > 900) recorder.start({.warmup_frames = 0});
  };
  race_scopes("A scope, with 1,000 a frame, while every frame is kept", restart);
  recorder.start({.warmup_frames = 0});
  race_scopes("A scope, with 1,000 a frame, while frames are thinned", {});
  recorder.stop();

  const auto nothing = [](int count) {
    for (; count > 0; --count) __asm__ volatile("" : : : "memory");
  };
  const auto idle = [](int count) {
    for (; count > 0; --count) {
      FRAMELEDGER_SCOPE("step");
      __asm__ volatile("" : : : "memory");
    }
  };
  race("A macro while no capture runs", 100'000,
       {{"an empty loop", nothing}, {"FRAMELEDGER_SCOPE", idle, "+1 ns"}});
}

void calls() {
  using Plain = Host<Recorder<>, struct PlainTag>;
  using Ordered = Host<TimelineRecorder<>, struct OrderedTag>;
  using Whole = Host<vulkan::Profiler<>, struct WholeTag>;
  static CHost c_host;
  const auto start_all = [] {
    Plain::start();
    Ordered::start();
    Whole::start();
    c_host.leave_running();
  };
  const auto race_frames = [](const std::string& title, const std::function<void()>& each_round) {
    Contender floor = floor_frame(0);
    floor.between_turns = each_round;
    race(title, 1000,
         {floor,
          {"no timeline", Plain::frames},
          {"with a timeline", Ordered::frames},
          {"vulkan::Profiler", Whole::frames},
          {"C interface", [](int count) { c_host.frames(count, 0); }}});
  };
  race_frames("The reference frame, in captures of 1,000 frames", start_all);
  race_frames("The reference frame, left running until the oldest frames make way", {});
}

}  // namespace

int main() {
  scopes();
  calls();
}
