// A pass is known by its label and the passes around it.
#include <algorithm>
#include <random>
#include <thread>

#include "frameledger/hud.hpp"
#include "frameledger/live.hpp"
#include "streamed_recording.hpp"

namespace {

using Timing = gpu::PassOptions::Timing;

/// As in `frame:scene frame>scene:shadow`.
std::string paths_in(const std::string& capture) {
  std::string text;
  for (SpanRow& row : span_rows(capture)) {
    if (row["depth"] != "0") text += (text.empty() ? "" : " ") + row["parent"] + ":" + row["label"];
  }
  return text;
}

void inside(Rig& rig, std::string_view parent, std::string_view child, std::uint64_t ticks) {
  const gpu::PassScope scope(rig.timer, rig.commands, parent);
  rig.pass(child, ticks);
}

}  // namespace

TEST_CASE("a pass from another thread keeps its parent, whatever was recorded in between") {
  Recording host;
  host.start();
  host.frame([&] {
    const gpu::Pass geometry = host.begin("geometry");
    host.pass("occlusion", 5, {.top_level = true});
    std::thread([&] { host.pass("opaque", 7, {.parent = geometry}); }).join();
    host.end(geometry);
  });
  CHECK(paths_in(host.capture()) == "frame:geometry frame:occlusion frame>geometry:opaque");
}

TEST_CASE("a path names the passes that were not timed, in a capture and in a stream") {
  StreamedRecording host;
  host.frame([&] {
    const gpu::Pass outer = host.begin("a>b\t", {.timing = Timing::never});
    inside(host, "middle", "x>y", 1);
    host.pass("twice", 1);
    host.pass("twice", 1, {.timing = Timing::never});
    host.end(outer);
    host.begin("never ends");
  });
  const std::string text = host.written();
  CHECK(paths_in(text) ==
        R"(frame>a\x3eb\t:middle frame>a\x3eb\t>middle:x>y frame>a\x3eb\t:twice)");
  CHECK(span_rows(text).back().at("runs") == "2");
}

TEST_CASE("one label under two parents is two passes") {
  Recording<4096, frameledger::Live<>> host({}, {});
  host.start();
  for (int frame = 0; frame < 8; ++frame) {  // the last is a control
    host.frame([&] {
      inside(host, "bloom", "blur", 1000);
      inside(host, "ssao", "blur", 3000);
    });
    if (frame != 0) continue;
    const Timer::ResultsType results = host.timer.results();
    CHECK(std::tuple(results[0].parent, results[1].parent, results[3].parent) ==
          std::tuple("frame", "bloom", "ssao"));
    CHECK(results[1].id != results[3].id);
    CHECK(results[1].runs == 1);
  }
  host.frame([&] {
    inside(host, "bloom", "blur", 1000);
    inside(host, "ssao", "blur", 3000);
  });
  REQUIRE(host.timer.results().empty());
  char buffer[frameledger::hud_buffer_size];
  const std::string_view expected = "PASSES\nssao 3 us\nblur 3 us\nbloom 1 us\nblur 1 us\n";
  CHECK(frameledger::hud_text(buffer, host.timer).text == expected);
  CHECK(frameledger::hud_text(buffer, frameledger::LivePassView(*host.recorder)).text == expected);
}

TEST_CASE("runs are written only where some of a pass's runs were not timed") {
  Recording host;
  host.start();
  const bool all_timed = GENERATE(true, false);
  for (int frame = 0; frame < 2; ++frame) {
    host.frame([&] {
      for (int run = 0; run < 4; ++run) {
        const bool timed = all_timed || run / 2 == frame;
        host.pass("draw", 1, {.timing = timed ? Timing::always : Timing::never});
      }
    });
  }
  SpanRow last = span_rows(host.capture()).back();
  CHECK(last.count("parent") == 0);
  CHECK(last["runs"] == (all_timed ? "" : "4"));
}

TEST_CASE("passes inside a label that never repeats go on being timed") {
  Rig rig;
  for (int frame = 0; frame < 1500; ++frame) {
    rig.run([&] { inside(rig, "frame " + std::to_string(frame), "shadow", 5); });
    REQUIRE(text_of(rig.timer.results()).ends_with("shadow=5"));
  }
  CHECK(rig.timer.results()[0].parent == "(further labels)");
}

TEST_CASE("passes nested past the deepest level keep a path as long as their depth") {
  Recording host;
  host.start();
  host.frame([&] {
    std::vector<gpu::Pass> open;
    while (open.size() < 256) open.push_back(host.begin("p"));
    for (const gpu::Pass pass : open) host.end(pass);
  });
  SpanRow last = span_rows(host.capture()).back();
  CHECK(last["depth"] == "255");
  CHECK(last["parent"].size() == 5 + 2 * 254);
}

TEST_CASE("passes keep their names and runs when their order changes from frame to frame") {
  Rig rig;
  std::mt19937 random(1);
  for (int frame = 0; frame < 200; ++frame) {
    std::vector<std::string> labels(1 + random() % 12);
    for (std::string& label : labels) {  // alike but for one byte, at any place
      label.assign(1 + random() % 4 * 8, 'a');
      label[random() % label.size()] = 'b';
    }
    rig.run([&] {
      for (const std::string& label : labels) rig.pass(label, 1);
    });
    const Timer::ResultsType results = rig.timer.results();
    REQUIRE(results.size() == labels.size());
    for (std::size_t at = 0; at < labels.size(); ++at) {
      REQUIRE(results[at].label == labels[at]);
      REQUIRE(results[at].runs == std::count(labels.begin(), labels.end(), labels[at]));
    }
  }
}

TEST_CASE("a dropped child leaves its parent with no self time, in that frame alone") {
  Rig rig;
  for (int frame = 0; frame < 12; ++frame) {
    rig.run([&] {
      for (int parent = 0; parent < 2; ++parent) {
        const gpu::PassScope scope(rig.timer, rig.commands, "parent");
        if (parent == frame % 2) rig.timer.begin_pass(rig.commands, gpu::FixedPass{0});
      }
    });
    CHECK(rig.timer.results()[0].self_ns.has_value() == (frame % 2 == 1));
    CHECK(rig.timer.results()[1].self_ns.has_value() == (frame % 2 == 0));
  }
}
