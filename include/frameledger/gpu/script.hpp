// Most frames have the same passes as the one before. A block remembers them in order, and while a
// frame follows that script, the block's records already hold what recording would write again.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "frameledger/labels.hpp"

namespace frameledger::gpu {

/// What names a pass, in a form that takes a few instructions to compare.
struct PassKey {
  /// A label's length, or a fixed pass's index, is added to one of these.
  enum Kind : std::uint32_t { none = 0, labelled = 1, fixed = 0x100 };

  /// The first, middle and last bytes of the label, which for a short one is all of it.
  std::uint64_t text[3];
  std::uint32_t kind;

  static constexpr std::size_t whole_label_bytes = sizeof text;

  FRAMELEDGER_INLINE static PassKey of(std::string_view label) noexcept {
    if (FRAMELEDGER_LIKELY(label.size() - 8 <= max_label_bytes - 8)) {
      return of<std::uint64_t>(label);
    }
    if (FRAMELEDGER_LIKELY(label.size() - 4 < 4)) return of<std::uint32_t>(label);
    if (label.size() - 1 < 3) return of<std::uint8_t>(label);
    return {{1}, none};  // unlike the zeros that close a script
  }

  FRAMELEDGER_INLINE bool matches(const PassKey& other) const noexcept {
    return FRAMELEDGER_LIKELY(kind == other.kind) && FRAMELEDGER_LIKELY(text[0] == other.text[0]) &&
           FRAMELEDGER_LIKELY(text[1] == other.text[1]) &&
           FRAMELEDGER_LIKELY(text[2] == other.text[2]);
  }

 private:
  template <class Word>
  FRAMELEDGER_INLINE static PassKey of(std::string_view label) noexcept {
    const std::size_t last = label.size() - sizeof(Word);
    return {{detail::word_at<Word>(label.data()), detail::word_at<Word>(label.data() + last / 2),
             detail::word_at<Word>(label.data() + last)},
            static_cast<std::uint32_t>(labelled + label.size())};
  }
};

struct Step {
  PassKey key;
  const Step* enclosing;
  std::uint32_t start_slot;
};

/// It holds passes that nest properly, with default options. Anything else makes it unsound.
template <std::size_t MaxPasses>
class Script {
 public:
  /// The step that encloses the top-level passes. The first pass follows it.
  FRAMELEDGER_INLINE const Step* root() const noexcept { return steps_; }
  const Step* end() const noexcept { return steps_ + 1 + length_; }

  /// False also in a timer that has been moved, whose steps point at its old place.
  FRAMELEDGER_INLINE bool can_be_followed() const noexcept { return open_ == root(); }
  void spoil() noexcept { open_ = nullptr; }

  /// Keeps the steps before `next`, of which `open` and those round it have not ended.
  void cut(const Step* next, const Step* open) noexcept {
    length_ = static_cast<std::uint32_t>(next - root() - 1);
    open_ = open;
    steps_[0].start_slot = 1;  // no pass starts at an odd slot
    steps_[1 + length_] = {};
  }
  void clear() noexcept { cut(root() + 1, root()); }

  FRAMELEDGER_INLINE void begin_pass(const PassKey& key, std::uint32_t start_slot) noexcept {
    if (open_ == nullptr || key.kind == PassKey::none) return spoil();
    Step& step = steps_[++length_];
    step = {key, open_, start_slot};
    open_ = &step;
    steps_[1 + length_].key = {};
  }

  FRAMELEDGER_INLINE void end_pass(std::uint32_t start_slot) noexcept {
    open_ = open_ != nullptr && open_->start_slot == start_slot ? open_->enclosing : nullptr;
  }

 private:
  const Step* open_;  // null while unsound
  std::uint32_t length_;
  Step steps_[1 + MaxPasses + 1];
};

}  // namespace frameledger::gpu
