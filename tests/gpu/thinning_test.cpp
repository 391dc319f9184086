// What a capture keeps when its GPU spans do not all fit.
#include <algorithm>
#include <set>

#include "recording.hpp"

namespace {

using frameledger::WhenFull;

constexpr int passes = 20;

struct Kept {
  explicit Kept(const std::string& capture) : text(capture) {
    for (SpanRow& row : span_rows(capture)) {
      const int frame = std::stoi(row["frame"]);
      if (row["depth"] == "0") frames.insert(frame);
      if (row["depth"] != "0") ++(row["extra"] == "1" ? extra : in_turn)[frame];
      ++spans;
    }
  }

  std::size_t counter(const std::string& name) const {
    const std::size_t at = text.find(" " + name + "=");
    return at == std::string::npos ? 0 : std::stoul(text.substr(at + name.size() + 2));
  }
  bool has_passes(int frame) const { return in_turn.count(frame) + extra.count(frame) != 0; }

  std::string text;
  std::set<int> frames;
  std::map<int, int> in_turn;  ///< passes of each frame
  std::map<int, int> extra;
  std::size_t spans = 0;
};

struct Host : Recording<8192> {
  void frames(int count, std::int64_t cpu_ns = 1'000'000, std::uint64_t pass_ticks = 100) {
    const auto record = [&] {
      for (int index = 0; index < passes; ++index) pass("draw", pass_ticks);
    };
    for (; count > 0; --count) frame(record, cpu_ns);
  }
};

}  // namespace

TEST_CASE("spans that fit are all kept") {
  Host host;
  host.start();
  host.frames(8192 / (1 + passes));
  CHECK(Kept(host.capture()).spans == 8192 / (1 + passes) * (1 + passes));
}

TEST_CASE("every frame keeps its GPU time, and whole frames' passes are thinned evenly") {
  Host host;
  host.start();
  const int frames = GENERATE(395, 700, 3000);  // the first ends in the middle of a sweep
  host.frames(frames);
  const Kept kept(host.capture());
  CHECK(std::ssize(kept.frames) == frames);
  CHECK(kept.counter("gpu_spans_dropped") == 0);
  CHECK(kept.spans + kept.counter("gpu_spans_thinned") == std::size_t(frames) * (1 + passes));
  CHECK(kept.extra.empty());
  CHECK(kept.spans > 8192 / 3);
  CHECK_THAT(kept.text, !contains("warning"));

  // Neither a stretch of the capture, nor a step of a rhythm, is favoured.
  int in_quarter[4] = {};
  int in_step[4] = {};
  for (const auto& [frame, count] : kept.in_turn) {
    REQUIRE(count == passes);
    ++in_quarter[4 * frame / frames];
    ++in_step[frame % 4];
  }
  for (int part = 0; part < 4; ++part) {
    CHECK(in_quarter[part] == Approx(double(kept.in_turn.size()) / 4).margin(3));
    CHECK(in_step[part] == Approx(double(kept.in_turn.size()) / 4).margin(4));
  }
}

TEST_CASE("slow frames and their neighbours keep their passes, the worst for longest") {
  Host host;
  host.start();
  host.frames(50);
  host.frames(1, 90'000'000);  // frame 50
  host.frames(49);
  host.frames(1, 1'000'000, 4'000'000);  // frame 100, on the GPU alone
  for (int hitch = 0; hitch < 200; ++hitch) {
    host.frames(9);
    host.frames(1, 3'000'000);
  }
  const Kept kept(host.capture());
  for (const int frame : {49, 50, 51, 99, 100, 101}) CHECK(kept.has_passes(frame));
  CHECK(kept.frames.size() == 2101);
  CHECK(kept.counter("gpu_spans_dropped") == 0);
  CHECK(kept.in_turn.size() > 100);
  CHECK(kept.extra.size() > 20);
  for (const auto& [frame, count] : kept.extra) CHECK((frame + 2) % 10 <= 3);
}

TEST_CASE("a recorder that overwrites or streams gives up passes before frames") {
  Host host;
  const WhenFull when_full = GENERATE(WhenFull::overwrite, WhenFull::drop);
  host.start(when_full);
  host.frames(600);
  const Kept kept(host.capture());
  CHECK(kept.frames.size() == 600);
  for (const auto& [frame, count] : kept.in_turn) REQUIRE(count == passes);
  CHECK(kept.has_passes(599) == (when_full == WhenFull::overwrite));
  if (when_full == WhenFull::drop) {
    CHECK(kept.spans + kept.counter("gpu_spans_dropped") == 600 * (1 + passes));
  } else {
    CHECK_THAT(kept.text, contains("overwritten, up to frame " +
                                   std::to_string(kept.in_turn.begin()->first - 1) + ":"));
  }
}

TEST_CASE("a frame with more passes than the store holds keeps its own time") {
  Recording<16> host;
  host.start(GENERATE(WhenFull::stop, WhenFull::overwrite, WhenFull::drop));
  host.frame([&] {
    for (int index = 0; index < 60; ++index) host.pass("draw", 1);
  });
  CHECK_THAT(host.capture(), contains(" gpu_spans=1 gpu_spans_dropped=60\n"));
}

TEST_CASE("frames that are collected while a capture is written do not change it") {
  Host host;
  host.start();
  host.frames(389);
  host.cpu_frame([&] { host.submit_work(5); });
  const std::string before = host.capture();
  host.driver.run();
  std::string during;
  const auto put = [&](std::string_view piece) {
    during += piece;
    host.timer.collect_all();
  };
  REQUIRE(frameledger::render_capture(put, *host.recorder));
  CHECK((during == before));
}
