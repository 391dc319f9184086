#include "run/stacks/beacon_reader.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <frameledger/recorder.hpp>

namespace frameledger::run {

using layer::BeaconPage;

std::unique_ptr<BeaconReader> BeaconReader::open(const std::filesystem::path& file) {
  const int opened = ::open(file.c_str(), O_RDONLY | O_CLOEXEC);
  if (opened < 0) return nullptr;
  const bool is_whole = lseek(opened, 0, SEEK_END) == sizeof(BeaconPage);
  const void* memory =
      is_whole ? mmap(nullptr, sizeof(BeaconPage), PROT_READ, MAP_SHARED, opened, 0) : MAP_FAILED;
  close(opened);
  if (memory == MAP_FAILED) return nullptr;
  std::unique_ptr<BeaconReader> reader(new BeaconReader(*static_cast<const BeaconPage*>(memory)));
  return reader->page_.is_ready != 0 ? std::move(reader) : nullptr;
}

BeaconReader::~BeaconReader() { munmap(const_cast<BeaconPage*>(&page_), sizeof page_); }

std::optional<FrameState> BeaconReader::read() const {
  using Stretch = layer::BasicStretch<Ticks>;
  const auto copy = [](const auto& of) { return Stretch{of.since, of.usual, of.limit}; };
  for (int attempt = 0; attempt < 8; ++attempt) {
    const std::uint64_t sequence = page_.sequence;
    const Ticks now = page_.ticks_are_ns != 0 ? MonotonicClock::now() : CpuCounter::read();
    const Stretch stretch = copy(page_.stretch);
    const Stretch frame = copy(page_.frame);
    const auto call = static_cast<Call>(page_.call.load());
    const auto frame_start_ns = static_cast<std::int64_t>(page_.frame_start_ns);
    const double ns_per_tick = page_.ns_per_tick;
    FrameState state{.row = page_.row, .thread = page_.thread};
    if (state.row == BeaconPage::no_row) break;
    if (sequence % 2 != 0 || sequence != page_.sequence) continue;

    const auto ns = [ns_per_tick](Ticks ticks) {
      return static_cast<std::int64_t>(static_cast<double>(std::int64_t(ticks)) * ns_per_tick);
    };
    const auto on_axis = [&](Ticks time) { return frame_start_ns + ns(time - frame.since); };
    state.now_ns = on_axis(now);
    state.stretch_start_ns = on_axis(stretch.since);
    state.is_in_wait = call == Call::wait || call == Call::present;
    state.usual_ns = ns(stretch.usual);
    state.until_late_ns =
        std::min(ns(stretch.since + stretch.limit - now), ns(frame.since + frame.limit - now));
    // If both run long, the stretch says more exactly where the time went.
    for (const Stretch& each : {frame, stretch}) {
      if (ns(now - each.since) <= ns(each.limit)) continue;
      state.overrun = {on_axis(each.since + each.usual), ns(each.usual)};
    }
    return state;
  }
  return std::nullopt;
}

}  // namespace frameledger::run
