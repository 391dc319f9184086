// A pass as the host sees it: its handle, its options and its scoped form.
#pragma once

#include <cstdint>

namespace frameledger::gpu {

/// An open pass. It converts to false if the timer was disabled or full, and then ending it does
/// nothing.
struct Pass {
  std::uint32_t start_slot = 0;  ///< even, and counted from the start of the heap
  std::uint32_t ticket = 0;      ///< ties it to one frame of one timer

  constexpr explicit operator bool() const noexcept { return start_slot != 0; }
};

/// A pass of the list given to declare().
struct FixedPass {
  std::uint32_t index;
};

struct PassOptions {
  enum class Timing : std::uint8_t { budgeted, always, never };

  /// By default a pass is a child of the one that its thread has open. Name the parent for a
  /// secondary command buffer that another thread records.
  Pass parent{};
  /// For a pass that is recorded inside another, but does not run inside it.
  bool top_level = false;
  /// The view masks in force where the pass begins and ends. Each view takes a slot.
  std::uint32_t view_mask = 0;
  std::uint32_t end_view_mask = view_mask;
  Timing timing = Timing::budgeted;
};

/// Times the commands that are recorded while it lives.
template <class Timer>
class [[nodiscard]] PassScope {
 public:
  template <class Label>
  PassScope(Timer& of, typename Timer::Commands commands, const Label& label,
            const PassOptions& options = {}) noexcept
      : timer_(of), commands_(commands), pass_(of.begin_pass(commands, label, options)) {}
  PassScope(const PassScope&) = delete;
  PassScope& operator=(const PassScope&) = delete;
  ~PassScope() { timer_.end_pass(commands_, pass_); }

  Pass pass() const noexcept { return pass_; }

 private:
  Timer& timer_;
  typename Timer::Commands commands_;
  Pass pass_;
};

}  // namespace frameledger::gpu
