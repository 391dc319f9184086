#include "layer/gpu/timing.hpp"

#include <algorithm>

#include "layer/host.hpp"

namespace frameledger::layer {
namespace {

/// Beyond a timer's room, so that the passes which it drops are counted.
constexpr std::size_t most_events = 16 * std::size_t{most_passes};

std::string name_of(VkQueueFlags flags, std::uint32_t family, std::uint32_t index) {
  const char* kind = (flags & VK_QUEUE_GRAPHICS_BIT) != 0  ? "graphics "
                     : (flags & VK_QUEUE_COMPUTE_BIT) != 0 ? "compute "
                                                           : "transfer ";
  return kind + std::to_string(family) + "." + std::to_string(index);
}

}  // namespace

GpuTiming::GpuTiming(VkDevice device, const DeviceTable& next, const TimingSupport& support,
                     std::mutex& mutex)
    : next_(next), mutex_(mutex), copy_memory_types_(support.copy_memory_types) {
  for (const VkQueueFamilyProperties& family : support.families) {
    families_.push_back({.device = device,
                         .family = family,
                         .timestamp_period = support.period_ns,
                         .host_query_reset = true,
                         .calibrated_timestamps = support.calibrated});
  }
  if (host().settings.gpu == GpuDetail::passes) {
    passes_ = std::make_unique<PassRecorder>(next, families_);
  }
  review_streams();
}

void GpuTiming::add_queue(VkQueue handle, std::uint32_t family, std::uint32_t index) {
  const std::lock_guard lock(mutex_);
  if (find(handle) != nullptr || !can_be_timed(families_[family])) return;
  auto queue = std::make_unique<TimedQueue>();
  queue->handle = handle;
  queue->family = family;
  queue->name = name_of(families_[family].family.queueFlags, family, index);
  // Queues that were created with different flags may have the same numbers.
  for (const auto& other : queues_) {
    if (other->name == queue->name) queue->name += "'";
  }
  queues_.push_back(std::move(queue));
}

void GpuTiming::add_stream(Capture& capture) noexcept {
  streams_[stream_count_++] = {&capture, true, FrameSampling(host().settings.gpu_one_in)};
  plan_all({});
  review_streams();
}

void GpuTiming::open_stamps(TimedQueue& queue) {
  queue.stamps.emplace(next_, families_[queue.family], queue.family, copy_memory_types_,
                       passes_ != nullptr);
}

void GpuTiming::add_commands(TimedQueue& queue, VkCommandBuffer commands, bool is_bracketed) {
  Recording* buffer = passes_->recordings().find(commands);
  if (buffer == nullptr || is_lost_) return;
  buffer->runs.fetch_add(1);
  const auto is_unread = [](const PassSlots* slots) { return slots->unread_runs.load() != 0; };
  if (std::any_of(buffer->slots.begin(), buffer->slots.end(), is_unread)) harvest();
  for (const PassSlots* slots : buffer->slots) {
    if (!slots->reset_by_commands && slots->used != 0)
      slots->pool->recycle({slots->first, slots->used});
  }
  if (!is_bracketed) return;

  first_ids_.clear();
  for (PassSlots* slots : buffer->slots) {
    first_ids_.push_back(slots->used != 0 ? queue.stamps->add_to_batch(*slots) : 0);
  }
  for (std::size_t stream = 0; stream < stream_count_; ++stream) {
    FrameWork& work = queue.streams[stream].work;
    if (!wants_batch(queue, stream) || work.events.size() > most_events) continue;
    work.plans.add(buffer->plans);
    for (const Recording::Event& event : buffer->events) {
      const StampId id = event.stamped ? first_ids_[event.slots_index] + event.slot : 0;
      work.events.push_back({id, event.label, event.mark});
    }
  }
}

void GpuTiming::end_frame(std::size_t stream) noexcept {
  ++frames_ended_;
  std::uint32_t batches = 0;
  for (const auto& queue : queues_) {
    FrameWork& work = queue->streams[stream].work;
    if (work.batches.count == 0) continue;
    batches += work.batches.count;
    if (!is_lost_) guarded([&] { add_frame(*queue, stream); });
    work.clear();
  }
  Capture& capture = *streams_[stream].capture;
  if (capture.recorder.capturing()) capture.stamps.batches.add_alone(batches);
}

void GpuTiming::begin_frame(std::size_t stream) noexcept {
  Stream& own = streams_[stream];
  if (own.sampling.skips_frames()) count_sampled_frame(own);
  own.is_timed = !own.capture->recorder.capturing() || own.sampling.next_is_timed();
  review_streams();
  collect();
}

/// Counts the frame that has just ended, if it left a row.
void GpuTiming::count_sampled_frame(Stream& stream) noexcept {
  const auto& rows = stream.capture->recorder.rows();
  if (std::exchange(stream.rows_counted, rows.end()) == rows.end()) return;
  StampReport& report = stream.capture->stamps;
  StampReport::Intervals& intervals = stream.is_timed ? report.timed : report.skipped;
  intervals.count.add_alone(1);
  intervals.total_ns.add_alone(rows[rows.end() - 1].interval_ns);
}

void GpuTiming::review_streams() noexcept {
  bool any_is_timed = false;
  for (Stream& stream : std::span(streams_, stream_count_)) {
    stream.is_timed &= stream.capture->recorder.running() && !is_lost_;
    any_is_timed |= stream.is_timed;
  }
  if (!any_is_timed) plan_all({0, 0});
  // Slots in the program's command buffers must be reset for as long as those are submitted.
  wants_submits_.store(any_is_timed || passes_ != nullptr);
}

void GpuTiming::add_frame(TimedQueue& queue, std::size_t stream) {
  TimedQueue::Stream& own = queue.streams[stream];
  if (!own.timer) [[unlikely]] {
    own.timer = QueueTimer::create(*queue.stamps, passes_ ? &passes_->labels() : nullptr,
                                   streams_[stream].capture->recorder, queue.name);
    own.is_refused = !own.timer;
    if (own.is_refused) return;
  }
  const gpu::Plan plan = own.timer->add_frame(own.work);
  if (passes_) passes_->rotations()[queue.family].steer(frames_ended_, own.work, plan);
}

void GpuTiming::plan_all(gpu::Plan plan) noexcept {
  if (!passes_) return;
  for (Rotation& rotation : passes_->rotations()) rotation.set(plan);
}

/// Unlike collect(), it leaves the timers alone, which look at the open frame of another thread.
void GpuTiming::harvest() noexcept {
  for (const auto& queue : queues_) {
    if (!queue->stamps || is_lost_) continue;
    if (!queue->stamps->harvest()) lose_device();
  }
}

void GpuTiming::collect() noexcept {
  harvest();
  if (is_lost_) return;
  for (const auto& queue : queues_) {
    for (std::size_t stream = 0; stream < stream_count_; ++stream) {
      if (QueueTimer* timer = queue->streams[stream].timer.get()) timer->collect();
    }
  }
}

void GpuTiming::lose_device() noexcept {
  is_lost_ = true;
  review_streams();
  for (const auto& queue : queues_) {
    for (TimedQueue::Stream& stream : queue->streams) {
      if (stream.timer) stream.timer->lose_device();
    }
  }
}

}  // namespace frameledger::layer
