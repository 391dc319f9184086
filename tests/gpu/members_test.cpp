// The timer's members, each by itself.
#include <algorithm>
#include <deque>
#include <memory>
#include <random>
#include <vector>

#include "frameledger/detail/gpu/block_ring.hpp"
#include "frameledger/gpu/pass_recorder.hpp"
#include "frameledger/gpu/publisher.hpp"
#include "support/catch.hpp"
#include "support/fake_driver.hpp"

namespace {

using namespace frameledger;
using namespace frameledger::gpu;

using Passes = PassRecorder<8, 16>;

struct LoggingSink {
  std::string& log;

  void read(const Block<8>& block, const Stamp* /*stamps*/, Extent extent) const {
    log += "read " + std::to_string(block.number) + ":" + std::to_string(extent.length) + " ";
  }
  void give_up(const Block<8>& block) const { log += "lost " + std::to_string(block.number) + " "; }
  void lose_device() const { log += "device lost "; }
};

}  // namespace

TEST_CASE("a pass recorder gives pairs in order, nests passes, and follows the plan") {
  const auto passes = std::make_unique<Passes>();
  Passes::List list;
  passes->begin_frame(list, 3, {.first = 1, .count = 1});
  const std::uint32_t outer = passes->begin(list, "outer", {});
  const std::uint32_t inner = passes->begin(list, "inner", {});
  CHECK(Passes::end(list.records[inner]));
  CHECK_FALSE(Passes::end(list.records[inner]));
  CHECK(passes->begin(list, "inner", {}) == 3);
  CHECK(passes->begin(list, "no room", {}) == 0);
  list.close();
  CHECK(list.count_open() == 2);

  CHECK(list.records[3].parent == outer);
  CHECK(list.records[3].name == list.records[inner].name);
  CHECK(std::pair(list.stamped.first, list.stamped.end) == std::pair(inner, inner + 1));
  CHECK(passes->names()[list.first_without_slot.load()] == "no room");
}

TEST_CASE("the frame's thread starts with the pairs that it used before, up to a quarter") {
  const auto passes = std::make_unique<PassRecorder<64, 16>>();
  PassList<64> list;
  const std::uint32_t used = GENERATE(3U, 30U, 33U);
  passes->begin_frame(list, 64, {});
  for (std::uint32_t pass = 0; pass < used; ++pass) passes->begin(list, "pass", {.parent = 0});

  passes->begin_frame(list, 64, {}, used);
  PairSupply other{};
  REQUIRE(list.refill(other, 1));
  CHECK(other.next == (used == 3 ? 4 : used == 30 ? 17 : 1));
}

TEST_CASE("fixed passes that are declared in an open frame take back what its thread was given") {
  const auto passes = std::make_unique<PassRecorder<64, 16>>();
  PassList<64> list;
  for (int frame = 0; frame < 2; ++frame) {
    passes->begin_frame(list, 64, {}, 1);
    if (frame == 0) passes->begin(list, "labelled", {});
  }
  const std::string_view labels[] = {"shadow", "main"};
  passes->declare(labels);
  passes->reserve_fixed(list);
  CHECK(passes->begin(list, "labelled", {}) == 3);
  CHECK(passes->begin(list, FixedPass{0}, {}) == 1);
}

TEST_CASE("a store that overwrites gives up the oldest frames' passes, whole, and no more") {
  using Store = frameledger::detail::SpanStore<64, 4>;
  std::mt19937 random(GENERATE(range(0U, 10U)));
  const auto store = std::make_unique<Store>();
  std::deque<std::vector<Span>> kept;
  std::size_t kept_spans = 0;
  for (std::uint32_t serial = 0; serial < 200; ++serial) {
    Span pass{};
    pass.serial = serial;
    pass.depth = 1;
    std::vector<Span>& frame = kept.emplace_back(1 + random() % 30, pass);
    if (random() % 4 != 0) frame[0].depth = 0;  // a round has no span of its own
    store->add(frame, WhenFull::overwrite, [](LabelId label) { return label; });
    for (kept_spans += frame.size(); kept_spans > Store::ring_size; kept.pop_front()) {
      kept_spans -= kept.front().size();
    }
    REQUIRE(store->ring.end() - store->ring.begin() == kept_spans);
    REQUIRE(store->ring[store->ring.begin()].serial == kept.front()[0].serial);
  }
}

TEST_CASE("the rotation times a pass that the window keeps missing") {
  Rotation rotation;
  Rotation::LastTimed inside{};
  Rotation::LastTimed outside{};
  std::uint32_t frames = 0;
  do {
    rotation.begin_frame({.first = 5, .count = 1});
    ++frames;
    REQUIRE(rotation.is_due(5, inside));
  } while (!rotation.is_due(0, outside));
  CHECK(frames == Budget::overdue_frames);
}

TEST_CASE("self time equals a count of the nanoseconds that no child covers") {
  std::mt19937 random(GENERATE(range(0U, 50U)));
  std::vector<Span> spans(12);
  struct Child {
    std::uint16_t child;
    std::uint16_t parent;
  };
  std::vector<Child> children;
  for (std::uint16_t at = 0; at < 12; ++at) {
    spans[at].start_ns = static_cast<std::int64_t>(random() % 64);
    spans[at].own_ns = spans[at].duration_ns = random() % 64;
    if (at != 0) children.push_back({at, static_cast<std::uint16_t>(random() % at / 2)});
  }
  const auto for_each_child = [&](auto&& visit) {
    for (const Child each : children) visit(each.child, each.parent);
  };
  SelfTimes<12>().subtract(for_each_child, spans);
  for (std::size_t parent = 0; parent < spans.size(); ++parent) {
    std::uint64_t uncovered = 0;
    for (std::int64_t ns = spans[parent].start_ns; ns < spans[parent].end_ns(); ++ns) {
      uncovered += std::none_of(children.begin(), children.end(), [&](Child each) {
        const Span& child = spans[each.child];
        return each.parent == parent && child.start_ns <= ns && ns < child.end_ns();
      });
    }
    REQUIRE(spans[parent].own_ns == uncovered);
  }
}

TEST_CASE("a publisher decodes stamps that no device has written") {
  const auto passes = std::make_unique<Passes>();
  const auto publisher = std::make_unique<Publisher<8, Passes::Names>>();
  publisher->set_rate({2, 64});
  RecordedFrame<8> frame;
  frame.has_ended = true;
  publisher->begin_run(frame, [] { return std::optional<GpuTime>(); });
  passes->begin_frame(frame.passes, 8, {});
  for (const char* label : {"sound", "backwards"}) {
    Passes::end(frame.passes.records[passes->begin(frame.passes, label, {})]);
  }
  frame.passes.close();
  const Stamp stamps[] = {{100, 1}, {200, 1}, {110, 1}, {130, 1}, {150, 1}, {140, 1}};
  publisher->publish(frame, passes->names(), stamps, {100, 100});

  const std::span<const Span> spans = publisher->last_frame().spans();
  REQUIRE(spans.size() == 2);
  CHECK(std::tuple(spans[0].end_ns(), spans[1].start_ns, spans[1].end_ns()) ==
        std::tuple(200, 20, 60));
  CHECK(publisher->losses(Loss::passes_invalid) == 1);
}

TEST_CASE("a ring tells how each run ended, oldest first") {
  fake::Driver driver;
  BlockRing<vulkan::QueryPool, 8, 2> ring;
  REQUIRE(ring.open(driver.pool(), 8, 2, false));
  std::string log;
  for (std::uint64_t number = 1; number <= 3; ++number) {
    fake::Commands commands(driver);
    REQUIRE(ring.start_recording(commands, FrameKind::live, LoggingSink{log}));
    Block<8>& block = ring.current();
    block.frame.passes.restart(8, 0);
    ring.device().stamp(commands, block.first_slot);
    commands.work(10 * number);
    ring.device().stamp(commands, block.first_slot + 1);
    block.frame.has_ended = true;
    ring.stop_recording();
    if (number != 1) driver.submit(commands);
  }
  CHECK_FALSE(ring.start_recording(nullptr, FrameKind::live, LoggingSink{log}));
  driver.run();
  ring.read_in_order(*ring.find(3), LoggingSink{log});
  ring.read_in_order(*ring.find(2), LoggingSink{log});
  CHECK(log == "read 3:30 lost 1 read 2:20 ");
}
