// Programs with many submits, whose stamps are costly.
#include "analysis/compare.hpp"
#include "layer/harness.hpp"
#include "layer/many_submits.hpp"

namespace {

using frameledger::analysis::absent;

constexpr std::int64_t idle_ns = 100'000;  // of the null driver, before each batch

std::int64_t busy_ns_of(std::int64_t row, int batches) {
  return 1000 * std::int64_t{many_submits::batch_us * (batches - 1) +
                             many_submits::last_batch_us(int(row))};
}

/// Checks each frame of a scenario whose frames have `batches_of(row)` batches. Returns how many
/// were ended by a submit of the layer's own, before which the null driver idles once more.
template <class Count>
int check_spans(const Zone& frames, Count batches_of) {
  int closed = 0;
  for (std::size_t sample = 0; sample < frames.row.size(); ++sample) {
    const std::int64_t row = frames.row[sample];
    INFO("frame " << row);
    const std::int64_t busy_ns = busy_ns_of(row, batches_of(int(row)));
    const std::int64_t span_ns = busy_ns + (batches_of(int(row)) - 1) * idle_ns;
    const bool was_closed = frames.duration_ns[sample] == span_ns + idle_ns;
    closed += was_closed ? 1 : 0;
    REQUIRE((was_closed || frames.duration_ns[sample] == span_ns));
    REQUIRE((frames.own_ns[sample] == absent || frames.own_ns[sample] == busy_ns));
  }
  return closed;
}

std::vector<std::int64_t> rows_with_busy_time(const Zone& frames) {
  std::vector<std::int64_t> rows;
  for (std::size_t sample = 0; sample < frames.row.size(); ++sample) {
    if (frames.own_ns[sample] != absent) rows.push_back(frames.row[sample]);
  }
  return rows;
}

const Words after_warmup = {"FRAMELEDGER_LAYER_WARMUP=" + std::to_string(many_submits::warmup)};

}  // namespace

TEST_CASE("with many submits every frame has its span, and a fair sample has its busy time") {
  const Workplace place;
  const int submits = GENERATE(8, 200, 600);
  place.play("steady-submits", submits,
             after_warmup + Words{submits == 8 ? "NULL_DRIVER_LAG=20" : "NULL_DRIVER_LAG=0"});
  const Capture capture = place.read();
  const Zone& frames = pass_of(capture, "frame");
  REQUIRE(frames.row.size() == many_submits::frames);
  CHECK(check_spans(frames, [submits](int) { return submits; }) == 0);

  const std::vector<std::int64_t> sampled = rows_with_busy_time(frames);
  REQUIRE(double(sampled.size()) == Approx(many_submits::frames / 64).margin(2));
  CHECK(sampled.front() == 0);
  for (std::size_t at = 1; at < sampled.size(); ++at) CHECK(sampled[at] - sampled[at - 1] < 128);
  const auto odd = std::count_if(sampled.begin(), sampled.end(), [](auto row) { return row % 2; });
  CHECK(double(odd) == Approx(double(sampled.size()) / 2).margin(3));
  if (submits <= 200) CHECK(capture.note("warning").empty());
}

TEST_CASE("with few submits every frame has its busy time") {
  const Workplace place;
  place.play("steady-submits", 4, after_warmup);
  CHECK(rows_with_busy_time(pass_of(place.read(), "frame")).size() == many_submits::frames);
}

TEST_CASE("a frame of 200 submits takes few stamps, also where their number varies") {
  const Workplace place;
  const std::string scenario = GENERATE("steady-submits", "varying-submits", "fenced-on-a-thread");
  const auto total_span_ns = [&](const std::string& stamp_ns) {
    std::filesystem::remove(place / "game.tsv");
    place.play(scenario, 200, after_warmup + Words{"NULL_DRIVER_STAMP_NS=" + stamp_ns});
    const Capture capture = place.read();
    const Zone& frames = pass_of(capture, "frame");
    std::int64_t total_ns = 0;
    for (std::size_t at = 0; at < frames.row.size(); ++at) total_ns += frames.duration_ns[at];
    return total_ns;
  };
  const std::int64_t stamps = total_span_ns("1") - total_span_ns("0");
  CHECK(stamps > many_submits::frames);
  CHECK(stamps < 12 * many_submits::frames);
}

TEST_CASE("a frame's span reaches its last batch, however many it has") {
  const Workplace place;
  const auto batches_of = [](int row) { return many_submits::varying_batches(200, row); };
  const auto [scenario, frame_end] =
      GENERATE(table<std::string, std::string>({{"varying-submits", "present"},
                                                {"varying-submits", "wait"},
                                                {"fenced-on-a-thread", "present"}}));
  place.play(scenario, 200, after_warmup + Words{"FRAMELEDGER_LAYER_FRAME_END=" + frame_end});
  const Capture capture = place.read();
  REQUIRE(pass_of(capture, "frame").row.size() == many_submits::frames);
  const int closed = check_spans(pass_of(capture, "frame"), batches_of);
  CHECK((closed == 0) == (scenario == "fenced-on-a-thread"));
}

TEST_CASE("a frame whose end could not be stamped is counted, and never cut short") {
  const Workplace place;
  place.play("varying-on-a-thread", 200, after_warmup);
  const Capture capture = place.read();
  const Zone& frames = pass_of(capture, "frame");
  CHECK(check_spans(frames, [](int row) { return many_submits::varying_batches(200, row); }) == 0);
  const std::string lost(frameledger::analysis::note_field(capture.queue_note(0), "frames_lost"));
  CHECK(frames.row.size() + std::atoi(lost.c_str()) == many_submits::frames);
  CHECK(frames.row.size() > many_submits::frames * 98 / 100);
}

TEST_CASE("the layer never submits while another thread uses the queue") {
  const Workplace place;
  place.play("shared-queue", 300,
             {"FRAMELEDGER_LAYER_FRAME_END=wait", "NULL_DRIVER_SLOW_SUBMITS=1"});
  const Capture capture = place.read();
  const Zone& frames = pass_of(capture, "frame");
  CHECK(rows_with_busy_time(frames).size() < frames.row.size());
}

TEST_CASE("with passes every batch has stamps, with a warning of their cost") {
  const Workplace place;
  place.play("uneven-submits", 200, after_warmup + Words{"FRAMELEDGER_LAYER_GPU=passes"});
  const Capture capture = place.read();
  CHECK(rows_with_busy_time(pass_of(capture, "frame")).size() == capture.frames());
  const bool warned = capture.note("warning").starts_with(
      "the stamps round 200 batches a frame may add about 0.30 ms");
  // On a machine that takes 30 ms over such a frame, they are within 1% after all.
  CHECK(warned == (sum_of(capture, "interval_ns") < 30'000'000 * std::int64_t(capture.frames())));
}

TEST_CASE("sampled frames have their right times, follow no rhythm, and the rest are counted") {
  const Workplace place;
  place.play("uneven-submits", 200,
             {"FRAMELEDGER_LAYER_WARMUP=40", "FRAMELEDGER_LAYER_GPU_ONE_IN=32"});
  const Capture capture = place.read();
  const Zone& frames = pass_of(capture, "frame");
  REQUIRE(frames.row.size() == 50);
  int odd = 0;
  for (std::size_t sample = 0; sample < 50; ++sample) {
    const bool is_odd = frames.row[sample] % 2 == 1;
    odd += is_odd ? 1 : 0;
    CHECK(frames.row[sample] / 32 == std::int64_t(sample));
    CHECK(frames.own_ns[sample] == (is_odd ? 600'000 : 200'000));
    CHECK(frames.duration_ns[sample] == frames.own_ns[sample] + 199 * std::int64_t{100'000});
  }
  CHECK(odd == Approx(25).margin(4));
  const std::string_view note = capture.note("gpu_sampling");
  CHECK(note.starts_with("one_in=32 frames_skipped=1550 "));
  std::int64_t timed_ns = 0;
  for (const std::int64_t row : frames.row) timed_ns += capture.interval_ns()[row];
  using frameledger::analysis::note_field;
  CHECK(note_field(note, "timed_interval_ns") == std::to_string(timed_ns / 50));
  CHECK(note_field(note, "skipped_interval_ns") ==
        std::to_string((sum_of(capture, "interval_ns") - timed_ns) / 1550));
  CHECK_THAT(std::string(capture.note("warning")), contains("only one frame in 32"));
}

TEST_CASE("a sampled capture says so under run, and compares as equal to one by default") {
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
  const analysis::Runs runs[] = {analysis::Runs(whole), analysis::Runs(capture_with("32"))};
  for (const int base : {0, 1}) {
    const analysis::Comparison result = analysis::compare(runs[base], runs[1 - base]);
    const auto busy = std::find_if(result.changes.begin(), result.changes.end(),
                                   [](const auto& change) { return change.name() == "gpu_busy"; });
    REQUIRE(busy != result.changes.end());
    CHECK(busy->interval.has_value());
    CHECK_FALSE(busy->grew());
    CHECK(busy->changed.value_or(0) == Approx(400'000).epsilon(0.1));
  }
}
