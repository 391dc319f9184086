// Work, waits, sleep and what is not known: one account, which every figure reads.
#include "analysis/budget.hpp"
#include "said.hpp"

using namespace frameledger::analysis;

namespace {

/// Under the layer, capped at 30 fps.
CaptureText capped(double work_ms) {
  return CaptureText{{TestThread{work_ms / 33.333}.note()}}.add({.outside = 33.233, .present = 0.1},
                                                                300);
}

/// The thread works for 1 ms, and is blocked for about 12 on something that the layer cannot see.
CaptureText blocked(double asleep = 0) {
  CaptureText text{{TestThread{.running = 1.0 / 13, .asleep = asleep}.note()}};
  Jitter jitter;
  for (int i = 0; i < 400; ++i)
    text.add({.outside = 12.9 + 0.3 * jitter(), .present = 0.1, .gpu = 1});
  return text;
}

}  // namespace

TEST_CASE("a limiter's sleep is in no figure of CPU work") {
  const Said said(capped(2));
  CHECK(said.limit() == "pacing");
  for (const char* figure : {"/cpu_work/mean_ms", "/cpu_work/p99_ms", "/verdict/cpu_work_ms",
                             "/windows/0/cpu_work_ms", "/account/work_ms"}) {
    CHECK(said.at(figure) == Approx(2).epsilon(0.001));
  }
  CHECK(said.at("/account/sleep_ms") == Approx(31.233).epsilon(0.001));
  CHECK(Said(capped(28)).at("/cpu_work/mean_ms") == Approx(28).epsilon(0.001));

  const Capture capture = capped(2).read();
  const Summary summary = summarize(capture);
  CHECK(outcome_of(check_budgets(summary, {parse_budget("cpu_work:mean=8")})) == Gate::passed);
  const Comparison more = compare(Runs(capture), Runs(capped(12).read()), 5);
  CHECK(more.gate == Gate::tripped);
  CHECK(more.cause.value().name() == "cpu_work");
}

TEST_CASE("a long frame has the work that its thread sample has over the others") {
  const auto longest_work_ms = [](bool stall_runs) {
    CaptureText text;
    text.add({.outside = 20}, 250).frames[110].outside += 80;
    for (int first = 0; first < 250; first += 25) {
      const double extra = first == 100 ? 80 : 0;
      const double running = (50 + (stall_runs ? extra : 0)) / (500 + extra);
      text.notes.push_back(
          TestThread{.running = running, .first_frame = first, .frames = 25}.note());
    }
    const Said said(text);
    CHECK(said.at("/cpu_work/p50_ms") == Approx(2).epsilon(0.01));
    return said.at("/cpu_work/max_ms");
  };
  CHECK(longest_work_ms(true) == Approx(82).epsilon(0.01));
  CHECK(longest_work_ms(false) == Approx(2).epsilon(0.01));
}

TEST_CASE("a blocked thread is asleep only on evidence") {
  const Said unseen(blocked());
  CHECK(unseen.limit() == "unknown");
  CHECK(unseen.at("/account/unknown_ms") == Approx(11.9).epsilon(0.01));
  CHECK(unseen.at("/account/sleep_ms") == 0);
  CHECK(unseen.at("/cpu_work/mean_ms") == Approx(1).epsilon(0.01));
  CHECK_THAT(unseen.text, !contains("sleeps"));
  CHECK_THAT(Said(blocked(0.9)).reason(), contains("The program sleeps for 11.9"));

  // Woken late now and then, but by a timer that does not drift.
  CaptureText timed = blocked();
  Jitter jitter;
  double late = 0;
  for (TestFrame& frame : timed.frames) {
    const double before = std::exchange(late, 0.3 * jitter());
    frame.outside = 12.9 + late - before;
  }
  CHECK(Said(timed).limit() == "pacing");
  CHECK_THAT(Said(timed).reason(), contains("keep to a timer") && !contains("program"));
}

TEST_CASE("time between polls is neither work nor sleep without evidence") {
  const TestFrame polling{.prepare = 12, .submit = 0.1, .more = {{"between_polls", 11}}};
  CHECK_THAT(Said(CaptureText().add(polling, 99)).reason(), contains("between polls"));
  TestFrame with_gpu = polling;
  with_gpu.gpu = 11.7;
  CHECK(Said(CaptureText().add(with_gpu, 99)).limit() == "gpu");
  const Said napping(CaptureText{{TestThread{0.1}.note()}}.add(with_gpu, 99));
  CHECK(napping.at("/account/wait_ms") == Approx(10.89));
}

TEST_CASE("calls that stop being timed are pointed out, with the frame") {
  const TestFrame hooked{.prepare = 3, .submit = 0.1, .wait = 13, .gpu = 16};
  const TestFrame reloaded{.prepare = 16.1, .presents = 0, .gpu = 16};
  const CaptureText text = CaptureText().add(hooked, 30).add(reloaded, 570);
  const Said said(text);
  CHECK(said.limit() == "unknown");
  CHECK_THAT(said.text, contains("stopped being timed from frame 30 on") && contains("refresh()"));
  CHECK_THAT(Said(CaptureText(text).add(hooked, 9)).text, contains("from frame 30 to 599"));
  CHECK(Said(CaptureText().add(hooked, 300).add(reloaded, 5)).json.at("warnings").empty());
  CHECK(compare(Runs(CaptureText().add(hooked, 600).read()), Runs(text.read()), 5).gate ==
        Gate::cannot_tell);
}

TEST_CASE("a CPU verdict names the busy thread") {
  const auto reason = [](const char* process, double runnable) {
    const TestThread thread{.running = 0.95 - runnable, .runnable = runnable, .name = "wined3d_cs"};
    return Said(CaptureText{{process, thread.note()}}.add({.outside = 15, .present = 1}, 99))
        .reason();
  };
  CHECK_THAT(reason("process: pid=3 name=game.exe", 0),
             contains("'wined3d_cs'") && contains("not the program's main thread") &&
                 !contains("free core"));
  CHECK_THAT(reason("process: pid=7 name=game", 0.5),
             contains("free core for 53%") && !contains("main thread"));
}

TEST_CASE("the account adds up, and no figure contradicts its verdict") {
  Jitter jitter(5);
  const auto some_ms = [&jitter] { return std::max(0.0, 12 * jitter()); };
  for (int trial = 0; trial < 400; ++trial) {
    CaptureText text{{trial % 2 == 0 ? "present_mode: fifo" : "refresh_hz: 60"}};
    if (trial % 3 == 0) text.notes.push_back(TestThread{std::abs(jitter())}.note());
    if (trial % 9 == 0)
      text.notes.push_back(TestThread{.running = 0.9, .presenting = false}.note());
    TestFrame frame{some_ms(), 0, 0.1 + some_ms(), 0, some_ms() / 2, some_ms(), some_ms()};
    frame.gpu = 2 * some_ms() + 0.1;
    const Capture capture = text.add(frame, 40).read();
    const Account& account = capture.account;
    REQUIRE(account.work_ns[7] + account.wait_ns[7] + cell_or_zero(&account.sleep_ns, 7) +
                cell_or_zero(&account.unknown_ns, 7) ==
            capture.interval_ns()[7]);
    const Verdict verdict = summarize(capture).verdict;
    INFO(verdict.reason);
    if (!verdict.cpu_headroom_ns || !verdict.gpu_headroom_ns) continue;
    if (verdict.limited_by == Limit::cpu)
      REQUIRE(verdict.cpu_headroom_ns <= verdict.gpu_headroom_ns);
    if (verdict.limited_by == Limit::gpu)
      REQUIRE(verdict.gpu_headroom_ns <= verdict.cpu_headroom_ns);
  }
}

TEST_CASE("a close call says so") {
  const auto said = [](double work, double gpu) {
    return Said(CaptureText().add({.prepare = work, .present = 17.1 - work, .gpu = gpu}, 200));
  };
  CHECK(said(8.6, 10.7).limit() == "gpu");
  CHECK_THAT(said(8.6, 10.7).reason(), contains("close call"));
  CHECK(said(10.7, 8.6).limit() == "cpu");
  CHECK(said(10.7, 8.6).json["verdict"]["close_call"] == true);
  CHECK_THAT(said(3, 14).reason(), !contains("close call"));
}

TEST_CASE("a hidden window is named as a stretch, and the figures are given without it too") {
  const TestFrame shown{.prepare = 2, .present = 14.667, .gpu = 3};
  const std::size_t hidden = GENERATE(6U, 10U, 60U);
  const Said said(CaptureText{{"present_mode: fifo"}}
                      .add(shown, 600)
                      .add({.prepare = 2, .present = 998, .gpu = 3}, hidden)
                      .add(shown, 600));
  CHECK(said.limit() == "display");
  CHECK(said.json["verdict"]["changes"].empty());
  CHECK(said.at("/slow_stretches/0/first_frame") == 600);
  CHECK(said.at("/slow_stretches/0/frames") == hidden);
  CHECK(said.at("/without_slow_stretches/fps") == Approx(60).epsilon(1e-4));
  CHECK_THAT(said.text, contains("A slow stretch: frames 600 to ") &&
                            contains("window is hidden") &&
                            contains("That slow stretch takes the frame rate from 60.00 to ") &&
                            !contains("None"));
  CHECK_THAT(Said(CaptureText().add(shown, 600).add({.prepare = 200, .present = 1}, 20)).text,
             contains("what grew is prepare") && !contains("hidden"));
  CHECK(Said(CaptureText().add(shown, 600)).json["slow_stretches"].empty());
}

TEST_CASE("a window that is hidden for most frames is still a stretch") {
  const Said said(CaptureText{{"present_mode: fifo"}}
                      .add({.prepare = 2, .present = 14.667, .gpu = 3}, 60)
                      .add({.prepare = 2, .present = 998, .gpu = 3}, 70));
  CHECK(said.at("/slow_stretches/0/frames") == 70);
  CHECK(said.at("/without_slow_stretches/fps") == Approx(60).epsilon(1e-4));
  CHECK_THAT(said.reason(), !contains("at 1000"));
}

TEST_CASE("frequent stalls do not hide the limit of the other frames") {
  CaptureText text;
  for (int i = 0; i < 40; ++i) {
    text.add({.prepare = 1, .wait = 4, .more = {{"thread_cpu", 1}}, .gpu = 4.9}, 14)
        .add({.prepare = 150, .more = {{"thread_cpu", 1}}, .gpu = 4.9});
  }
  CHECK(Said(text).limit() == "gpu");
}

TEST_CASE("where rare stalls take much of the time, the verdict has the other frames' figures") {
  CaptureText text;
  for (int i = 0; i < 10; ++i) {
    text.add({.prepare = 1, .wait = 7, .gpu = 7.9}, 19).add({.prepare = 150, .gpu = 7.9});
  }
  const Said said(text);
  CHECK(said.limit() == "gpu");
  CHECK(said.at("/verdict/interval_ms") == Approx(8));
  CHECK(said.at("/verdict/gpu_headroom_ms") == Approx(0.1));
}

TEST_CASE("the verdict shows time that is not known, and does not call it headroom") {
  const auto running_for = [](double share) {
    Jitter jitter;
    CaptureText text{{TestThread{.running = share}.note()}};
    for (int row = 0; row < 600; ++row) text.add({.prepare = 7 + 2 * jitter()});
    return Said(text);
  };
  const Said held_up = running_for(0.65);
  CHECK(held_up.limit() == "cpu");
  CHECK_THAT(held_up.reason(), contains("more, the frame's thread is blocked or waits for a"));
  CHECK_FALSE(held_up.has("/verdict/cpu_headroom_ms"));
  CHECK(running_for(1).has("/verdict/cpu_headroom_ms"));
}
