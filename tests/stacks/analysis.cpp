// What the analysis makes of stacks that are written to order.
#include <algorithm>

#include "analysis/capture_text.hpp"
#include "analysis/summary.hpp"
#include "analysis/write/terminal_text.hpp"
#include "support/catch.hpp"

using namespace frameledger::analysis;

namespace {

using Path = std::vector<std::string>;

struct TestSample {
  Path path;  ///< A name may end in `@library`.
  double ms = 0;
  std::string activity = "running";
};

/// Frames of `usual_ms`, all of it work, with a hitch in every tenth.
class StackText {
 public:
  explicit StackText(double usual_ms = 2) : usual_ms_(usual_ms) { add_ordinary(); }

  /// The samples follow each other from the usual end of the frame.
  StackText& hitch(const std::vector<TestSample>& samples) {
    row_ = frames_.frames.size();
    due_ms_ = now_ms_ + usual_ms_;
    now_ms_ = add_samples(1, "frame", samples, due_ms_);
    end_ms_ = now_ms_;
    frames_.add({.prepare = usual_ms_ + now_ms_ - due_ms_});
    add_ordinary();
    return *this;
  }

  /// Another thread in the last hitch, which may still be there after it.
  StackText& beside(int tid, const TestSample& sample, bool goes_on) {
    add_samples(tid, "other", {sample}, due_ms_);
    add_samples(1, "after", {{{"wait"}, 1}}, end_ms_ + 2);
    if (goes_on) add_samples(tid, "after", {{sample.path, 1}}, end_ms_ + 2);
    return *this;
  }

  std::string text() const {
    CaptureText frames = frames_;
    frames.counters += fmt::format(" stack_functions={} stacks={} stack_samples={}",
                                   functions_.size(), stack_count_, sample_count_);
    std::string text = frames.text() + "\nfunction\tname\tlibrary\toffset\tfile\n";
    for (std::size_t number = 0; number < functions_.size(); ++number) {
      const std::string& name = functions_[number];
      const std::size_t at = name.find('@');
      text += fmt::format("{}\t{}\t{}\t{}\t\n", number, name.substr(0, at),
                          at == std::string::npos ? "game" : name.substr(at + 1),
                          at == 0 ? "4096" : "NA");
    }
    return text + "\nstack\tcaller\tfunction\tline\n" + stacks_ +
           "\nframe\tstack\ttid\tthread_name\trole\tactivity\tin_wait\tstart_ns\tduration_ns\t"
           "samples\tdue_ns\tusual_ns\n" +
           samples_;
  }

  /// The name of each hitch's cause, or "none".
  Path causes() const {
    const Capture capture = read_text(text());
    Path names;
    for (const Hitch& hitch : find_hitches(capture)) {
      names.emplace_back(hitch.cause ? hitch.cause->name : "none");
    }
    return names;
  }

 private:
  void add_ordinary() {
    frames_.add({.prepare = usual_ms_}, 9);
    now_ms_ += 9 * usual_ms_;
  }

  double add_samples(int tid, const char* role, const std::vector<TestSample>& samples,
                     double at_ms) {
    for (const TestSample& sample : samples) {
      std::string caller = "NA";
      for (const std::string& name : sample.path) {
        if (std::count(functions_.begin(), functions_.end(), name) == 0) functions_.push_back(name);
        const auto function =
            std::find(functions_.begin(), functions_.end(), name) - functions_.begin();
        stacks_ += fmt::format("{}\t{}\t{}\t7\n", stack_count_, caller, function);
        caller = std::to_string(stack_count_++);
      }
      samples_ +=
          fmt::format("{}\t{}\t{}\tthread {}\t{}\t{}\t0\t{:.0f}\t{:.0f}\t{:.0f}\t{:.0f}\t{:.0f}\n",
                      row_, caller, tid, tid, role, sample.activity, at_ms * 1e6, sample.ms * 1e6,
                      std::ceil(sample.ms / 2), due_ms_ * 1e6, usual_ms_ * 1e6);
      ++sample_count_;
      at_ms += sample.ms;
    }
    return at_ms;
  }

  double usual_ms_;
  double now_ms_ = 0, due_ms_ = 0, end_ms_ = 0;
  std::size_t row_ = 0;
  CaptureText frames_;
  Path functions_;
  std::string stacks_, samples_;
  int stack_count_ = 0, sample_count_ = 0;
};

const TestSample join{{"main", "finish_jobs", "pthread_cond_wait@libc.so.6"}, 30, "waiting"};

}  // namespace

TEST_CASE("the cause is the innermost function that is not plumbing") {
  const auto [path, name] = GENERATE(table<Path, std::string>({
      {{"main", "load", "std::vector<int>::resize", "operator new", "malloc@libc.so.6"}, "load"},
      {{"main", "std::function<void ()>::operator()", "load", "memcpy"}, "load"},
      {{"main", "load", "Timer::now", "clock_gettime@libc.so.6"}, "load"},
      {{"main", "load", "vkQueueSubmit@libvulkan.so.1", "compile@libLLVM.so"}, "load"},
      {{"main", "load", "inflate@libz.so.1", "@libz.so.1"}, "inflate"},
      {{"main", "@game", "memset@libc.so.6"}, "game+0x1000"},
  }));
  CHECK(StackText().hitch({{path, 30}}).causes() == Path{name});
}

TEST_CASE(
    "hitches group together though their innermost frames differ, but two faults stay apart") {
  const Path parse = {"main", "load", "parse"};
  const Path decode = {"main", "load", "decode"};
  StackText text;
  text.hitch({{parse, 10}, {decode, 12}}).hitch({{decode, 12}, {parse, 14}}).hitch({{parse, 8}});
  text.hitch({{decode, 16}, {parse, 8}}).hitch({{{"main", "save"}, 20}});
  CHECK(text.causes() == Path{"load", "load", "load", "load", "save"});
}

TEST_CASE("usual work that a stall has put off is not blamed") {
  const Path work = {"main", "draw"};
  const Path stall = {"main", "load"};
  CHECK(StackText(8).hitch({{stall, 4}, {work, 8}}).causes() == Path{"load"});
  CHECK(StackText(8).hitch({{work, 8}}).causes() == Path{"none"});
  // Alone, the second would be as doubtful.
  CHECK(StackText(8).hitch({{stall, 30}}).hitch({{stall, 8}}).causes() == Path{"load", "load"});
}

TEST_CASE("a wait is followed only to work that ended with it") {
  const TestSample job{{"worker", "bake"}, 30};
  const TestSample music{{"mixer", "mix"}, 30};
  CHECK(StackText().hitch({join}).beside(2, job, false).beside(3, music, true).causes() ==
        Path{"bake"});
  CHECK(StackText().hitch({join}).beside(3, music, true).causes() == Path{"finish_jobs"});
  CHECK(StackText().hitch({join}).beside(3, {music.path, 18}, false).causes() ==
        Path{"finish_jobs"});
  CHECK(StackText().hitch({join}).beside(2, job, false).beside(3, music, false).causes() ==
        Path{"finish_jobs"});

  std::string no_last_look = StackText().hitch({join}).beside(3, music, false).text();
  no_last_look.replace(no_last_look.find("\tafter\t"), 7, "\tother\t");
  const Capture cut_short = read_text(no_last_look);
  CHECK(find_hitches(cut_short).at(0).cause.value().name == "finish_jobs");

  StackText by_chance;
  for (const bool goes_on : {true, false, true}) by_chance.hitch({join}).beside(3, music, goes_on);
  CHECK(by_chance.causes() == Path(3, "finish_jobs"));
}

TEST_CASE("the call tree merges the stacks of some rows, which follow a skip") {
  const std::string text = StackText()
                               .hitch({{{"main", "save"}, 20}})
                               .hitch({{{"main", "a"}, 4}, {{"main", "b"}, 10}, {{"main", "a"}, 2}})
                               .text();
  const Capture capture = read_text(text, {.skip_seconds = 0.04});
  CHECK(capture.stacks.samples.front().row == 9);
  const CallNode root = call_tree(capture.stacks, {{{0, capture.frames()}}});
  REQUIRE(root.children.size() == 1);
  const std::vector<CallNode>& callees = root.children[0].children;
  REQUIRE(callees.size() == 2);
  CHECK(std::tuple(callees[0].name, callees[0].samples, callees[0].line) == std::tuple("b", 5, 7U));
  CHECK(std::tuple(callees[1].name, callees[1].ns) == std::tuple("a", 6'000'000));
  CHECK(root.samples == 8);
}

TEST_CASE("a capture with stacks that is cut at any byte is refused, or read as partial") {
  const std::string text =
      StackText().hitch({join}).beside(2, {{"worker", "bake"}, 30}, false).text();
  const std::size_t tables = text.find("\nfunction\t");
  for (std::size_t size = tables; size < text.size(); ++size) {
    INFO(size);
    REQUIRE_THAT(refusal(text.substr(0, size)), contains("cut"));
    const Capture capture = read_text(text.substr(0, size), {.partial = true});
    REQUIRE(summarize(capture).hitches.size() == 1);
  }
}

TEST_CASE("damaged and oversized stack tables are refused with the cause") {
  const auto [from, to, message] = GENERATE(table<std::string, std::string, std::string>({
      {"\n1\t0\t1\t7", "\n1\t1\t1\t7", "column 'caller'"},
      {"\n1\t0\t1\t7", "\n1\t0\t9\t7", "column 'function'"},
      {"\n1\t0\t1\t7", "\n5\t0\t1\t7", "count from 0"},
      {"\n9\t2\t1\t", "\n9\t3\t1\t", "column 'stack'"},
      {"\n9\t2\t1\t", "\n99\t2\t1\t", "has no row"},
      {"\twaiting\t", "\tdancing\t", "column 'activity'"},
      {"finish_jobs", std::string(1025, 'x'), "at most 1024 bytes"},
      {"stacks=3", "stacks=4000001", "over the limit of 4000000"},
      {"stack_functions=3", "stack_functions=100001", "over the limit of 100000"},
      {"stack_samples=1", "stack_samples=200000001", "over the limit of 200000000"},
      {"thread 1", std::string(1025, 'x'), "at most 1024 bytes"},
  }));
  std::string text = StackText().hitch({join}).text();
  CHECK_THAT(refusal(text.replace(text.find(from), from.size(), to)), contains(message));
  CHECK_THAT(refusal(StackText().hitch({{Path(513, "again"), 30}}).text()), contains("deeper"));
}

TEST_CASE("a function's name stays text in the terminal") {
  const Capture capture = read_text(StackText().hitch({{{"main", "load\\x1b[2J"}, 30}}).text());
  const Summary summary = summarize(capture);
  const std::string text = to_text(document_of(summary, {}), {.full = true});
  CHECK_THAT(text, contains("load\\x1b[2J") && !contains("\x1b"));
}

TEST_CASE("a thread that the frame waited for is not called running while it lacks a core") {
  const auto [activity, state] = GENERATE(table<std::string, Cause::State>(
      {{"running", Cause::State::running}, {"runnable", Cause::State::runnable}}));
  const Capture capture =
      read_text(StackText().hitch({join}).beside(2, {{"job", "bake"}, 30, activity}, false).text());
  const Cause cause = find_hitches(capture).at(0).cause.value();
  CHECK(cause.name == "bake");
  CHECK(cause.state == state);
}
