// A recorder whose frames end when a present returns, and follow each other with no gap.
#pragma once

#include "frameledger/detail/profiler/linked_calls.hpp"
#include "frameledger/recorder.hpp"

namespace frameledger::detail {

/// A host that calls begin_frame() marks both ends itself for the rest of the capture.
template <class Recorder>
class PresentFrames : public Recorder {
 public:
  Result start(const RequestArgument& request) noexcept {
    if (const Result valid = Request(request).validate(); !valid) return this->fail_start(valid);
    // First, since another thread's present may return as soon as the recorder runs.
    if (!in_host_frame_.load()) host_begins_.store(false);
    present_ended_frame_.store(false);
    if (target_.recorder == nullptr) target_ = {this, begin_linked_call, end_linked_call};
    linked_call_target.release(&target_);
    return Recorder::start(request);
  }

  /// Runs until stop(), and keeps the newest frames.
  Result start() noexcept { return start({.when_full = WhenFull::overwrite}); }

  void begin_frame() noexcept {
    note_host_begin();
    Recorder::begin_frame();
  }
  void begin_nested_frame() noexcept {
    note_host_begin();
    Recorder::begin_nested_frame();
  }
  void end_nested_frame() noexcept {
    in_host_frame_.store(false);
    Recorder::end_nested_frame();
  }

  /// Ends this frame and begins the next. Straight after a present, that has been done.
  void end_frame() noexcept {
    in_host_frame_.store(false);
    if (host_begins_.load()) return Recorder::end_frame();
    if (!present_ended_frame_.exchange(false)) turn_frame(/*at_last_call=*/false);
  }

  FRAMELEDGER_INLINE void end_call(const OpenCall& open, const Outcome& outcome = {}) noexcept {
    Recorder::end_call(open, outcome);
    if (open.kind == OpenCall::Kind::owner || open.kind == OpenCall::Kind::other_thread) {
      after(open.call);
    }
  }

  template <class Function, class... Args>
  decltype(auto) timed(Call call, Function&& function, Args&&... arguments) {
    const AfterCall guard{*this, call};
    return Recorder::timed(call, function, static_cast<Args&&>(arguments)...);
  }

  /// Before it is destroyed.
  void leave_linked_calls() noexcept {
    const CallTarget* expected = &target_;
    linked_call_target.replace(expected, nullptr);
  }

 private:
  struct AfterCall {
    ~AfterCall() { frames.after(call); }
    PresentFrames& frames;
    Call call;
  };

  void note_host_begin() noexcept {
    if (!host_begins_.load() && this->in_frame()) Recorder::end_frame();
    host_begins_.store(true);
    in_host_frame_.store(true);
  }

  void after(Call call) noexcept {
    if (call == Call::submit) present_ended_frame_.store(false);
    if (call != Call::present || host_begins_.load()) return;
    present_ended_frame_.store(true);
    turn_frame(/*at_last_call=*/this->owns_frame());
  }

  FRAMELEDGER_NOINLINE void turn_frame(bool at_last_call) noexcept {
    // Two windows may be presented from two threads at once, and frame marks must not overlap.
    if (!this->running() || turning_.exchange(true)) return;
    if (!this->in_frame()) {
      Recorder::begin_frame();
      at_last_call = false;
    }
    at_last_call ? this->end_frame_at_call() : Recorder::end_frame();
    if (this->running()) this->begin_frame_at_call();
    turning_.release(false);
  }

  static OpenCall begin_linked_call(void* to, Call call, FunctionName* name) noexcept {
    auto& self = *static_cast<PresentFrames*>(to);
    return self.running() ? self.begin_call(call, name) : OpenCall{};
  }
  static void end_linked_call(void* to, const OpenCall& open, const Outcome& outcome) noexcept {
    static_cast<PresentFrames*>(to)->end_call(open, outcome);
  }

  CallTarget target_{};
  Shared<bool> host_begins_{};
  Shared<bool> in_host_frame_{};  // also with no capture, since one may start inside it
  Shared<bool> present_ended_frame_{};
  Shared<bool> turning_{};
};

}  // namespace frameledger::detail
