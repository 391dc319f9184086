// All that a host's files need to mark their work. docs/timeline.md has the rules.
//
//   FRAMELEDGER_SCOPE("physics");          work, to the end of the block, on any thread
//   FRAMELEDGER_WAIT("jobs");              the same for a wait on other threads
//   FRAMELEDGER_PASS(commands, "shadow");  a GPU pass, to the end of the block
//   FRAMELEDGER_COUNT("draws", 12);        adds to a counter of this frame
//   FRAMELEDGER_THREAD("worker");          the thread's name, where the system's will not do
//
// They go to the profiler that is running, and do nothing if none is. Defining FRAMELEDGER_DISABLE
// removes them, and their arguments are then not evaluated.
#pragma once

#include "frameledger/detail/timeline/marks.hpp"

#if defined(FRAMELEDGER_DISABLE)

// sizeof keeps a variable that only a macro uses from being called unused.
#define FRAMELEDGER_SCOPE(name) static_cast<void>(sizeof(::frameledger::Name(name)))
#define FRAMELEDGER_WAIT(name) FRAMELEDGER_SCOPE(name)
#define FRAMELEDGER_THREAD(name) FRAMELEDGER_SCOPE(name)
#define FRAMELEDGER_PASS(commands, name) \
  (static_cast<void>(sizeof(::frameledger::detail::handle_of(commands))), FRAMELEDGER_SCOPE(name))
#define FRAMELEDGER_COUNT(name, amount) \
  (static_cast<void>(sizeof(static_cast<std::uint64_t>(amount))), FRAMELEDGER_SCOPE(name))

#else

#include "frameledger/detail/timeline/process.hpp"

#define FRAMELEDGER_SCOPE(name) \
  const ::frameledger::Scope FRAMELEDGER_LOCAL(__COUNTER__)(FRAMELEDGER_SITE(name), name)
#define FRAMELEDGER_WAIT(name) \
  const ::frameledger::Wait FRAMELEDGER_LOCAL(__COUNTER__)(FRAMELEDGER_SITE(name), name)
#define FRAMELEDGER_PASS(commands, name)                          \
  const ::frameledger::RoutedPass FRAMELEDGER_LOCAL(__COUNTER__)( \
      ::frameledger::detail::running_sink(), ::frameledger::detail::NoCache{}, commands, name)
#define FRAMELEDGER_COUNT(name, amount) \
  ::frameledger::detail::count_at(FRAMELEDGER_SITE(name), name, static_cast<std::uint64_t>(amount))
#define FRAMELEDGER_THREAD(name) \
  ::frameledger::detail::name_thread_at(::frameledger::detail::running_sink(), name)

#define FRAMELEDGER_JOIN(first, second) first##second
#define FRAMELEDGER_LOCAL(number) FRAMELEDGER_JOIN(frameledger_mark_, number)
// Two arguments: where the mark goes, and a cache that belongs to this place in the source.
#define FRAMELEDGER_SITE(name)                                                          \
  ::frameledger::detail::running_sink(),                                                \
      ::frameledger::detail::cache_if<::frameledger::detail::is_fixed_name(#name)>([] { \
        static ::frameledger::detail::NameCache frameledger_cache;                      \
        return &frameledger_cache;                                                      \
      }())

namespace frameledger::detail {

/// True if the source text of a name is a literal, or `__func__` or one of its kind. The type will
/// not tell: a member that is an array of characters has that of a literal.
template <std::size_t Size>
constexpr bool is_fixed_name(const char (&source)[Size]) noexcept {
  if (source[0] != '"') {
    return Size > 6 && source[0] == '_' && source[1] == '_' && source[Size - 2] == '_';
  }
  bool in_quotes = false;
  for (std::size_t at = 0; at < Size - 1; ++at) {
    if (source[at] == '"') {
      in_quotes = !in_quotes;
    } else if (!in_quotes && source[at] != ' ') {
      return false;  // such as "job " + name + "."
    } else if (source[at] == '\\') {
      ++at;
    }
  }
  return true;
}

template <bool Fixed>
FRAMELEDGER_INLINE auto cache_if([[maybe_unused]] NameCache* cache) noexcept {
  if constexpr (Fixed) {
    return cache;
  } else {
    return NoCache{};
  }
}

}  // namespace frameledger::detail

#endif
