#include "layer/beacon.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <utility>

#include "layer/host.hpp"

namespace frameledger::layer {
namespace {

constexpr double least_margin_ns = 1e6;
/// A stretch that has never been seen, in a program's first frames, gets this many margins.
constexpr std::int64_t first_margins = 50;

void show(BasicStretch<BeaconPage::Number>& shown, BasicStretch<Ticks> stretch) noexcept {
  shown.since.store(stretch.since, std::memory_order_relaxed);
  shown.usual.store(stretch.usual, std::memory_order_relaxed);
  shown.limit.store(stretch.limit, std::memory_order_relaxed);
}

}  // namespace

Beacon::Beacon() {
  const std::string& folder = host().settings.run_folder;
  if (folder.empty()) return;
  if (access(fmt::format("{}/{}", folder, beacons_wanted_file).c_str(), F_OK) != 0) return;
  std::string path = fmt::format("{}/{}XXXXXX", folder, beacon_prefix);
  const int file = mkostemp(path.data(), O_CLOEXEC);
  if (file < 0) return;
  // With its blocks allocated, a full disk cannot make a store fault.
  if (posix_fallocate(file, 0, sizeof(BeaconPage)) == 0) {
    void* memory = mmap(nullptr, sizeof(BeaconPage), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (memory != MAP_FAILED) page_ = static_cast<BeaconPage*>(memory);
  }
  close(file);
  if (page_ != nullptr) page_->row = BeaconPage::no_row;
}

Beacon::~Beacon() {
  if (page_ != nullptr) munmap(page_, sizeof(BeaconPage));
}

void Beacon::end_capture() noexcept {
  // A child of fork() shares the page, but not the capture.
  if (page_ != nullptr && page_->pid == getpid()) page_->row = BeaconPage::no_row;
}

void Beacon::announce(std::string_view path) noexcept {
  if (page_ == nullptr) return;
  DefaultClock clock;
  static_cast<void>(clock.now());  // It chooses its source as the recorder's did.
  page_->ticks_are_ns = clock.counts_ns() ? 1 : 0;
  page_->pid = getpid();
  page_->pointer_bytes = sizeof(void*);
  page_->path.assign(path);
  page_->is_ready = 1;
}

void Beacon::note_thread(pid_t thread) noexcept {
  if (page_ != nullptr) page_->thread.store(thread, relaxed);
}

template <class Write>
FRAMELEDGER_INLINE void Beacon::change_page(Write write) noexcept {
  BeaconPage& page = *page_;
  const std::uint64_t even = sequence_ += 2;
  page.sequence.store(even - 1, relaxed);
  std::atomic_thread_fence(std::memory_order_release);
  write(page);
  page.sequence.store(even, std::memory_order_release);
}

FRAMELEDGER_INLINE void Beacon::learn(UsualLength& usual, Ticks length) const noexcept {
  const std::int64_t ticks = std::max<std::int64_t>(static_cast<std::int64_t>(length), 1);
  if (frames_ < settling_frames) [[unlikely]] {
    usual.settle(ticks);
  } else {
    usual.learn(ticks, least_margin_);
  }
}

FRAMELEDGER_INLINE BasicStretch<Ticks> Beacon::describe(const UsualLength& usual,
                                                        Ticks since) const noexcept {
  std::int64_t limit = usual.limit(least_margin_);
  if (frames_ < settling_frames) [[unlikely]] {
    if (usual.mean() == 0) limit *= first_margins;
  }
  return {since, static_cast<Ticks>(usual.mean()), static_cast<Ticks>(limit)};
}

template <Call Kind, bool IsInCall>
void Beacon::begin_stretch(Ticks now) noexcept {
  if (stretch_ != nullptr) [[likely]]
    learn(*stretch_, now - stretch_since_);
  constexpr std::size_t kind = static_cast<std::size_t>(Kind) - 1;
  // A present begins the next frame's first stretch, however many came before it.
  const std::size_t earlier = Kind == Call::present ? 0 : calls_[kind];
  UsualLength& usual = stretches_[earlier][kind][IsInCall ? 1 : 0];
  const BasicStretch<Ticks> stretch = describe(usual, now);
  if (!IsInCall && Kind != Call::present)
    calls_[kind] = std::uint8_t(std::min(earlier + 1, calls_told_apart - 1));
  stretch_ = &usual;
  stretch_since_ = now;
  change_page([&](BeaconPage& page) {
    show(page.stretch, stretch);
    page.call.store(IsInCall ? kind + 1 : 0, relaxed);
  });
}

template void Beacon::begin_stretch<Call::submit, false>(Ticks) noexcept;
template void Beacon::begin_stretch<Call::present, true>(Ticks) noexcept;
template void Beacon::begin_stretch<Call::present, false>(Ticks) noexcept;
template void Beacon::begin_stretch<Call::wait, true>(Ticks) noexcept;
template void Beacon::begin_stretch<Call::wait, false>(Ticks) noexcept;

void Beacon::begin_frame(std::uint64_t row, std::uint64_t start_ns, double ns_per_tick) noexcept {
  if (stretch_ == nullptr) return;
  if (frames_ != 0) learn(frame_, stretch_since_ - frame_since_);
  ++frames_;
  frame_since_ = stretch_since_;
  if (std::exchange(ns_per_tick_, ns_per_tick) != ns_per_tick) [[unlikely]] {
    least_margin_ = static_cast<std::int64_t>(least_margin_ns / ns_per_tick);
  }
  std::fill(std::begin(calls_), std::end(calls_), 0);
  change_page([&](BeaconPage& page) {
    show(page.stretch, describe(*stretch_, stretch_since_));
    show(page.frame, describe(frame_, frame_since_));
    page.row.store(row, relaxed);
    page.frame_start_ns.store(start_ns, relaxed);
    page.ns_per_tick.store(ns_per_tick, relaxed);
  });
}

}  // namespace frameledger::layer
