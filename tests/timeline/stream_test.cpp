// Timelines and GPU passes in streams.
#include "frameledger/stream.hpp"

#include "frameledger/gpu/spans.hpp"
#include "host.hpp"
#include "support/files.hpp"

namespace {

template <class RecorderType = SmallRecorder<>>
struct Streaming : TimelineHost<RecorderType> {
  Streaming() {
    REQUIRE(stream->start(path, {.warmup_frames = 0}));
    this->frame(1);
  }

  std::string finish() {
    REQUIRE(stream->finish());
    return read_file(path);
  }

  /// What would be left if the program were killed now.
  Result render_file(const std::string& partial, std::string& text) const {
    return render_partial([&](std::string_view piece) { text += piece; }, partial);
  }

  ScratchFolder folder;
  std::string path = folder / "a.tsv";
  std::unique_ptr<Stream<RecorderType>> stream =
      std::make_unique<Stream<RecorderType>>(this->recorder);
};

template <class Host>
void varied_frame(Host& host, int frame) {
  host.frame_of([&] {
    FRAMELEDGER_SCOPE("update");
    host.scope("step\t" + std::to_string(frame), (1 + frame) * ms);
    FRAMELEDGER_WAIT("jobs");
    host.call(Call::wait, 2 * ms);
    host.spend(1 * ms);
  });
}

std::string tables_of(const std::string& capture) {
  return capture.substr(capture.find("\nframe\t"));
}

}  // namespace

TEST_CASE("a streamed timeline is the same as one from memory") {
  TimelineHost host;
  host.start();
  for (int frame = 0; frame < 5; ++frame) varied_frame(host, frame);
  const CpuCapture expected = host.capture();
  Streaming streaming;
  for (int frame = 0; frame < 5; ++frame) varied_frame(streaming, frame), streaming.stream->drain();
  const CpuCapture streamed(streaming.finish());
  CHECK(tables_of(streamed.text) == tables_of(expected.text));
  CHECK(streamed.thread_name(0) == expected.thread_name(0));
}

TEST_CASE("a partial file that is cut at any byte gives whole frames, or a clear error") {
  Streaming host;
  for (int frame = 0; frame < 4; ++frame) varied_frame(host, frame), host.stream->drain();
  const std::string bytes = read_file(host.path + ".partial");
  const CpuCapture whole(host.finish());
  std::size_t most = 0;
  for (std::size_t size = 0; size <= bytes.size(); ++size) {
    write_file(host.folder / "cut", bytes.substr(0, size));
    std::string text;
    if (const Result result = host.render_file(host.folder / "cut", text); !result) {
      REQUIRE(
          (most == 0 && (result.error == Error::bad_partial || result.error == Error::no_frames)));
      continue;
    }
    const CpuCapture cut(text);
    REQUIRE(cut.frames.size() >= most);
    most = cut.frames.size();
    for (const auto& [frame, rows] : cut.frames) REQUIRE(cut.story(frame) == whole.story(frame));
  }
  CHECK(most == 4);
}

TEST_CASE("a frame that lies in several chunks is whole or absent") {
  Streaming<TimelineRecorder<FakeClock, 16>> host;
  host.busy_frame(1000 * ms, 9000);
  host.busy_frame(1000 * ms, 9000);
  REQUIRE(host.stream->drain());
  const std::string bytes = read_file(host.path + ".partial");
  std::set<std::size_t> sizes;
  for (std::size_t size = 66'000; size < bytes.size() + 30'000; size += 30'000) {
    write_file(host.folder / "cut", bytes.substr(0, size));
    std::string text;
    REQUIRE(host.render_file(host.folder / "cut", text));
    sizes.insert(CpuCapture(text).counter("cpu_spans"));
  }
  CHECK(sizes == std::set<std::size_t>{0, 9001, 18002});
}

TEST_CASE("a long stream has an even sample and its slow frames, whether it ends or is killed") {
  Streaming host;
  for (int frame = 0; frame < 20'000; ++frame) {
    host.busy_frame(frame % 100 == 50 ? 30 * ms : 3 * ms, 10);
    if (frame % 50 == 49) host.stream->drain();
  }
  std::string text;
  if (GENERATE(false, true)) {
    REQUIRE(host.render_file(host.path + ".partial", text));
  } else {
    text = host.finish();
  }
  const CpuCapture capture(text);
  int slow_or_near = 0;
  int halves[2] = {};
  for (const auto& [frame, rows] : capture.frames) {
    slow_or_near += frame % 100 >= 48 && frame % 100 <= 51 ? 1 : 0;
    halves[frame / 10'000] += capture.weight(frame);
  }
  CHECK(slow_or_near == 200 * 4);
  CHECK(halves[0] == Approx(10'000).epsilon(0.05));
  CHECK(halves[1] == Approx(10'000).epsilon(0.05));
  CHECK(capture.frames.size() < 2000);
}

TEST_CASE("frames that a slow reader had no room for are written when the stream ends") {
  Streaming host;
  for (int frame = 0; frame < 400; ++frame) host.busy_frame(3 * ms, 30);
  CHECK(CpuCapture(host.finish()).frames.size() == 400);
}

TEST_CASE("a long stream thins its GPU passes, and a slow frame keeps them") {
  using WithGpu = Recorder<FakeClock, 64, gpu::Spans<8192, 8>>;
  Streaming<WithGpu> host;
  auto& gpu = host.recorder.gpu();
  gpu.queue_names.intern("graphics");
  gpu.queues[0].period_ns.store(1);
  std::vector<Span> spans(501, Span{.duration_ns = 1, .label = gpu.labels.intern("p"), .depth = 1});
  spans[0] = {.duration_ns = 1000, .own_ns = Span::unknown};
  constexpr int frames = 3000;
  for (int frame = 0; frame < frames; ++frame) {
    host.frame(frame == 20 || frame == 2900 ? 30 * ms : 3 * ms);
    const auto serial = static_cast<std::uint32_t>(host.last_row().serial);
    for (Span& span : spans) span.serial = serial;
    gpu.add(spans, WhenFull::drop, [](LabelId label) { return label; });
    host.stream->drain();
  }
  const std::string text = host.finish();
  const auto has_passes = [&](int frame) {
    return text.find(fmt::format("\n{}\t0\t1\tp\t", frame)) != std::string::npos;
  };
  for (const int frame : {18, 19, 20, 21, 2898, 2899, 2900, 2901}) CHECK(has_passes(frame));
  const auto counter = [&](const std::string& name) {
    return std::stoul(text.substr(text.find(name) + name.size()));
  };
  CHECK(counter(" gpu_spans=") + counter(" gpu_spans_thinned=") == frames * spans.size());
  CHECK(counter(" gpu_spans=") < frames * spans.size() / 2);
}
