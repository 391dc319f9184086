// A made-up engine with faults of eight kinds planted in it, beside threads that it never waits
// for.
#include <set>

#include "said.hpp"
#include "timeline_text.hpp"

using namespace frameledger::analysis;

namespace {

enum Fault { stall, lock, job, nested_job, gpu_pass, pipeline, unmarked, two_at_once, fault_count };

/// One frame, with each planted time added to its usual one.
class EngineFrame {
 public:
  EngineFrame(Jitter& jitter, std::array<double, fault_count> planted) : jitter_(jitter) {
    planted[stall] += planted[two_at_once];
    planted[job] += 0.6 * planted[two_at_once];
    idle_ = planted[stall];
    const double load = about(0.3) + planted[stall];
    const double physics = about(1);
    scopes.push_back({"update", 0, load + physics + 0.1});
    step("load_assets", load, 2), step("physics", physics, 2), now_ += 0.1;
    now_ += about(0.4) + planted[unmarked];
    wait_for("lock", 0.05 + planted[lock], {{"save", 0, 0, 1, 2}}, planted[lock] > 0);
    wait_for("jobs", about(1) + planted[job], {{"job", 0, 0, 1, 1}, {"pathfind", 0, 0, 2, 1}});
    const double culling = about(0.8) + planted[nested_job];
    wait_for("visibility", culling,
             {{"cull", 0, 0, 1, 1}, {"tiles", 0, 0, 2, 1, "thread_wait"}, {"raster", 0, 0, 1, 2}});
    const double compiling = 0.01 + planted[pipeline];
    scopes.push_back({"record", now_, compiling + 0.5});
    step("vkCreateGraphicsPipelines", compiling, 2, "pipeline"), now_ += 0.5;
    const double blur = about(1) + planted[gpu_pass];
    row = {.prepare = now_,
           .wait = blur + 1,
           .gpu = blur + 2,
           .spans = {{"scene", 1.5}, {"bloom", blur + 0.4, 1, 1.5}, {"blur", blur, 2, 1.6}}};
    row.more = {{"thread_cpu", now_ - idle_ - waited_}, {"thread_wait", waited_}};
    step("vkWaitForFences", row.wait, 1, "wait");
    std::stable_sort(others_.begin(), others_.end(),
                     [](auto& a, auto& b) { return a.thread < b.thread; });
    scopes.insert(scopes.end(), others_.begin(), others_.end());
    add_bystander();
  }

  TestFrame row;
  std::vector<TestScope> scopes;

 private:
  double about(double ms) { return ms * (1 + 0.2 * jitter_()); }

  void step(const char* name, double ms, int depth, const char* kind = "scope") {
    scopes.push_back({name, now_, ms, depth, 0, kind});
    now_ += ms;
  }

  /// Each of `work` ends a little before the one that waits for it.
  void wait_for(const char* name, double ms, std::vector<TestScope> work, bool has_work = true) {
    double length = ms;
    for (TestScope& each : has_work ? std::span(work) : std::span<TestScope>()) {
      each.start = now_;
      each.ms = length -= about(0.04);
      others_.push_back(each);
    }
    waited_ += ms;
    step(name, ms, 1, "thread_wait");
  }

  /// A thread that is always busy, and whose runs are now and then as long as a hitch.
  void add_bystander() {
    for (double at = 0; at < now_;) {
      const double ms = std::min(now_ - at, jitter_() > 0.9 ? about(15) : about(0.5));
      scopes.push_back({"mix", at, ms, 1, 3, "scope", at + ms >= now_ ? 2 : 0});
      at += ms + about(0.3);
    }
  }

  Jitter& jitter_;
  std::vector<TestScope> others_;
  double now_ = 0;
  double idle_ = 0;
  double waited_ = 0;
};

std::string said_of(const Cause& cause) {
  return fmt::format("{} {}{}", name_of(cause.kind), cause.name,
                     cause.is_waited_for ? fmt::format(" on {}", cause.thread) : "");
}

}  // namespace

TEST_CASE("the innermost cause of a planted fault is named, and never a bystander") {
  const std::set<std::string> expected[fault_count] = {
      {"scope load_assets"},
      {"scope save on worker"},
      {"scope pathfind on worker"},
      {"scope raster on worker"},
      {"gpu_pass blur"},
      {"call pipeline"},
      {"unknown time in no scope"},
      {"scope load_assets", "scope pathfind on worker"}};
  Jitter jitter(14);
  TimelineText text;
  std::map<std::size_t, std::size_t> faults;  // by row
  for (std::size_t row = 0; row < 4000; ++row) {
    std::array<double, fault_count> planted{};
    if (row % 10 == 5) planted[faults[row] = faults.size() % fault_count] = 19 + 11 * jitter();
    const EngineFrame frame(jitter, planted);
    text.add(frame.row, frame.scopes);
  }
  const Capture capture = text.read();
  const Summary summary = summarize(capture);
  std::size_t named = 0;
  for (const Hitch& hitch : summary.hitches) {
    std::set<std::string> found;
    if (hitch.cause) found.insert(said_of(*hitch.cause));
    for (const Cause& cause : hitch.other_causes) found.insert(said_of(cause));
    const std::size_t fault = faults.at(hitch.row);
    named += found == expected[fault] ? 1 : 0;
    CAPTURE(hitch.row, fault);
    CHECK_FALSE(found.contains("scope mix on audio"));
    if (fault == stall) CHECK(hitch.cause.value().state == Cause::State::blocked);
    if (fault == pipeline) CHECK(hitch.cause.value().state == Cause::State::running);
  }
  fmt::print("planted faults whose innermost cause was named: {} of {}\n", named, faults.size());
  CHECK(100 * named >= 95 * faults.size());
  CHECK(summary.causes.size() == 7);
  CHECK_THAT(full_text(summary),
             contains("every 80 frames: waiting for save on thread \"worker\"") &&
                 contains("update > load_assets, blocked") && contains("GPU pass bloom > blur") &&
                 contains("time in no scope, running, in the prepare phase"));
}
