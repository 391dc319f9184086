// Most frames begin and end the same passes as the one before. A block remembers that sequence,
// and while a frame follows it, its records already hold what recording would write again.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "frameledger/labels.hpp"

namespace frameledger::gpu {

/// One begin_pass or end_pass.
struct Step {
  /// A labelled begin has its label's length plus 1 as its kind.
  enum Kind : std::uint32_t { none = 0, end = 0x100, first_fixed = 0x200 };

  /// The first and last bytes of the label, which for up to 16 bytes is all of it.
  std::uint64_t head;
  std::uint64_t tail;
  std::uint32_t kind;
  std::uint32_t start_slot;

  static constexpr std::size_t whole_label_bytes = 16;

  /// Its kind is `none` if the label is too long to be kept whole.
  FRAMELEDGER_INLINE static Step of(std::string_view label) noexcept {
    using detail::word_at;
    const char* const text = label.data();
    const std::size_t size = label.size();
    const auto kind = static_cast<std::uint32_t>(size + 1);
    if (size - 8 <= max_label_bytes - 8) [[likely]] {
      return {word_at<std::uint64_t>(text), word_at<std::uint64_t>(text + size - 8), kind, 0};
    }
    if (size - 4 < 4) {
      return {word_at<std::uint32_t>(text), word_at<std::uint32_t>(text + size - 4), kind, 0};
    }
    if (size - 1 < 3) {
      const std::uint64_t middle = word_at<std::uint8_t>(text + size / 2);
      return {word_at<std::uint8_t>(text) | middle << 8U, word_at<std::uint8_t>(text + size - 1),
              kind, 0};
    }
    return {1, 0, none, 0};  // unlike the step that closes a script, which is all zeros
  }
};

template <std::size_t MaxPasses>
struct Script {
  /// False once a frame has done something that steps cannot say.
  bool sound;
  std::uint32_t length;
  Step steps[2 * MaxPasses + 1];

  void add(Step step, std::uint32_t start_slot) noexcept {
    sound = sound && step.kind != Step::none && length < 2 * MaxPasses;
    step.start_slot = start_slot;
    if (sound) steps[length++] = step;
  }

  /// Ends it with a step that matches nothing.
  void close() noexcept { steps[length] = {}; }
};

}  // namespace frameledger::gpu
