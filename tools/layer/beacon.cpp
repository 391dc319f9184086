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
void Beacon::change_page(Write write) noexcept {
  const std::uint64_t odd = page_->sequence.load(relaxed) | 1U;
  page_->sequence.store(odd, relaxed);
  std::atomic_thread_fence(std::memory_order_release);
  write();
  page_->sequence.store(odd + 1, std::memory_order_release);
}

inline void Beacon::learn(UsualLength& usual, Ticks length) const noexcept {
  const std::int64_t ticks = std::max<std::int64_t>(static_cast<std::int64_t>(length), 1);
  if (frames_ < settling_frames) [[unlikely]] {
    usual.settle(ticks);
  } else {
    usual.learn(ticks, least_margin_);
  }
}

inline void Beacon::show(BasicStretch<BeaconPage::Number>& shown,
                         const UsualLength& usual) const noexcept {
  const bool is_unknown = frames_ < settling_frames && usual.mean() == 0;
  shown.since.store(stretch_since_, relaxed);
  shown.usual.store(static_cast<Ticks>(usual.mean()), relaxed);
  shown.limit.store(
      static_cast<Ticks>(usual.limit(least_margin_ * (is_unknown ? first_margins : 1))), relaxed);
}

void Beacon::begin_stretch(Ticks now, Call call, bool is_in_call) noexcept {
  if (stretch_ != nullptr) learn(*stretch_, now - stretch_since_);
  const std::size_t kind = static_cast<std::size_t>(call) - 1;
  // A present begins the next frame's first stretch, however many came before it.
  const std::size_t earlier = call == Call::present ? 0 : calls_[kind];
  stretch_ = &stretches_[earlier][kind][is_in_call ? 1 : 0];
  if (!is_in_call && earlier + 1 < calls_told_apart) calls_[kind] = std::uint8_t(earlier + 1);
  stretch_since_ = now;
  change_page([&] {
    show(page_->stretch, *stretch_);
    page_->call.store(is_in_call ? kind + 1 : 0, relaxed);
  });
}

void Beacon::begin_frame(std::uint64_t row, std::uint64_t start_ns, double ns_per_tick) noexcept {
  if (stretch_ == nullptr) return;
  if (frames_ != 0) learn(frame_, stretch_since_ - frame_since_);
  ++frames_;
  frame_since_ = stretch_since_;
  least_margin_ = static_cast<std::int64_t>(least_margin_ns / ns_per_tick);
  std::fill(std::begin(calls_), std::end(calls_), 0);
  change_page([&] {
    show(page_->stretch, *stretch_);
    show(page_->frame, frame_);
    page_->row.store(row, relaxed);
    page_->frame_start_ns.store(start_ns, relaxed);
    page_->ns_per_tick.store(ns_per_tick, relaxed);
  });
}

}  // namespace frameledger::layer
