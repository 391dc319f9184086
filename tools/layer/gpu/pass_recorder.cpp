#include "layer/gpu/pass_recorder.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace frameledger::layer {
namespace {

using Place = Recording::Place;

}  // namespace

PassRecorder::PassRecorder(const DeviceTable& next, std::span<const vulkan::Queue> families,
                           bool may_suspend)
    : next_(next),
      families_(families),
      rotations_(families.size()),
      may_suspend_(may_suspend),
      slots_(next) {}

void PassRecorder::add_pool(VkCommandPool pool, const VkCommandPoolCreateInfo& info) {
  const bool is_protected = (info.flags & VK_COMMAND_POOL_CREATE_PROTECTED_BIT) != 0;
  if (is_protected || !can_be_timed(families_[info.queueFamilyIndex])) return;
  recordings_.add_pool(pool, info.queueFamilyIndex);
}

void PassRecorder::note_view_mask(std::uint32_t mask) noexcept {
  const auto views = static_cast<std::uint32_t>(std::popcount(mask));
  for (std::uint32_t most = most_views_;
       most < views && !most_views_.compare_exchange_weak(most, views);) {
  }
}

/// So that threads which record at once seldom need the store's lock.
void PassRecorder::keep_read_slots(Recording& buffer) {
  slots_.give_back(buffer.kept_slots);
  buffer.kept_slots.clear();
  const auto is_read = [](const PassSlots* slots) { return slots->unread_runs.load() == 0; };
  if (std::all_of(buffer.own_slots.begin(), buffer.own_slots.end(), is_read)) {
    buffer.kept_slots.swap(buffer.own_slots);
  }
  slots_.give_back(buffer.own_slots);
  buffer.own_slots.clear();
}

PassSlots* PassRecorder::take_slots(Recording& buffer) {
  if (buffer.kept_slots.empty()) return slots_.take(families_[buffer.family]);
  PassSlots* slots = buffer.kept_slots.back();
  buffer.kept_slots.pop_back();
  return slots;
}

void PassRecorder::begin(Recording& buffer, const VkCommandBufferBeginInfo& info) {
  buffer.events.clear();
  buffer.unlabelled.clear();
  buffer.held_back.clear();
  buffer.open_labels.clear();
  buffer.slots.clear();
  keep_read_slots(buffer);
  buffer.starts_by_resuming = buffer.will_suspend = buffer.is_in_dispatch_run = false;
  buffer.graphics_pipeline = buffer.compute_pipeline = VK_NULL_HANDLE;

  // A buffer that may be submitted again and again cannot rotate, so it times every pass.
  const bool ran_once = buffer.runs.load() == 1;
  buffer.runs.store(0);
  buffer.rotates = ran_once || (info.flags & VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT) != 0;
  buffer.plan = buffer.rotates ? rotations_[buffer.family].plan() : gpu::Plan{};
  buffer.turns.restart();
  buffer.plans = {};
  buffer.simultaneous = (info.flags & VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT) != 0;

  const bool continues =
      buffer.is_secondary && (info.flags & VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT) != 0;
  const bool draws = (families_[buffer.family].family.queueFlags & VK_QUEUE_GRAPHICS_BIT) != 0;
  buffer.place = continues               ? Place::inside
                 : may_suspend_ && draws ? Place::unknown
                                         : Place::outside;
  if (!continues) return;
  buffer.unlabelled.emplace_back();
  if (const auto* rendering = find_in_chain<VkCommandBufferInheritanceRenderingInfo>(
          info.pInheritanceInfo->pNext,
          VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_RENDERING_INFO)) {
    note_view_mask(rendering->viewMask);
  }
}

/// No stamp may lie between a suspended pass and its resumption, even in another command buffer.
/// So stamps at the start of a buffer wait for its first work, which shows where they are.
void PassRecorder::leave_unknown_place(Recording& buffer, bool resumes) {
  if (buffer.place != Place::unknown) return;
  buffer.starts_by_resuming = resumes;
  buffer.place = resumes ? Place::unstampable : Place::outside;
  if (resumes) {
    for (Recording::OpenLabel& label : buffer.open_labels) label.stamped = false;
    buffer.render_is_stamped = buffer.plan.count != 0;
  } else {
    for (const std::uint32_t event : buffer.held_back) stamp(buffer, buffer.events[event]);
  }
  buffer.held_back.clear();
}

void PassRecorder::begin_unlabelled(Recording& buffer, const Target& target) {
  const auto event = static_cast<std::uint32_t>(buffer.events.size());
  buffer.render_is_stamped = mark(buffer, PassMark::begin_render, is_due(buffer));
  buffer.unlabelled.push_back({event, target});
}

void PassRecorder::begin_render(Recording& buffer, const Target& target, VkRenderingFlags flags) {
  const bool resumes = (flags & VK_RENDERING_RESUMING_BIT) != 0;
  const bool has_secondaries = (flags & VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT) != 0;
  buffer.will_suspend = (flags & VK_RENDERING_SUSPENDING_BIT) != 0;
  if (resumes) {
    leave_unknown_place(buffer, true);
    buffer.unlabelled.emplace_back();
  } else {
    other_work(buffer);
    // Once inside, a buffer that resets its own slots can take no more.
    if (buffer.simultaneous && buffer.plan.count != 0) make_room(buffer, PassSlots::capacity / 2);
    begin_unlabelled(buffer, target);
  }
  buffer.place = has_secondaries ? Place::unstampable : Place::inside;
}

void PassRecorder::end_render(Recording& buffer) {
  buffer.place = buffer.will_suspend ? Place::unstampable : Place::outside;
  if (!buffer.will_suspend) mark(buffer, PassMark::end_render, buffer.render_is_stamped);
}

/// Dispatches inside a label are timed by that.
void PassRecorder::dispatch(Recording& buffer) {
  leave_unknown_place(buffer, false);
  if (!buffer.open_labels.empty() || buffer.place != Place::outside) return;
  if (!buffer.is_in_dispatch_run) {
    begin_unlabelled(buffer, {});
    buffer.unlabelled.back().pipeline = buffer.compute_pipeline;
    buffer.is_in_dispatch_run = true;
  }
  ++buffer.unlabelled.back().dispatches;
}

void PassRecorder::end_dispatch_run(Recording& buffer) {
  if (!std::exchange(buffer.is_in_dispatch_run, false)) return;
  mark(buffer, PassMark::end_render, buffer.render_is_stamped);
}

void PassRecorder::barrier(Recording& buffer) { leave_unknown_place(buffer, false); }

void PassRecorder::other_work(Recording& buffer) {
  leave_unknown_place(buffer, false);
  buffer.place = Place::outside;
  end_dispatch_run(buffer);
}

void PassRecorder::begin_label(Recording& buffer, const char* text) {
  end_dispatch_run(buffer);
  const LabelId label = labels_.intern(text != nullptr ? text : "");
  buffer.open_labels.push_back({mark(buffer, PassMark::begin_label, is_due(buffer), label)});
}

void PassRecorder::end_label(Recording& buffer) {
  end_dispatch_run(buffer);
  bool wanted = buffer.plan.count != 0;  // if it began in another buffer
  if (!buffer.open_labels.empty()) {
    wanted = buffer.open_labels.back().stamped;
    buffer.open_labels.pop_back();
    // It may have held work of a kind that the layer does not know, which late stamps would miss.
    if (buffer.place == Place::unknown && std::exchange(wanted, false)) buffer.held_back.pop_back();
  }
  mark(buffer, PassMark::end_label, wanted);
}

void PassRecorder::execute(Recording& buffer, Recording& secondary) {
  end_dispatch_run(buffer);
  // One that continues a pass, or has no work, leaves the place as it is.
  if (secondary.place != Place::inside && secondary.place != Place::unknown) {
    leave_unknown_place(buffer, secondary.starts_by_resuming);
    buffer.place = secondary.place;
  }
  secondary.runs.fetch_add(1);
  buffer.plans.add(secondary.plans);
  const std::size_t first_event = buffer.events.size();
  const auto offset = static_cast<std::uint32_t>(buffer.slots.size());
  buffer.slots.insert(buffer.slots.end(), secondary.slots.begin(), secondary.slots.end());
  for (Recording::Event event : secondary.events) {
    event.slots_index += offset;
    buffer.events.push_back(event);
  }
  append(buffer.unlabelled, secondary.unlabelled, first_event);
}

bool PassRecorder::is_due(Recording& buffer) {
  if (!buffer.rotates) return true;
  buffer.plans.add({.control = buffer.plan.count == 0, .timed = buffer.plan.count != 0});
  return rotations_[buffer.family].next_is_in(buffer.plan, buffer.turns);
}

/// Returns whether it took a stamp, or held one back.
bool PassRecorder::mark(Recording& buffer, PassMark kind, bool wanted, LabelId label) {
  const auto index = static_cast<std::uint32_t>(buffer.events.size());
  Recording::Event& event = buffer.events.emplace_back(Recording::Event{kind, false, label, 0, 0});
  if (!wanted || buffer.place == Place::unstampable) return false;
  if (buffer.place != Place::unknown) return stamp(buffer, event);
  buffer.held_back.push_back(index);
  return true;
}

bool PassRecorder::stamp(Recording& buffer, Recording::Event& event) {
  const std::uint32_t count = buffer.place == Place::inside ? most_views_.load() : 1;
  if (!make_room(buffer, count)) return false;
  PassSlots& slots = *buffer.own_slots.back();
  event = {event.mark, true, event.label, buffer.current_index, slots.used};
  slots.pool->stamp(buffer.handle.load(), slots.first + slots.used);
  slots.stamped |= 1U << slots.used;
  slots.used += count;
  return true;
}

/// The host resets slots before each run. Runs that may overlap must reset their own, which cannot
/// be done inside a pass, on a transfer queue, or between two uses of one secondary buffer.
bool PassRecorder::make_room(Recording& buffer, std::uint32_t count) {
  if (!buffer.own_slots.empty() && buffer.own_slots.back()->used + count <= PassSlots::capacity) {
    return true;
  }
  if (buffer.simultaneous &&
      (buffer.place != Place::outside || buffer.is_secondary ||
       !vulkan::QueryPool(next_, families_[buffer.family]).can_record_reset())) {
    return false;
  }
  PassSlots* slots = take_slots(buffer);
  if (slots == nullptr) return false;
  slots->used = slots->stamped = 0;
  slots->reset_by_commands = buffer.simultaneous;
  buffer.slots.push_back(slots);
  buffer.own_slots.push_back(slots);
  buffer.current_index = static_cast<std::uint32_t>(buffer.slots.size() - 1);
  if (buffer.simultaneous) {
    slots->pool->record_reset(buffer.handle.load(), {slots->first, PassSlots::capacity});
  }
  return true;
}

}  // namespace frameledger::layer
