// Hooking and unhooking tables.
#include <memory>

#include "host.hpp"

namespace {

struct OtherTag {};

}  // namespace

TEST_CASE_METHOD(Host, "a table may have any spelling, and only some members") {
  struct {
    PFN_vkQueueSubmit fp_vkQueueSubmit = Table{}.vkQueueSubmit;
  } bootstrap;
  struct {
    int other_member = 0;
    PFN_vkQueueSubmit QueueSubmit = Table{}.vkQueueSubmit;
  } bare;
  const auto first = instrument(bootstrap, recorder);
  const auto second = instrument<OtherTag>(bare, recorder);
  CHECK(charged(bootstrap.fp_vkQueueSubmit) == call_ns);
  CHECK(charged(bare.QueueSubmit) == call_ns);
}

TEST_CASE_METHOD(Host, "null stays null, and other names are left alone") {
  table.vkQueueSubmit2 = nullptr;
  auto hooks = instrument(table, recorder);
  CHECK(table.vkQueueSubmit2 == nullptr);
  CHECK(hooks.wrap("vkQueueSubmit", PFN_vkQueueSubmit{}) == nullptr);
  CHECK(hooks.wrap_loader(nullptr) == nullptr);
  CHECK(hooks.wrap("vkCmdDraw", Table{}.vkQueueSubmit) == Table{}.vkQueueSubmit);
  CHECK(hooks.wrap(nullptr, Table{}.vkQueueSubmit) == Table{}.vkQueueSubmit);
  CHECK(!hooks.hook("vkCmdDraw", &table.vkQueueSubmit));
  CHECK(!hooks.hook("vkQueueSubmit", static_cast<PFN_vkQueueSubmit*>(nullptr)));
  CHECK(table.vkGetDeviceProcAddr == Table{}.vkGetDeviceProcAddr);
  CHECK(charged(table.vkQueueSubmit) == call_ns);
  hooks.reset();
  CHECK(table.vkQueueSubmit2 == nullptr);
}

TEST_CASE_METHOD(Host, "a tag refuses a second table until it is free") {
  Script<1>::Table second;
  auto hooks = instrument(table, recorder);
  {
    const auto refused = instrument(second, recorder);
    CHECK(!refused);
    CHECK(refused.status().error == Error::tag_in_use);
    CHECK(refused.wrap("vkQueueSubmit", second.vkQueueSubmit) == second.vkQueueSubmit);
  }
  CHECK(!hooks.hook(second));
  CHECK(!hooks.hook("vkQueueSubmit", &second.vkQueueSubmit));
  CHECK((second == Script<1>::Table{}));
  CHECK(charged(table.vkQueueSubmit) == call_ns);

  hooks.reset();
  CHECK((table == Table{}));
  CHECK(instrument(second, recorder));
}

TEST_CASE_METHOD(Host, "a table that is refused is not hooked in part") {
  auto hooks = vulkan::attach(recorder);
  PFN_vkAllocateMemory allocate = table.vkAllocateMemory;
  REQUIRE(hooks.hook("vkAllocateMemory", &allocate));
  CHECK(!hooks.hook(table));
  CHECK((table == Table{}));
  hooks.reset();
}

TEST_CASE_METHOD(Host, "assigning new hooks hands the tag to the new table") {
  Table second;
  auto hooks = instrument(table, recorder);
  hooks = instrument(second, recorder);
  CHECK(hooks);
  CHECK((table == Table{}));
  CHECK(charged(second.vkQueueSubmit) == call_ns);

  auto moved = std::move(hooks);
  hooks = {};
  CHECK(charged(second.vkQueueSubmit) == call_ns);
  moved = {};
  CHECK((second == Table{}));
}

TEST_CASE_METHOD(Host, "wrapping twice counts each call once") {
  auto hooks = instrument(table, recorder);
  vulkan::Hooks<TestRecorder, OtherTag> above;
  SECTION("with the same hooks") { CHECK(hooks.hook(table)); }
  SECTION("with the same tag") { CHECK(!instrument(table, recorder)); }
  SECTION("by name") {
    table.vkQueuePresentKHR = hooks.wrap("vkQueuePresentKHR", table.vkQueuePresentKHR);
  }
  SECTION("with another tag") { above = instrument<OtherTag>(table, recorder); }
  hooks.refresh();
  above.refresh();

  for (int frame = 0; frame < 100; ++frame) {
    const Row row = frame_of(recorder, [&] { call_with_zeros(table.vkQueuePresentKHR); });
    REQUIRE(row.present_calls == 1);
    REQUIRE(row.present_ns == call_ns);
  }
  CHECK(recorder.row_count() == 100);
  CHECK(Driver::calls == 100);
  Driver::result = VK_ERROR_DEVICE_LOST;
  charged(table.vkQueueSubmit);
  CHECK(recorder.counters().api_failures == 1);
}

TEST_CASE_METHOD(Host, "two recorders share a table, and unhook in either order") {
  TestRecorder other;
  start_anchored(other);
  auto below = instrument(table, recorder);
  auto above = instrument<OtherTag>(table, other);
  const auto present = [&] { call_with_zeros(table.vkQueuePresentKHR); };
  CHECK(frame_of(other, [&] {
          CHECK(frame_of(recorder, present).present_calls == 1);
        }).present_calls == 1);

  if (GENERATE(false, true)) {
    below.reset();
    CHECK(frame_of(other, present).present_calls == 1);
  } else {
    above.reset();
    CHECK(frame_of(recorder, present).present_calls == 1);
  }
  above.reset();
  below.reset();
  CHECK((table == Table{}));
}

TEST_CASE_METHOD(Host, "thunks keep forwarding when the recorder or the hooks are gone") {
  auto short_lived = std::make_unique<TestRecorder>();
  start_anchored(*short_lived);
  auto hooks = instrument(table, *short_lived);
  const Table copy = table;
  if (GENERATE(false, true)) {
    short_lived.reset();
    hooks.refresh();
  } else {
    hooks.reset();
  }
  call_with_zeros(copy.vkQueueSubmit);
  hooks.reset();
  short_lived.reset();
  call_with_zeros(copy.vkQueueSubmit);
  CHECK(Driver::calls == 2);
  CHECK((table == Table{}));
}

TEST_CASE_METHOD(Host, "a reload is wrapped again, and is not undone by unhooking") {
  using Reloaded = Script<1>;
  Reloaded::begin(&recorder.clock());
  auto hooks = instrument(table, recorder);
  table.vkQueueSubmit = Reloaded::Table{}.vkQueueSubmit;
  if (GENERATE(false, true)) {
    hooks.refresh();
    CHECK(charged(table.vkQueueSubmit) == call_ns);
    CHECK(Reloaded::calls == 1);
  }
  hooks.reset();
  CHECK(table.vkQueueSubmit == Reloaded::Table{}.vkQueueSubmit);
}
