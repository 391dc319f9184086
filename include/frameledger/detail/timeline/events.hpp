// What a thread writes as its scopes begin and end. Every file that uses a macro compiles this, so
// it includes next to nothing.
#pragma once

#include <cstddef>
#include <cstdint>

#include "frameledger/detail/frames/name_cache.hpp"
#include "frameledger/detail/platform.hpp"

#if !FRAMELEDGER_GNU
#include <cstring>
#endif

// For code that runs once, and that every file with a macro compiles. To optimise it would add a
// third to the time of a small file.
#if FRAMELEDGER_GNU && !defined(__clang__)
#define FRAMELEDGER_RUNS_ONCE __attribute__((noinline, optimize("O0")))
#else
#define FRAMELEDGER_RUNS_ONCE FRAMELEDGER_NOINLINE
#endif

namespace frameledger {

/// What a thread was doing. From `end` to `allocate` they are the timed calls, in the order of
/// Call.
enum class SpanKind : std::uint8_t {
  end = 1,
  submit,
  present,
  wait,
  pipeline,
  allocate,
  texture,
  sleep,
  scope,
  thread_wait,
};

/// A name as the host gives it: a C string, or anything with data() and size().
struct Name {
  // NOLINTBEGIN(google-explicit-constructor)
  Name(const char* text) noexcept : data(text != nullptr ? text : ""), size(length_of(data)) {}
  constexpr Name(const char* bytes, std::size_t count) noexcept : data(bytes), size(count) {}
  template <class Text>
  requires requires(const Text& text) { text.size(); }
  constexpr Name(const Text& text) noexcept
      : data(text.data()), size(static_cast<std::size_t>(text.size())) {}
  // NOLINTEND(google-explicit-constructor)

  const char* data;
  std::size_t size;

 private:
#if FRAMELEDGER_GNU
  static std::size_t length_of(const char* text) noexcept { return __builtin_strlen(text); }
#else
  static std::size_t length_of(const char* text) noexcept { return std::strlen(text); }
#endif
};

namespace detail {

/// The low 48 bits of a clock reading, and a Tag below them.
using Event = std::uint64_t;
/// A name's number, and two flags. 0 is no name.
using Tag = std::uint16_t;

inline constexpr Tag end_flag = 0x8000;
inline constexpr Tag thread_wait_flag = 0x4000;
inline constexpr Tag name_mask = 0x3FFF;

constexpr Event event_at(std::uint64_t ticks, Tag tag = 0) noexcept { return ticks << 16U | tag; }
constexpr Tag tag_of(Event event) noexcept { return static_cast<Tag>(event); }
/// Right for events up to nine hours apart.
constexpr std::int64_t ticks_between(Event from, Event to) noexcept {
  return static_cast<std::int64_t>((to | 0xFFFFU) - from) >> 16U;
}

/// The writing end of one thread's ring. A begin is one event. An end is two, since it repeats its
/// begin: so it can be understood on any thread and in any order.
struct EventRing {
  Shared<std::uint64_t> head;
  Relaxed<std::uint64_t> limit;  ///< from here on the writer must go through put_slowly
  Event* events;
  std::uint64_t mask;

  FRAMELEDGER_INLINE void put(std::uint64_t at, Event event, Event begin) noexcept {
    Event* const to = events;
    const std::uint64_t wrap = mask;
    to[at++ & wrap] = event;
    if (begin != 0) to[at++ & wrap] = begin;
    head.release(at);
  }

  FRAMELEDGER_INLINE bool put_within_limit(Event event, Event begin) noexcept {
    const std::uint64_t at = head.load();
    if (at >= limit) [[unlikely]]
      return false;
    put(at, event, begin);
    return true;
  }
};

/// What a thread remembers, in each shared library for itself.
struct ThreadCache {
  std::uint64_t sink_id;  ///< of the timeline that `ring` belongs to
  EventRing* ring;
  std::uint64_t system_id;
  std::uint64_t retry_at_frame;  ///< after it found no free ring
  char given_name[64];
};
FRAMELEDGER_HIDDEN inline thread_local ThreadCache thread_cache{};

/// How FRAMELEDGER_PASS reaches a GPU timer. `commands` is the API's handle.
struct PassRoute {
  void* context = nullptr;
  /// Returns what `end` needs, or 0 if it is not to be called.
  std::uint64_t (*begin)(void* context, void* commands, Name name) noexcept = nullptr;
  void (*end)(void* context, void* commands, std::uint64_t pass) noexcept = nullptr;
};

/// A timeline as marks see it, whatever its recorder's type.
struct MarkSink {
  struct Calls {
    /// A scope is `by_hand` if the host must remember to end it.
    Tag (*tag_for)(MarkSink&, SpanKind, bool by_hand, Name) noexcept;
    bool (*put_slowly)(MarkSink&, ThreadCache&, Event event, Event begin) noexcept;
    void (*name_thread)(MarkSink&, const char* name) noexcept;
    std::uint64_t (*now)(void* recorder) noexcept;
    /// `cache` may be null.
    void (*count)(void* recorder, NameCache* cache, Name, std::uint64_t amount) noexcept;
  };

  std::uint64_t id = 0;  ///< no other in the process has had it
  Relaxed<bool> reads_cpu_counter;
  void* recorder = nullptr;
  const Calls* calls = nullptr;
  PassRoute passes;

  FRAMELEDGER_INLINE std::uint64_t now() const noexcept {
    return reads_cpu_counter ? read_cpu_counter() : calls->now(recorder);
  }

  /// False if the thread has no ring yet, or its ring needs attention first.
  FRAMELEDGER_INLINE bool put_within_limit(Event event, Event begin = 0) const noexcept {
    const ThreadCache& cache = thread_cache;
    return cache.sink_id == id && cache.ring->put_within_limit(event, begin);
  }

  /// `begin` is 0, or the begin that `event` ends. False if there was no room, which is counted.
  FRAMELEDGER_INLINE bool put(Event event, Event begin = 0) noexcept {
    if (put_within_limit(event, begin)) [[likely]]
      return true;
    return calls->put_slowly(*this, thread_cache, event, begin);
  }

  /// `cache` belongs to one place in the source, whose name never changes.
  FRAMELEDGER_INLINE Tag tag_for(NameCache& cache, SpanKind kind, Name name) noexcept {
    return cache.number(id, [&] { return calls->tag_for(*this, kind, false, name); });
  }

  /// Returns what end() needs, or 0 if it is not to be called.
  FRAMELEDGER_INLINE Event begin(Tag tag, std::uint64_t ticks) noexcept {
    const Event event = event_at(ticks, tag);
    return tag != 0 && put(event) ? event : 0;
  }
  FRAMELEDGER_INLINE void end(Event begun, std::uint64_t ticks) noexcept {
    put(event_at(ticks, end_flag), begun);
  }
};

// These stay out of line: a fiber may change threads between them, and a compiler that saw both
// would look up thread_cache only once.

FRAMELEDGER_HIDDEN FRAMELEDGER_NOINLINE inline Event begin_mark(MarkSink& sink, NameCache& cache,
                                                                SpanKind kind, Name name) noexcept {
  const Tag tag = sink.tag_for(cache, kind, name);
  return sink.begin(tag, sink.now());
}

FRAMELEDGER_HIDDEN FRAMELEDGER_NOINLINE inline Event begin_mark(MarkSink& sink, Tag tag,
                                                                std::uint64_t ticks) noexcept {
  return sink.begin(tag, ticks);
}

FRAMELEDGER_HIDDEN FRAMELEDGER_NOINLINE inline void end_mark(MarkSink& sink, Event begun) noexcept {
  sink.end(begun, sink.now());
}

FRAMELEDGER_HIDDEN FRAMELEDGER_NOINLINE inline void end_mark(MarkSink& sink, Event begun,
                                                             std::uint64_t ticks) noexcept {
  sink.end(begun, ticks);
}

}  // namespace detail
}  // namespace frameledger
