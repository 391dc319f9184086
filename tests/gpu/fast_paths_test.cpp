// The script and packed frames are only faster ways: they give what the general ones give.
#include <algorithm>
#include <random>
#include <vector>

#include "rig.hpp"
#include "support/catch.hpp"

namespace {

/// A pass begins, or with an empty label the innermost one ends. Then the GPU works.
struct Event {
  std::string label;
  std::uint64_t ticks;
};

Event any_event(std::mt19937& random) {
  if (random() % 2 == 0) return {"", 1 + random() % 999};
  // Labels of each length that the script compares in its own way, unlike in one byte.
  constexpr std::size_t sizes[] = {1, 3, 4, 7, 8, 17, 24, 25, 40, 63};
  std::string label(sizes[random() % std::size(sizes)], 'a');
  if (random() % 200 == 0) label.resize(64, 'a');  // seldom: it keeps a frame off the script
  label[random() % label.size()] = 'b';
  return {label, 1 + random() % 999};
}

void change(std::vector<Event>& events, std::mt19937& random) {
  const auto at = events.begin() + static_cast<std::ptrdiff_t>(random() % events.size());
  const auto how = random() % 3;
  if (how == 0 && events.size() > 1) {
    events.erase(at);
  } else if (how == 1 && !at->label.empty()) {
    at->label[random() % at->label.size()] ^= 3;
  } else {
    events.insert(at, any_event(random));
  }
}

/// Everything that the timer says about the frame that it read last.
std::string all_about(const Rig& rig) {
  std::string text = rig.losses();
  for (const gpu::PassResult& pass : rig.timer.results()) {
    text.append("\n").append(pass.label);
    for (const std::int64_t figure : {std::int64_t{pass.depth}, pass.start_ns, pass.end_ns,
                                      pass.self_ns ? std::int64_t(*pass.self_ns) : -1}) {
      text += " " + std::to_string(figure);
    }
  }
  rig.timer.for_each_pass([&](std::string_view label, std::uint64_t ns) {
    text.append("\nlatest ").append(label).append(" " + std::to_string(ns));
  });
  return text;
}

/// With `general`, the options keep it off the script, and a first pass that has no stamps keeps
/// it from being packed.
std::string play(Rig& rig, const std::vector<Event>& events, bool general) {
  using Timing = gpu::PassOptions::Timing;
  rig.run([&] {
    if (general) rig.pass("unstamped", 0, {.timing = Timing::never});
    std::vector<gpu::Pass> open;
    for (const Event& event : events) {
      if (!event.label.empty()) {
        open.push_back(
            rig.begin(event.label, {.timing = general ? Timing::always : Timing::budgeted}));
      } else if (!open.empty()) {
        rig.end(open.back());
        open.pop_back();
      }
      rig.commands.work(event.ticks);
    }
    for (; !open.empty(); open.pop_back()) rig.end(open.back());
  });
  return all_about(rig);
}

/// With the default options, so under the budget. The first `fixed` passes are fixed ones, in
/// reverse, and some of those are left out.
std::string play_budgeted(Rig& rig, const std::vector<Event>& events, std::uint32_t fixed) {
  const gpu::Frame frame = rig.record([&] {
    std::vector<gpu::Pass> open;
    for (const Event& event : events) {
      if (!event.label.empty()) {
        fixed -= fixed > 1 && event.ticks % 3 == 0 ? 1 : 0;
        open.push_back(fixed != 0 ? rig.begin(gpu::FixedPass{--fixed}) : rig.begin(event.label));
      } else if (!open.empty()) {
        rig.end(open.back());
        open.pop_back();
      }
      rig.commands.work(event.ticks);
    }
    for (; !open.empty(); open.pop_back()) rig.end(open.back());
  });
  // With recorded resets, a frame on the script leaves more slots free for the next.
  const std::uint32_t first = rig.commands.stamps().front();
  std::string text = "stamps";
  for (const std::uint32_t slot : rig.commands.stamps()) text += " " + std::to_string(slot - first);
  rig.timer.for_each_written(frame, [&](gpu::SlotRange run) {
    text += "\nwritten " + std::to_string(run.first - first) + " " + std::to_string(run.count);
  });
  rig.finish();
  rig.timer.collect(frame);
  return text + "\n" + all_about(rig);
}

}  // namespace

TEST_CASE("frames that change now and then read the same on the fast paths as on the general") {
  const unsigned seed = GENERATE(range(0U, 12U));
  const fake::Features features{.valid_bits = seed % 3 == 0 ? 20U : 64U,
                                .period_ns = seed % 2 == 0 ? 1.0F : 52.0833F,
                                .ready_is_one = seed != 11};
  Rig fast(features);
  Rig general(features);
  std::mt19937 random(seed);
  std::vector<Event> events{{"first", 5}};
  while (events.size() < 16) events.push_back(any_event(random));
  for (int frame = 0; frame < 150; ++frame) {
    if (random() % 3 == 0) change(events, random);
    CAPTURE(seed, frame);
    REQUIRE(play(fast, events, false) == play(general, events, true));
  }
  CHECK_FALSE(fast.timer.results().empty());
}

TEST_CASE("a rotating window times the same passes on the script as off it") {
  const unsigned seed = GENERATE(range(0U, 8U));
  fake::Features features{.host_query_reset = seed % 2 == 0};
  Rig fast(features, {});
  features.debug_labels = true;  // which keep it off the script
  Rig general(features, {});
  const std::uint32_t fixed = seed % 4 < 2 ? 0 : 5;
  for (Rig* rig : {&fast, &general}) {
    if (fixed != 0) REQUIRE(rig->timer.declare({"a", "b", "c", "d", "e"}));
    rig->driver.stamp_cost_ticks = seed < 4 ? 20 : 400;
  }
  std::mt19937 random(seed);
  std::vector<Event> events[2] = {{{"first", 5}}};
  while (events[0].size() < 70) events[0].push_back(any_event(random));
  events[1] = events[0];
  for (int frame = 0; frame < 700; ++frame) {
    // For a while, two kinds of frame take turns.
    std::vector<Event>& now = events[frame > 350 ? frame / 20 % 2 : 0];
    if (random() % 16 == 0) change(now, random);
    CAPTURE(seed, frame);
    REQUIRE(play_budgeted(fast, now, fixed) == play_budgeted(general, now, fixed));
  }
  CHECK(fast.timer.budget().window() < 20);
}

TEST_CASE("children that ran in another order than they were recorded still give a self time") {
  Rig rig;
  rig.run([&] {
    rig.commands.at(2'000'000);
    const gpu::Pass parent = rig.begin("parent");
    rig.pass_at("last", 2'000'500, 2'000'600);
    rig.pass_at("first", 2'000'100, 2'000'300);
    rig.pass_at("overlapping", 2'000'200, 2'000'400);
    rig.commands.at(2'001'000);
    rig.end(parent);
  });
  CHECK(rig.timer.results()[0].self_ns == 600U);
}

TEST_CASE("a pass that ends after its frame is invalid, however many passes there are") {
  Rig rig;
  const int others = GENERATE(0, 1, 2, 3, 7, 8, 16);
  rig.run([&] {
    for (int index = 0; index < others; ++index) rig.pass("sound", 10);
    rig.pass_at("on another clock", 1'000'100, 9'000'000);
    rig.commands.at(1'000'200);
  });
  CHECK(rig.timer.results().size() == static_cast<std::size_t>(others));
  CHECK(rig.losses() == "passes_invalid=1");
}

TEST_CASE("passes that change places with their window are still sampled in time") {
  constexpr std::size_t passes = 80;
  Rig rig({}, {});
  rig.driver.stamp_cost_ticks = 400;
  std::vector<std::uint32_t> last_sampled(passes);
  std::size_t shift = 0;
  for (std::uint32_t frame = 0; frame < 900; ++frame) {
    if (frame % 60 == 0) shift += 55;  // seldom, so that the script is mostly followed
    rig.run([&] {
      for (std::size_t place = 0; place < passes; ++place) {
        rig.pass(std::to_string((place + shift) % passes), 100);
      }
    });
    for (const gpu::PassResult& pass : rig.timer.results()) {
      last_sampled[std::stoul(std::string(pass.label))] = frame;
    }
    CAPTURE(frame);
    REQUIRE(frame - *std::min_element(last_sampled.begin(), last_sampled.end()) <
            gpu::Budget::coverage_frames);
  }
  CHECK(rig.timer.budget().window() == 1);
}
