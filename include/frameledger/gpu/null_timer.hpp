// Compiles GPU timing out.
#pragma once

#include "frameledger/gpu/timer.hpp"

namespace frameledger::gpu {

/// Stands in for a Timer. The host's calls on it leave no code.
template <class CommandsType>
struct NullTimer {
  using Commands = CommandsType;
  using ResultsType = Results<Labels<1>>;

  static constexpr NullTimer disabled(double /*period_ns*/ = 0) noexcept { return {}; }
  template <class Device>
  static constexpr std::optional<NullTimer> create(const Device& /*device*/,
                                                   const TimerOptions& /*options*/ = {}) noexcept {
    return NullTimer{};
  }
  template <class Device>
  static constexpr Result open(const Device& /*device*/,
                               const TimerOptions& /*options*/ = {}) noexcept {
    return {};
  }
  template <class Recorder, class Name>
  static constexpr Result attach(Recorder& /*recorder*/, const Name& /*queue_name*/) noexcept {
    return {};
  }
  static constexpr Result declare(std::initializer_list<std::string_view> /*labels*/) noexcept {
    return {};
  }
  static constexpr Result declare(const std::string_view* /*labels*/,
                                  std::size_t /*count*/) noexcept {
    return {};
  }
  static constexpr void close() noexcept {}
  static constexpr bool enabled() noexcept { return false; }
  static constexpr double period_ns() noexcept { return 0; }
  static constexpr std::uint64_t rounding_ns() noexcept { return 0; }
  static constexpr std::uint32_t capacity() noexcept { return 0; }
  static constexpr std::uint32_t next_slot() noexcept { return 0; }
  static constexpr Budget budget() noexcept { return {}; }
  static constexpr std::uint64_t losses(Loss /*loss*/) noexcept { return 0; }
  static constexpr Result set_period(double /*period_ns*/) noexcept { return {}; }
  static constexpr void pause(bool /*paused*/) noexcept {}
  static constexpr void lose_device() noexcept {}

  static constexpr Frame begin_frame(Commands /*commands*/) noexcept { return {}; }
  static constexpr Frame begin_batched_frame(Commands /*commands*/) noexcept { return {}; }
  static constexpr void end_frame(Commands /*commands*/) noexcept {}
  template <class Label = std::string_view>
  static constexpr Pass begin_pass(Commands /*commands*/, const Label& /*label*/,
                                   const PassOptions& /*options*/ = {}) noexcept {
    return {};
  }
  static constexpr void end_pass(Commands /*commands*/, Pass /*pass*/) noexcept {}
  static constexpr Pass begin_batch(Commands /*commands*/) noexcept { return {}; }
  static constexpr void end_batch(Commands /*commands*/, Pass /*batch*/) noexcept {}

  static constexpr Collected collect(Frame /*frame*/) noexcept { return Collected::none; }
  static constexpr void collect_all() noexcept {}
  template <class Fence = int>
  static constexpr Collected collect(Frame /*frame*/, const Fence& /*fence*/) noexcept {
    return Collected::none;
  }
  template <class Fence = int>
  static constexpr Result collect_all(const Fence& /*fence*/,
                                      std::uint64_t /*timeout_ns*/) noexcept {
    return {};
  }
  static constexpr void discard(Frame /*frame*/) noexcept {}
  static ResultsType results() noexcept { return {}; }
  static constexpr Frame results_frame() noexcept { return {}; }
  template <class Visit>
  static constexpr void for_each_written(Frame /*frame*/, Visit&& /*visit*/) noexcept {}
  template <class Visit>
  static constexpr void for_each_label(Visit&& /*visit*/) noexcept {}
  template <class Visit>
  static constexpr void for_each_pass(Visit&& /*visit*/) noexcept {}

  static constexpr ReusableFrame begin_reusable_frame(Commands /*commands*/) noexcept { return {}; }
  static constexpr Frame replay(ReusableFrame /*reusable*/) noexcept { return {}; }
  static constexpr void release(ReusableFrame /*reusable*/) noexcept {}

  static constexpr Frame reset(Commands /*commands*/) noexcept { return {}; }
  template <class Fence = int>
  static ResultsType resolve(const Fence& /*fence*/, std::uint64_t /*timeout_ns*/) noexcept {
    return {};
  }
};

}  // namespace frameledger::gpu
