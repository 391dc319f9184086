#include "layer/gpu/timing.hpp"

#include <algorithm>
#include <bit>

#include "layer/add_alone.hpp"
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
                     BriefMutex& mutex)
    : next_(next), mutex_(mutex), copy_memory_types_(support.copy_memory_types) {
  for (const VkQueueFamilyProperties& family : support.families) {
    families_.push_back({.device = device,
                         .family = family,
                         .timestamp_period = support.period_ns,
                         .host_query_reset = true,
                         .calibrated_timestamps = support.calibrated});
  }
  if (host().settings.gpu == GpuDetail::passes) {
    passes_ = std::make_unique<PassRecorder>(next, families_, support.has_dynamic_rendering);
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
  streams_[stream_count_++] = {
      .capture = &capture, .is_timed = true, .sampling = FrameSampling(host().settings.gpu_one_in)};
  plan_all({});
  review_streams();
}

QueueStamps::Bracket GpuTiming::add_batch(TimedQueue& queue, BatchKind kind,
                                          bool can_stamp) noexcept {
  Sides sides;
  StreamSet streams = 0;
  for (std::size_t stream = 0; stream < stream_count_; ++stream) {
    if (!wants_batch(queue, stream)) continue;
    const Sides wanted = count_batch(queue, stream, kind);
    FrameWork& work = queue.streams[stream].work;
    work.is_lost = !can_stamp || work.submitted > most_batches;
    if (work.is_lost) continue;
    sides = {sides.start || wanted.start, sides.end || wanted.end};
    streams |= 1U << stream;
  }
  return sides.start || sides.end ? stamp(queue, sides, streams) : QueueStamps::Bracket{};
}

/// Returns the stamps that this stream needs.
Sides GpuTiming::count_batch(TimedQueue& queue, std::size_t stream, BatchKind kind) noexcept {
  TimedQueue::Stream& own = queue.streams[stream];
  FrameWork& work = own.work;
  const bool is_first = ++work.submitted == 1;
  if (is_first) {
    work.batches.is_one_by_one =
        !own.cost.is_high() || streams_[stream].is_batch_sample ||
        (!own.has_busy_time && streams_[stream].capture->recorder.capturing());
  }
  work.lacks_end = true;
  const bool may_be_last = own.last_batch.add(kind);
  return work.batches.is_one_by_one ? Sides{true, true} : Sides{is_first, may_be_last};
}

void GpuTiming::open_stamps(TimedQueue& queue) {
  queue.stamps.emplace(next_, families_[queue.family], queue.family, copy_memory_types_,
                       passes_ != nullptr);
}

QueueStamps::Bracket GpuTiming::stamp(TimedQueue& queue, Sides sides, StreamSet streams) noexcept {
  QueueStamps::Bracket bracket;
  guarded([&] {
    if (!queue.stamps) open_stamps(queue);
    bracket = queue.stamps->open_batch(frames_ended_, sides);
  });
  for (; streams != 0; streams &= streams - 1) {
    FrameWork& work = queue.streams[std::countr_zero(streams)].work;
    if (work.batches.count == 0) work.batches.first = bracket.id;
    work.batches.count = static_cast<std::uint32_t>(bracket.id - work.batches.first + 1);
    work.lacks_end = !sides.end;
    work.is_lost = bracket.id == 0;
  }
  return bracket;
}

/// A null handle stands for every queue.
void GpuTiming::note_entry(VkQueue handle) noexcept {
  std::unique_lock lock(mutex_);
  // By number, since queues may be added while the mutex is free.
  for (std::size_t index = 0; index < queues_.size(); ++index) {
    TimedQueue& queue = *queues_[index];
    if (handle != VK_NULL_HANDLE && handle != queue.handle) continue;
    queue.access.enter();
    lock.unlock();
    queue.access.wait_for_layer();
    if (handle != VK_NULL_HANDLE) return;
    lock.lock();
  }
}

void GpuTiming::submit_ends(StreamSet ending) noexcept {
  std::unique_lock lock(mutex_);
  for (std::size_t index = 0; index < queues_.size(); ++index) {
    TimedQueue& queue = *queues_[index];
    if (!queue.access.is_with_this_thread()) continue;
    StreamSet unended = 0;
    for (std::size_t stream = 0; stream < stream_count_; ++stream) {
      TimedQueue::Stream& own = queue.streams[stream];
      own.can_close |= (ending >> stream & 1U) != 0;
      if (wants_batch(queue, stream) && own.work.lacks_end) unended |= 1U << stream;
    }
    if ((unended & ending) != 0) submit_end(queue, unended, lock);
  }
}

void GpuTiming::submit_end(TimedQueue& queue, StreamSet streams,
                           std::unique_lock<BriefMutex>& lock) noexcept {
  const QueueStamps::Bracket bracket = stamp(queue, {.end = true}, streams);
  if (bracket.id == 0) return;
  const VkSubmitInfo batch{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                           .commandBufferCount = 1,
                           .pCommandBuffers = &bracket.after};
  const VkResult result = queue.access.borrow(
      lock, [&] { return next_.QueueSubmit(queue.handle, 1, &batch, VK_NULL_HANDLE); });
  if (result != VK_SUCCESS) queue.stamps->cancel({bracket.id, 1});
}

void GpuTiming::wait_for_own_submits() const noexcept {
  for (const auto& queue : queues_) {
    if (queue->access.was_borrowed()) next_.QueueWaitIdle(queue->handle);
  }
}

void GpuTiming::add_commands(TimedQueue& queue, VkCommandBuffer commands, bool is_bracketed) {
  Recording* buffer = passes_->recordings().find(commands);
  if (buffer == nullptr || is_lost_) return;
  add_alone(buffer->runs, 1);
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
    const std::size_t first_event = work.events.size();
    for (const Recording::Event& event : buffer->events) {
      const StampId id = event.stamped ? first_ids_[event.slots_index] + event.slot : 0;
      work.events.push_back({id, event.label, event.mark});
    }
    append(work.unlabelled, buffer->unlabelled, first_event);
  }
}

void GpuTiming::end_frame(std::size_t stream) noexcept {
  ++frames_ended_;
  std::uint32_t batches = 0;
  for (const auto& queue : queues_) {
    FrameWork& work = queue->streams[stream].work;
    if (work.submitted == 0) continue;
    if (work.batches.is_one_by_one) batches += work.submitted;
    work.is_lost |= work.lacks_end;
    if (!is_lost_) guarded([&] { add_frame(*queue, stream); });
    review_cost(*queue, stream);
    work.clear();
  }
  Capture& capture = *streams_[stream].capture;
  if (capture.recorder.capturing()) add_alone(capture.stamps.batches, batches);
}

void GpuTiming::review_cost(TimedQueue& queue, std::size_t stream) noexcept {
  // The stamps of passes are known to be fresh by those of their batch.
  if (passes_ || streams_[stream].sampling.skips_frames() || !queue.stamps) return;
  TimedQueue::Stream& own = queue.streams[stream];
  own.has_busy_time |= own.work.batches.is_one_by_one && !own.work.is_lost &&
                       streams_[stream].capture->recorder.capturing();
  own.last_batch.end_frame(std::exchange(own.can_close, false));
  own.cost.end_frame(own.work.submitted, [&queue] { return queue.stamps->mean_batch_ns(); });
  if (own.cost.is_high() && !has_spans_) has_spans_ = true;
}

void GpuTiming::begin_frame(std::size_t stream) noexcept {
  Stream& own = streams_[stream];
  if (own.sampling.skips_frames()) count_sampled_frame(own);
  own.is_timed = !own.capture->recorder.capturing() || own.sampling.next_is_chosen();
  own.is_batch_sample = own.batch_sampling.next_is_chosen();
  review_streams();
  collect();
}

/// Counts the frame that has just ended, if it left a row.
void GpuTiming::count_sampled_frame(Stream& stream) noexcept {
  const auto& rows = stream.capture->recorder.rows();
  if (std::exchange(stream.rows_counted, rows.end()) == rows.end()) return;
  StampReport& report = stream.capture->stamps;
  StampReport::Intervals& intervals = stream.is_timed ? report.timed : report.skipped;
  add_alone(intervals.count, 1);
  add_alone(intervals.total_ns, std::int64_t(rows[rows.end() - 1].interval_ns));
}

void GpuTiming::review_streams() noexcept {
  bool any_is_timed = false;
  for (Stream& stream : std::span(streams_, stream_count_)) {
    stream.is_timed &= stream.capture->recorder.running() && !is_lost_;
    any_is_timed |= stream.is_timed;
  }
  if (!any_is_timed) plan_all({0, 0});
  // Slots in the program's command buffers must be reset for as long as those are submitted.
  wants_submits_.store(any_is_timed || passes_ != nullptr, std::memory_order_relaxed);
}

void GpuTiming::add_frame(TimedQueue& queue, std::size_t stream) {
  TimedQueue::Stream& own = queue.streams[stream];
  if (!own.timer) [[unlikely]] {
    if (!queue.stamps) open_stamps(queue);
    own.timer = QueueTimer::create(*queue.stamps, passes_ ? &passes_->labels() : nullptr,
                                   streams_[stream].capture->recorder, queue.name);
    own.is_refused = !own.timer;
    if (own.is_refused) return;
  }
  if (!own.work.unlabelled.empty()) name_passes(queue, stream);
  const gpu::Plan plan = own.timer->add_frame(own.work);
  if (passes_) passes_->rotations()[queue.family].steer(frames_ended_, own.work, plan);
}

void GpuTiming::name_passes(TimedQueue& queue, std::size_t stream) {
  TimedQueue::Stream& own = queue.streams[stream];
  Capture& capture = *streams_[stream].capture;
  const bool is_captured = capture.recorder.capturing();
  // Passes that only warmup had, as on a loading screen, must not take numbers from the others.
  if (is_captured && !std::exchange(own.names_are_of_capture, true)) own.names = {};
  own.names.assign(own.work, passes_->labels(), passes_->targets());
  if (!is_captured) return;

  runs_.clear();
  for (const UnlabelledPass& pass : own.work.unlabelled) {
    if (pass.event == UnlabelledPass::continued) continue;
    const LabelId label = own.work.events[pass.event].label;
    if (label != 0) runs_.push_back({label, passes_->labels()[label], pass.draws, pass.dispatches});
  }
  capture.pass_work.add(capture.recorder.gpu().queue_names.intern(queue.name) - 1U, runs_);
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
