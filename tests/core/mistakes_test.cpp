// A host's mistake or a failed call spoils one frame at most, and the capture names it.
#include "frameledger/flight_file.hpp"
#include "frameledger/scopes.hpp"
#include "frameledger/stream.hpp"
#include "scripted_host.hpp"
#include "support/files.hpp"

namespace {

using Scoped = Recorder<FakeClock, 32, Scopes<2>, Flight<4>>;

struct Host : ScriptedHost<Scoped> {
  std::string text() {
    recorder.stop();
    std::string all;
    REQUIRE(render_capture([&](std::string_view piece) { all += piece; }, recorder));
    return all;
  }

  void fail(Call kind, const Failure& failure) {
    frame_of([&] { recorder.end_call(recorder.begin_call(kind), {false, true, false, failure}); });
  }
};

}  // namespace

TEST_CASE_METHOD(Host, "a skipped end of a mark spoils only its own frame") {
  const std::string skipped = GENERATE("texture", "sleep");
  start();
  for (int frame = 0; frame < 6; ++frame) {
    spend(1);
    recorder.begin_texture();
    spend(20);
    if (frame != 2 || skipped != "texture") recorder.end_texture();
    frame_of([&] {
      spend(300);
      recorder.begin_sleep();
      spend(4000);
      if (frame != 2 || skipped != "sleep") recorder.end_sleep();
      call(Call::wait, 50'000);
    });
    if (frame == 2) continue;
    CAPTURE(frame);
    CHECK(last_row().texture_ns == 20);
    CHECK(last_row().sleep_ns == 4000);
    CHECK(last_row().wait_ns == 50'000);
  }
  CHECK_THAT(text(), contains("# warning: begin_" + skipped + "() had no end_" + skipped + "()") &&
                         !contains("times)"));
}

TEST_CASE_METHOD(Host, "a mark that ends in the next frame is no mistake") {
  start();
  frame_of([&] { recorder.begin_sleep(); });
  recorder.end_sleep();
  frames(3, 1);
  CHECK_THAT(text(), !contains("warning"));
}

TEST_CASE_METHOD(Host, "a skipped end of another thread's texture mark hides nothing later") {
  start();
  const auto next_frame = [&] { on_another_thread([&] { frame(1); }); };
  next_frame();
  recorder.begin_texture();
  next_frame();
  next_frame();
  call(Call::submit, 7);
  recorder.begin_texture();
  spend(30);
  recorder.end_texture();
  next_frame();
  CHECK(last_row().other_submit_ns == 7);
  CHECK(last_row().other_texture_ns == 30);
  CHECK_THAT(text(), contains("# warning: begin_texture() had no end_texture()"));
}

TEST_CASE_METHOD(Host, "a scope that ends on another thread, or never, leaves later ones right") {
  const ScopeId load = recorder.add_scope("load");
  const bool ends = GENERATE(false, true);
  start();
  frame_of([&] {
    const OpenScope open = begin_scope(recorder, load);
    spend(5);
    if (ends) on_another_thread([&] { end_scope(recorder, open); });
  });
  CHECK(last_row().named[0] == (ends ? 5 : 0));
  frame_of([&] {
    const CpuScope scope(recorder, load);
    spend(70);
  });
  CHECK(last_row().named[0] == 70);
  if (ends) CHECK_THAT(text(), contains("# warning: the CPU scope 'load' ended on another thread"));
}

TEST_CASE_METHOD(Host, "names that find no column are named, with the room that they need") {
  for (const char* name : {"a", "b", "audio", "audio"}) recorder.add_scope(name);
  recorder.add_counter("draws\n");
  start();
  frame(1);
  CHECK_THAT(text(),
             contains("# warning: no column was left for the CPU scope 'audio', the counter "
                      "'draws\\n': raise Scopes<2>, or FRAMELEDGER_COLUMNS in C, to 4\n"));
}

TEST_CASE_METHOD(Host,
                 "only a call that fails its frame is an API failure, and the first is named") {
  start();
  fail(Call::allocate, {.code = -2, .code_name = "NO_MEMORY", .function = "allocate"});
  fail(Call::allocate, {.code = -2, .code_name = "NO_MEMORY", .function = "allocate"});
  fail(Call::pipeline, {.code = -7});
  fail(Call::present, {.reach = Failure::Reach::call, .code = -8});
  const std::string warning =
      "# warning: allocate returned NO_MEMORY (2 times); the creation of a pipeline returned -7; "
      "a present returned -8\n";
  SECTION("with none") {
    CHECK_THAT(text(), contains(warning) && contains("api_failures=0") && !contains("failure:"));
  }
  SECTION("with two") {
    fail(Call::allocate, {.reach = Failure::Reach::device, .code = -4});
    fail(Call::submit, {.code = -1});
    CHECK_THAT(text(), contains(warning) && contains("api_failures=2") &&
                           contains("# api_failure: an allocation returned -4\n"));
  }
  SECTION("and the next capture has none of them") {
    start();
    frame(1);
    CHECK_THAT(text(), !contains("returned"));
  }
}

TEST_CASE_METHOD(Host, "a stream keeps the recorder's warnings beside the host's") {
  const ScratchFolder folder;
  const auto stream = std::make_unique<Stream<Scoped>>(recorder);
  REQUIRE(stream->start(folder / "a.tsv", {.warmup_frames = 0}));
  stream->note("warning", "hot");
  frame(1);
  fail(Call::allocate, {.code = -2});
  fail(Call::submit, {.code = -4});
  REQUIRE(stream->finish());
  CHECK_THAT(read_file(folder / "a.tsv"),
             contains("# warning: an allocation returned -2; hot\ngpu timing") &&
                 contains("# api_failure: a submit returned -4\n"));
}

TEST_CASE_METHOD(Host, "a hitch names only the failures among its own frames") {
  const ScratchFolder folder;
  REQUIRE(recorder.arm_flight({.threshold_ms = 5, .frames_after = 0}));
  start();
  fail(Call::submit, {.code = -1});
  fail(Call::allocate, {.code = -2});
  frames(10, 1);
  fail(Call::present, {.code = -3});
  frame(10 * ms);
  REQUIRE(save_flight(folder / "hitch.tsv", recorder));
  CHECK_THAT(read_file(folder / "hitch.tsv"),
             contains("# api_failure: a present returned -3\n") && !contains("warning"));
}

TEST_CASE_METHOD(Host, "a stream that cannot start ends the host's loop, and says why again") {
  const ScratchFolder folder;
  const auto stream = std::make_unique<Stream<Scoped>>(recorder);
  const auto [file, seconds, error] = GENERATE(table<std::string, double, Error>(
      {{"no/such.tsv", 1, Error::cannot_open}, {"a.tsv", 0, Error::bad_seconds}}));
  CHECK(stream->start(folder / file, {.seconds = seconds}).error == error);
  CHECK(recorder.finished());
  CHECK_FALSE(stream->drain());
  CHECK(stream->finish().error == error);
}
