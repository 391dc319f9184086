#include "layer/beacon.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include "layer/host.hpp"

namespace frameledger::layer {
namespace {

constexpr double least_margin_ns = 1e6;
/// A stretch that has never been seen, in a program's first frames, gets this many margins.
constexpr std::int64_t first_margins = 50;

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

FRAMELEDGER_INLINE void Beacon::show(BasicStretch<BeaconPage::Number>& shown,
                                     const UsualLength& usual) const noexcept {
  const std::int64_t mean = usual.mean();
  std::int64_t limit = usual.limit(least_margin_);
  if (frames_ < settling_frames && mean == 0) [[unlikely]] {
    limit *= first_margins;
  }
  shown.since.store(stretch_since_, relaxed);
  shown.usual.store(static_cast<Ticks>(mean), relaxed);
  shown.limit.store(static_cast<Ticks>(limit), relaxed);
}

template <bool IsInCall>
void Beacon::begin_stretch(Ticks now, Call call) noexcept {
  if (stretch_ != nullptr) learn(*stretch_, now - stretch_since_);
  const std::size_t kind = static_cast<std::size_t>(call) - 1;
  // A present begins the next frame's first stretch, however many came before it.
  const std::size_t earlier = call == Call::present ? 0 : calls_[kind];
  UsualLength& usual = stretches_[earlier][kind][IsInCall ? 1 : 0];
  if (!IsInCall && earlier + 1 < calls_told_apart) calls_[kind] = std::uint8_t(earlier + 1);
  stretch_ = &usual;
  stretch_since_ = now;
  change_page([&](BeaconPage& page) {
    show(page.stretch, usual);
    page.call.store(IsInCall ? kind + 1 : 0, relaxed);
  });
}

template void Beacon::begin_stretch<true>(Ticks, Call) noexcept;
template void Beacon::begin_stretch<false>(Ticks, Call) noexcept;

void Beacon::begin_frame(std::uint64_t row, std::uint64_t start_ns, double ns_per_tick) noexcept {
  if (stretch_ == nullptr) return;
  if (frames_ != 0) learn(frame_, stretch_since_ - frame_since_);
  ++frames_;
  frame_since_ = stretch_since_;
  least_margin_ = static_cast<std::int64_t>(least_margin_ns / ns_per_tick);
  std::fill(std::begin(calls_), std::end(calls_), 0);
  change_page([&](BeaconPage& page) {
    show(page.stretch, *stretch_);
    show(page.frame, frame_);
    page.row.store(row, relaxed);
    page.frame_start_ns.store(start_ns, relaxed);
    page.ns_per_tick.store(ns_per_tick, relaxed);
  });
}

}  // namespace frameledger::layer
