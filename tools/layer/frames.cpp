#include "layer/frames.hpp"

#include <algorithm>
#include <bit>
#include <new>
#include <span>

#include "layer/host.hpp"
#include "layer/open_captures.hpp"

namespace frameledger::layer {
namespace {

std::string_view name_of(VkPresentModeKHR mode) {
  switch (mode) {
    case VK_PRESENT_MODE_IMMEDIATE_KHR:
      return "immediate";
    case VK_PRESENT_MODE_MAILBOX_KHR:
      return "mailbox";
    case VK_PRESENT_MODE_FIFO_KHR:
      return "fifo";
    case VK_PRESENT_MODE_FIFO_RELAXED_KHR:
      return "fifo_relaxed";
    default:
      return "other";
  }
}

}  // namespace

void Frames::end_any_call(Capture& capture, OpenCall open, const Outcome& outcome) noexcept {
  end_call(capture, open, outcome);
}

VkResult Frames::time_in_all(const AnyCall& timed) {
  const std::span own_streams(streams_, count_.load(std::memory_order_acquire));
  if (streams_in_process_.load(std::memory_order_relaxed) <= own_streams.size()) {
    return time_from(timed, 0);
  }
  // Other devices may be destroyed meanwhile.
  std::shared_ptr<Capture> mine[2 * max_streams];
  const auto is_own = [&](const std::shared_ptr<Capture>& capture) {
    const auto has_it = [&](const Stream& stream) { return stream.capture == capture; };
    return std::any_of(own_streams.begin(), own_streams.end(), has_it);
  };
  const auto* const end = std::remove_if(mine, mine + captures_of_this_thread(mine), is_own);
  return time_elsewhere(timed, {mine, static_cast<std::size_t>(end - mine)});
}

/// In these captures, and then in the device's own.
VkResult Frames::time_elsewhere(const AnyCall& timed,
                                std::span<const std::shared_ptr<Capture>> captures) {
  if (captures.empty()) return time_from(timed, 0);
  const auto judge = [&timed](VkResult result) {
    // For another device's frame it took time, but showed no image and failed no frame.
    Outcome outcome = timed.judge(result, 0);
    outcome.succeeded = outcome.swapchain_changed = false;
    outcome.failure.reach = Failure::Reach::call;
    return outcome;
  };
  const auto rest = [&] { return time_elsewhere(timed, captures.subspan(1)); };
  return time_in(*captures.front(), timed.call, timed.name, rest, judge);
}

VkResult Frames::time_from(const AnyCall& timed, std::uint32_t stream) {
  if (stream == count_.load(std::memory_order_acquire)) return timed.work();
  return time_in(
      *streams_[stream].capture, timed.call, timed.name,
      [&] { return time_from(timed, stream + 1); },
      [&](VkResult result) { return timed.judge(result, 1U << stream); });
}

StreamSet Frames::take_over(Stream& stream) noexcept {
  LayerRecorder& recorder = stream.capture->recorder;
  if (!recorder.owns_frame() && recorder.running()) {
    recorder.adopt_frame();
    stream.capture->note_presenting_thread();
  }
  return bit_of(stream);
}

StreamSet Frames::take_over_presented(const VkPresentInfoKHR& info) noexcept {
  const std::lock_guard lock(mutex_);
  StreamSet ending = 0;
  for (const VkSwapchainKHR handle : std::span(info.pSwapchains, info.swapchainCount)) {
    const Swapchain* swapchain = find(handle);
    if (swapchain != nullptr && swapchain->stream != nullptr) {
      ending |= take_over(*swapchain->stream);
    }
  }
  if (ending != 0 || info.swapchainCount == 0) {
    return ending;
  }
  // Swapchains that are only ever presented together share the stream of the first.
  Swapchain* first = find(info.pSwapchains[0]);
  if (first == nullptr) return 0;
  join(*first, stream_for(*first));
  return first->stream != nullptr ? take_over(*first->stream) : 0;
}

StreamSet Frames::before_off_screen_end() noexcept {
  const std::lock_guard lock(mutex_);
  const bool exists = count_.load(std::memory_order_relaxed) != 0 || start_stream() != nullptr;
  return exists ? take_over(streams_[0]) : 0;
}

StreamSet Frames::shown_by(const VkPresentInfoKHR& info) noexcept {
  const std::lock_guard lock(mutex_);
  StreamSet shown = 0;
  for (std::uint32_t index = 0; index < info.swapchainCount; ++index) {
    const Swapchain* swapchain = find(info.pSwapchains[index]);
    if (swapchain == nullptr || swapchain->stream == nullptr) continue;
    if (info.pResults == nullptr || info.pResults[index] >= 0) shown |= bit_of(*swapchain->stream);
  }
  return shown;
}

[[gnu::hot, gnu::flatten]] void Frames::end_frames(StreamSet ending) noexcept {
  for (; ending != 0; ending &= ending - 1) {
    Stream& stream = streams_[std::countr_zero(ending)];
    std::unique_lock lock(mutex_, std::defer_lock);
    if (gpu_ != nullptr || stream.only_swapchain == VK_NULL_HANDLE) lock.lock();
    end_frame(stream);
  }
}

void Frames::end_frame(Stream& stream) noexcept {
  LayerRecorder& recorder = stream.capture->recorder;
  if (recorder.running() && !recorder.in_frame()) return;  // another thread has just ended it
  const auto index = static_cast<std::size_t>(&stream - streams_);
  if (gpu_ != nullptr) gpu_->end_frame(index);
  recorder.end_frame_at_call();
  if (gpu_ != nullptr) gpu_->begin_frame(index);
  stream.capture->after_frame();
}

void Frames::add_swapchain(VkSwapchainKHR handle, const VkSwapchainCreateInfoKHR& info) {
  const std::lock_guard lock(mutex_);
  const Swapchain* replaced = find(info.oldSwapchain);
  Stream* stream = replaced != nullptr ? replaced->stream : nullptr;
  const Output output{name_of(info.presentMode), info.imageExtent.width, info.imageExtent.height};
  join(swapchains_.emplace_back(Swapchain{handle, info.surface, output}), stream);
}

void Frames::remove_swapchain(VkSwapchainKHR handle) noexcept {
  const std::lock_guard lock(mutex_);
  Swapchain* swapchain = find(handle);
  if (swapchain == nullptr) return;
  Stream* stream = swapchain->stream;
  *swapchain = swapchains_.back();
  swapchains_.pop_back();
  if (stream != nullptr) count_swapchains(*stream);
}

void Frames::note_present_modes([[maybe_unused]] const VkPresentInfoKHR& info) noexcept {
#if defined(VK_EXT_swapchain_maintenance1)
  const auto* modes = find_in_chain<VkSwapchainPresentModeInfoEXT>(
      info.pNext, VK_STRUCTURE_TYPE_SWAPCHAIN_PRESENT_MODE_INFO_EXT);
  if (modes == nullptr) return;
  const std::lock_guard lock(mutex_);
  for (std::uint32_t index = 0; index < info.swapchainCount; ++index) {
    Swapchain* swapchain = find(info.pSwapchains[index]);
    const std::string_view mode = name_of(modes->pPresentModes[index]);
    if (swapchain == nullptr || swapchain->output.present_mode == mode) continue;
    swapchain->output.present_mode = mode;
    if (swapchain->stream != nullptr) swapchain->stream->capture->describe(swapchain->output);
  }
#endif
}

void Frames::finish() noexcept {
  if (gpu_ != nullptr) {
    const std::lock_guard lock(mutex_);
    gpu_->collect();
  }
  for (Stream& stream : std::span(streams_, count_.load())) stream.capture->finish();
  streams_in_process_ -= count_.load();
}

Frames::Swapchain* Frames::find(VkSwapchainKHR handle) noexcept {
  for (Swapchain& swapchain : swapchains_) {
    if (swapchain.handle == handle) return &swapchain;
  }
  return nullptr;
}

/// A swapchain continues the stream of its surface, or else one whose window has gone.
Frames::Stream* Frames::stream_for(const Swapchain& swapchain) noexcept {
  Stream* orphan = nullptr;
  for (Stream& stream : std::span(streams_, count_.load())) {
    if (stream.swapchains != 0) continue;
    if (stream.surface == swapchain.surface) return &stream;
    if (orphan == nullptr) orphan = &stream;
  }
  if (orphan == nullptr) return start_stream();
  // The time with no window is no frame. Beginning one twice drops it, and counts that.
  take_over(*orphan);
  orphan->capture->recorder.begin_frame_at_call();
  orphan->capture->recorder.begin_frame();
  return orphan;
}

[[gnu::cold]] Frames::Stream* Frames::start_stream() noexcept {
  if (!can_start_streams_) return nullptr;
  const std::uint32_t index = count_.load();
  if (index == max_streams) {
    say("the program has more windows than can be captured: the rest are left out.");
  } else {
    guarded([&] { streams_[index].capture = start_capture(device_name_, warning_); });
  }
  can_start_streams_ = index < max_streams && streams_[index].capture != nullptr;
  if (!can_start_streams_) return nullptr;
  if (gpu_ != nullptr) gpu_->add_stream(*streams_[index].capture);
  if (index == 0) first_.store(streams_[0].capture.get(), std::memory_order_release);
  count_.store(index + 1, std::memory_order_release);
  ++streams_in_process_;
  return &streams_[index];
}

void Frames::join(Swapchain& swapchain, Stream* stream) noexcept {
  if (stream == nullptr) return;
  swapchain.stream = stream;
  stream->surface = swapchain.surface;
  count_swapchains(*stream);
  stream->capture->describe(swapchain.output);
}

void Frames::count_swapchains(Stream& stream) noexcept {
  VkSwapchainKHR only = VK_NULL_HANDLE;
  stream.swapchains = 0;
  for (const Swapchain& swapchain : swapchains_) {
    if (swapchain.stream != &stream) continue;
    only = ++stream.swapchains == 1 ? swapchain.handle : VK_NULL_HANDLE;
  }
  stream.only_swapchain = only;
}

}  // namespace frameledger::layer
