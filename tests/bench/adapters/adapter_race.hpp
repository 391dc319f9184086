// What a pass costs through a timer, against the API's own calls, over a null driver.
#pragma once

#include <cstdlib>

#include "bench/cpu/race.hpp"
#include "frameledger/gpu/spans.hpp"
#include "frameledger/gpu/timer.hpp"

extern std::size_t allocations;

/// Runs whole frames, from recording to spans in a capture. Their fixed cost is shared out among
/// their passes. It ends the program if a timer allocates or loses anything.
template <class Timer>
class AdapterRace {
 public:
  using Commands = typename Timer::Commands;

  AdapterRace(Commands commands, int passes) : commands_(commands), passes_(passes) {
    for (int pass = 0; pass < passes; ++pass) labels_.push_back(fmt::format("pass {}", pass));
  }

  /// `own_frame(passes)` makes the calls of one frame by hand.
  template <class OwnFrame>
  Contender floor(OwnFrame own_frame) const {
    return {"the API's own calls", [passes = passes_, own_frame](int count) {
              for (; count > 0; count -= passes) {
                recorder.begin_frame();
                own_frame(static_cast<std::uint32_t>(passes));
                recorder.end_frame();
              }
            }};
  }

  /// `record(timer, label, index)` records one pass.
  template <class Device, class Record>
  Contender timed(std::string name, Timer& timer, Device device, bool fixed, Record record) const {
    const std::size_t before = allocations;
    timer.open(std::move(device), {.every_pass = true});
    timer.attach(recorder, "queue");
    require(allocations == before, "opening a timer allocated");
    const std::vector<std::string_view> list(labels_.begin(), labels_.end());
    timer.declare(list.data(), fixed ? list.size() : 0);
    return {std::move(name),
            [this, &timer, record](int count) {
              const std::size_t at_start = allocations;
              for (; count > 0; count -= passes_) run_frame(timer, record);
              require(allocations == at_start, "a frame allocated");
              require(std::ssize(timer.results()) == passes_, "a frame lost passes");
            },
            "at most +15 ns"};
  }

  void run(std::string_view api, const std::vector<Contender>& contenders) const {
    recorder.start({.warmup_frames = 0, .when_full = frameledger::WhenFull::overwrite});
    race(fmt::format("{}: one pass of {} in a frame", api, passes_), 64 * passes_, contenders);
    fmt::print("  allocations: 0   target: 0\n");
  }

 private:
  static inline frameledger::GpuRecorder<frameledger::DefaultClock, 1024> recorder;

  static void require(bool condition, const char* fault) {
    if (condition) return;
    fmt::print(stderr, "{}\n", fault);
    std::exit(1);
  }

  template <class Record>
  void run_frame(Timer& timer, Record record) const {
    recorder.begin_frame();
    const frameledger::gpu::Frame frame = timer.begin_frame(commands_);
    std::uint32_t index = 0;
    for (const std::string& label : labels_) record(timer, label, index++);
    timer.end_frame(commands_);
    timer.collect(frame);
    recorder.end_frame();
  }

  Commands commands_;
  int passes_;
  std::vector<std::string> labels_;
};
