// The conformance suite on a D3D12 driver, and what only D3D12 has.
#include "d3d12/gpu.hpp"
#include "frameledger/d3d12/timestamps.hpp"

namespace d3d12 = frameledger::d3d12;

class Rig {
 public:
  using Timer = d3d12::Timer<8>;
  /// A direct queue and a compute queue.
  static constexpr int variants = 2;
  static constexpr int copy_queue = 2;
  static constexpr D3D12_COMMAND_LIST_TYPE types[] = {D3D12_COMMAND_LIST_TYPE_DIRECT,
                                                      D3D12_COMMAND_LIST_TYPE_COMPUTE,
                                                      D3D12_COMMAND_LIST_TYPE_COPY};

  explicit Rig(int variant) : gpu(types[variant]) {}

  d3d12::QueryHeap device() const { return {gpu.queue.get(), gpu.type}; }

  ID3D12GraphicsCommandList* begin() {
    slot_ = (slot_ + 1) % gpu.frames_in_flight;
    gpu.wait(signals_[slot_]);
    return list_ = gpu.begin(slot_);
  }
  void work(ID3D12GraphicsCommandList* list, int units) const { gpu.work(list, units); }

  d3d12::FenceValue submit() {
    throw_away();
    return submit_again();
  }
  d3d12::FenceValue submit_again() {
    gpu.execute(list_);
    return {gpu.fence.get(), signals_[slot_] = gpu.signal()};
  }
  void throw_away() const { example::d3d12::check(list_->Close(), "close a command list"); }
  void wait() const { gpu.wait(gpu.last_signal); }

  example::d3d12::Gpu gpu;

 private:
  ID3D12GraphicsCommandList* list_ = nullptr;
  std::uint32_t slot_ = 0;
  std::uint64_t signals_[example::d3d12::Gpu::frames_in_flight] = {};
};

#include "conformance/suite.hpp"

namespace conformance {

TEST_CASE("a frame is not read before the fence reaches its value") {
  Session session(0);
  const gpu::Frame frame = session.begin_frame();
  session.pass("pass");
  const d3d12::FenceValue next{session.rig.gpu.fence.get(), session.submit_frame().value + 1};
  session.rig.wait();
  CHECK(session.timer.collect(frame, next) == gpu::Collected::pending);
  CHECK(session.timer.collect_all(next, 1'000'000).error == Error::timeout);
  CHECK(session.timer.results().empty());

  session.rig.gpu.wait(session.rig.gpu.signal());
  CHECK(session.timer.collect(frame, next) == gpu::Collected::ready);
}

TEST_CASE("a list that is recorded once gives new stamps each time that it runs") {
  Session session(0);
  const auto reusable = session.timer.begin_reusable_frame(session.commands = session.rig.begin());
  session.pass("pass");
  session.timer.end_frame(session.commands);
  session.rig.throw_away();
  std::int64_t ended_ns = -1;
  for (int run = 0; run < 5; ++run) {
    const gpu::Frame frame = session.timer.replay(reusable);
    CHECK(session.timer.collect(frame) == gpu::Collected::pending);
    REQUIRE(session.timer.collect_all(session.rig.submit_again(), patience_ns));
    REQUIRE(session.timer.results_frame().number == frame.number);
    CHECK(session.timer.results()[0].start_ns > ended_ns);
    ended_ns = session.timer.results()[0].end_ns;
  }
}

// vkd3d says that copy queues have timestamps, and then refuses their type of heap.
TEST_CASE("a copy queue is timed, or else refused with a reason") {
  Rig rig(Rig::copy_queue);
  Rig::Timer timer;
  if (const frameledger::Result opened = timer.open(rig.device()); !opened) {
    WARN("this driver cannot time a copy queue: " << opened.message());
    CHECK((opened.error == Error::no_timestamps || opened.error == Error::device_failed));
    CHECK_FALSE(timer.enabled());
    return;
  }
  ID3D12GraphicsCommandList* list = rig.begin();
  timer.begin_frame(list);
  rig.work(list, 1);
  timer.end_frame(list);
  REQUIRE(timer.collect_all(rig.submit(), patience_ns));
  CHECK(timer.results().frame().value().duration_ns() > 0);
}

}  // namespace conformance
