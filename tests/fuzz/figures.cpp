// Sound captures with any figures in them. Changing a byte of a capture nearly always breaks its
// sums, so the other targets seldom get such figures as far as the analysis.
#include <fuzzer/FuzzedDataProvider.h>

#include <cstdlib>

#include "analysis/timeline_text.hpp"
#include "exercise.hpp"

namespace {

class Maker {
 public:
  Maker(const std::uint8_t* data, std::size_t size) : input_(data, size) {}

  frameledger::analysis::ReadOptions options() {
    frameledger::analysis::ReadOptions chosen;
    if (input_.ConsumeBool()) chosen.skip_seconds = ms() / 1000;
    if (input_.ConsumeBool()) {
      chosen.range = {one_of({"", "0.01", "-0.1", "lag", "lag#2-0.1"}),
                      one_of({"", "1", "-0.01", "lag+1", "<script>"})};
    }
    return chosen;
  }

  /// Empty if the input is too short for a frame.
  std::string text() {
    add_notes();
    if (input_.ConsumeBool()) add_stacks();
    while (input_.remaining_bytes() > 0 && rows().frames.size() < 250) add_frames();
    if (rows().frames.empty()) return {};
    if (stack_count_ == 0) return capture_.text();
    rows().counters += fmt::format(" stack_functions={} stacks={} stack_samples={}", function_count,
                                   stack_count_, sample_count_);
    return capture_.text() + functions + stacks_ + samples_;
  }

 private:
  static constexpr int function_count = 8;
  static constexpr const char* functions =
      "\nfunction\tname\tlibrary\toffset\tfile\n0\tmain\tgame\tNA\tmain.cpp\n"
      "1\t<script>\tgame\tNA\t<script>\n2\t<script>\tgame\tNA\tb.hpp\n3\t\tlibz.so\t64\t\n"
      "4\tTimer::now\tgame\tNA\t\n5\t\t[vdso]\tNA\t\n6\tread\tlibc.so.6\tNA\t\n"
      "7\tvkQueueSubmit\tlibvulkan.so.1\tNA\t\n";

  CaptureText& rows() { return capture_.rows; }
  int up_to(int most) { return input_.ConsumeIntegralInRange(0, most); }
  const char* one_of(std::initializer_list<const char*> words) {
    return words.begin()[up_to(static_cast<int>(words.size()) - 1)];
  }
  /// From nothing to four hours.
  double ms() {
    const auto bits = input_.ConsumeIntegral<std::uint16_t>();
    return std::ldexp(bits & 0xffU, static_cast<int>(bits >> 8U) % 37 - 20);
  }
  long long ns() { return std::llround(ms() * 1e6); }

  void add_notes() {
    for (const char* note :
         {"present_mode: fifo", "refresh_hz: 60", "gpu_queue_0: placement=calibrated",
          "start: monotonic_ns=0", "gpu_pass_work: queue=0 draws=4 dispatches=1 name=a",
          "thread_cpu: first_frame=0 frames=99 wall_ns=9 cpu_ns=2 presenting=1",
          "thread_cpu: first_frame=5 frames=9 wall_ns=9 cpu_ns=9 tid=2 name=w"}) {
      if (input_.ConsumeBool()) rows().notes.emplace_back(note);
    }
  }

  void add_stacks() {
    for (const int count = 1 + up_to(11); stack_count_ < count; ++stack_count_) {
      const int caller = up_to(stack_count_) - 1;
      stacks_ += fmt::format("{}\t{}\t{}\t7\n", stack_count_,
                             caller < 0 ? "NA" : std::to_string(caller), up_to(function_count - 1));
    }
  }

  /// For the frame that is added next.
  void add_samples() {
    const long long due_ns = now_ns_ + ns();
    long long at_ns = due_ns;
    for (int samples = up_to(6); samples > 0; --samples, ++sample_count_) {
      if (input_.ConsumeBool()) at_ns = due_ns;
      const long long length_ns = ns();
      samples_ += fmt::format(
          "{}\t{}\t{}\t<script>\t{}\t{}\t{}\t{}\t{}\t{}\t{}\t{}\n", rows().frames.size(),
          up_to(stack_count_ - 1), up_to(2), one_of({"frame", "other", "after"}),
          one_of({"running", "spinning", "runnable", "waiting", "disk"}), up_to(1), at_ns,
          length_ns, up_to(40), up_to(3) == 3 ? "NA" : std::to_string(due_ns), due_ns - now_ns_);
      at_ns += length_ns;
    }
  }

  /// Likewise.
  void add_frame_notes() {
    if (up_to(3) == 3) {
      rows().notes.push_back(fmt::format("mark: monotonic_ns={} name={}", now_ns_ + ns(),
                                         one_of({"lag", "<script>"})));
    }
    if (up_to(3) < 3) return;
    rows().notes.push_back(fmt::format(
        "thread_slow: frame={0} first_frame={0} frames={1} wall_ns={2} cpu_ns={3} queued_ns={4} "
        "usual_cpu_ns={5} usual_queued_ns=0 presenting={6} name=<script>",
        rows().frames.size(), up_to(2), ns(), ns(), ns(), ns(), up_to(1)));
  }

  void add_frames() {
    TestFrame frame{.outside = ms(), .prepare = ms(), .present = ms(), .wait = ms()};
    frame.presents = up_to(2);
    if (input_.ConsumeBool()) {
      frame.more[one_of({"sleep", "outside_wait", "scope_a", "pipeline", "other_wait", "start",
                         "thread_cpu", "thread_wait", "between_polls"})] = ms();
    }
    for (int spans = up_to(3); spans > 0; --spans) {
      frame.spans.push_back({one_of({"a", "<script>"}), ms(), up_to(2), ms(), up_to(1)});
    }
    std::vector<TestScope> scopes;
    for (int count = up_to(4); count > 0; --count) {
      scopes.push_back({one_of({"a", "<script>"}), ms(), ms(), up_to(3), up_to(2),
                        one_of({"scope", "thread_wait", "wait"}), up_to(3)});
    }
    add_frame_notes();
    if (stack_count_ > 0) add_samples();
    const auto count = input_.ConsumeIntegralInRange<std::size_t>(1, 20);
    if (scopes.empty()) {
      rows().add(frame, count);
    } else {
      capture_.add(frame, scopes, count).details.rbegin()->second.weight = up_to(4);
    }
    for (const double phase_ms : {frame.outside, frame.prepare, frame.present, frame.wait}) {
      now_ns_ += std::llround(phase_ms * 1e6) * static_cast<long long>(count);
    }
  }

  FuzzedDataProvider input_;
  TimelineText capture_;
  long long now_ns_ = 0;
  std::string stacks_ = "\nstack\tcaller\tfunction\tline\n";
  std::string samples_ =
      "\nframe\tstack\ttid\tthread_name\trole\tactivity\tin_wait\tstart_ns\tduration_ns\tsamples\t"
      "due_ns\tusual_ns\n";
  int stack_count_ = 0;
  int sample_count_ = 0;
};

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  Maker maker(data, size);
  const frameledger::analysis::ReadOptions options = maker.options();
  const std::string text = maker.text();
  if (text.empty()) return 0;
  const bool is_whole =
      options.skip_seconds == 0 && options.range.from.empty() && options.range.to.empty();
  if (!read_and_exercise(text, options) && is_whole) std::abort();
  return 0;
}
