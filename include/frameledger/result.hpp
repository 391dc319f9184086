// Named errors. Nothing in the library throws.
#pragma once

#include <cstdint>
#include <type_traits>

namespace frameledger {

enum class Error : std::uint8_t {
  none,
  bad_seconds,
  bad_frames,
  bad_control,
  not_started,
  capture_running,
  no_frames,
  nothing_frozen,
  not_a_file,
  cannot_open,
  cannot_write,
  cannot_rename,
  cannot_read,
  bad_partial,
  tag_in_use,
  no_timestamps,
  bad_period,
  bad_budget,
  needs_host_reset,
  missing_function,
  over_capacity,
  device_failed,
  device_lost,
  timeout,
  not_submitted,
  too_many_slots,
  recorder_restarted,
  other_process,
  path_in_use,
};

constexpr const char* message(Error error) noexcept {
  switch (error) {
    case Error::none:
      return "no error";
    case Error::bad_seconds:
      return "seconds must be a number above zero";
    case Error::bad_frames:
      return "frames must be above zero";
    case Error::bad_control:
      return "a control holds one number of seconds, 1 to 60, such as 10 or 2.5";
    case Error::not_started:
      return "no capture was started: call start() first";
    case Error::capture_running:
      return "the capture is still running: wait for finished(), or call stop()";
    case Error::no_frames:
      return "the capture holds no frames: it ended during warmup, or nothing called begin_frame "
             "and end_frame";
    case Error::nothing_frozen:
      return "the flight recorder has no frozen frames: wait for flight_frozen()";
    case Error::not_a_file:
      return "the path is a folder or a device, not a file";
    case Error::cannot_open:
      return "cannot create the file";
    case Error::cannot_write:
      return "cannot write the file";
    case Error::cannot_rename:
      return "cannot move the finished file into place";
    case Error::cannot_read:
      return "cannot read the file";
    case Error::bad_partial:
      return "not a partial capture that this version can read";
    case Error::tag_in_use:
      return "this tag already serves a device: give each device a tag of its own";
    case Error::no_timestamps:
      return "the queue has no timestamps: on Vulkan, check that its family was given";
    case Error::bad_period:
      return "the device's tick period is not a number above zero: on Vulkan, set "
             "timestamp_period from VkPhysicalDeviceLimits";
    case Error::bad_budget:
      return "the overhead budget must be a percentage above zero";
    case Error::needs_host_reset:
      return "a transfer-only queue can be timed only with host query reset enabled";
    case Error::missing_function:
      return "the dispatch table lacks a function that the options need: load it first, and set "
             "only features that the device was created with";
    case Error::over_capacity:
      return "more was asked for than the template arguments leave room for";
    case Error::device_failed:
      return "a call to the device failed";
    case Error::device_lost:
      return "the device was lost";
    case Error::timeout:
      return "the GPU did not finish in time";
    case Error::not_submitted:
      return "the timed commands never ran";
    case Error::too_many_slots:
      return "a WebGPU query set holds 4096 slots: lower the capacity or the frames in flight";
    case Error::recorder_restarted:
      return "the recorder was started again under this stream: finish the stream first";
    case Error::other_process:
      return "this stream belongs to the process that forked this one: start another";
    case Error::path_in_use:
      return "another stream is writing to this path: choose another";
  }
  return "unknown error";
}

/// Converts to true on success.
struct Result {
  Error error = Error::none;
  int system_error = 0;               ///< errno, where a file operation set it
  const char* explanation = nullptr;  ///< a message with the particulars, where there is one

  /// To bool alone, so that `return result;` from main() does not compile.
  template <class To, class = std::enable_if_t<std::is_same_v<To, bool>>>
  constexpr operator To() const noexcept {  // NOLINT(google-explicit-constructor)
    return error == Error::none;
  }
  constexpr const char* message() const noexcept {
    return explanation != nullptr ? explanation : frameledger::message(error);
  }
};

}  // namespace frameledger
