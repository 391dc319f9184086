// The null timers take every call that a real one does.
#include "frameledger/vulkan/null_timer.hpp"

#include "frameledger/gpu/format.hpp"
#include "frameledger/hud.hpp"
#include "recording.hpp"

namespace {

/// A host's code, written once for all kinds of timer. Returns the passes that it has read.
template <class AnyTimer>
std::size_t use_everything(AnyTimer& timer, Rig& rig) {
  frameledger::NullRecorder recorder;
  typename AnyTimer::Commands commands = rig.commands;
  const std::string text = "text";
  const std::string_view labels[] = {"fixed"};
  CHECK_FALSE(std::make_unique<AnyTimer>(AnyTimer::disabled(1))->enabled());
  CHECK(AnyTimer::create(rig.driver.pool(), {.capacity = 8}).has_value());
  CHECK(timer.open(rig.driver.pool(), {.capacity = 16}));
  CHECK(timer.attach(recorder, "graphics"));
  CHECK(timer.declare({"fixed", text}));
  CHECK(timer.declare(labels, 1));
  CHECK(timer.set_period(1));
  timer.pause(false);

  const gpu::Frame frame = timer.begin_frame(commands);
  { const gpu::PassScope pass(timer, commands, "main", {.top_level = true}); }
  timer.end_pass(commands, timer.begin_pass(commands, gpu::FixedPass{0}));
  timer.end_pass(commands, timer.begin_pass(commands, {text.data(), 2}));
  timer.end_batch(commands, timer.begin_batch(commands));
  CHECK(timer.next_slot() <= timer.capacity());
  timer.end_frame(commands);
  timer.for_each_label([](std::string_view) {});
  timer.for_each_written(frame, [](gpu::SlotRange) {});
  VkFence fence = rig.driver.submit(rig.commands);
  CHECK(timer.collect_all(fence, 1));
  timer.collect_all();
  CHECK(timer.collect(frame) == timer.collect(frame, fence));
  CHECK(timer.results_frame().number == frame.number);
  const typename AnyTimer::ResultsType results = timer.results();
  const std::size_t read = results.size();
  char buffer[frameledger::hud_buffer_size];
  CHECK(frameledger::hud_text(buffer, timer).text.empty());
  CHECK(fmt::format("{}", timer).starts_with("Timer(enabled="));
  CHECK(timer.losses(Loss::frames_lost) + timer.rounding_ns() == 0);
  CHECK((timer.budget().fraction() != 0) == (timer.period_ns() != 0));

  timer.discard(timer.begin_batched_frame(commands));
  const gpu::ReusableFrame reusable = timer.begin_reusable_frame(commands);
  timer.end_frame(commands);
  timer.discard(timer.replay(reusable));
  timer.release(reusable);
  timer.reset(commands);
  CHECK(timer.resolve(fence, 1));
  timer.lose_device();
  timer.close();
  return read;
}

}  // namespace

TEST_CASE("the null timers take the same calls as a real one, and make none") {
  Rig rig;
  gpu::NullTimer<VkCommandBuffer> any_api;
  frameledger::vulkan::NullTimer vulkan;
  static_assert(std::is_empty_v<decltype(any_api)> && std::is_empty_v<decltype(vulkan)>);
  CHECK(use_everything(any_api, rig) == 0);
  CHECK(use_everything(vulkan, rig) == 0);
  CHECK(vulkan.create({rig.driver.vk, rig.driver.queue()})->open({rig.driver.vk, {}}));
  CHECK(rig.commands.stamps().empty());
  CHECK(use_everything(rig.timer, rig) == 3);
}
