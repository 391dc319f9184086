#include "support/fake_driver.hpp"

#include <algorithm>
#include <bit>
#include <cstdio>
#include <cstdlib>
#include <utility>

namespace fake {

/// The Vulkan entry points. A handle is the address of its object, and a fence is a count.
struct Calls {
  static Driver& driver_of(VkDevice device) { return *reinterpret_cast<Driver*>(device); }
  static Pool& pool_of(VkQueryPool pool) { return *reinterpret_cast<Pool*>(pool); }
  static Commands& commands_of(VkCommandBuffer buffer) {
    return *reinterpret_cast<Commands*>(buffer);
  }

  static VkResult create_pool(VkDevice device, const VkQueryPoolCreateInfo* info,
                              const VkAllocationCallbacks* /*allocator*/, VkQueryPool* out) {
    Driver& driver = driver_of(device);
    driver.require(info->sType == VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO &&
                       info->queryType == VK_QUERY_TYPE_TIMESTAMP && info->queryCount != 0,
                   "a pool must hold timestamps");
    if (driver.create_result != VK_SUCCESS) return driver.create_result;
    ++driver.pools_created;
    Pool& pool = driver.pools_.emplace_back();
    pool.slots.resize(info->queryCount);
    *out = reinterpret_cast<VkQueryPool>(&pool);
    return VK_SUCCESS;
  }

  static void destroy_pool(VkDevice device, VkQueryPool handle,
                           const VkAllocationCallbacks* /*allocator*/) {
    Driver& driver = driver_of(device);
    Pool& pool = pool_of(handle);
    driver.require(!pool.destroyed, "a pool was destroyed twice");
    driver.require(
        driver.lost_ || std::none_of(pool.slots.begin(), pool.slots.end(),
                                     [](const Pool::Slot& slot) { return slot.pending_uses != 0; }),
        "a pool was destroyed before its work was done");
    pool.destroyed = true;
  }

  static void record_reset(VkCommandBuffer buffer, VkQueryPool pool, uint32_t first,
                           uint32_t count) {
    Commands& commands = commands_of(buffer);
    Driver& driver = *commands.driver_;
    driver.require(!commands.rendering_ && !commands.suspended_, "a reset inside a render pass");
    driver.require(
        (driver.features.queue_flags & (VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT)) != 0,
        "a reset recorded for a transfer-only queue");
    if (!driver.require_range(pool_of(pool), first, count)) return;
    commands.steps_.push_back({Commands::Step::reset, 0, &pool_of(pool), first, count});
  }

  static void host_reset(VkDevice device, VkQueryPool pool, uint32_t first, uint32_t count) {
    Driver& driver = driver_of(device);
    driver.require(driver.features.host_query_reset, "host reset is not enabled");
    if (!driver.require_range(pool_of(pool), first, count)) return;
    for (uint32_t index = first; index < first + count; ++index) {
      Pool::Slot& slot = pool_of(pool).slots[index];
      driver.require(slot.pending_uses == 0 || driver.lost_, "host reset of a query in flight");
      slot.state = Pool::State::unavailable;
    }
  }

  static void record_stamp(Commands& commands, bool after_all_work, VkQueryPool pool,
                           uint32_t slot) {
    Driver& driver = *commands.driver_;
    driver.require(driver.features.valid_bits != 0, "a stamp on a queue with no timestamps");
    driver.require(after_all_work, "a stamp that does not wait for earlier work");
    driver.require(!commands.secondaries_only_, "a stamp in a pass that holds only secondaries");
    driver.require(!commands.suspended_, "a stamp between a suspended pass and its resume");
    const auto views = static_cast<uint32_t>(std::max(std::popcount(commands.view_mask_), 1));
    if (!driver.require_range(pool_of(pool), slot, views)) return;
    commands.steps_.push_back({Commands::Step::stamp, 0, &pool_of(pool), slot, views});
  }

  static void stamp(VkCommandBuffer buffer, VkPipelineStageFlagBits stage, VkQueryPool pool,
                    uint32_t slot) {
    record_stamp(commands_of(buffer), stage == VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, pool, slot);
  }

  static void stamp2(VkCommandBuffer buffer, VkPipelineStageFlags2 stage, VkQueryPool pool,
                     uint32_t slot) {
    Driver& driver = *commands_of(buffer).driver_;
    driver.require(driver.features.synchronization2, "synchronization2 is not enabled");
    record_stamp(commands_of(buffer), stage == VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT, pool, slot);
  }

  static VkResult read(VkDevice device, VkQueryPool pool, uint32_t first, uint32_t count,
                       size_t bytes, void* data, VkDeviceSize stride, VkQueryResultFlags flags) {
    Driver& driver = driver_of(device);
    ++driver.reads;
    const bool usable =
        driver.require(
            flags == (VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WITH_AVAILABILITY_BIT),
            "a read must be 64-bit, with availability, and neither wait nor be partial") &&
        driver.require(stride >= 16 && stride % 8 == 0 && count != 0 &&
                           reinterpret_cast<std::uintptr_t>(data) % 8 == 0 &&
                           bytes >= (count - 1) * stride + 16,
                       "a read's buffer is misaligned or too small") &&
        driver.require_range(pool_of(pool), first, count);
    if (!usable) return VK_ERROR_UNKNOWN;
    if (driver.lost_) return VK_ERROR_DEVICE_LOST;
    if (driver.read_result != VK_SUCCESS) return driver.read_result;

    VkResult result = VK_SUCCESS;
    for (uint32_t index = 0; index < count; ++index) {
      const Pool::Slot& slot = pool_of(pool).slots[first + index];
      driver.require(slot.state != Pool::State::never_reset, "a read of a query never reset");
      const bool available = slot.state == Pool::State::available;
      // The value of an unavailable query is undefined. Its old one is the most misleading.
      auto* words = static_cast<std::uint64_t*>(data) + index * stride / 8;
      words[0] = slot.ticks;
      const std::uint64_t ready = driver.features.ready_is_one ? 1 : 1U << (index % 3);
      words[1] = available ? ready : 0;
      if (!available) result = VK_NOT_READY;
    }
    return result;
  }

  static VkResult wait(VkDevice device, uint32_t count, const VkFence* fences, VkBool32 /*all*/,
                       uint64_t /*timeout_ns*/) {
    Driver& driver = driver_of(device);
    ++driver.waits;
    if (driver.lost_) return VK_ERROR_DEVICE_LOST;
    for (uint32_t index = 0; index < count; ++index) {
      if (driver.signalled(fences[index])) continue;
      if (driver.hung) return VK_TIMEOUT;
      driver.run(driver.submitted_ - std::bit_cast<std::uint64_t>(fences[index]));
    }
    return VK_SUCCESS;
  }

  static VkResult calibrate(VkDevice device, uint32_t count,
                            const VkCalibratedTimestampInfoEXT* domains, uint64_t* ticks,
                            uint64_t* deviation_ns) {
    Driver& driver = driver_of(device);
    ++driver.calibrations;
    driver.require(driver.features.calibrated_timestamps, "calibration is not enabled");
    driver.require(count == 1 && domains->timeDomain == VK_TIME_DOMAIN_DEVICE_EXT,
                   "a time domain that the device does not list");
    *ticks = driver.clock_ticks;
    *deviation_ns = 0;
    const VkResult result =
        driver.on_calibrate ? driver.on_calibrate(*ticks, *deviation_ns) : VK_SUCCESS;
    *ticks = driver.visible(*ticks);
    return result;
  }

  static void begin_label(VkCommandBuffer buffer, const VkDebugUtilsLabelEXT* label) {
    commands_of(buffer).labels_.append(label->pLabelName).push_back('(');
  }
  static void end_label(VkCommandBuffer buffer) { commands_of(buffer).labels_.push_back(')'); }
};

void Commands::clear() {
  steps_.clear();
  labels_.clear();
  end_rendering();
}

void Commands::begin_rendering(std::uint32_t view_mask, bool secondaries_only) {
  view_mask_ = view_mask;
  secondaries_only_ = secondaries_only;
  rendering_ = true;
  suspended_ = false;
}

void Commands::end_rendering(bool suspend) {
  view_mask_ = 0;
  rendering_ = secondaries_only_ = false;
  suspended_ = suspend;
}

void Commands::execute(const Commands& secondary) {
  driver_->require(!rendering_ || secondary.resets() == 0, "a reset inside a render pass");
  steps_.insert(steps_.end(), secondary.steps_.begin(), secondary.steps_.end());
  labels_ += secondary.labels_;
}

std::vector<std::uint32_t> Commands::stamps() const {
  std::vector<std::uint32_t> slots;
  for (const Step& step : steps_) {
    if (step.kind == Step::stamp) slots.push_back(step.first);
  }
  return slots;
}

std::size_t Commands::resets() const {
  return static_cast<std::size_t>(std::count_if(
      steps_.begin(), steps_.end(), [](const Step& step) { return step.kind == Step::reset; }));
}

Driver::Driver(const Features& enabled)
    : features(enabled), vk{&Calls::create_pool, &Calls::destroy_pool, &Calls::record_reset,
                            &Calls::host_reset,  &Calls::stamp,        &Calls::stamp2,
                            &Calls::read,        &Calls::wait,         &Calls::calibrate} {}

Driver::~Driver() {
  for (const Pool& pool : pools_) require(pool.destroyed, "a pool outlived its device");
  for (const std::string& rule : violations_) {
    std::fprintf(stderr, "fake driver: %s\n", rule.c_str());
  }
  if (!violations_.empty()) std::abort();
}

frameledger::vulkan::Queue Driver::queue() {
  return {.device = device(),
          .family = {.queueFlags = features.queue_flags,
                     .queueCount = 1,
                     .timestampValidBits = features.valid_bits},
          .timestamp_period = features.period_ns,
          .host_query_reset = features.host_query_reset,
          .synchronization2 = features.synchronization2,
          .calibrated_timestamps = features.calibrated_timestamps,
          .begin_label = features.debug_labels ? &Calls::begin_label : nullptr,
          .end_label = features.debug_labels ? &Calls::end_label : nullptr};
}

VkFence Driver::submit(const Commands& commands) {
  if (!lost_) {
    for (const Commands::Step& step : queued_.emplace_back(commands.steps_)) {
      for (std::uint32_t index = 0; index < step.count; ++index) {
        ++step.pool->slots[step.first + index].pending_uses;
      }
    }
  }
  return std::bit_cast<VkFence>(std::uint64_t{++submitted_});
}

void Driver::run(std::size_t left) {
  for (; queued_.size() > left; queued_.pop_front()) {
    for (const Commands::Step& step : queued_.front()) execute(step);
  }
}

bool Driver::signalled(VkFence fence) const {
  return std::bit_cast<std::uint64_t>(fence) + queued_.size() <= submitted_;
}

void Driver::lose_device() {
  lost_ = true;
  queued_.clear();
}

std::vector<std::string> Driver::take_violations() { return std::exchange(violations_, {}); }

bool Driver::require(bool holds, const char* rule) {
  if (holds) return true;
  const std::lock_guard lock(violations_mutex_);
  if (std::find(violations_.begin(), violations_.end(), rule) == violations_.end()) {
    violations_.emplace_back(rule);
  }
  return false;
}

bool Driver::require_range(const Pool& pool, std::uint32_t first, std::uint32_t count) {
  return require(!pool.destroyed, "a destroyed pool was used") &&
         require(first < pool.slots.size() && count <= pool.slots.size() - first,
                 "queries beyond the end of the pool");
}

void Driver::execute(const Commands::Step& step) {
  if (step.kind == Commands::Step::work) clock_ticks += step.ticks;
  if (step.kind == Commands::Step::set_clock) clock_ticks = step.ticks;
  for (std::uint32_t index = 0; index < step.count; ++index) {
    Pool::Slot& slot = step.pool->slots[step.first + index];
    require(!step.pool->destroyed, "a destroyed pool was used");
    --slot.pending_uses;
    if (step.kind == Commands::Step::reset) {
      slot.state = Pool::State::unavailable;
      continue;
    }
    require(slot.state == Pool::State::unavailable, "a stamp on a query that was not reset");
    const ExtraViews kind = index == 0 ? ExtraViews::stamps : features.extra_views;
    slot.ticks = kind == ExtraViews::stamps ? visible(clock_ticks + 10 * std::uint64_t{index}) : 0;
    slot.state = kind == ExtraViews::unavailable ? Pool::State::written_but_unavailable
                                                 : Pool::State::available;
  }
  if (step.kind == Commands::Step::stamp) clock_ticks += stamp_cost_ticks;
}

std::uint64_t Driver::visible(std::uint64_t ticks) const {
  return features.valid_bits >= 64 ? ticks : ticks % (std::uint64_t{1} << features.valid_bits);
}

}  // namespace fake
