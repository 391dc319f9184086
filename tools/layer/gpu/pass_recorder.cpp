#include "layer/gpu/pass_recorder.hpp"

#include <algorithm>
#include <bit>

namespace frameledger::layer {
namespace {

using Place = Recording::Place;

}  // namespace

PassRecorder::PassRecorder(const DeviceTable& next, std::span<const vulkan::Queue> families)
    : next_(next), families_(families), rotations_(families.size()), slots_(next) {
  most_views_.store(1);
}

void PassRecorder::add_pool(VkCommandPool pool, const VkCommandPoolCreateInfo& info) {
  const bool is_protected = (info.flags & VK_COMMAND_POOL_CREATE_PROTECTED_BIT) != 0;
  if (is_protected || !can_be_timed(families_[info.queueFamilyIndex])) return;
  recordings_.add_pool(pool, info.queueFamilyIndex);
}

void PassRecorder::note_view_mask(std::uint32_t mask) noexcept {
  most_views_.raise_to(static_cast<std::uint32_t>(std::popcount(mask)));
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
  buffer.open_labels.clear();
  buffer.slots.clear();
  keep_read_slots(buffer);
  buffer.will_suspend = false;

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
  buffer.place = continues ? Place::inside : Place::outside;
  buffer.place_is_known = continues;
  if (!continues) return;
  if (const auto* rendering = find_in_chain<VkCommandBufferInheritanceRenderingInfo>(
          info.pInheritanceInfo->pNext,
          VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_RENDERING_INFO)) {
    note_view_mask(rendering->viewMask);
  }
}

void PassRecorder::begin_render(Recording& buffer, VkRenderingFlags flags) {
  const bool resumes = (flags & VK_RENDERING_RESUMING_BIT) != 0;
  buffer.will_suspend = (flags & VK_RENDERING_SUSPENDING_BIT) != 0;
  if ((resumes || buffer.will_suspend) && !program_suspends_) program_suspends_ = true;
  const bool has_secondaries = (flags & VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT) != 0;
  const bool began_elsewhere = resumes && !buffer.place_is_known;
  buffer.place_is_known = true;

  if (began_elsewhere) buffer.render_is_stamped = buffer.plan.count != 0;
  if (!resumes) {
    buffer.place = Place::outside;
    // Once inside, a buffer that resets its own slots can take no more.
    if (buffer.simultaneous && buffer.plan.count != 0) make_room(buffer, PassSlots::capacity / 2);
    buffer.render_is_stamped = mark(buffer, PassMark::begin_render, is_due(buffer));
  }
  buffer.place = has_secondaries ? Place::unstampable : Place::inside;
}

void PassRecorder::end_render(Recording& buffer) {
  buffer.place = buffer.will_suspend ? Place::unstampable : Place::outside;
  if (!buffer.will_suspend) mark(buffer, PassMark::end_render, buffer.render_is_stamped);
}

void PassRecorder::begin_label(Recording& buffer, const char* text) {
  const LabelId label = labels_.intern(text != nullptr ? text : "");
  buffer.open_labels.push_back({mark(buffer, PassMark::begin_label, is_due(buffer), label)});
}

void PassRecorder::end_label(Recording& buffer) {
  const bool began_elsewhere = buffer.open_labels.empty();
  const bool wanted = began_elsewhere ? buffer.plan.count != 0 : buffer.open_labels.back().stamped;
  if (!began_elsewhere) buffer.open_labels.pop_back();
  mark(buffer, PassMark::end_label, wanted);
}

void PassRecorder::execute(Recording& buffer, Recording& secondary) {
  secondary.runs.fetch_add(1);
  buffer.plans.add(secondary.plans);
  const auto offset = static_cast<std::uint32_t>(buffer.slots.size());
  buffer.slots.insert(buffer.slots.end(), secondary.slots.begin(), secondary.slots.end());
  for (Recording::Event event : secondary.events) {
    event.slots_index += offset;
    buffer.events.push_back(event);
  }
  if (buffer.place == Place::outside && secondary.will_suspend) buffer.place = Place::unstampable;
}

bool PassRecorder::is_due(Recording& buffer) {
  if (!buffer.rotates) return true;
  buffer.plans.add({.control = buffer.plan.count == 0, .timed = buffer.plan.count != 0});
  return rotations_[buffer.family].next_is_in(buffer.plan, buffer.turns);
}

/// Returns whether it took a stamp.
bool PassRecorder::mark(Recording& buffer, PassMark kind, bool wanted, LabelId label) {
  // A buffer may start between a suspended pass and its resumption, where nothing may be recorded.
  const bool allowed =
      buffer.place != Place::unstampable && (buffer.place_is_known || !program_suspends_);
  const std::uint32_t count = buffer.place == Place::inside ? most_views_.load() : 1;
  if (!wanted || !allowed || !make_room(buffer, count)) {
    buffer.events.push_back({kind, false, label, 0, 0});
    return false;
  }
  PassSlots& slots = *buffer.own_slots.back();
  buffer.events.push_back({kind, true, label, buffer.current_index, slots.used});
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
