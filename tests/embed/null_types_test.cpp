// Whatever a host may call on the real types compiles on the null ones, with the same result type.
#include <frameledger/flight_file.hpp>
#include <frameledger/gpu/spans.hpp>
#include <frameledger/hud.hpp>
#include <frameledger/live.hpp>
#include <frameledger/scopes.hpp>
#include <frameledger/stream.hpp>
#include <frameledger/vulkan/log.hpp>

#include "support/catch.hpp"

using namespace frameledger;

namespace {

using Real = GpuRecorder<DefaultClock, 16, Scopes<>, Flight<8>, Live<>>;

template <class Recorder>
struct Parts {
  Recorder& recorder;
  Stream<Recorder>& stream;
  vulkan::Hooks<Recorder>& hooks;
};

struct Table {
  PFN_vkQueueSubmit vkQueueSubmit;
};
Table table;
PFN_vkVoidFunction function;
char hud[hud_buffer_size];
const auto ignore = [](const auto& /*anything*/) {};

#define TYPE_FOR(Recorder, ...) \
  std::remove_cvref_t<decltype( \
      [](auto& of) { return __VA_ARGS__; }(std::declval<Parts<Recorder>&>()))>
#define SAME(...) \
  static_assert(std::is_same_v<TYPE_FOR(Real, __VA_ARGS__), TYPE_FOR(NullRecorder, __VA_ARGS__)>)

SAME(of.recorder.start({.seconds = 1}));
SAME(of.recorder.stop());
SAME(of.recorder.running());
SAME(of.recorder.capturing());
SAME(of.recorder.finished());
SAME(of.recorder.start_result());
SAME(of.recorder.request());
SAME(of.recorder.warmup_remaining());
SAME(of.recorder.counters());
SAME(of.recorder.row_count());
SAME(of.recorder.row(0).cpu_work_ns());
SAME(of.recorder.capacity);
SAME(of.recorder.for_each_window(ignore));
SAME(of.recorder.begin_frame());
SAME(of.recorder.end_frame());
SAME(of.recorder.begin_nested_frame());
SAME(of.recorder.end_nested_frame());
SAME(of.recorder.begin_frame_at_call());
SAME(of.recorder.end_frame_at_call());
SAME(of.recorder.adopt_frame());
SAME(of.recorder.owns_frame());
SAME(of.recorder.in_frame());
SAME(of.recorder.begin_texture());
SAME(of.recorder.end_texture());
SAME(of.recorder.begin_sleep());
SAME(of.recorder.end_sleep());
SAME(of.recorder.timed(Call::wait, ignore, 1));
SAME(of.recorder.end_call(of.recorder.begin_call(Call::wait), {}));
SAME(of.recorder.add_scope("a"));
SAME(of.recorder.count(of.recorder.add_counter("a"), 2));
SAME(of.recorder.columns_refused());
SAME(of.recorder.arm_flight({.threshold_ms = 1}));
SAME(of.recorder.trigger_flight());
SAME(of.recorder.flight_frozen());
SAME(of.recorder.release_flight());
SAME(of.recorder.missed_triggers());
SAME(of.recorder.freeze_waiting(of.recorder));
SAME(of.recorder.recent_frames().p99_ns());
SAME(of.recorder.recent_frames().intervals_ns());
SAME(of.recorder.last_window());
SAME(end_scope(of.recorder, begin_scope(of.recorder, {})));
SAME(hud_text(hud, LivePassView(of.recorder)));
SAME(write_capture("a", of.recorder, {.build = "b"}));
SAME(render_capture(ignore, of.recorder));
SAME(save_flight("a", of.recorder));
SAME(of.stream.start("a", {.seconds = 1}, {.build = "b"}));
SAME(of.stream.open("a", EarlierPartial::refuse));
SAME(of.stream.describe({}));
SAME(of.stream.note("a", "b"));
SAME(of.stream.drain());
SAME(of.stream.close());
SAME(of.stream.finish());
SAME(of.stream.rows_written());
SAME(of.stream.path());
SAME(of.hooks.status());
SAME(of.hooks.hook(table));
SAME(of.hooks.hook("a", &function));
SAME(of.hooks.refresh());
SAME(of.hooks.wrap("a", function));
SAME(of.hooks.unwrap(function));
SAME(of.hooks.wrap_loader(nullptr));
SAME(of.hooks.lookups_refused());
SAME(of.hooks.observe({}));
SAME(of.hooks.reset());

}  // namespace

TEST_CASE("a loop that waits for the null recorder to finish ends") {
  NullRecorder recorder;
  Stream stream(recorder);
  CHECK_FALSE(recorder.finished());
  CHECK((GENERATE(false, true) ? recorder.start({.seconds = 10}) : stream.start("never.tsv")));
  CHECK(recorder.finished());
  CHECK(stream.finish());
  CHECK(write_capture("never.tsv", recorder));
  CHECK_FALSE(std::filesystem::exists("never.tsv"));
}
