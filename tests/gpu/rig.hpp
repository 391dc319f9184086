// A GPU timer on the fake driver, and short ways to drive it.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "support/fake_driver.hpp"

namespace gpu = frameledger::gpu;
using frameledger::Error;
using frameledger::Loss;
using gpu::Collected;

using Timer = frameledger::vulkan::Timer<>;
extern template class gpu::Timer<frameledger::vulkan::QueryPool>;

/// As in `shadow=100 main=200`, in ns.
std::string text_of(const Timer::ResultsType& results);

struct Rig {
  using Body = std::function<void()>;

  /// The timer is disabled if it could not be opened.
  explicit Rig(const fake::Features& features = {},
               const gpu::TimerOptions& options = {.every_pass = true});
  ~Rig();

  gpu::Pass begin(std::string_view label, const gpu::PassOptions& options = {});
  gpu::Pass begin(fake::Commands& into, std::string_view label,
                  const gpu::PassOptions& options = {});
  gpu::Pass begin(gpu::FixedPass pass, const gpu::PassOptions& options = {});
  void end(gpu::Pass pass) { end(commands, pass); }
  void end(fake::Commands& into, gpu::Pass pass);
  gpu::Pass pass(std::string_view label, std::uint64_t ticks, const gpu::PassOptions& options = {});
  /// A pass with exactly these stamps.
  void pass_at(std::string_view label, std::uint64_t start, std::uint64_t end);

  gpu::Frame begin_frame();
  void end_frame() { end_frame(commands); }
  void end_frame(fake::Commands& into);
  gpu::Frame record(const Body& body);
  /// Records and submits a frame with one pass, `work`.
  gpu::Frame submit_work(std::uint64_t ticks);
  /// The frame's passes as text, or else `pending` or `none`.
  std::string collect(gpu::Frame frame);
  /// Submits the commands, and lets the GPU finish.
  void finish();
  /// Records, runs and collects a frame.
  std::string run(const Body& body);
  /// Uses every block once, since a query that was never reset must not be read early.
  void warm_up();

  /// Those that are not 0, as in `frames_lost=1`.
  std::string losses() const;

  fake::Driver driver;
  std::unique_ptr<Timer> owned = std::make_unique<Timer>();
  Timer& timer = *owned;
  frameledger::Result opened;
  fake::Commands commands{driver};
};
