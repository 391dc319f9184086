// What a capture holds about the GPU. docs/capture-format.md says what each field means.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>

#include "frameledger/detail/platform.hpp"
#include "frameledger/labels.hpp"

namespace frameledger {

/// A whole serial from its low bits, given any other within two billion frames of it.
constexpr std::uint64_t serial_near(std::uint32_t low_bits, std::uint64_t other) noexcept {
  const auto ahead = static_cast<std::int32_t>(low_bits - static_cast<std::uint32_t>(other));
  return other + static_cast<std::uint64_t>(static_cast<std::int64_t>(ahead));
}

/// A GPU frame on one queue, or one run of a pass in it. This is the one form in which GPU times
/// are kept, from the decoder to the capture file.
struct Span {
  static constexpr std::uint64_t unknown = ~std::uint64_t{0};
  static constexpr std::uint64_t longest_ns = (std::uint64_t{1} << 48U) - 1;  // three days

  std::int64_t start_ns;
  std::uint64_t duration_ns : 48;
  /// How often its pass ran in the frame, timed or not. 0 where that is not known.
  std::uint64_t runs : 16;
  /// A pass's self time, or at depth 0 the frame's busy time. May be `unknown`.
  std::uint64_t own_ns;
  /// The low bits of the Row::serial of the frame that recorded it.
  std::uint32_t serial;
  /// The pass's name, whose parents in the label table are the passes around it. 0 at depth 0, and
  /// where the name found no room.
  LabelId label;
  std::uint8_t depth;
  std::uint8_t queue : 7;
  /// Its frame kept its passes only because it was slow, or next to a slow one.
  std::uint8_t extra : 1;

  constexpr std::int64_t end_ns() const noexcept {
    return start_ns + static_cast<std::int64_t>(duration_ns);
  }
  /// At depth 0.
  constexpr std::uint64_t busy_or_whole_ns() const noexcept {
    return own_ns != unknown ? own_ns : duration_ns;
  }
  constexpr bool lost_its_name() const noexcept { return label == 0 && depth != 0; }

  constexpr std::uint64_t serial_near(std::uint64_t other) const noexcept {
    return frameledger::serial_near(serial, other);
  }
};

inline constexpr std::size_t max_queues = 16;

/// What a GPU timer could not measure.
enum class Loss : std::uint8_t {
  frames_untimed,
  frames_lost,
  passes_dropped,
  passes_invalid,
  passes_incomplete,
};

inline constexpr const char* loss_names[] = {"frames_untimed", "frames_lost", "passes_dropped",
                                             "passes_invalid", "passes_incomplete"};
inline constexpr std::size_t loss_count = sizeof loss_names / sizeof loss_names[0];

/// What a timer is doing, so that a capture can say why it has no times from it.
enum class TimerState : std::uint8_t { unknown, not_open, running, paused, device_lost };

/// How one queue was timed in one capture. Its timer writes, and any thread may read.
struct QueueReport {
  template <class T>
  using Shared = detail::Shared<T>;

  Shared<double> period_ns;
  Shared<std::uint32_t> valid_bits;
  Shared<double> budget_percent;  ///< 0 when every pass is timed regardless

  Shared<bool> calibrated;
  Shared<bool> untrusted;  ///< at least one frame was placed by a guess
  Shared<std::uint64_t> uncertainty_ns;

  Shared<std::uint32_t> passes;
  Shared<std::uint32_t> window;
  Shared<std::uint64_t> control_frames;
  Shared<bool> distortion_known;
  Shared<double> distortion_ns;
  Shared<double> distortion_error_ns;
  Shared<bool> over_budget;

  Shared<TimerState> state;
  Shared<std::uint64_t> rounding_ns;    ///< 0 unless the driver rounds its stamps
  Shared<LabelId> first_without_slot;   ///< the first pass that found its frame full
  Shared<std::uint32_t> passes_wanted;  ///< the room that the fullest frame needed

  Shared<std::uint64_t> frames_read;
  Shared<std::uint64_t> frames_in_flight;
  Shared<std::uint64_t> losses[loss_count];

  /// Forgets what belongs to one capture.
  void restart() noexcept {
    for (auto* flag : {&calibrated, &untrusted, &distortion_known, &over_budget})
      flag->store(false);
    for (auto* count : {&uncertainty_ns, &control_frames, &frames_read, &frames_in_flight}) {
      count->store(0);
    }
    first_without_slot.store(0);
    passes_wanted.store(0);
    for (auto& loss : losses) loss.store(0);
  }
};

}  // namespace frameledger
