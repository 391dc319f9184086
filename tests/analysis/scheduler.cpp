// When a hitch is the scheduler's.
#include "analysis/hitches.hpp"
#include "analysis/threads.hpp"
#include "capture_text.hpp"
#include "support/catch.hpp"

using namespace frameledger::analysis;

namespace {

/// Milliseconds of one frame. `blocked` is outside the timed waits, and `waited` inside them.
struct Split {
  double running = 0;
  double runnable = 0;
  double blocked = 0;
  double waited = 0;
  bool queued_in_wait = false;

  TestFrame frame() const {
    const double in_wait = queued_in_wait ? runnable : 0;
    return {.prepare = running + runnable - in_wait + blocked, .wait = waited + in_wait};
  }
};

CaptureText with_hitch(const Split& usual, const Split& slow) {
  const double wall = slow.running + slow.runnable + slow.blocked + slow.waited;
  const std::string note = fmt::format(
      "thread_slow: frame=50 first_frame=50 frames=1 wall_ns={:.0f} cpu_ns={:.0f} queued_ns={:.0f} "
      "major_faults=2 usual_cpu_ns={:.0f} usual_queued_ns={:.0f} presenting=1 tid=7 name=main",
      wall * 1e6, slow.running * 1e6, slow.runnable * 1e6, usual.running * 1e6,
      usual.runnable * 1e6);
  return CaptureText{.notes = {note}}
      .add(usual.frame(), 50)
      .add(slow.frame())
      .add(usual.frame(), 50);
}

bool is_schedulers(const Split& usual, const Split& slow) {
  const Capture capture = with_hitch(usual, slow).read();
  const std::optional<Cause> cause = find_hitches(capture).at(0).cause;
  return cause && cause->kind == Cause::Kind::scheduler;
}

}  // namespace

TEST_CASE("a frame that was only kept from running is the scheduler's") {
  CHECK(is_schedulers({5}, {5.5, 30}));
  CHECK(is_schedulers({5, 10}, {5, 60}));
  CHECK(is_schedulers({4, 0, 0, 12.7}, {4, 14, 0, 15.4}));   // and then missed a refresh
  CHECK(is_schedulers({2, 0, 0, 2}, {2, 30, 0, 20, true}));  // as were the driver's threads
}

TEST_CASE("a frame that ran or blocked by itself is not, however long it also queued") {
  CHECK_FALSE(is_schedulers({5, 15}, {25, 75}));
  CHECK_FALSE(is_schedulers({5}, {15, 900}));
  CHECK_FALSE(is_schedulers({5, 15}, {5, 40, 12}));
  CHECK_FALSE(is_schedulers({5, 15}, {5, 18, 0, 60}));
}

TEST_CASE("a hitch keeps its threads within a range") {
  const Capture capture = read_text(with_hitch({5}, {6, 30, 4}).text(), {.range = {"0.1", ""}});
  const ThreadTime own = threads_in(capture, 30).at(0);
  CHECK(own.running_ns == 6e6);
  CHECK(own.runnable_ns == 30e6);
  CHECK(own.blocked_ns() == 4e6);
  CHECK(own.major_faults == 2);
}
