// What no D3D12 driver here can show: other frequencies, copy queues, failures and removal.
#include <memory>
#include <utility>
#include <vector>

#include "fake_driver.h"
#include "frameledger/d3d12/present.hpp"
#include "frameledger/d3d12/timestamps.hpp"
#include "frameledger/gpu/null_timer.hpp"
#include "support/catch.hpp"

namespace {

using namespace frameledger;
using Timer = d3d12::Timer<32>;
using Runs = std::vector<std::pair<std::uint32_t, std::uint32_t>>;

struct Scripted {
  d3d12::QueryHeap direct() const { return {fake.direct_queue, D3D12_COMMAND_LIST_TYPE_DIRECT}; }
  d3d12::QueryHeap copy() const { return {fake.copy_queue, D3D12_COMMAND_LIST_TYPE_COPY}; }
  Result open(d3d12::QueryHeap heap, std::uint32_t capacity = 8) {
    return timer.open(std::move(heap), {.capacity = capacity, .every_pass = true});
  }

  template <class Label>
  void pass(Label label, const gpu::PassOptions& options = {}) {
    timer.end_pass(fake.list, timer.begin_pass(fake.list, label, options));
  }

  gpu::Frame record_frame() {
    const gpu::Frame frame = timer.begin_frame(fake.list);
    pass("pass");
    timer.end_frame(fake.list);
    return frame;
  }

  std::uint64_t timed_pass_ns() {
    const gpu::Frame frame = record_frame();
    fake_d3d12_run();
    REQUIRE(timer.collect(frame) == gpu::Collected::ready);
    return timer.results()[0].duration_ns();
  }

  /// Each from its first slot to one past its last.
  Runs resolved() const {
    Runs runs;
    for (std::uint32_t at = 0; at < fake.command_count; ++at) {
      const FakeCommand& command = fake.commands[at];
      if (command.count == 0) continue;
      CHECK(command.byte_offset == std::uint64_t{8} * command.first);
      runs.emplace_back(command.first, command.first + command.count);
    }
    return runs;
  }

  FakeD3d12& fake = *fake_d3d12_reset();
  Timer timer;
};

TEST_CASE_METHOD(Scripted, "25000 ticks at 25 MHz are one millisecond") {
  REQUIRE(open(direct()));
  CHECK(fake.heap_type == D3D12_QUERY_HEAP_TYPE_TIMESTAMP);
  CHECK(timed_pass_ns() == 1'000'000);
}

TEST_CASE_METHOD(Scripted, "a copy queue has a heap type and a frequency of its own") {
  CHECK(open(copy()).error == Error::no_timestamps);
  fake.copy_queue_timestamps = 1;
  REQUIRE(open(copy()));
  CHECK(fake.heap_type == 5);
  CHECK(timed_pass_ns() == 2'500'000);
}

TEST_CASE_METHOD(Scripted, "a queue with no timestamps gets no timer") {
  CHECK_FALSE(Timer::create({fake.direct_queue, D3D12_COMMAND_LIST_TYPE_BUNDLE}));
  CHECK_FALSE(Timer::create({nullptr, D3D12_COMMAND_LIST_TYPE_DIRECT}));
  fake.direct_hz = 0;
  CHECK(open(direct()).error == Error::no_timestamps);
  CHECK(fake.references == 0);
}

TEST_CASE_METHOD(Scripted, "a failed creation keeps no objects") {
  fake.calls_until_failure = GENERATE(1, 2, 3);
  const Error error = open(direct()).error;
  CHECK(error == Error::device_failed);
  CHECK_FALSE(timer.enabled());
  CHECK(fake.references == 0);
}

TEST_CASE_METHOD(Scripted,
                 "the heap and the buffer are laid out by SlotLayout, and not left mapped") {
  using Layout = gpu::SlotLayout<2, 3 + gpu::further_blocks>;
  REQUIRE(open({fake.direct_queue, D3D12_COMMAND_LIST_TYPE_DIRECT, 2}, 4));
  REQUIRE(timer.declare({"shadow", "main"}));
  CHECK(fake.heap_slots == Layout::total_slots);
  CHECK(fake.heap_node_mask == 2);
  CHECK(fake.buffer_bytes == 5 * Layout::frame_block_bytes);
  gpu::Frame in_flight[3];
  for (std::size_t number = 0; number < 8; ++number) {
    const std::size_t block = number % 3;
    CHECK((timer.collect(in_flight[block]) == gpu::Collected::ready) == (number >= 3));
    in_flight[block] = timer.begin_frame(fake.list);
    pass(gpu::FixedPass{0});
    pass(gpu::FixedPass{1});
    timer.end_frame(fake.list);
    REQUIRE(fake.command_count == 7);
    CHECK(fake.commands[0].first == Layout::whole_frame_pair(block).start);
    CHECK(fake.commands[3].first == Layout::pass_pair(block, 1).start);
    CHECK(fake.commands[5].first == Layout::whole_frame_pair(block).end);
    CHECK(fake.commands[6].first == Layout::frame_resolve_start(block));
    CHECK(fake.commands[6].count == Layout::slots_per_frame);
    CHECK(fake.commands[6].byte_offset == Layout::frame_readback_byte_offset(block));
    fake_d3d12_run();
  }
  CHECK(fake.maps == 0);
}

TEST_CASE_METHOD(Scripted, "only slots that were written are resolved") {
  REQUIRE(open(direct(), 62));
  SECTION("a fixed pass is left out") {
    REQUIRE(timer.declare({"shadow", "main"}));
    timer.begin_frame(fake.list);
    pass(gpu::FixedPass{1});
    timer.end_frame(fake.list);
    CHECK(resolved() == Runs{{0, 2}, {4, 6}});
  }
  SECTION("a pass has no end") {
    timer.begin_frame(fake.list);
    timer.begin_pass(fake.list, "open");
    pass("whole");
    timer.end_frame(fake.list);
    CHECK(resolved() == Runs{{0, 3}, {4, 6}});
  }
  SECTION("a view mask takes no more slots, as it would on Vulkan") {
    timer.begin_frame(fake.list);
    pass("stereo", {.view_mask = 0b11});
    timer.end_frame(fake.list);
    CHECK(resolved() == Runs{{0, 4}});
  }
  SECTION("a round has no passes") {
    timer.reset(fake.list);
    timer.end_frame(fake.list);
    CHECK(fake.command_count == 0);
  }
}

TEST_CASE_METHOD(Scripted, "a frame whose fence value is pending gives no result") {
  REQUIRE(open(direct()));
  for (int frame = 1; frame < 7; ++frame) timed_pass_ns();
  const gpu::Frame seventh = record_frame();
  fake.fence_value = 6;
  CHECK(timer.collect(seventh, {fake.fence, 7}) == gpu::Collected::pending);
  fake.ticks_a_stamp *= 5;
  fake_d3d12_run();  // stamps may land before the fence does
  CHECK(timer.collect(seventh, {fake.fence, 7}) == gpu::Collected::pending);
  CHECK(timer.results_frame().number != seventh.number);
  fake.fence_value = 7;
  REQUIRE(timer.collect(seventh, {fake.fence, 7}) == gpu::Collected::ready);
  CHECK(timer.results()[0].duration_ns() == 5'000'000);
}

TEST_CASE_METHOD(Scripted, "a round that never ran does not show one that was never read") {
  REQUIRE(open(direct()));
  for (const bool runs : {true, false}) {
    timer.reset(fake.list);
    pass("pass");
    timer.end_frame(fake.list);
    if (runs) fake_d3d12_run();
  }
  CHECK(timer.resolve({fake.fence, 1}, 0).status().error == Error::timeout);
  CHECK(timer.resolve({fake.fence, 0}, 0).status().error == Error::not_submitted);
}

TEST_CASE_METHOD(Scripted, "removal loses the frames in flight, and a new device is timed") {
  REQUIRE(open(direct()));
  const gpu::Frame frames[] = {record_frame(), record_frame(), record_frame()};
  fake_d3d12_run();  // the buffer holds what looks like results
  fake.removed = 1;
  SECTION("seen by a host that has waited for the fence") {
    CHECK(timer.collect(frames[0]) == gpu::Collected::none);
  }
  SECTION("seen in the fence's value") {
    CHECK(timer.collect(frames[0], {fake.fence, 1}) == gpu::Collected::none);
  }
  SECTION("seen at teardown") {
    CHECK(timer.collect_all({fake.fence, 3}, ~0ULL).error == Error::device_lost);
  }
  CHECK(timer.losses(Loss::frames_lost) == 3);
  CHECK(timer.results().empty());
  CHECK(timer.resolve({fake.fence, 3}, 0).status().error == Error::device_lost);
  CHECK_FALSE(record_frame());
  CHECK(fake.command_count == 0);
  timer.close();
  CHECK(fake.references == 0);

  fake_d3d12_reset();
  REQUIRE(open(direct()));
  CHECK(timed_pass_ns() == 1'000'000);
}

TEST_CASE_METHOD(Scripted, "the queue's clock calibration places spans among the frames") {
  const auto recorder = std::make_unique<GpuRecorder<FakeClock, 8>>();
  REQUIRE(open(direct()));
  REQUIRE(timer.attach(*recorder, "direct"));
  recorder->start({.warmup_frames = 1});
  recorder->begin_frame();
  recorder->end_frame();
  recorder->begin_frame();
  const gpu::Frame frame = record_frame();
  fake_d3d12_run();
  recorder->clock().advance_ns(10'000'000);
  recorder->end_frame();
  REQUIRE(timer.collect(frame) == gpu::Collected::ready);
  CHECK(fake.calibrations > 0);
  CHECK(timer.results()[0].start_ns == 2'000'000);  // the second stamp since the calibration
}

TEST_CASE("only a Present that queues an image counts, and only a real error is a failure") {
  struct Swapchain {
    HRESULT Present(UINT /*interval*/, UINT /*flags*/) const { return result; }
    HRESULT Present1(UINT interval, UINT flags, const void* /*parameters*/) const {
      return Present(interval, flags);
    }
    HRESULT result;
  };
  const auto [code, flags, presents, failures] =
      GENERATE(table<std::uint32_t, UINT, std::uint64_t, std::uint64_t>({
          {0, 0, 2, 0},
          {0, 1, 0, 0},           // a test
          {0x087A0001, 0, 0, 0},  // occluded
          {0x887A000A, 8, 0, 0},  // still drawing
          {0x887A0005, 0, 0, 2},  // removed
      }));
  const Swapchain swapchain{static_cast<HRESULT>(code)};
  const auto recorder = std::make_unique<Recorder<FakeClock, 8>>();
  recorder->start({.warmup_frames = 1, .frames = 1});
  while (!recorder->finished()) {
    recorder->begin_frame();
    CHECK(d3d12::timed_present(*recorder, &swapchain, 1, flags) == swapchain.result);
    CHECK(d3d12::timed_present(*recorder, &swapchain, 1, flags, nullptr) == swapchain.result);
    recorder->end_frame();
  }
  CHECK(recorder->row(0).present_calls == presents);
  CHECK(recorder->counters().api_failures == failures);
}

TEST_CASE_METHOD(Scripted, "a null timer takes the same calls, and records nothing") {
  gpu::NullTimer<ID3D12GraphicsCommandList*> none;
  CHECK(none.open(direct()));
  CHECK(none.collect(none.begin_frame(fake.list), d3d12::FenceValue{fake.fence, 1}) ==
        gpu::Collected::none);
  CHECK(none.collect_all(d3d12::FenceValue{fake.fence, 1}, 0));
  CHECK(fake.command_count == 0);
}

}  // namespace
