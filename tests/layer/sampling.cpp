// Programs with too many submits to stamp in every frame.
#include "analysis/compare.hpp"
#include "layer/gpu/frame_sampling.hpp"
#include "layer/harness.hpp"

namespace {

using frameledger::layer::FrameSampling;
constexpr std::uint64_t ms = 1'000'000;

struct Warmup {
  std::uint32_t batches = 200;
  std::uint64_t frame_ns = 4 * ms;
  std::uint32_t frames = 120;
  double budget_fraction = 0.01;
  std::uint32_t last_batches = batches;
};

std::uint32_t one_in_after(const Warmup& warmup) {
  FrameSampling sampling(warmup.budget_fraction);
  for (std::uint32_t frame = 1; frame <= warmup.frames; ++frame) {
    sampling.watch(frame == warmup.frames ? warmup.last_batches : warmup.batches,
                   frame * warmup.frame_ns, warmup.frames - frame);
  }
  return sampling.one_in();
}

/// So small that no machine is slow enough to fit it.
const std::string tiny_budget = "0.0001";

}  // namespace

TEST_CASE("frames are sampled only as far as the budget needs") {
  CHECK(one_in_after({}) == 10);
  CHECK(one_in_after({.frame_ns = 16 * ms}) == 3);
  CHECK(one_in_after({.frame_ns = 50 * ms}) == 1);
  CHECK(one_in_after({.frame_ns = 1000}) == 32);
  CHECK(one_in_after({.batches = 33, .frame_ns = 1000}) == 32);
  CHECK(one_in_after({.batches = 32, .frame_ns = 1000}) == 1);
  CHECK(one_in_after({.budget_fraction = 0}) == 1);
}

TEST_CASE("a burst of uploads, or a short warmup, starts no sampling") {
  CHECK(one_in_after({.last_batches = 2}) == 1);
  CHECK(one_in_after({.frames = 16}) == 1);
  CHECK(one_in_after({.frames = 17}) == 10);
}

TEST_CASE("sampled frames have their right times, follow no rhythm, and the rest are counted") {
  const Workplace place;
  place.play("uneven-submits", 200,
             {"FRAMELEDGER_LAYER_WARMUP=40", "FRAMELEDGER_LAYER_BUDGET=" + tiny_budget});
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
  const auto capture_with = [&place](const std::string& budget) {
    const ProcessResult result = place.run({"--warmup", "40", "--frames", "1600", "--pass-budget",
                                            budget, "--", null_program, "uneven-submits", "200"});
    REQUIRE(result.status == 0);
    CHECK(((result.out + result.err).find("one frame in 32") == std::string::npos) ==
          (budget == "0"));
    return place.read();
  };
  const Capture whole = capture_with("0");
  CHECK(pass_of(whole, "frame").row.size() == 1600);
  const analysis::Run runs[] = {analysis::profile_run(whole),
                                analysis::profile_run(capture_with(tiny_budget))};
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
