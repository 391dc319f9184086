// The conformance suite on wgpu-native, and what only WebGPU has.
#include "frameledger/gpu/null_timer.hpp"
#include "frameledger/webgpu/timestamps.hpp"
#include "webgpu/gpu.hpp"

namespace webgpu = frameledger::webgpu;

class Rig {
 public:
  using Timer = webgpu::Timer<8>;
  /// With stamps inside encoders, and with the standard feature alone.
  static constexpr int variants = 2;

  explicit Rig(int variant) : gpu(features_of(variant)) {}
  ~Rig();

  webgpu::QuerySet<5> device() const { return {gpu.instance, gpu.device}; }
  webgpu::Commands begin() { return encoder_ = gpu.begin(); }
  void work(webgpu::Commands commands, int units) const { gpu.work(commands.encoder, units); }
  webgpu::NoFence submit() const {
    gpu.submit(gpu.finish(encoder_));
    return {};
  }
  void throw_away() const { wgpuCommandBufferRelease(gpu.finish(encoder_)); }
  void wait() const { gpu.wait(); }

  example::webgpu::Gpu gpu;

 private:
  static std::vector<WGPUFeatureName> features_of(int variant) {
    if (variant == 1) return {WGPUFeatureName_TimestampQuery};
    return {WGPUFeatureName_TimestampQuery, example::webgpu::inside_encoders};
  }

  WGPUCommandEncoder encoder_ = nullptr;
};

#include "conformance/suite.hpp"

Rig::~Rig() { CHECK(gpu.errors.empty()); }

// The linker sends these calls through the test, to watch the real driver and to make it fail.
namespace spy {
bool stall_events = false;
bool destroy_before_mapping = false;
int event_rounds = 0;
std::vector<std::pair<std::uint32_t, std::uint32_t>> resolved;
}  // namespace spy

extern "C" {
decltype(wgpuInstanceProcessEvents) __real_wgpuInstanceProcessEvents;
decltype(wgpuBufferMapAsync) __real_wgpuBufferMapAsync;
decltype(wgpuCommandEncoderResolveQuerySet) __real_wgpuCommandEncoderResolveQuerySet;

void __wrap_wgpuInstanceProcessEvents(WGPUInstance instance) {
  ++spy::event_rounds;
  if (!spy::stall_events) __real_wgpuInstanceProcessEvents(instance);
}

WGPUFuture __wrap_wgpuBufferMapAsync(WGPUBuffer buffer, WGPUMapMode mode, size_t offset,
                                     size_t size, WGPUBufferMapCallbackInfo callback) {
  if (std::exchange(spy::destroy_before_mapping, false)) wgpuBufferDestroy(buffer);
  return __real_wgpuBufferMapAsync(buffer, mode, offset, size, callback);
}

void __wrap_wgpuCommandEncoderResolveQuerySet(WGPUCommandEncoder encoder, WGPUQuerySet set,
                                              uint32_t first, uint32_t count, WGPUBuffer to,
                                              uint64_t offset) {
  spy::resolved.emplace_back(first, first + count);
  __real_wgpuCommandEncoderResolveQuerySet(encoder, set, first, count, to, offset);
}
}

namespace conformance {
namespace {

void described_pass(Session& session, const char* label, int units) {
  const webgpu::TimestampWrites writes(session.timer, label);
  WGPUComputePassDescriptor descriptor{};
  descriptor.timestampWrites = writes.compute();
  session.rig.gpu.work(session.commands.encoder, units, descriptor);
}

TEST_CASE("creation gives nothing back without the timestamp feature") {
  const example::webgpu::Gpu plain(std::vector<WGPUFeatureName>{});
  CHECK_FALSE(Rig::Timer::create({plain.instance, plain.device}));
  CHECK(Rig::Timer().open({plain.instance, plain.device}).error == Error::no_timestamps);
  CHECK(plain.errors.empty());
}

TEST_CASE("one query set holds two slots a pass, up to WebGPU's limit") {
  const int variant = each_variant();
  Session session(variant, 6);
  CHECK(session.timer.device().stamps_inside_encoders() == (variant == 0));
  CHECK(wgpuQuerySetGetCount(session.timer.device().handle()) ==
        (3 + gpu::further_blocks) * (2 + 6));

  const auto large = std::make_unique<webgpu::Timer<512>>();
  CHECK(large->open(session.rig.device()).error == Error::too_many_slots);
  CHECK(large->open(session.rig.device(), {.capacity = 1022}));
}

TEST_CASE("timestampWrites times compute passes") {
  Session session(each_variant());
  std::uint64_t light_ns = ~0ULL;
  std::uint64_t heavy_ns = ~0ULL;
  for (int frame = 0; frame < 30; ++frame) {
    session.begin_frame();
    described_pass(session, "light", 1);
    described_pass(session, "heavy", 4);
    session.finish_frame();
    REQUIRE(labels_of(session.timer.results()) == Strings{"light", "heavy"});
    light_ns = std::min(light_ns, session.timer.results()[0].duration_ns());
    heavy_ns = std::min(heavy_ns, session.timer.results()[1].duration_ns());
  }
  CHECK(heavy_ns > 2 * light_ns);
}

TEST_CASE("timestampWrites times a render pass") {
  Session session(each_variant());
  WGPUTextureDescriptor image{};
  image.usage = WGPUTextureUsage_RenderAttachment;
  image.dimension = WGPUTextureDimension_2D;
  image.size = {256, 256, 1};
  image.format = WGPUTextureFormat_RGBA8Unorm;
  image.mipLevelCount = image.sampleCount = 1;
  const webgpu::Reference<WGPUTexture, wgpuTextureRelease> texture(
      wgpuDeviceCreateTexture(session.rig.gpu.device, &image));
  const webgpu::Reference<WGPUTextureView, wgpuTextureViewRelease> view(
      wgpuTextureCreateView(texture, nullptr));
  WGPURenderPassColorAttachment target{};
  target.view = view;
  target.depthSlice = WGPU_DEPTH_SLICE_UNDEFINED;
  target.loadOp = WGPULoadOp_Clear;
  target.storeOp = WGPUStoreOp_Store;

  session.begin_round();
  const webgpu::TimestampWrites writes(session.timer, "clear");
  WGPURenderPassDescriptor descriptor{};
  descriptor.colorAttachmentCount = 1;
  descriptor.colorAttachments = &target;
  descriptor.timestampWrites = writes.render();
  const auto pass = wgpuCommandEncoderBeginRenderPass(session.commands.encoder, &descriptor);
  wgpuRenderPassEncoderEnd(pass);
  wgpuRenderPassEncoderRelease(pass);
  const auto results = session.resolve();
  REQUIRE(labels_of(results) == Strings{"clear"});
  CHECK(results[0].duration_ns() > 0);
}

TEST_CASE("a pass that is not timed gets no timestampWrites, and its slots are not resolved") {
  Session session(0, 6);
  session.begin_frame();
  const webgpu::TimestampWrites skipped(session.timer, "skipped",
                                        {.timing = gpu::PassOptions::Timing::never});
  described_pass(session, "second", 1);
  described_pass(session, "third", 1);
  const webgpu::TimestampWrites full(session.timer, "full");
  spy::resolved.clear();
  session.finish_frame();
  CHECK(spy::resolved == decltype(spy::resolved){{0, 2}, {4, 8}});

  Rig::Timer off;
  gpu::NullTimer<webgpu::Commands> none;
  const webgpu::TimestampWrites disabled(off, "disabled");
  const webgpu::TimestampWrites compiled_out(none, "compiled out");
  for (const auto* writes : {&skipped, &full, &disabled, &compiled_out}) {
    CHECK(writes->compute() == nullptr);
    CHECK(writes->render() == nullptr);
  }
}

TEST_CASE("the ring read never waits for the device, and gives the frame once it is mapped") {
  Session session(0);
  const gpu::Frame frame = session.begin_frame();
  session.pass("pass");
  session.submit_frame();
  spy::event_rounds = 0;
  CHECK(session.timer.collect(frame) == gpu::Collected::pending);
  CHECK(session.timer.collect(frame) == gpu::Collected::pending);
  CHECK(spy::event_rounds == 0);
  session.rig.wait();
  CHECK(session.timer.collect(frame) == gpu::Collected::ready);
}

TEST_CASE("resolve reports a device that does not answer, and can be tried again") {
  Session session(0);
  session.begin_round();
  session.pass("pass");
  session.submit_frame();
  spy::stall_events = true;
  CHECK(session.timer.resolve({}, 1'000'000).status().error == Error::timeout);
  spy::stall_events = false;
  SECTION("for the same round") { CHECK(session.timer.resolve({}, patience_ns).size() == 1); }
  SECTION("for a new one") {
    session.rig.wait();
    session.begin_round();
    session.pass("next");
    CHECK(labels_of(session.resolve()) == Strings{"next"});
  }
}

TEST_CASE("a failed mapping is an error for resolve, and a lost frame for the ring") {
  Session session(0);
  spy::destroy_before_mapping = true;
  SECTION("resolve") {
    session.begin_round();
    session.pass("pass");
    CHECK(session.resolve().status().error == Error::device_failed);
  }
  SECTION("ring") {
    const gpu::Frame frame = session.begin_frame();
    session.submit_frame();
    CHECK(session.timer.collect(frame) == gpu::Collected::none);
    CHECK(session.timer.losses(Loss::frames_lost) == 1);
  }
  CHECK_THAT(std::exchange(session.rig.gpu.errors, {}), contains("destroyed"));
}

TEST_CASE("a round that never ran does not show one that was never read") {
  Session session(0);
  session.begin_round();
  session.pass("unread");
  session.submit_frame();
  session.rig.wait();
  session.begin_round();
  session.pass("never run");
  session.timer.end_frame(session.commands);
  session.rig.throw_away();
  CHECK(session.timer.resolve({}, patience_ns).status().error == Error::not_submitted);
}

TEST_CASE("a timer may be moved or closed while a mapping is under way") {
  Session session(0);
  for (int turn = 0; turn < 1100; ++turn) {  // more than there is room for abandoned mappings
    const gpu::Frame frame = session.begin_frame();
    session.submit_frame();
    REQUIRE(session.timer.collect(frame) == gpu::Collected::pending);
    REQUIRE(session.timer.open(session.rig.device(), {.capacity = 2, .frames_in_flight = 1}));
  }
  const gpu::Frame frame = session.begin_frame();
  session.submit_frame();
  REQUIRE(session.timer.collect(frame) == gpu::Collected::pending);
  Rig::Timer moved = std::move(session.timer);
  session.rig.wait();
  CHECK(moved.collect(frame) == gpu::Collected::ready);
}

}  // namespace
}  // namespace conformance
