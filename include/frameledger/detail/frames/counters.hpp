// What went wrong in a capture: how often, and in words.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <initializer_list>
#include <string_view>

#include "frameledger/detail/frames/call.hpp"
#include "frameledger/labels.hpp"

namespace frameledger {

/// An incident is a failed call or a mistake of the host's, known by its message.
inline constexpr std::size_t max_incidents = 24;

/// docs/capture-format.md describes each. They count from the end of warmup.
template <class Count>
struct BasicCounters {
  Count capacity_reached;
  Count api_failures;
  Count swapchain_changes;
  Count abandoned_frames;
  Count clock_faults;
  Count overrun_frames;
  Count dropped_frames;
  /// How often each incident came. [0] is for those whose message found no room.
  Count incidents[1 + max_incidents];
};

using Counters = BasicCounters<std::uint64_t>;

namespace detail {

/// Calls `visit(a's, b's)` with each counter of the two.
template <class A, class B, class Visit>
void for_each_counter(A& a, B& b, Visit&& visit) noexcept {
  visit(a.capacity_reached, b.capacity_reached);
  visit(a.api_failures, b.api_failures);
  visit(a.swapchain_changes, b.swapchain_changes);
  visit(a.abandoned_frames, b.abandoned_frames);
  visit(a.clock_faults, b.clock_faults);
  visit(a.overrun_frames, b.overrun_frames);
  visit(a.dropped_frames, b.dropped_frames);
  for (std::size_t id = 0; id <= max_incidents; ++id) visit(a.incidents[id], b.incidents[id]);
}

inline Counters counted_between(const Counters& from, Counters to) noexcept {
  for_each_counter(to, from, [](std::uint64_t& count, std::uint64_t before) { count -= before; });
  return to;
}

/// A recorder's counters, and the messages of its incidents. Any thread may count and read.
class Tally {
 public:
  using Count = Shared<std::uint64_t>;
  using Counter = Count BasicCounters<Count>::*;

  struct Incident {
    bool failed_frame;
    std::string_view message;
  };

  /// Messages stay, since another thread may be reading them.
  void clear() noexcept {
    for_each_counter(counts_, counts_, [](Count& count, Count& /*same*/) { count.store(0); });
    first_failure_.store(0);
    changes_.store(0);
  }

  /// For the counters that only the frame's thread writes.
  void count_for_frame(Counter counter) noexcept { (counts_.*counter).add_alone(1); }

  /// For a call that failed or met a changed swapchain.
  FRAMELEDGER_NOINLINE void count_outcome(Call call, const Outcome& outcome) noexcept {
    if (outcome.swapchain_changed) count(counts_.swapchain_changes);
    if (!outcome.failed) return;
    const Failure& failure = outcome.failure;
    const bool failed_frame = failure.reach == Failure::Reach::device ||
                              (failure.reach == Failure::Reach::by_call && call <= Call::wait);
    char code[16];
    std::snprintf(code, sizeof code, "%ld", static_cast<long>(failure.code));
    const LabelId id =
        note(failed_frame, failure.function != nullptr ? failure.function : name_of(call),
             " returned ", failure.code_name != nullptr ? failure.code_name : code);
    if (!failed_frame) return;
    LabelId none = 0;
    first_failure_.replace(none, id);
    count(counts_.api_failures);
  }

  /// The message is the pieces joined.
  FRAMELEDGER_NOINLINE void warn(const char* first, const char* second = "",
                                 const char* third = "") noexcept {
    note(false, first, second, third);
  }

  Counters counters() const noexcept {
    Counters copy{};
    for_each_counter(copy, counts_, [](std::uint64_t& to, const Count& of) { to = of.acquire(); });
    return copy;
  }

  /// Grows whenever a frame is dropped, a call fails or an incident is noted.
  std::uint64_t changes() const noexcept {
    return changes_.acquire() + counts_.dropped_frames.load();
  }

  Incident incident(LabelId id) const noexcept {
    const std::string_view entry = messages_[id];
    return {entry.starts_with(failure_kind), entry.substr(entry.empty() ? 0 : 1)};
  }

  /// 0 if no frame has failed.
  LabelId first_failure() const noexcept { return first_failure_.load(); }

 private:
  // Each message follows a byte for its kind.
  static constexpr char failure_kind = 'f';
  static constexpr char warning_kind = 'w';
  static constexpr std::size_t message_bytes = 191;

  static constexpr const char* name_of(Call call) noexcept {
    constexpr const char* names[] = {
        "the end of a command buffer", "a submit",     "a present", "a wait",
        "the creation of a pipeline",  "an allocation"};
    return names[static_cast<std::size_t>(call) - 1];
  }

  void count(Count& counter) noexcept {
    counter.fetch_add(1);
    changes_.fetch_add(1);
  }

  LabelId note(bool failed_frame, const char* first, const char* second,
               const char* third) noexcept {
    char entry[message_bytes + 1] = {failed_frame ? failure_kind : warning_kind};
    std::size_t size = 1;
    for (const std::string_view piece : {first, second, third}) {
      size += piece.copy(entry + size, message_bytes - size);
    }
    const LabelId id = messages_.intern(std::string_view(entry, size));
    count(counts_.incidents[id]);
    return id;
  }

  Count changes_{};
  BasicCounters<Count> counts_{};
  Shared<LabelId> first_failure_{};
  Labels<max_incidents, message_bytes> messages_{};
};

}  // namespace detail
}  // namespace frameledger
