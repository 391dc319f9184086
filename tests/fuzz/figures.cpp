// Sound captures with any figures in them. Changing a byte of a capture nearly always breaks its
// sums, so the other targets seldom get such figures as far as the analysis.
#include <fuzzer/FuzzedDataProvider.h>

#include <cstdlib>

#include "analysis/timeline_text.hpp"
#include "exercise.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  FuzzedDataProvider input(data, size);
  // From nothing to four hours.
  const auto ms = [&input] {
    const auto bits = input.ConsumeIntegral<std::uint16_t>();
    return std::ldexp(bits & 0xffU, static_cast<int>(bits >> 8U) % 37 - 20);
  };
  TimelineText timelines;
  CaptureText& capture = timelines.rows;
  for (const char* note :
       {"present_mode: fifo", "refresh_hz: 60", "gpu_queue_0: placement=calibrated",
        "thread_cpu: first_frame=0 frames=99 wall_ns=9 cpu_ns=2 presenting=1",
        "thread_cpu: first_frame=5 frames=9 wall_ns=9 cpu_ns=9 tid=2 name=w"}) {
    if (input.ConsumeBool()) capture.notes.emplace_back(note);
  }
  const double skip_seconds = input.ConsumeBool() ? ms() / 1000 : 0;
  while (input.remaining_bytes() > 0 && capture.frames.size() < 250) {
    TestFrame frame{.outside = ms(), .prepare = ms(), .present = ms(), .wait = ms()};
    frame.presents = input.ConsumeIntegralInRange(0, 2);
    if (input.ConsumeBool()) {
      frame.more[input.PickValueInArray({"sleep", "outside_wait", "scope_a", "pipeline",
                                         "other_wait", "start", "thread_cpu", "thread_wait",
                                         "between_polls"})] = ms();
    }
    for (int spans = input.ConsumeIntegralInRange(0, 3); spans > 0; --spans) {
      frame.spans.push_back({input.PickValueInArray({"a", "<script>"}), ms(),
                             input.ConsumeIntegralInRange(0, 2), ms(),
                             input.ConsumeIntegralInRange(0, 1)});
    }
    std::vector<TestScope> scopes(input.ConsumeIntegralInRange<std::size_t>(0, 4));
    for (TestScope& scope : scopes) {
      scope = {input.PickValueInArray({"a", "<script>"}),
               ms(),
               ms(),
               input.ConsumeIntegralInRange(0, 3),
               input.ConsumeIntegralInRange(0, 2),
               input.PickValueInArray({"scope", "thread_wait", "wait"}),
               input.ConsumeIntegralInRange(0, 3)};
    }
    const auto count = input.ConsumeIntegralInRange<std::size_t>(1, 20);
    if (scopes.empty()) {
      capture.add(frame, count);
    } else {
      timelines.add(frame, scopes, count).details.rbegin()->second.weight =
          input.ConsumeIntegralInRange(0, 4);
    }
  }
  const bool accepted = read_and_exercise(timelines.text(), {.skip_seconds = skip_seconds});
  if (!accepted && skip_seconds == 0 && !capture.frames.empty()) std::abort();
  return 0;
}
