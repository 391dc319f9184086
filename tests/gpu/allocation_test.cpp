#include <cstdlib>
#include <new>

#include "frameledger/gpu/spans.hpp"
#include "frameledger/hud.hpp"
#include "support/catch.hpp"
#include "support/fake_driver.hpp"

namespace {

std::size_t allocations = 0;

}  // namespace

void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
  ++allocations;
  return std::malloc(size + 1);
}
void* operator new(std::size_t size) {
  if (void* memory = operator new(size, std::nothrow)) return memory;
  throw std::bad_alloc();
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*size*/) noexcept { std::free(memory); }

TEST_CASE("timing, reading, capturing and the HUD allocate nothing") {
  static frameledger::GpuRecorder<frameledger::FakeClock, 512> recorder;
  static frameledger::vulkan::Timer<> timer;
  fake::Driver driver({.calibrated_timestamps = true});
  driver.stamp_cost_ticks = 100;
  fake::Commands commands(driver);
  REQUIRE(timer.open(driver.pool()));
  REQUIRE(timer.attach(recorder, "graphics"));

  const std::size_t before = allocations;
  std::size_t by_driver = 0;
  char buffer[frameledger::hud_buffer_size] = {};
  recorder.start({.warmup_frames = 5, .frames = 300});
  for (char name = 'a'; !recorder.finished(); name = name == 'z' ? 'a' : name + 1) {
    recorder.begin_frame();
    commands.clear();
    const frameledger::gpu::Frame frame = timer.begin_frame(commands);
    for (int pass = 0; pass < 8; ++pass) {
      const frameledger::gpu::PassScope outer(timer, commands, "outer");
      const frameledger::gpu::PassScope inner(timer, commands, std::string_view(&name, 1));
      commands.work(2000);
    }
    timer.end_frame(commands);
    by_driver -= allocations;
    driver.submit(commands);
    driver.run();
    by_driver += allocations;
    recorder.clock().advance_ns(1'000'000);
    recorder.end_frame();
    timer.collect(frame);
    frameledger::hud_text(buffer, timer);
  }
  const std::size_t counted = allocations - before;
  CHECK(by_driver > 0);
  CHECK(counted == by_driver);
  CHECK_THAT(buffer, contains("outer"));
  CHECK(recorder.gpu().ring.end() > 300);
  timer.close();
}
