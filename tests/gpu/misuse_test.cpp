// A host that makes any calls in any order may lose times, but never gets a wrong one.
#include <map>
#include <random>
#include <set>

#include "rig.hpp"
#include "support/catch.hpp"

namespace {

/// It keeps only two promises: a frame that it discards is not submitted, and one that it submits
/// is submitted before the next is recorded. It knows how long each pass really is.
class CarelessHost : public Rig {
 public:
  explicit CarelessHost(unsigned seed)
      : Rig({.valid_bits = seed % 3 == 0 ? 36U : 64U,
             .host_query_reset = seed % 2 == 0,
             .debug_labels = seed % 7 == 0},
            {.capacity = 4 + seed % 24, .every_pass = seed % 5 < 3}),
        random_(seed) {
    driver.clock_ticks = (std::uint64_t{1} << 36U) - 300'001;  // odd, so never 0
    warm_up();
    REQUIRE(timer.declare({"fixed"}));
  }

  void play_frame() {
    const gpu::Frame frame = begin_frame();
    open_.clear();
    ticks_ = 0;
    // Most frames repeat the one before, as in a real program, up to some point.
    if (one_in(8)) routine_ = static_cast<unsigned>(random_());
    std::minstd_rand routine(routine_);
    for (auto steps = routine() % 16; steps != 0; --steps) {
      record_step(frame, static_cast<unsigned>(one_in(40) ? random_() : routine()));
    }
    if (!one_in(10)) {
      while (!open_.empty()) close(frame, open_.size() - 1);
    }
    // The GPU is done with a frame that has no end before the host collects it.
    const bool ends = !one_in(20);
    if (ends) end_frame();
    frame_ticks_[frame.number] = ticks_;
    if (!one_in(12)) {
      driver.submit(commands);
    } else if (one_in(2)) {
      timer.discard(frame);
    }
    commands.clear();
    if (ends && one_in(10)) pass("between frames", 0);
    if (frame) frames_.push_back(frame);
    frames_begun += frame ? 1 : 0;

    driver.run(ends ? random_() % 4 : 0);
    while (frames_.size() > 2 || (!frames_.empty() && one_in(3))) {
      const auto chosen = frames_.begin() + (one_in(6) ? frames_.size() - 1 : 0);
      const bool ready = timer.collect(*chosen) == Collected::ready;
      REQUIRE((!ready || timer.results_frame().number == chosen->number));
      check_results();
      frames_.erase(chosen);
    }
  }

  std::size_t frames_begun = 0;
  std::size_t passes_checked = 0;

 private:
  struct Open {
    gpu::Pass pass;
    std::string label;
    std::uint64_t start;
  };

  bool one_in(unsigned count) { return random_() % count == 0; }

  void record_step(gpu::Frame frame, unsigned choice) {
    work();
    const unsigned detail = choice / 16;
    const std::string label = "pass " + std::to_string(detail % 9);
    switch (choice % 16) {
      case 0:
        if (!spent_.empty()) end(spent_[detail % spent_.size()]);
        break;
      case 1:
        open_.push_back({begin(gpu::FixedPass{detail % 4 / 3}), "fixed", ticks_});
        break;
      case 2:
        open_.push_back({begin(label, odd_options(detail)), label, ticks_});
        break;
      case 3:
        if (!open_.empty()) close(frame, detail % open_.size());
        break;
      default:
        if (choice % 2 == 0 || open_.empty()) {
          open_.push_back({begin(label), label, ticks_});
        } else {
          close(frame, open_.size() - 1);
        }
    }
  }

  gpu::PassOptions odd_options(unsigned detail) {
    return {.parent = spent_.empty() ? gpu::Pass{} : spent_[detail % spent_.size()],
            .top_level = detail % 5 == 0,
            .timing = static_cast<gpu::PassOptions::Timing>(detail % 3)};
  }

  void work() {
    const std::uint64_t ticks = 2 + 2 * (random_() % 500);
    commands.work(ticks);
    ticks_ += ticks;
  }

  void close(gpu::Frame frame, std::size_t index) {
    const Open open = open_[index];
    open_.erase(open_.begin() + static_cast<std::ptrdiff_t>(index));
    end(open.pass);
    truth_[frame.number].emplace(open.label, ticks_ - open.start);
    if (spent_.size() == 8) spent_.erase(spent_.begin());
    spent_.push_back(open.pass);
  }

  void check_results() {
    const std::uint64_t frame = timer.results_frame().number;
    if (frame_ticks_.count(frame) == 0) return;  // of the warmup
    const Timer::ResultsType results = timer.results();
    if (results.frame()) REQUIRE(results.frame()->duration_ns() == frame_ticks_[frame]);
    auto unmatched = truth_[frame];
    for (const gpu::PassResult& pass : results) {
      const auto match = unmatched.find({std::string(pass.label), pass.duration_ns()});
      REQUIRE((match != unmatched.end() && pass.self_ns.value_or(0) <= pass.duration_ns()));
      unmatched.erase(match);
      ++passes_checked;
    }
  }

  std::mt19937 random_;
  unsigned routine_ = 1;
  std::uint64_t ticks_ = 0;
  std::vector<Open> open_;
  std::vector<gpu::Pass> spent_;
  std::vector<gpu::Frame> frames_;
  std::map<std::uint64_t, std::uint64_t> frame_ticks_;
  std::map<std::uint64_t, std::multiset<std::pair<std::string, std::uint64_t>>> truth_;
};

}  // namespace

TEST_CASE("no misuse gives a wrong time, breaks a rule of Vulkan, or stops the ring") {
  const unsigned seed = GENERATE(range(0U, 60U));
  CAPTURE(seed);
  CarelessHost host(seed);
  for (int frame = 0; frame < 300; ++frame) host.play_frame();
  CHECK(host.frames_begun > 150);
  CHECK(host.passes_checked > 50);
  CHECK(host.driver.waits == 0);
}
