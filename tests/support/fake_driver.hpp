// A scriptable Vulkan driver with one queue, for what lavapipe cannot show: narrow counters, odd
// periods, a GPU that lags, stale queries, bad calibration and a lost device. Its GPU runs only
// when told to. It aborts the test if a rule of Vulkan's timestamp queries was broken.
#pragma once

#include <vulkan/vulkan_core.h>

#include <cstdint>
#include <deque>
#include <functional>
#include <mutex>
#include <string>
#include <vector>

#include "frameledger/vulkan/timestamps.hpp"

namespace fake {

/// Drivers differ in what a stamp under multiview leaves in its further slots.
enum class ExtraViews { zeros, stamps, unavailable };

/// The device as it was created. Its table has every function, enabled or not.
struct Features {
  std::uint32_t valid_bits = 64;
  float period_ns = 1;
  VkQueueFlags queue_flags = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT;
  bool host_query_reset = true;
  bool synchronization2 = false;
  bool calibrated_timestamps = false;
  bool debug_labels = false;
  ExtraViews extra_views = ExtraViews::zeros;
  bool ready_is_one = true;  ///< as on real drivers. Vulkan allows any word but 0
};

struct Table {
  PFN_vkCreateQueryPool vkCreateQueryPool;
  PFN_vkDestroyQueryPool vkDestroyQueryPool;
  PFN_vkCmdResetQueryPool vkCmdResetQueryPool;
  PFN_vkResetQueryPool vkResetQueryPool;
  PFN_vkCmdWriteTimestamp vkCmdWriteTimestamp;
  PFN_vkCmdWriteTimestamp2 vkCmdWriteTimestamp2;
  PFN_vkGetQueryPoolResults vkGetQueryPoolResults;
  PFN_vkWaitForFences vkWaitForFences;
  PFN_vkGetCalibratedTimestampsEXT vkGetCalibratedTimestampsEXT;
};

class Driver;
struct Pool;

/// A command buffer. Each may be recorded on a thread of its own.
class Commands {
 public:
  explicit Commands(Driver& driver) : driver_(&driver) { steps_.reserve(1024); }
  operator VkCommandBuffer() { return reinterpret_cast<VkCommandBuffer>(this); }

  void clear();
  /// The GPU's clock moves on by this much.
  void work(std::uint64_t ticks) { steps_.push_back({Step::work, ticks}); }
  /// The GPU's clock shows this, whatever it showed before.
  void at(std::uint64_t ticks) { steps_.push_back({Step::set_clock, ticks}); }
  /// Also for a secondary buffer that continues a render pass.
  void begin_rendering(std::uint32_t view_mask = 0, bool secondaries_only = false);
  void end_rendering(bool suspend = false);
  void execute(const Commands& secondary);

  /// The slots that it stamps, in order.
  std::vector<std::uint32_t> stamps() const;
  std::size_t resets() const;
  /// Its debug labels, as in `frame(shadow()main())`.
  const std::string& labels() const { return labels_; }

 private:
  friend class Driver;
  friend struct Calls;

  struct Step {
    enum Kind { work, set_clock, stamp, reset } kind;
    std::uint64_t ticks = 0;
    Pool* pool = nullptr;
    std::uint32_t first = 0;
    std::uint32_t count = 0;
  };

  Driver* driver_;
  std::vector<Step> steps_;
  std::string labels_;
  std::uint32_t view_mask_ = 0;
  bool rendering_ = false;
  bool secondaries_only_ = false;
  bool suspended_ = false;
};

struct Pool {
  enum class State { never_reset, unavailable, available, written_but_unavailable };
  struct Slot {
    State state = State::never_reset;
    std::uint64_t ticks = 0;
    std::uint32_t pending_uses = 0;
  };

  std::vector<Slot> slots;
  bool destroyed = false;
};

class Driver {
 public:
  explicit Driver(const Features& features = {});
  Driver(const Driver&) = delete;
  Driver& operator=(const Driver&) = delete;
  /// Aborts if a rule was broken, or a pool was not destroyed.
  ~Driver();

  VkDevice device() { return reinterpret_cast<VkDevice>(this); }
  frameledger::vulkan::Queue queue();
  /// What a timer's open() takes.
  frameledger::vulkan::QueryPool pool() { return {vk, queue()}; }

  /// Queues a copy of the commands. The fence signals once they have run.
  VkFence submit(const Commands& commands);
  /// Runs the oldest submissions, until only `left` are queued.
  void run(std::size_t left = 0);
  bool signalled(VkFence fence) const;
  /// Queued work is thrown away, and reads and waits fail from now on.
  void lose_device();

  /// The rules broken so far, for a test that expects some. They no longer abort it.
  std::vector<std::string> take_violations();

  const Features features;
  Table vk;

  // The script.
  std::uint64_t clock_ticks = 1'000'000;
  std::uint64_t stamp_cost_ticks = 0;  ///< the GPU time that each stamp adds
  bool hung = false;                   ///< waits time out. Otherwise they run the GPU
  VkResult create_result = VK_SUCCESS;
  VkResult read_result = VK_SUCCESS;  ///< an error makes reads fail with it
  /// May change the sample, which starts as the clock with no deviation.
  std::function<VkResult(std::uint64_t& ticks, std::uint64_t& deviation_ns)> on_calibrate;

  // Calls so far.
  std::size_t pools_created = 0;
  std::size_t reads = 0;
  std::size_t waits = 0;
  std::size_t calibrations = 0;

 private:
  friend class Commands;
  friend struct Calls;

  /// Returns `holds`.
  bool require(bool holds, const char* rule);
  bool require_range(const Pool& pool, std::uint32_t first, std::uint32_t count);
  void execute(const Commands::Step& step);
  std::uint64_t visible(std::uint64_t ticks) const;

  std::deque<Pool> pools_;
  std::deque<std::vector<Commands::Step>> queued_;
  std::uintptr_t submitted_ = 0;
  bool lost_ = false;
  std::mutex violations_mutex_;
  std::vector<std::string> violations_;
};

}  // namespace fake
