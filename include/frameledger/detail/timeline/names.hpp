// The names of a timeline's spans and threads.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "frameledger/detail/timeline/events.hpp"
#include "frameledger/labels.hpp"

namespace frameledger::detail {

/// As the `kind` column has them, from SpanKind::end on.
inline constexpr std::string_view span_kind_names[] = {"end",      "submit",     "present", "wait",
                                                       "pipeline", "allocate",   "texture", "sleep",
                                                       "scope",    "thread_wait"};
inline constexpr std::size_t span_kind_count = sizeof span_kind_names / sizeof span_kind_names[0];

constexpr std::string_view name_of(SpanKind kind) noexcept {
  return span_kind_names[static_cast<std::size_t>(kind) - 1];
}

/// A thread's id in the system, and below it the number of its name.
using ThreadKey = std::uint64_t;

constexpr ThreadKey thread_key(std::uint32_t id, LabelId name) noexcept {
  return ThreadKey{id} << 16U | name;
}
constexpr std::uint32_t id_in(ThreadKey key) noexcept {
  return static_cast<std::uint32_t>(key >> 16U);
}
constexpr LabelId name_in(ThreadKey key) noexcept { return static_cast<LabelId>(key); }

/// Stands for a thread, for scopes that did not end where they began.
inline constexpr ThreadKey fiber_thread = thread_key(0, 1);

/// Any thread may add and read. The first labels are the kinds, and a name has its kind as parent.
template <std::size_t Count>
class SpanNames {
 public:
  /// Once, before all else.
  void prepare() noexcept {
    for (const std::string_view kind : span_kind_names) spans.intern(kind);
    spans.intern("scope by hand");
    spans.intern("thread_wait by hand");
    threads.intern("fibers");
  }

  /// The tag of a span that has no name but its kind.
  static constexpr Tag tag_for(SpanKind kind) noexcept { return static_cast<Tag>(kind); }

  /// 0 if there is no room for it.
  Tag tag_for(SpanKind kind, bool by_hand, Name name) noexcept {
    const bool waits = kind == SpanKind::thread_wait;
    const auto parent = static_cast<LabelId>(by_hand ? by_hand_scope + waits : tag_for(kind));
    const LabelId id = spans.intern({name.data, name.size}, parent);
    if (id == 0) dropped.fetch_add(1);
    return static_cast<Tag>(id != 0 && waits ? id | thread_wait_flag : id);
  }

  SpanKind kind_of(LabelId id) const noexcept {
    const LabelId kind = spans.parent(id) != 0 ? spans.parent(id) : id;
    return static_cast<SpanKind>(kind < by_hand_scope ? kind : kind - 2);
  }

  /// True if the host must remember to end it.
  bool is_by_hand(LabelId id) const noexcept {
    return id == tag_for(SpanKind::texture) || id == tag_for(SpanKind::sleep) ||
           spans.parent(id) >= by_hand_scope;
  }

  static constexpr std::size_t by_hand_scope = span_kind_count + 1;
  static_assert(Count + by_hand_scope + 1 < name_mask - 2, "a timeline holds up to 16,000 names");

  Labels<Count + by_hand_scope + 1> spans{};
  Labels<Count / 4 + 16> threads{};
  Shared<std::uint64_t> dropped{};  ///< spans whose name found no room
};

}  // namespace frameledger::detail
