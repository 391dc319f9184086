// The C interface: marks, CPU scopes and counters.
#include "frameledger/detail/c/profiler.hpp"

using namespace frameledger;
using namespace frameledger::c_interface;

#define FRAMELEDGER_MARK(name)                              \
  void frameledger_##name(frameledger_profiler* profiler) { \
    if (profiler != nullptr) profiler->recorder().name();   \
  }
FRAMELEDGER_MARK(stop)
FRAMELEDGER_MARK(begin_frame)
FRAMELEDGER_MARK(end_frame)
FRAMELEDGER_MARK(begin_nested_frame)
FRAMELEDGER_MARK(end_nested_frame)
FRAMELEDGER_MARK(adopt_frame)
FRAMELEDGER_MARK(begin_texture)
FRAMELEDGER_MARK(end_texture)
FRAMELEDGER_MARK(begin_sleep)
FRAMELEDGER_MARK(end_sleep)
#undef FRAMELEDGER_MARK

frameledger_scope frameledger_add_scope(frameledger_profiler* profiler, const char* name) {
  if (profiler == nullptr) return {};
  return {profiler->recorder().add_scope(text_of(name)).column};
}

frameledger_open_scope frameledger_begin_scope(frameledger_profiler* profiler,
                                               frameledger_scope scope) {
  if (profiler == nullptr) return {};
  const OpenScope open = begin_scope(profiler->recorder(), ScopeId{scope.column});
  return {open.id.column, {open.since, open.counted_before, open.thread}};
}

void frameledger_end_scope(frameledger_profiler* profiler, frameledger_open_scope open) {
  if (profiler == nullptr) return;
  const auto thread = static_cast<frameledger::detail::ThreadId>(open.opaque[2]);
  end_scope(profiler->recorder(), {{open.column}, open.opaque[0], open.opaque[1], thread});
}

frameledger_counter frameledger_add_counter(frameledger_profiler* profiler, const char* name) {
  if (profiler == nullptr) return {};
  return {profiler->recorder().add_counter(text_of(name)).column};
}

void frameledger_count(frameledger_profiler* profiler, frameledger_counter counter,
                       uint64_t amount) {
  if (profiler != nullptr) profiler->recorder().count({counter.column}, amount);
}
