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
  /// An end has its pass's start slot as its kind. A begin adds its label's length, or its index
  /// among the fixed passes, to one of these.
  enum Kind : std::uint32_t { none = 1, labelled = 0x4000'0000, fixed = 0x5000'0000 };

  std::uint32_t kind;
  std::uint32_t start_slot;
  /// The first, middle and last bytes of the label, which for a short one is all of it.
  std::uint64_t text[3];

  static constexpr std::size_t whole_label_bytes = sizeof text;

  bool is_end() const noexcept { return kind == start_slot; }

  /// Matches nothing. It closes a script, and stands for what a step cannot say.
  static constexpr Step nothing() noexcept { return {none, 0, {}}; }

  FRAMELEDGER_INLINE static Step of(std::string_view label) noexcept {
    if (FRAMELEDGER_LIKELY(label.size() - 8 <= max_label_bytes - 8))
      return of<std::uint64_t>(label);
    if (FRAMELEDGER_LIKELY(label.size() - 4 < 4)) return of<std::uint32_t>(label);
    if (label.size() - 1 < 3) return of<std::uint8_t>(label);
    return {none, 0, {1}};  // unlike nothing(), or it would match the end of a script
  }

  FRAMELEDGER_INLINE bool matches(const Step& other) const noexcept {
    return FRAMELEDGER_LIKELY(kind == other.kind) && FRAMELEDGER_LIKELY(text[0] == other.text[0]) &&
           FRAMELEDGER_LIKELY(text[1] == other.text[1]) &&
           FRAMELEDGER_LIKELY(text[2] == other.text[2]);
  }

 private:
  template <class Word>
  FRAMELEDGER_INLINE static Step of(std::string_view label) noexcept {
    const std::size_t last = label.size() - sizeof(Word);
    return {static_cast<std::uint32_t>(labelled + label.size()),
            0,
            {detail::word_at<Word>(label.data()), detail::word_at<Word>(label.data() + last / 2),
             detail::word_at<Word>(label.data() + last)}};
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

  void close() noexcept { steps[length] = Step::nothing(); }
};

}  // namespace frameledger::gpu
