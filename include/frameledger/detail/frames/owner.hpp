// Which thread owns the frame, and how the frame passes from one to another.
#pragma once

#include <cstddef>

#include "frameledger/detail/frames/accountant.hpp"

namespace frameledger::detail {

/// What is kept for a thread that owns the frame, or once did.
struct ThreadAccount {
  Relaxed<ThreadId> thread;
  Accountant accountant;
  Relaxed<Ticks> lost_frame_at;

  bool is_mine() const noexcept { return thread == this_thread(); }
};

/// Each owner has an accountant of its own, and a new owner copies the open interval. So the old
/// owner may be in a call at that moment, and neither needs a lock: whatever it still writes goes
/// to an account that nobody reads any more.
class FrameOwner {
 public:
  /// Null while no capture runs.
  ThreadAccount* current() const noexcept { return current_.acquire(); }

  /// Null unless the calling thread owns the frame.
  ThreadAccount* mine() const noexcept {
    ThreadAccount* const account = current();
    return account != nullptr && account->is_mine() ? account : nullptr;
  }

  void start(Ticks now) noexcept {
    ThreadAccount& account = claim(nullptr);
    account.accountant.restart(now);
    current_.release(&account);
  }

  /// True if the calling thread owned the frame to the last.
  bool stop() noexcept {
    const ThreadAccount* const last = current_.exchange(nullptr);
    return last != nullptr && last->is_mine();
  }

  /// Makes the calling thread the owner. Null if the capture has just been stopped.
  FRAMELEDGER_NOINLINE ThreadAccount* take_over(ThreadAccount* from, Ticks now) noexcept {
    ThreadAccount& account = claim(from);
    account.accountant.continue_from(from->accountant, now);
    from->lost_frame_at = now;
    return current_.replace(from, &account) ? &account : nullptr;
  }

  /// For a thread that began a call as the owner, at `began`, and no longer is: up to when the
  /// frame was charged for that call.
  Ticks charged_until(Ticks began) const noexcept {
    for (const ThreadAccount& account : accounts_) {
      if (account.is_mine()) return larger<Ticks>(began, account.lost_frame_at);
    }
    return began;
  }

 private:
  static constexpr std::size_t count = 16;

  /// A 17th thread gets the account that was given out first.
  ThreadAccount& claim(const ThreadAccount* in_use) noexcept {
    for (ThreadAccount& account : accounts_) {
      if (account.is_mine()) return account;
    }
    ThreadAccount* account = &accounts_[claims_++ % count];
    if (account == in_use) account = &accounts_[claims_++ % count];
    account->thread = this_thread();
    return *account;
  }

  Shared<ThreadAccount*> current_{};
  std::size_t claims_ = 0;
  ThreadAccount accounts_[count];
};

}  // namespace frameledger::detail
