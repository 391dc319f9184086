// One host, compiled with no instrumentation, with the null types, and with the real ones.
#include <frameledger/capture.hpp>
#include <frameledger/flight_file.hpp>
#include <frameledger/scopes.hpp>
#include <frameledger/stream.hpp>
#include <frameledger/vulkan/hooks.hpp>
#include <frameledger/vulkan/null_timer.hpp>
#include <frameledger/vulkan/timestamps.hpp>

using namespace frameledger;

#if defined(HOST_PLAIN)
#define PROFILE(...)
#define TIMED(call, function, ...) function(__VA_ARGS__)
#else
#define PROFILE(...) __VA_ARGS__
#define TIMED(call, ...) recorder.timed(call, __VA_ARGS__)
#endif

#if defined(HOST_NULL)
static NullRecorder recorder;
static vulkan::NullTimer timer;
#elif defined(HOST_REAL)
static GpuRecorder<DefaultClock, 16, Scopes<>, Flight<8> > recorder;
static vulkan::Timer<4> timer;
#endif

struct Table {
  PFN_vkQueueSubmit vkQueueSubmit;
  PFN_vkQueueWaitIdle vkQueueWaitIdle;
};

// Never linked.
bool playing();
void upload();
int simulate(int step);
void draw(VkCommandBuffer commands);
void nap();

void play(Table& table, const vulkan::Queue& description, VkQueue queue, VkCommandBuffer commands) {
  static_cast<void>(description);
  PROFILE(auto hooks = vulkan::instrument(table, recorder));
  PROFILE(timer.open({table, description}));
  PROFILE(timer.attach(recorder, "graphics"));
  PROFILE(static const ScopeId physics = recorder.add_scope("physics"));
  PROFILE(static const CounterId draws = recorder.add_counter("draws"));
  PROFILE(recorder.start({.seconds = 10}));
  PROFILE(gpu::Frame gpu_frame);
  for (int step = 0; playing();) {
    {
      PROFILE(const TextureScope texture(recorder));
      upload();
    }
    PROFILE(recorder.begin_frame());
    {
      PROFILE(const CpuScope scope(recorder, physics));
      step = simulate(step);
    }
    PROFILE(timer.collect(gpu_frame));
    PROFILE(gpu_frame = timer.begin_frame(commands));
    {
      PROFILE(const gpu::PassScope pass(timer, commands, "main"));
      draw(commands);
      PROFILE(recorder.count(draws));
    }
    PROFILE(timer.end_frame(commands));
    table.vkQueueSubmit(queue, 0, nullptr, VK_NULL_HANDLE);
    TIMED(Call::wait, vkQueueWaitIdle, queue);
    PROFILE(recorder.end_frame());
    PROFILE(hooks.refresh());
    {
      PROFILE(const SleepScope sleep(recorder));
      nap();
    }
  }
  PROFILE(timer.collect_all());
  PROFILE(if (recorder.finished() && !write_capture("frames.tsv", recorder)) nap());
}

void in_the_field([[maybe_unused]] const std::filesystem::path& path) {
  PROFILE(Stream stream(recorder));
  PROFILE(if (!recorder.arm_flight({.threshold_ms = 50, .frames_after = 2})) return );
  PROFILE(if (!stream.start(path, {.seconds = 10})) return );
  nap();
  PROFILE(recorder.trigger_flight());
  PROFILE(if (recorder.flight_frozen() && !save_flight(path, recorder)) nap());
  PROFILE(stream.drain());
  PROFILE(if (!stream.finish() || !write_capture(path, recorder)) nap());
}

VkResult callback(const Table& table, VkQueue queue) {
  PROFILE(const FrameScope frame(recorder));
  return table.vkQueueWaitIdle(queue);
}
