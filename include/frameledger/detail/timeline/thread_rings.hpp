// The pool of rings that threads write their events to.
#pragma once

#include <cstddef>
#include <cstdint>

#include "frameledger/detail/timeline/events.hpp"
#include "frameledger/detail/timeline/names.hpp"
#include "frameledger/detail/timeline/system_threads.hpp"

namespace frameledger::detail {

// Events in the form of an end, whose second half is a ThreadKey.
inline constexpr Tag new_thread_tag = end_flag | 1;  ///< the ring has passed to another thread
inline constexpr Tag renamed_tag = end_flag | 2;
/// An end whose second half is only a tag. It ends the innermost span that has that tag.
inline constexpr Tag end_by_name_tag = end_flag | 3;

/// One thread writes, and the frame's thread reads.
struct alignas(64) ThreadRing : EventRing {
  /// A poll that has returned, but whose span stays open in case the next one follows at once.
  Shared<Event> held_begin;
  Shared<Event> held_end;  ///< 0 once the next one has begun
  Relaxed<bool> is_holding;
  Relaxed<ThreadKey> key;
  Relaxed<std::uint32_t> name_reads_left;
  Shared<std::uint64_t> owner;  ///< as the system knows it
  alignas(64) Shared<std::uint64_t> tail;
};

/// A thread takes a ring with its first event, and keeps it for life. Nothing tells us when it
/// ends: a new thread asks the system about the owners.
template <std::size_t Threads, std::size_t Events, class Names>
class ThreadRings {
 public:
  static_assert(Events >= 256 && (Events & (Events - 1)) == 0);

  void prepare(std::uint64_t sink_id, Names& names) noexcept {
    sink_id_ = sink_id;
    names_ = &names;
    for (std::size_t at = 0; at < Threads; ++at) {
      rings_[at].events = events_[at];
      rings_[at].mask = Events - 1;
    }
  }

  /// The calling thread's ring, or null if all are taken. `cache` may be another library's.
  FRAMELEDGER_INLINE ThreadRing* mine(ThreadCache& cache = thread_cache) noexcept {
    return cache.sink_id == sink_id_ ? static_cast<ThreadRing*>(cache.ring) : find(cache);
  }

  /// For an event that MarkSink::put could not write by itself.
  bool put(ThreadCache& cache, Event event, Event begin) noexcept {
    ThreadRing* const ring = mine(cache);
    if (ring != nullptr) {
      release_held(*ring);
      if (ring->name_reads_left != 0) read_name(*ring);
      if (put_if_room(*ring, event, begin)) return true;
    }
    dropped.fetch_add(1);
    if (begin != 0) ends_lost.fetch_add(1);
    return false;
  }

  void rename(ThreadRing& ring, std::string_view name) noexcept {
    ring.name_reads_left = 0;
    announce(ring, renamed_tag, name);
  }

  /// In place of the end of a poll.
  static void hold(ThreadRing& ring, Event begin, Event end) noexcept {
    ring.held_end.store(end);
    ring.held_begin.release(begin);
    ring.is_holding = true;
    ring.limit = 0;
  }

  /// In place of the begin of a call. True if it goes on with the poll that is held.
  static bool resume(ThreadRing& ring, Event begin, std::int64_t longest_gap_ticks) noexcept {
    if (!ring.is_holding || tag_of(ring.held_begin.load()) != tag_of(begin) ||
        ticks_between(ring.held_end.load(), begin) > longest_gap_ticks) {
      return false;
    }
    ring.is_holding = false;
    ring.held_end.store(0);
    return true;
  }

  // For the frame's thread.

  std::size_t used() const noexcept { return smaller(used_.acquire(), Threads); }
  ThreadRing& operator[](std::size_t at) noexcept { return rings_[at]; }
  void count_frame() noexcept { frames_.add_alone(1); }

  /// For the caller's own ring, once it is read: the next frame reuses memory that is in the cache.
  static void rewind(ThreadRing& ring) noexcept {
    ring.head.store(0);
    ring.tail.store(0);
    ring.limit = smaller<std::uint64_t>(ring.limit, Events - kept_for_ends);
  }

  Shared<std::uint64_t> dropped{};
  Shared<std::uint64_t> ends_lost{};

 private:
  static constexpr std::uint64_t kept_for_ends = smaller<std::uint64_t>(Events / 8, 1024);
  /// A thread is often named just after it starts, by the one that made it.
  static constexpr std::uint32_t name_reads = 5;

  static std::uint64_t room_in(const ThreadRing& ring) noexcept {
    return ring.tail.acquire() + Events - ring.head.acquire();
  }

  static bool put_if_room(ThreadRing& ring, Event event, Event begin) noexcept {
    const std::uint64_t head = ring.head.load();
    const std::uint64_t room = room_in(ring);
    if (room < (begin != 0 ? 2 : kept_for_ends)) return false;
    const std::uint64_t reads = ring.name_reads_left;
    const std::uint64_t until_read = reads != 0 ? 1U << 3 * (name_reads - reads) : Events;
    ring.limit = head + smaller(room - smaller(room, kept_for_ends), until_read);
    ring.put(head, event, begin);
    return true;
  }

  void release_held(ThreadRing& ring) noexcept {
    if (!ring.is_holding.take()) return;
    if (!put_if_room(ring, ring.held_end.load(), ring.held_begin.load())) ends_lost.fetch_add(1);
  }

  void read_name(ThreadRing& ring) noexcept {
    char name[64];
    read_thread_name(name);
    ring.name_reads_left -= 1;
    announce(ring, renamed_tag, name);
  }

  void announce(ThreadRing& ring, Tag tag, std::string_view name) noexcept {
    release_held(ring);
    const ThreadKey key = thread_key(shown_thread_id(ring.owner.load()),
                                     name.empty() ? 0 : names_->threads.intern(name));
    if (tag == renamed_tag && key == ring.key) return;
    // The top bit keeps a key of 0 from passing for no second half.
    if (put_if_room(ring, tag, key | ThreadKey{1} << 63U)) ring.key = key;
  }

  FRAMELEDGER_NOINLINE ThreadRing* find(ThreadCache& cache) noexcept {
    ThreadCache& own = thread_cache;
    const bool is_new = own.system_id == 0;
    if (is_new) own.system_id = system_thread_id();
    ThreadRing* ring = nullptr;
    for (std::size_t at = 0; at < used() && ring == nullptr; ++at) {
      if (rings_[at].owner.load() == own.system_id) ring = &rings_[at];
    }
    if (ring == nullptr || is_new) {  // then the ring was that of an earlier thread with this id
      if (ring == nullptr) ring = claim(own);
      if (ring == nullptr) return nullptr;
      ring->name_reads_left = name_reads;
      announce(*ring, new_thread_tag, {});
      read_name(*ring);
    }
    const char* const given = cache.given_name[0] != 0 ? cache.given_name : own.given_name;
    if (given[0] != 0) rename(*ring, given);
    cache.sink_id = sink_id_;
    return static_cast<ThreadRing*>(cache.ring = ring);
  }

  /// The ring of a thread that has ended comes first, since its memory is in use already.
  ThreadRing* claim(ThreadCache& own) noexcept {
    constexpr std::uint64_t frames_between_tries = 64;
    if (used() == Threads && own.retry_at_frame - frames_.load() - 1 < frames_between_tries) {
      return nullptr;
    }
    for (std::size_t at = 0; at < used(); ++at) {
      ThreadRing& ring = rings_[at];
      std::uint64_t owner = ring.owner.load();
      if (owner != 0 && has_thread_ended(owner) && room_in(ring) >= Events / 2 &&
          ring.owner.replace(owner, own.system_id)) {
        return &ring;
      }
    }
    for (std::size_t at = used_.load(); at < Threads;) {
      if (!used_.replace(at, at + 1)) continue;
      rings_[at].owner.store(own.system_id);
      return &rings_[at];
    }
    own.retry_at_frame = frames_.load() + frames_between_tries;
    return nullptr;
  }

  std::uint64_t sink_id_ = 0;
  Names* names_ = nullptr;
  Shared<std::size_t> used_{};
  Shared<std::uint64_t> frames_{};
  ThreadRing rings_[Threads]{};
  Event events_[Threads][Events]{};
};

}  // namespace frameledger::detail
