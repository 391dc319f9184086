// A program with no exceptions, RTTI or test framework. From start() to finished() it counts every
// allocation, in every mode, and then checks that no thread was started and that its recorder
// takes no room in the executable.
#include <cstdio>
#include <cstdlib>
#include <filesystem>

#include "frameledger/flight.hpp"
#include "frameledger/hud.hpp"
#include "frameledger/live.hpp"
#include "frameledger/scopes.hpp"
#include "frameledger/stream.hpp"
#include "frameledger/timeline.hpp"
#include "frameledger/vulkan/hooks.hpp"
#include "frameledger/vulkan/timestamps.hpp"
#include "support/null_driver.hpp"

using namespace frameledger;

static int allocations = 0;

// NOLINTBEGIN: glibc's own names. operator new comes through these too.
extern "C" void* __libc_malloc(std::size_t);
extern "C" void* __libc_calloc(std::size_t, std::size_t);
extern "C" void* __libc_realloc(void*, std::size_t);
extern "C" void* __libc_memalign(std::size_t, std::size_t);
extern "C" void* malloc(std::size_t size) noexcept { return ++allocations, __libc_malloc(size); }
extern "C" void* calloc(std::size_t count, std::size_t size) noexcept {
  return ++allocations, __libc_calloc(count, size);
}
extern "C" void* realloc(void* old, std::size_t size) noexcept {
  return ++allocations, __libc_realloc(old, size);
}
extern "C" void* aligned_alloc(std::size_t alignment, std::size_t size) noexcept {
  return ++allocations, __libc_memalign(alignment, size);
}
// NOLINTEND

namespace {

using Everything = GpuRecorder<DefaultClock, 65536, Timeline<>, Scopes<>, Flight<>, Live<>>;
constinit Everything recorder;
vulkan::Timer<> timer;
int failures = 0;

void expect(bool holds, const char* what) {
  std::printf("%s: %s\n", holds ? "ok" : "FAILED", what);
  failures += holds ? 0 : 1;
}

template <class EachFrame>
int allocations_until_finished(const NullTable& vk, EachFrame&& each_frame) {
  const int before = allocations;
  gpu::Frame frame;
  char hud[hud_buffer_size];
  while (!recorder.finished()) {
    { const TextureScope texture(recorder); }
    const FrameScope callback(recorder);
    const CpuScope scope(recorder, recorder.add_scope("record"));
    FRAMELEDGER_THREAD("main");
    FRAMELEDGER_WAIT("frame");
    FRAMELEDGER_COUNT("frames", 1);
    timer.collect(frame);
    frame = timer.begin_frame(nullptr);
    { const gpu::PassScope pass(timer, nullptr, "main"); }
    timer.end_frame(nullptr);
    vk.vkQueueSubmit(nullptr, 0, nullptr, nullptr);
    hud_text(hud, timer);
    hud_text(hud, LivePassView(recorder));
    recorder.recent_frames().p99_ns();
    recorder.trigger_flight();
    each_frame();
  }
  return allocations - before;
}

}  // namespace

int main() {
  NullTable vk = null_table();
  const auto hooks = vulkan::instrument(vk, recorder);
  timer.open({vk, null_queue()});
  timer.attach(recorder, "graphics");

  int before = allocations;
  recorder.start({.frames = 2000});
  expect(allocations == before, "start() allocates nothing");
  expect(allocations_until_finished(vk, [] {}) == 0, "nor does a capture");
  expect(recorder.gpu().ring.end() > 2000 && recorder.flight_frozen(), "which did record");

  static Stream stream(recorder);
  before = allocations;
  expect(static_cast<bool>(stream.start("promises.tsv", {.frames = 2000})), "a stream starts");
  expect(allocations > before, "allocations are seen");
  expect(allocations_until_finished(vk, [] { stream.drain(); }) == 0, "draining allocates nothing");
  expect(stream.finish() && stream.rows_written() == 2000, "and loses nothing");

  const std::filesystem::directory_iterator threads("/proc/self/task");
  expect(std::distance(threads, {}) == 1, "there is no thread of ours");
  expect(std::filesystem::file_size("/proc/self/exe") < sizeof recorder / 8,
         "the recorder is not in the executable");
  return failures;
}
