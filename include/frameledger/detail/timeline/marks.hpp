// The marks behind the macros, and their plain forms, which take a recorder.
#pragma once

#include <cstdint>

#include "frameledger/detail/timeline/events.hpp"

namespace frameledger {

/// A scope or wait between its begin and its end.
struct OpenMark {
  detail::MarkSink* sink = nullptr;
  detail::Event begun = 0;
};

namespace detail {

/// Null while the recorder is not running.
template <class Recorder>
MarkSink* sink_of([[maybe_unused]] Recorder& recorder) noexcept {
  if constexpr (requires { recorder.timeline(); }) {
    return recorder.running() ? &recorder.timeline().sink() : nullptr;
  } else {
    static_assert(Recorder::capacity == 0,
                  "add frameledger::Timeline<> to the recorder's features");
    return nullptr;
  }
}

inline OpenMark begin_named(MarkSink* sink, SpanKind kind, bool by_hand, Name name) noexcept {
  if (sink == nullptr) return {};
  const Tag tag = sink->calls->tag_for(*sink, kind, by_hand, name);
  return {sink, begin_mark(*sink, tag, sink->now())};
}

/// In place of a NameCache, for a name that may change.
struct NoCache {};

template <SpanKind Kind>
class [[nodiscard]] ScopedMark {
 public:
  template <class Recorder>
  ScopedMark(Recorder& owner, Name name) noexcept
      : open_(begin_named(sink_of(owner), Kind, false, name)) {}
  FRAMELEDGER_INLINE ScopedMark(MarkSink* sink, NameCache* cache, Name name) noexcept
      : open_{sink, sink != nullptr ? begin_mark(*sink, *cache, Kind, name) : 0} {}
  FRAMELEDGER_INLINE ScopedMark(MarkSink* sink, NoCache /*cache*/, Name name) noexcept
      : open_(begin_named(sink, Kind, false, name)) {}
  ScopedMark(const ScopedMark&) = delete;
  ScopedMark& operator=(const ScopedMark&) = delete;
  FRAMELEDGER_INLINE ~ScopedMark() {
    if (open_.begun != 0) end_mark(*open_.sink, open_.begun);
  }

 private:
  OpenMark open_;
};

FRAMELEDGER_INLINE void count_at(MarkSink* sink, NameCache* cache, Name name,
                                 std::uint64_t amount) noexcept {
  if (sink != nullptr) sink->calls->count(sink->recorder, cache, name, amount);
}
FRAMELEDGER_INLINE void count_at(MarkSink* sink, NoCache /*cache*/, Name name,
                                 std::uint64_t amount) noexcept {
  count_at(sink, nullptr, name, amount);
}

/// The thread keeps the name for captures that start later.
FRAMELEDGER_HIDDEN FRAMELEDGER_RUNS_ONCE inline void name_thread_at(MarkSink* sink,
                                                                    Name name) noexcept {
  char* const kept = thread_cache.given_name;
  const std::size_t size = smaller(name.size, sizeof thread_cache.given_name - 1);
  for (std::size_t at = 0; at < size; ++at) kept[at] = name.data[at];
  kept[size] = 0;
  if (sink != nullptr) sink->calls->name_thread(*sink, kept);
}

/// A raw handle, or one in a wrapper of Vulkan-Hpp's or in a smart pointer.
template <class Commands>
void* handle_of(const Commands& commands) noexcept {
  if constexpr (requires { typename Commands::CType; }) {
    return static_cast<typename Commands::CType>(commands);
  } else if constexpr (requires { commands.Get(); }) {
    return commands.Get();
  } else if constexpr (requires { commands.get(); }) {
    return handle_of(commands.get());
  } else {
    return commands;
  }
}

}  // namespace detail

/// Work on any thread, while it lives: `frameledger::Scope scope(recorder, job.name);`
using Scope = detail::ScopedMark<SpanKind::scope>;
/// The same for a wait on other threads, which is not CPU work.
using Wait = detail::ScopedMark<SpanKind::thread_wait>;

/// A GPU pass, while it lives. It goes to the timer that route_passes() was given.
class [[nodiscard]] RoutedPass {
 public:
  template <class Recorder, class Commands>
  RoutedPass(Recorder& owner, const Commands& commands, Name name) noexcept
      : RoutedPass(detail::sink_of(owner), detail::NoCache{}, commands, name) {}
  template <class Commands>
  FRAMELEDGER_INLINE RoutedPass(detail::MarkSink* sink, detail::NoCache /*cache*/,
                                const Commands& commands, Name name) noexcept {
    if (sink == nullptr || sink->passes.begin == nullptr) return;
    route_ = &sink->passes;
    commands_ = detail::handle_of(commands);
    pass_ = route_->begin(route_->context, commands_, name);
  }
  RoutedPass(const RoutedPass&) = delete;
  RoutedPass& operator=(const RoutedPass&) = delete;
  FRAMELEDGER_INLINE ~RoutedPass() {
    if (pass_ != 0 && route_->end != nullptr) route_->end(route_->context, commands_, pass_);
  }

 private:
  const detail::PassRoute* route_ = nullptr;
  void* commands_ = nullptr;
  std::uint64_t pass_ = 0;
};

/// Scope and Wait in two halves, for C. On the frame's thread, end each within a frame of its
/// begin.
template <class Recorder>
OpenMark begin_scope(Recorder& recorder, Name name) noexcept {
  return detail::begin_named(detail::sink_of(recorder), SpanKind::scope, true, name);
}
template <class Recorder>
OpenMark begin_wait(Recorder& recorder, Name name) noexcept {
  return detail::begin_named(detail::sink_of(recorder), SpanKind::thread_wait, true, name);
}
inline void end_scope(OpenMark open) noexcept {
  if (open.begun != 0) detail::end_mark(*open.sink, open.begun);
}

/// Adds to a counter's cell in the frame that is being measured.
template <class Recorder>
void count(Recorder& recorder, Name name, std::uint64_t amount = 1) noexcept {
  detail::count_at(detail::sink_of(recorder), nullptr, name, amount);
}

/// Names the calling thread, in place of the system's name for it.
template <class Recorder>
void name_thread([[maybe_unused]] Recorder& recorder, [[maybe_unused]] Name name) noexcept {
  if constexpr (requires { recorder.timeline(); }) {
    detail::name_thread_at(detail::sink_of(recorder), name);
  }
}

}  // namespace frameledger
