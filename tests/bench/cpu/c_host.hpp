// The reference frame through the C interface, which is compiled in a file of its own.
#pragma once

#include <cstring>

#include "frameledger/frameledger.h"
#include "reference_frame.hpp"

class CHost {
 public:
  CHost() {
    frameledger_hook(profiler_, "vkWaitForFences", &vk_.vkWaitForFences);
    frameledger_hook(profiler_, "vkAcquireNextImageKHR", &vk_.vkAcquireNextImageKHR);
    frameledger_hook(profiler_, "vkEndCommandBuffer", &vk_.vkEndCommandBuffer);
    frameledger_hook(profiler_, "vkQueueSubmit", &vk_.vkQueueSubmit);
    frameledger_hook(profiler_, "vkQueuePresentKHR", &vk_.vkQueuePresentKHR);
    frameledger_timer_options options{};
    options.get_device_proc_addr = find;
    options.family = null_queue().family;
    options.timestamp_period = null_queue().timestamp_period;
    options.host_query_reset = options.every_pass = true;
    options.begin_label = null_begin_label;
    options.end_label = null_end_label;
    timer_ = frameledger_timer_open(&timer_storage_, sizeof timer_storage_, profiler_, &options,
                                    nullptr);
  }

  /// A turn of frames must fit in the rows.
  void restart(int fixed_passes) {
    frameledger_start(profiler_, {1e6, 0, 0, false});
    if (fixed_passes == fixed_passes_) return;
    fixed_passes_ = fixed_passes;
    std::vector<const char*> labels;
    for (const std::string& label : pass_labels()) labels.push_back(label.c_str());
    frameledger_timer_declare(timer_, labels.data(), static_cast<std::size_t>(fixed_passes));
  }

  void leave_running() { frameledger_start(profiler_, {0, 0, 0, true}); }

  void frames(int count, int passes) {
    for (; count > 0; --count) {
      frameledger_begin_texture(profiler_);
      frameledger_end_texture(profiler_);
      frameledger_begin_frame(profiler_);
      driver_calls(
          vk_, [] {}, [&] { record(passes); });
      frameledger_end_frame(profiler_);
    }
  }

 private:
  void record(int passes) {
    if (passes == 0) return;
    frameledger_timer_collect(timer_, in_flight_);
    in_flight_ = frameledger_timer_begin_frame(timer_, nullptr);
    for (std::uint32_t index = 0; static_cast<int>(index) < fixed_passes_; ++index) {
      frameledger_end_pass(timer_, nullptr, frameledger_begin_fixed_pass(timer_, nullptr, index));
    }
    const std::string* label = pass_labels().data();
    for (const std::string* end = label + passes - fixed_passes_; label != end; ++label) {
      frameledger_end_pass(timer_, nullptr,
                           frameledger_begin_pass(timer_, nullptr, label->c_str()));
    }
    frameledger_timer_end_frame(timer_, nullptr);
  }

  static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL find(VkDevice, const char* name) {
    const NullTable vk = null_table();
#define FIND(member) \
  if (std::strcmp(name, #member) == 0) return reinterpret_cast<PFN_vkVoidFunction>(vk.member)
    FIND(vkCreateQueryPool);
    FIND(vkDestroyQueryPool);
    FIND(vkResetQueryPool);
    FIND(vkCmdWriteTimestamp);
    FIND(vkGetQueryPoolResults);
#undef FIND
    return nullptr;
  }

  static inline frameledger_storage storage_;
  static inline frameledger_timer_storage timer_storage_;
  NullTable vk_ = null_table();
  frameledger_profiler* profiler_ = frameledger_open(&storage_, sizeof storage_);
  frameledger_timer* timer_ = nullptr;
  frameledger_gpu_frame in_flight_{};
  int fixed_passes_ = 0;
};

inline Contender c_frame(int passes, std::string target, bool fixed = false) {
  static CHost host;
  return {fixed ? "C interface, fixed passes" : "C interface",
          [passes](int count) { host.frames(count, passes); }, std::move(target),
          [=] { host.restart(fixed ? passes : 0); }};
}
