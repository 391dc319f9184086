// The C interface: marks, CPU scopes and counters.
#include <memory>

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
FRAMELEDGER_MARK(trigger_flight)
FRAMELEDGER_MARK(release_flight)
#undef FRAMELEDGER_MARK

frameledger_scope frameledger_add_scope(frameledger_profiler* profiler, const char* name) {
  if (profiler == nullptr) return {};
  return {profiler->recorder().add_scope(text_of(name)).column};
}

frameledger_open_scope frameledger_begin_scope(frameledger_profiler* profiler,
                                               frameledger_scope scope) {
  if (profiler == nullptr) return {};
  const OpenScope open = begin_scope(profiler->recorder(), ScopeId{scope.column});
  return {open.id.column, {open.since, open.counted_before, open.thread, open.on_timeline}};
}

void frameledger_end_scope(frameledger_profiler* profiler, frameledger_open_scope open) {
  if (profiler == nullptr) return;
  const auto thread = static_cast<frameledger::detail::ThreadId>(open.opaque[2]);
  end_scope(profiler->recorder(),
            {{open.column}, open.opaque[0], open.opaque[1], thread, open.opaque[3]});
}

frameledger_counter frameledger_add_counter(frameledger_profiler* profiler, const char* name) {
  if (profiler == nullptr) return {};
  return {profiler->recorder().add_counter(text_of(name)).column};
}

void frameledger_count(frameledger_profiler* profiler, frameledger_counter counter,
                       uint64_t amount) {
  if (profiler != nullptr) profiler->recorder().count({counter.column}, amount);
}

namespace {

using frameledger::detail::MarkSink;
using frameledger::detail::NameCache;

/// C may align a uint64_t less strictly than an atomic one needs.
NameCache& cache_in(frameledger_name_cache& storage) noexcept {
  void* at = &storage;
  std::size_t room = sizeof storage;
  return *static_cast<NameCache*>(std::align(alignof(NameCache), sizeof(NameCache), at, room));
}

frameledger_mark mark(SpanKind kind, bool by_hand, const char* name,
                      frameledger_name_cache* cache) noexcept {
  MarkSink* const sink = frameledger::detail::running_sink();
  if (sink == nullptr) return {};
  const auto look_up = [&] { return sink->calls->tag_for(*sink, kind, by_hand, name); };
  const auto tag = cache != nullptr ? cache_in(*cache).number(sink->id, look_up) : look_up();
  return {{sink}, frameledger::detail::begin_mark(*sink, tag, sink->now())};
}

}  // namespace

frameledger_mark frameledger_mark_scope(const char* name, frameledger_name_cache* cache) {
  return mark(SpanKind::scope, /*by_hand=*/true, name, cache);
}

frameledger_mark frameledger_mark_wait(const char* name, frameledger_name_cache* cache) {
  return mark(SpanKind::thread_wait, /*by_hand=*/true, name, cache);
}

frameledger_mark frameledger_mark_block(bool is_wait, const char* name,
                                        frameledger_name_cache* cache) {
  return mark(is_wait ? SpanKind::thread_wait : SpanKind::scope, /*by_hand=*/false, name, cache);
}

frameledger_mark frameledger_mark_pass(void* commands, const char* name) {
  MarkSink* const sink = frameledger::detail::running_sink();
  if (sink == nullptr || sink->passes.begin == nullptr || commands == nullptr) return {};
  return {{sink, commands}, sink->passes.begin(sink->passes.context, commands, name)};
}

void frameledger_end_mark(const frameledger_mark* mark) {
  if (mark == nullptr || mark->begun == 0) return;
  auto* const sink = static_cast<MarkSink*>(mark->opaque[0]);
  void* const commands = mark->opaque[1];
  if (commands == nullptr) return end_scope({sink, mark->begun});
  sink->passes.end(sink->passes.context, commands, mark->begun);
}

void frameledger_mark_count(const char* name, uint64_t amount) { FRAMELEDGER_COUNT(name, amount); }

void frameledger_name_thread(const char* name) { FRAMELEDGER_THREAD(name); }
