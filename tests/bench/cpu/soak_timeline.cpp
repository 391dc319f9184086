// soak-timeline [MINUTES]: streams an hour at 240 fps on the fake clock, with 1,000 scopes and 64
// GPU passes a frame and a hitch each second. It fails past 64 MB of memory or 200 MB of file, or
// unless the 100 worst frames are whole.
#include <sys/resource.h>

#include <algorithm>
#include <map>
#include <random>
#include <vector>

#include "frameledger/gpu/spans.hpp"
#include "frameledger/stream.hpp"
#include "frameledger/timeline.hpp"
#include "support/files.hpp"

using namespace frameledger;

namespace {

constexpr int fps = 240;
constexpr int scopes = 1000;
constexpr int passes = 64;

TimelineRecorder<FakeCpuClock, 8192, gpu::Spans<>> recorder;

void run_frame(std::uint64_t extra_ns, std::vector<Span>& spans) {
  const std::uint64_t serial = recorder.position().serial;
  const auto start_ns = static_cast<std::int64_t>(recorder.position().frame_start_ns);
  recorder.begin_frame();
  for (int group = 0; group < scopes / 4; ++group) {
    FRAMELEDGER_SCOPE("update entity");
    { FRAMELEDGER_SCOPE("animate skeleton"); }
    { FRAMELEDGER_SCOPE("collide"); }
    FRAMELEDGER_SCOPE("think");
    recorder.clock().run_ns(12'000 + (group == 100 ? extra_ns : 0));
  }
  recorder.timed(Call::present, [] { recorder.clock().advance_ns(1'100'000); });
  recorder.end_frame();
  for (Span& span : spans)
    span.serial = static_cast<std::uint32_t>(serial), span.start_ns = start_ns;
  if (recorder.covers(serial))
    recorder.gpu().add(spans, WhenFull::drop, [](LabelId id) { return id; });
}

/// How many rows each frame has in the tables after the first.
std::map<int, int> rows_of_detail(const std::string& path) {
  std::map<int, int> rows;
  std::ifstream file(path);
  int tables = 0;
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with("frame\t")) {
      ++tables;
    } else if (tables > 1 && !line.empty() && line.find("\tframe\t") == std::string::npos) {
      ++rows[std::stoi(line)];
    }
  }
  return rows;
}

}  // namespace

int main(int argc, char** argv) {
  const int frames = (argc > 1 ? std::stoi(argv[1]) : 60) * 60 * fps;
  const ScratchFolder folder;
  static Stream stream(recorder);
  recorder.gpu().queue_names.intern("graphics");
  recorder.gpu().queues[0].period_ns.store(1);
  const LabelId label = recorder.gpu().labels.intern("shadow cascade");
  std::vector<Span> spans(1 + passes,
                          {.duration_ns = 40'000, .own_ns = 40'000, .label = label, .depth = 1});
  spans[0] = {.duration_ns = 3'000'000, .own_ns = Span::unknown};
  if (!stream.start(folder / "hour.tsv", {.warmup_frames = 0})) return 1;

  std::mt19937 random(1);
  std::vector<std::pair<std::uint64_t, int>> hitches;
  for (int frame = -1; frame < frames; ++frame) {
    const bool is_hitch = frame >= 0 && random() % fps == 0;
    const std::uint64_t extra_ns =
        is_hitch ? 5'000'000 + random() % 50'000'000 : random() % 130'000;
    if (is_hitch) hitches.emplace_back(extra_ns, frame);
    run_frame(extra_ns, spans);
    if (frame % (fps / 10) == 0 && !stream.drain()) return 1;
  }
  if (!stream.close()) return 1;
  const std::uint64_t partial_bytes = std::filesystem::file_size(partial_path(stream.path()));
  if (!stream.finish()) return 1;
  const std::uint64_t bytes = std::filesystem::file_size(stream.path());
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);

  std::map<int, int> rows = rows_of_detail(folder / "hour.tsv");
  const std::size_t frames_with_detail = rows.size();
  std::sort(hitches.rbegin(), hitches.rend());
  int whole = 0;
  while (whole < std::ssize(hitches) && rows[hitches[whole].second] == scopes + 1 + passes) ++whole;
  fmt::print(
      "{} frames with {} hitches: {} frames have detail, and the worst {} are whole (target: 100)\n"
      "peak memory {:.1f} MB (target: 64); capture {:.1f} MB, partial file {:.1f} MB (target: "
      "200)\n",
      frames, hitches.size(), frames_with_detail, whole, double(usage.ru_maxrss) * 1024 / 1e6,
      double(bytes) / 1e6, double(partial_bytes) / 1e6);
  const bool is_small =
      usage.ru_maxrss * 1024 <= 64'000'000 && std::max(bytes, partial_bytes) <= 200'000'000;
  return is_small && whole >= std::min<int>(100, int(hitches.size())) ? 0 : 1;
}
