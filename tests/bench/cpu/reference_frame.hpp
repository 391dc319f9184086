// The reference frame: begin and end, one texture mark, five wrapped calls, and some GPU passes.
#pragma once

#include <array>
#include <memory>
#include <string>
#include <vector>

#include "frameledger/recorder.hpp"
#include "frameledger/vulkan/hooks.hpp"
#include "frameledger/vulkan/timestamps.hpp"
#include "race.hpp"
#include "support/null_driver.hpp"

inline constexpr int most_passes = 2000;

/// `around()` runs before and after each call, and `record()` where the passes are recorded.
template <class Around, class Record>
FRAMELEDGER_INLINE void driver_calls(const NullTable& vk, Around&& around, Record&& record,
                                     int submits = 1) {
  static const VkPresentInfoKHR present{};
  const auto call = [&](auto function, auto... arguments) {
    around();
    function(arguments...);
    around();
  };
  call(vk.vkWaitForFences, nullptr, 0U, nullptr, 0U, 0U);
  call(vk.vkAcquireNextImageKHR, nullptr, nullptr, 0U, nullptr, nullptr, nullptr);
  record();
  call(vk.vkEndCommandBuffer, nullptr);
  for (int submit = 0; submit < submits; ++submit) {
    call(vk.vkQueueSubmit, nullptr, 0U, nullptr, nullptr);
  }
  call(vk.vkQueuePresentKHR, nullptr, &present);
}

/// The driver calls that record `count` passes.
inline void bare_passes(const NullTable& vk, const frameledger::vulkan::Queue& queue, int count) {
  for (std::uint32_t slot = 0; count > 0; --count, slot += 2) {
    if (queue.begin_label != nullptr) {
      const VkDebugUtilsLabelEXT label{
          VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT, nullptr, "pass", {}};
      queue.begin_label(nullptr, &label);
    }
    vk.vkCmdWriteTimestamp(nullptr, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, nullptr, slot);
    vk.vkCmdWriteTimestamp(nullptr, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, nullptr, slot + 1);
    if (queue.end_label != nullptr) queue.end_label(nullptr);
  }
}

/// The driver calls of a timed frame, and one `Read` of a clock for each mark.
template <auto Read>
Contender bare_frame(std::string name, int passes, int submits = 1, bool debug_labels = false) {
  auto stamps = std::make_shared<std::vector<std::uint64_t>>(4 * (1 + passes));
  return {std::move(name), [vk = null_table(), queue = null_queue(debug_labels), stamps, passes,
                            submits](int frames) {
            const auto read = [] {
              const frameledger::Ticks ticks = Read();
              __asm__ volatile("" : : "r"(ticks));
            };
            const auto record = [&] {
              if (passes == 0) return;
              const auto slots = static_cast<std::uint32_t>(2 * (1 + passes));
              vk.vkGetQueryPoolResults(nullptr, nullptr, 0, slots, 0, stamps->data(), 16, 0);
              vk.vkResetQueryPool(nullptr, nullptr, 0, slots);
              bare_passes(vk, null_queue(), 1);
              bare_passes(vk, queue, passes);
            };
            for (int frame = 0; frame < frames; ++frame) {
              read();
              read();
              read();
              driver_calls(vk, read, record, submits);
              read();
            }
          }};
}

inline Contender floor_frame(int passes, int submits = 1, bool debug_labels = false) {
  return bare_frame<frameledger::CpuCounter::read>("floor", passes, submits, debug_labels);
}

/// Built at run time, 6 to 19 bytes long.
inline const std::vector<std::string>& pass_labels() {
  static const std::vector<std::string> labels = [] {
    const std::array stems = {"shadow cascade", "gbuffer", "ssao", "lighting", "bloom down"};
    std::vector<std::string> made;
    for (std::size_t index = 0; index < most_passes; ++index) {
      made.push_back(fmt::format("{} {}", stems[index % stems.size()], index));
    }
    return made;
  }();
  return labels;
}

/// A hooked host. Each `Tag` has a recorder of its own.
template <class Recorder, class Tag>
struct Host {
  static inline Recorder recorder;
  static inline NullTable vk = null_table();
  static inline auto hooks = frameledger::vulkan::instrument<Tag>(vk, recorder);

  static void start(frameledger::WhenFull when_full = frameledger::WhenFull::overwrite) {
    static_cast<void>(hooks.status());
    recorder.start({.warmup_frames = 0, .when_full = when_full});
  }

  template <class Record>
  FRAMELEDGER_INLINE static void frame(Record&& record, int submits = 1) {
    recorder.begin_texture();
    recorder.end_texture();
    recorder.begin_frame();
    driver_calls(
        vk, [] {}, record, submits);
    recorder.end_frame();
  }

  static void frames(int count) {
    for (int index = 0; index < count; ++index) frame([] {});
  }
};
