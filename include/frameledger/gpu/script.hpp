// Most frames have the same passes as the one before. A block remembers them in order, and while a
// frame follows that script, the block's records already hold what recording would write again.
#pragma once

#include <cstddef>
#include <cstdint>

#include "frameledger/gpu/pass.hpp"
#include "frameledger/labels.hpp"

namespace frameledger::gpu {

/// What names a pass, in a form that takes a few instructions to compare.
struct PassKey {
  /// Other values are the length of a label.
  enum Kind : std::uint8_t { none = 0, fixed = 0xFF };

  /// The first, middle and last bytes of the label, which for a short one is all of it.
  std::uint64_t text[3];
  std::uint8_t kind;

  static constexpr std::size_t whole_label_bytes = sizeof text;

  FRAMELEDGER_INLINE static PassKey of(LabelText label) noexcept {
    if (label.size - 8 <= max_label_bytes - 8) return of<std::uint64_t>(label);
    if (label.size - 4 < 4) return of<std::uint32_t>(label);
    if (label.size - 1 < 3) return of<std::uint8_t>(label);
    return {{1}, none};  // unlike the zeros that close a script
  }

  FRAMELEDGER_INLINE static PassKey of(FixedPass pass) noexcept { return {{pass.index}, fixed}; }

  template <class Word>
  FRAMELEDGER_INLINE static PassKey of(LabelText label) noexcept {
    const std::size_t last = label.size - sizeof(Word);
    return {{detail::word_at<Word>(label.data), detail::word_at<Word>(label.data + last / 2),
             detail::word_at<Word>(label.data + last)},
            static_cast<std::uint8_t>(label.size)};
  }
};

struct Step {
  std::uint64_t text[3];
  const Step* enclosing;
  std::uint32_t slot;  ///< its first, counted from that of the frame
  std::uint8_t kind;
  bool timed;

  FRAMELEDGER_INLINE bool matches(const PassKey& key) const noexcept {
    return FRAMELEDGER_LIKELY(kind == key.kind) && FRAMELEDGER_LIKELY(text[0] == key.text[0]) &&
           FRAMELEDGER_LIKELY(text[1] == key.text[1]) && FRAMELEDGER_LIKELY(text[2] == key.text[2]);
  }
};

/// It holds passes that nest properly, with default options. Anything else makes it unsound.
template <std::size_t MaxPasses>
class Script {
 public:
  /// The step that encloses the top-level passes. The first pass follows it.
  FRAMELEDGER_INLINE const Step* root() const noexcept { return steps_; }
  FRAMELEDGER_INLINE const Step* end() const noexcept { return steps_ + 1 + length_; }
  FRAMELEDGER_INLINE std::uint32_t length() const noexcept { return length_; }
  /// True if step N has pair N, as it does unless fixed passes are left out or change places.
  FRAMELEDGER_INLINE bool is_in_slot_order() const noexcept { return in_slot_order_ == length_; }
  FRAMELEDGER_INLINE void set_timed(std::uint32_t step, bool timed) noexcept {
    steps_[step].timed = timed;
  }

  /// False also in a timer that has been moved, whose steps point at its old place.
  FRAMELEDGER_INLINE bool can_be_followed() const noexcept { return open_ == root(); }
  FRAMELEDGER_INLINE bool is_sound() const noexcept { return open_ != nullptr; }
  FRAMELEDGER_INLINE void spoil() noexcept { open_ = nullptr; }

  /// Keeps the steps before `next`, of which `open` and those round it have not ended.
  void cut(const Step* next, const Step* open) noexcept {
    length_ = static_cast<std::uint32_t>(next - root() - 1);
    in_slot_order_ = detail::smaller(in_slot_order_, length_);
    open_ = open;
    steps_[0].slot = 1;  // no pass starts at an odd slot
    steps_[1 + length_] = {};
  }
  void clear() noexcept { cut(root() + 1, root()); }

  /// Needs is_sound().
  FRAMELEDGER_INLINE void begin_pass(const PassKey& key, std::uint32_t slot, bool timed) noexcept {
    if (key.kind == PassKey::none) return spoil();
    if (is_in_slot_order() && slot == 2 * (length_ + 1)) ++in_slot_order_;
    Step& step = steps_[++length_];
    step = {{key.text[0], key.text[1], key.text[2]}, open_, slot, key.kind, timed};
    open_ = &step;
    steps_[1 + length_] = {};
  }

  FRAMELEDGER_INLINE void end_pass(std::uint32_t slot) noexcept {
    open_ = is_sound() && open_->slot == slot ? open_->enclosing : nullptr;
  }

 private:
  const Step* open_;  // null while unsound
  std::uint32_t length_;
  std::uint32_t in_slot_order_;  // the first so many steps
  Step steps_[1 + MaxPasses + 1];
};

}  // namespace frameledger::gpu
