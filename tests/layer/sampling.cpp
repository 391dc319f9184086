// Programs with many submits, whose stamps are costly.
#include "analysis/compare.hpp"
#include "layer/harness.hpp"

TEST_CASE("every frame has GPU time however many its submits, with a warning of their cost") {
  const Workplace place;
  const int submits = GENERATE(16, 200);
  place.play("uneven-submits", submits, {"FRAMELEDGER_LAYER_WARMUP=40"});
  const Capture capture = place.read();
  CHECK(pass_of(capture, "frame").row.size() == capture.frames());
  const bool warned = capture.note("warning").starts_with(
      "the stamps round 200 batches a frame may add about 0.30 ms");
  // On a machine that takes 30 ms over such a frame, they are within 1% after all.
  const bool is_quick =
      sum_of(capture, "interval_ns") < 30'000'000 * std::int64_t(capture.frames());
  CHECK(warned == (submits == 200 && is_quick));
}

TEST_CASE("sampled frames have their right times, follow no rhythm, and the rest are counted") {
  const Workplace place;
  place.play("uneven-submits", 200,
             {"FRAMELEDGER_LAYER_WARMUP=40", "FRAMELEDGER_LAYER_GPU_ONE_IN=32"});
  const Capture capture = place.read();
  const Pass& frames = pass_of(capture, "frame");
  REQUIRE(frames.row.size() == 50);
  int odd = 0;
  for (std::size_t sample = 0; sample < 50; ++sample) {
    const bool is_odd = frames.row[sample] % 2 == 1;
    odd += is_odd ? 1 : 0;
    CHECK(frames.row[sample] / 32 == std::int64_t(sample));
    CHECK(frames.busy_ns[sample] == (is_odd ? 600'000 : 200'000));
    CHECK(frames.duration_ns[sample] == frames.busy_ns[sample] + 199 * std::int64_t{100'000});
  }
  CHECK(odd == Approx(25).margin(4));
  const std::string_view note = capture.note("gpu_sampling");
  CHECK(note.starts_with("one_in=32 frames_skipped=1550 "));
  std::int64_t timed_ns = 0;
  frames.row.for_each([&](std::int64_t row) { timed_ns += capture.interval_ns()[row]; });
  using frameledger::analysis::note_field;
  CHECK(note_field(note, "timed_interval_ns") == std::to_string(timed_ns / 50));
  CHECK(note_field(note, "skipped_interval_ns") ==
        std::to_string((sum_of(capture, "interval_ns") - timed_ns) / 1550));
  CHECK_THAT(std::string(capture.note("warning")), contains("only one frame in 32"));
}

TEST_CASE("a sampled capture says so under run, and compares as equal to a whole one") {
  namespace analysis = frameledger::analysis;
  const Workplace place;
  const auto capture_with = [&place](const std::string& one_in) {
    const ProcessResult result = place.run({"--warmup", "40", "--frames", "1600", "--gpu-one-in",
                                            one_in, "--", null_program, "uneven-submits", "200"});
    REQUIRE(result.status == 0);
    CHECK(((result.out + result.err).find("one frame in 32") == std::string::npos) ==
          (one_in == "1"));
    return place.read();
  };
  const Capture whole = capture_with("1");
  CHECK(pass_of(whole, "frame").row.size() == 1600);
  const analysis::Run runs[] = {analysis::profile_run(whole),
                                analysis::profile_run(capture_with("32"))};
  for (const int base : {0, 1}) {
    const analysis::Comparison result = analysis::compare({runs[base]}, {runs[1 - base]}, {});
    const auto busy = std::find_if(result.changes.begin(), result.changes.end(),
                                   [](const auto& change) { return change.name == "gpu_busy"; });
    REQUIRE(busy != result.changes.end());
    CHECK(busy->interval.has_value());
    CHECK_FALSE(busy->grew());
    CHECK(busy->changed.value_or(0) == Approx(400'000).epsilon(0.1));
  }
}
