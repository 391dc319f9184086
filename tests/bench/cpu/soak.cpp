// soak [FRAMES]: runs frames through a stream, a flight recorder and a GPU timer at once, then
// reads the stream back. It fails if memory grows, a frame goes uncounted or a row does not sum.
#include <sys/resource.h>

#include <atomic>
#include <thread>

#include "frameledger/flight_file.hpp"
#include "frameledger/stream.hpp"
#include "reference_frame.hpp"
#include "support/files.hpp"

using namespace frameledger;

namespace {

using Soaked = Recorder<DefaultClock, 65536, gpu::Spans<>, Flight<>>;
using SoakHost = Host<Soaked, struct SoakTag>;

long peak_memory_kb() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss;
}

void run_frames(std::uint64_t count, vulkan::Timer<>& timer) {
  for (std::uint64_t index = 0; index < count; ++index) {
    SoakHost::frame([&] {
      if (index % 16 != 0) return;
      const gpu::Frame frame = timer.begin_frame(nullptr);
      timer.end_pass(nullptr, timer.begin_pass(nullptr, "main"));
      timer.end_frame(nullptr);
      timer.collect(frame);
    });
    if (index % 100'000 == 0) SoakHost::recorder.trigger_flight();
  }
}

}  // namespace

int main(int argc, char** argv) {
  const std::uint64_t frames = argc > 1 ? std::stoull(argv[1]) : 100'000'000;
  const ScratchFolder folder;
  Soaked& recorder = SoakHost::recorder;
  static vulkan::Timer<> timer;
  static Stream stream(recorder);
  timer.open({SoakHost::vk, null_queue()});
  timer.attach(recorder, "graphics");
  if (!recorder.arm_flight({})) return 1;
  if (!SoakHost::hooks || !stream.start(folder / "soak.tsv", {.warmup_frames = 0})) return 1;

  std::uint64_t flights = 0;
  std::thread reader([&] {
    while (recorder.running() && stream.drain()) {
      flights += save_flight(folder / "flight.tsv", recorder) ? 1 : 0;
      std::filesystem::remove(folder / "flight.tsv");  // or every one would be kept
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  });
  run_frames(frames / 10 + 1, timer);  // and the anchor
  const long early_kb = peak_memory_kb();
  run_frames(frames - frames / 10, timer);
  recorder.stop();
  reader.join();
  const long late_kb = peak_memory_kb();

  if (!stream.close()) return 1;
  detail::PartialSource source(partial_path(stream.path()), {});
  std::uint64_t rows = 0;
  std::uint64_t wrong = 0;
  source.for_each_row([&](const Row& row, auto /*named*/) {
    std::uint64_t sum_ns = 0;
    for (std::size_t phase = 1; phase <= phase_count; ++phase) sum_ns += row.*columns[phase].cell;
    wrong += sum_ns == row.interval_ns ? 0 : 1;
    ++rows;
  });
  if (!source.status()) return 1;
  const std::uint64_t dropped = recorder.counters().dropped_frames;
  fmt::print(
      "{} frames: {} rows, {} counted as dropped, {} that do not sum; {} flights saved\n"
      "peak memory {} KB after a tenth, {} KB at the end\n",
      frames, rows, dropped, wrong, flights, early_kb, late_kb);
  return rows + dropped == frames && wrong == 0 && late_kb - early_kb < 1024 ? 0 : 1;
}
