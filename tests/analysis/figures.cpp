#include <algorithm>
#include <numeric>
#include <random>

#include "analysis/budget.hpp"
#include "analysis/confidence.hpp"
#include "analysis/summary.hpp"
#include "analysis/write/report.hpp"
#include "capture_text.hpp"
#include "full_text.hpp"
#include "json_text.hpp"
#include "support/catch.hpp"

using namespace frameledger::analysis;

TEST_CASE("order statistics agree with sorting") {
  std::mt19937_64 random(7);
  for (unsigned bits = 0; bits < 63; ++bits) {
    Column column;
    std::vector<std::int64_t> sorted;
    for (std::uint64_t count = 1 + random() % (bits % 2 == 0 ? 300 : 3000); count > 0; --count) {
      sorted.push_back(
          static_cast<std::int64_t>((random() >> 1U) >> (63 - bits) >> (random() % 4)));
      column.push_back(sorted.back());
      if (bits % 3 == 0 && random() % 5 == 0) column.push_back(absent);
    }
    std::sort(sorted.begin(), sorted.end());
    const Statistics found = describe(column).value();
    REQUIRE(found.samples == sorted.size());
    REQUIRE(found.p50 == sorted[(sorted.size() + 1) / 2 - 1]);
    REQUIRE(found.p99 == sorted[(99 * sorted.size() + 99) / 100 - 1]);
    REQUIRE(found.max == sorted.back());
    REQUIRE(found.mean * static_cast<double>(sorted.size()) ==
            Approx(std::accumulate(sorted.begin(), sorted.end(), 0.0)).epsilon(1e-12));
  }
}

TEST_CASE("percentiles are exact where one value is far from a crowd") {
  Column column;
  for (std::int64_t i = 0; i < 99'999; ++i) column.push_back(5'000'000 + i * 7919 % 99'999);
  column.push_back(std::int64_t{1} << 50);
  CHECK(describe(column).value().p50 == 5'049'999);
  CHECK(describe(column).value().p99 == 5'098'999);
}

TEST_CASE("percentiles are exact for each short length, and leave out what is below the least") {
  for (std::int64_t count = 1; count <= 300; ++count) {
    Column column;
    column.push_back(0);
    for (std::int64_t i = 0; i < count; ++i) column.push_back(1 + i * 7919 % count);
    const Statistics found = describe(column, 1).value();
    REQUIRE(found.p50 == (count + 1) / 2);
    REQUIRE(found.p99 == (99 * count + 99) / 100);
  }
}

TEST_CASE("Student's t agrees with its tables") {
  CHECK(student_t_above(0.025, 1) == Approx(12.706).epsilon(2e-3));
  CHECK(student_t_above(0.01, 4) == Approx(3.747).epsilon(2e-3));
  CHECK(student_t_above(0.01, 29) == Approx(2.462).epsilon(2e-3));
  CHECK(student_t_above(0.0005, 10) == Approx(4.587).epsilon(2e-3));
  CHECK(student_t_above(0.1, 200) == Approx(1.286).epsilon(2e-3));
  // Thousands of passes share one tail. For two degrees of freedom, t has a closed form.
  CHECK(student_t_above(1e-7, 2) == Approx((1 - 2e-7) / std::sqrt(2e-7 * (1 - 1e-7))));
}

TEST_CASE("the frame rate is frames over seconds, not a mean of rates") {
  const Capture capture = CaptureText().add({.prepare = 1}).add({.prepare = 4}).read();
  CHECK(summarize(capture).fps.value() == Approx(400));
}

TEST_CASE("the lows name their definition, and need enough frames") {
  CaptureText text;
  text.add({.prepare = 10}, 990);
  for (int ms = 20; ms <= 110; ms += 10) text.add({.prepare = 1.0 * ms});
  const Capture capture = text.read();
  const Summary summary = summarize(capture);
  CHECK(summary.fps.value() == Approx(94.787).epsilon(1e-4));
  CHECK(summary.phases.front().statistics.p99 == 10'000'000);
  CHECK(summary.pacing.low_1_percent_fps.value() == Approx(15.385).epsilon(1e-4));
  CHECK(summary.pacing.low_01_percent_fps.value() == Approx(9.091).epsilon(1e-4));
  CHECK_THAT(to_json(summary), contains("mean frame time in ms of the slowest 1%"));

  const Capture few = CaptureText().add({.prepare = 10}, 50).read();
  CHECK_FALSE(summarize(few).pacing.low_01_percent_fps);
  CHECK_THAT(full_text(summarize(few)), contains("too few frames"));
}

TEST_CASE("one frame, or frames of no length, give no infinity") {
  const Capture capture =
      CaptureText().add({.prepare = GENERATE(0.0, 5.0)}, GENERATE(1U, 40U)).read();
  const Summary summary = summarize(capture);
  for (const std::string& text : {full_text(summary), to_html(summary), to_json(summary)}) {
    CHECK_THAT(replaced(text, "font", ""),
               !contains("nan") && !contains("inf") && !contains("null"));
  }
}

TEST_CASE("an even mean does not hide uneven pacing") {
  CaptureText uneven;
  for (int i = 0; i < 100; ++i) uneven.add({.prepare = 8}).add({.prepare = 25.333});
  const Capture bad = uneven.read();
  const Capture good = CaptureText().add({.prepare = 16.667}, 200).read();
  CHECK(summarize(bad).fps.value() == Approx(summarize(good).fps.value()).epsilon(1e-4));
  CHECK(summarize(bad).pacing.interval_difference.value() == Approx(17.333e6));
  CHECK(summarize(good).pacing.interval_difference.value() == 0);
  CHECK(summarize(bad).hitches.empty());
}

TEST_CASE("a skip leaves out the start, and frames keep their numbers") {
  CaptureText text;
  text.add({.prepare = 5, .gpu = 1, .spans = {{"loading", 1}}}, 2000);
  text.add({.prepare = 16.667, .gpu = 3, .spans = {{"scene", 2}}}, 600);
  const Capture all = text.read();
  CHECK(summarize(all).fps.value() == Approx(130).epsilon(1e-4));
  const Capture rest = read_text(text.text(), {.skip_seconds = 10});
  const Summary summary = summarize(rest);
  CHECK(summary.fps.value() == Approx(60).epsilon(1e-4));
  CHECK(summary.gpu.value().frame.value().mean == 3e6);
  CHECK(summary.gpu->passes.size() == 1);
  CHECK_THAT(to_json(summary), contains("\"frame\": 2000,"));
  CHECK_THAT(refusal(text.text(), {.skip_seconds = 30}), contains("leaves no frames"));
}

TEST_CASE("late presents are strictly over their limits, and frames with no present are left out") {
  CaptureText text;
  for (const double gap : {20.0, 20.000001, 25.0, 25.000001, 50.0, 4.0}) {
    text.add({.prepare = 10, .present_interval = gap});
  }
  text.add({.prepare = 10, .presents = 0})
      .add({.prepare = 10, .presents = 3, .present_interval = 6});
  const Capture capture = text.read();
  const Summary summary = summarize(capture, 120);
  const Presentation& found = summary.presentation.value();
  CHECK(found.at_60hz.over_1_2_refreshes == 4);
  CHECK(found.at_60hz.over_1_5_refreshes == 2);
  CHECK(found.at_60hz.extra_refreshes == 1 + 1 + 2);
  CHECK(found.at_refresh.extra_refreshes == 1 + 1 + 2 + 2 + 5);
  CHECK(found.measured_hz.value() == Approx(9 / 0.08));
  CHECK(summary.phases.back().name == "present_interval");
  CHECK(summary.phases.back().statistics.samples == 7);
}

TEST_CASE("windows close at five seconds, and the slowest frames come longest first") {
  CaptureText text;
  text.add({.prepare = 100}, 50)
      .add({.prepare = 3000})
      .add({.prepare = 4000})
      .add({.prepare = 3000});
  const Capture capture = text.read();
  const Summary summary = summarize(capture);
  REQUIRE(summary.windows.size() == 3);
  CHECK(summary.windows[1].rows.first == 50);
  CHECK(summary.windows[1].rows.size() == 2);
  CHECK(summary.slowest_rows == std::vector<std::size_t>{51, 50, 52, 0, 1, 2, 3, 4, 5, 6});
}

TEST_CASE("a pass has only its own samples, and an untimed frame is not 0") {
  CaptureText text;
  text.add({.prepare = 10, .gpu = 4, .spans = {{"a", 1}}}).add({.prepare = 10});
  text.add({.prepare = 10, .gpu = 6, .spans = {{"frame", 3}}});
  const Capture capture = text.read();
  const GpuSummary gpu = summarize(capture).gpu.value();
  CHECK(gpu.frame.value().mean == 5e6);
  CHECK(gpu.passes.at(0).duration.mean == 1e6);
  CHECK(gpu.passes.at(1).duration.samples == 1);
}

TEST_CASE("queues are united where they share a timeline, and never added") {
  CaptureText text;
  text.add({.prepare = 20,
            .spans = {{"frame", 6, 0, 0, 0}, {"frame", 6, 0, 4, 1}, {"frame", 1, 0, 12, 2}}});
  CHECK(text.read().gpu_busy_ns[0] == 6'000'000);
  for (const int queue : {0, 1, 2})
    text.notes.push_back(fmt::format("gpu_queue_{}: placement=calibrated", queue));
  CHECK(text.read().gpu_busy_ns[0] == 11'000'000);
  CHECK(text.read().gpu_frame_ns[0] == 11'000'000);
}

TEST_CASE("a queue that runs frames ahead does not stretch the GPU frame") {
  CaptureText text{{"gpu_queue_0: placement=calibrated", "gpu_queue_1: placement=calibrated"}};
  // Graphics fills the GPU, two frames behind. Compute runs at once, beside earlier graphics.
  text.add({.prepare = 2, .spans = {{"frame", 2, 0, 4, 0}, {"frame", 0.5, 0, 0.2, 1}}}, 100);
  const Capture capture = text.read();
  const GpuSummary gpu = summarize(capture).gpu.value();
  CHECK(gpu.frame.value().p50 == 2'000'000);
  CHECK(gpu.busy.value().p50 == 2'000'000);
}

TEST_CASE("busy and self times are used where the file has them") {
  std::string text =
      CaptureText().add({.prepare = 20, .gpu = 9, .spans = {{"a", 7}, {"b", 8}}}).text();
  text = replaced(replaced(text, "duration_ns", "duration_ns\tself_ns\tbusy_ns"), "\t9000000",
                  "\t9000000\tNA\t5");
  const Capture capture = read_text(
      replaced(replaced(text, "\t7000000", "\t7000000\t3\tNA"), "\t8000000", "\t8000000\tNA\tNA"));
  const GpuSummary gpu = summarize(capture).gpu.value();
  CHECK(gpu.frame.value().max == 9'000'000);
  CHECK(gpu.busy.value().max == 5);
  CHECK(gpu.passes.at(0).self.value().max == 3);
  CHECK_FALSE(gpu.passes.at(1).self);
}

TEST_CASE("what a capture lost is pointed out") {
  CaptureText text{{"gpu_queue_0: frames_lost=3 name=a b", "warning: the machine was busy"},
                   "capacity_reached=0 api_failures=0 dropped_frames=2"};
  const Capture capture = text.add({.prepare = 1}).read();
  CHECK_THAT(full_text(summarize(capture)), contains("a b has no times: frames_lost=3") &&
                                                contains("dropped_frames=2") &&
                                                contains("the machine was busy"));
}

TEST_CASE(
    "the cost of pass timing is stated, and is a warning only where it matters to the frame") {
  CaptureText text{
      {"gpu_queue_0: distortion_ns=5000 distortion_error_ns=100 over_budget=1 name=compute"}};
  const Capture slow = CaptureText(text).add({.prepare = 2, .gpu = 0.01}).read();
  CHECK(summarize(slow).warnings.empty());
  CHECK_THAT(replaced(full_text(summarize(slow)), "\n", " "),
             contains("compute added 5.0 +- 0.1 us") && contains("budget"));
  const Capture fast = text.add({.prepare = 0.1, .gpu = 0.01}).read();
  CHECK_THAT(summarize(fast).warnings.at(0), contains("compute added 0.005 ms"));
}

TEST_CASE("a budget trips when its figure is over the limit") {
  CaptureText text;
  text.add({.prepare = 10, .wait = 0.5, .gpu = 5, .spans = {{"wait", 2}, {"a=b:c", 1}}}, 199)
      .add({.prepare = 50});
  const Capture capture = text.read();
  const auto tripped = [summary = summarize(capture)](const char* budget) {
    return check_budgets(summary, {parse_budget(budget)}).at(0).outcome == Gate::tripped;
  };
  CHECK_FALSE(tripped("prepare=10"));
  CHECK(tripped("prepare=9.9"));
  CHECK(tripped("interval:max=49"));
  CHECK(tripped("cpu_work:mean=10.1"));
  CHECK(tripped("gpu=4"));
  CHECK_FALSE(tripped("phase:wait=1"));
  CHECK(tripped("wait=1"));
  CHECK(tripped("pass:wait=1"));
  CHECK(tripped("a=b:c=0.5"));
  CHECK_THROWS_WITH(tripped("shadow=1"), contains("nothing called 'shadow' was measured"));
  for (const char* bad : {"prepare", "=1", "prepare=nan", "prepare=-1", "prepare=1ms"}) {
    CHECK_THROWS_AS(parse_budget(bad), UsageError);
  }
}
