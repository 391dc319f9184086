// A recorder's timeline: joins the rings, the gatherer and the keeper.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "frameledger/detail/capture/reader_gate.hpp"
#include "frameledger/detail/timeline/frozen_frames.hpp"
#include "frameledger/detail/timeline/gatherer.hpp"
#include "frameledger/detail/timeline/keeper.hpp"
#include "frameledger/detail/timeline/options.hpp"
#include "frameledger/detail/timeline/process.hpp"
#include "frameledger/detail/timeline/thread_time.hpp"
#include "frameledger/recorder.hpp"

namespace frameledger::detail {

template <TimelineOptions Options>
class TimelineCore {
 public:
  using Names = SpanNames<Options.names>;
  using Frame = PackedFrame<Options.frame_spans>;
  using KeeperType = Keeper<Options.spans, Options.frame_spans>;

  // For the recorder, on the frame's thread.

  template <class Recorder>
  void start(Recorder& recorder) noexcept {
    if (sink_.id == 0) prepare(recorder);
    if constexpr (std::is_same_v<std::remove_cvref_t<decltype(recorder.clock())>, DefaultClock>) {
      sink_.reads_cpu_counter = !recorder.clock().counts_ns();
    }
    keeper_.restart(recorder.request().when_full == WhenFull::drop);
    hitch_.header.serial = 0;
    warned_of_counters_ = false;
    forget_losses();
    unmarked_until_ = 0;
    stretch_count_ = 0;
    take_frame(0);
    if (!Options.calls_only) process_record->running.release(&sink_);
  }

  /// Those of the warmup are no part of the capture.
  void forget_losses() noexcept {
    for (auto* lost : {&rings_.dropped, &gatherer_.dropped, &names_.dropped}) lost->store(0);
  }

  /// From any thread: the macros no longer come here.
  void withdraw() noexcept {
    MarkSink* expected = &sink_;
    process_record->running.replace(expected, nullptr);
  }

  /// The calling thread has the frame from `at` on.
  FRAMELEDGER_NOINLINE void take_frame(Ticks at) noexcept {
    stretch_count_ = smaller(stretch_count_ + 1, most_stretches);
    stretches_[stretch_count_ - 1] = {event_at(at, PackedSpan::stretch_tag), key_of(rings_.mine())};
    cpu_.forget();
  }

  template <class Recorder>
  FRAMELEDGER_INLINE void end_frame(Recorder& recorder, Row& row, Ticks began, Ticks ended,
                                    bool is_sound) noexcept {
    row.thread_cpu_cell = cpu_.measure(row.interval_ns, recorder.clock());
    const bool is_brief = Options.calls_only && row.interval_ns < brief_ns && is_sound;
    is_passed_over_ = is_brief && unmarked_until_ != 0 && stretch_count_ == 1;
    if (!is_passed_over_) {
      ticks_per_us_ = static_cast<std::int64_t>(smaller(1e3 / recorder.ns_per_tick(), 1e6));
      gather(row, began, ended, is_sound, recorder.tally());
    } else if (++passed_over_ == 256) {
      skip_until(ended, recorder.tally());  // other threads' long calls are still written
    }
    if constexpr (Options.calls_only) {
      const Ticks brief_ticks = brief_ns / 1000 * static_cast<Ticks>(ticks_per_us_);
      unmarked_until_ = is_brief && !keeper_.wants(row.serial + 1) ? ended + brief_ticks : 0;
    }
  }

  /// That frame has become a row. Unless `oldest` is null, the frames before it have lost theirs.
  FRAMELEDGER_INLINE void add_row(const Row& row, const Row* oldest) noexcept {
    if (is_passed_over_) return keeper_.pass_over(row.interval_ns);
    // The oldest row is never in the cache, so it is not read in every frame.
    offer(oldest != nullptr && row.serial % KeeperType::ageing_period == 0 ? oldest->serial : 0);
  }

  // For the recorder, on any thread.

  FRAMELEDGER_INLINE void begin_call(OpenCall& open, FunctionName* name) noexcept {
    if (open.kind != OpenCall::Kind::owner && open.kind != OpenCall::Kind::other_thread) return;
    const auto kind = static_cast<SpanKind>(open.call);
    const auto look_up = [=, this] { return tag_for_call(kind, name->text); };
    open.tag = name != nullptr ? name->cache.number(sink_.id, look_up) : Names::tag_for(kind);
    if (Options.calls_only && open.since < unmarked_until_) return;
    // A ring that holds a poll is at its limit.
    const Event begin = event_at(open.since, open.tag);
    open.begin_mark = sink_.put_within_limit(begin) ? BeginMark::own : mark_call(begin);
    if (open.begin_mark == BeginMark::none) open.tag = 0;
  }

  FRAMELEDGER_INLINE void end_call(const OpenCall& open, const Poll& poll,
                                   Ticks returned) noexcept {
    if (open.begin_mark == BeginMark::none && (returned < unmarked_until_ || open.tag == 0)) return;
    const bool may_repeat =
        poll.answer == Poll::Answer::pending || poll.answer == Poll::Answer::counter;
    const Event begin = event_at(open.since, open.tag);
    if (open.begin_mark == BeginMark::own && !may_repeat) return sink_.end(begin, returned);
    mark_return(begin, open.begin_mark, may_repeat, returned);
  }

  void begin_texture(Ticks at) noexcept {
    begin_mark(sink_, Names::tag_for(SpanKind::texture), at);
  }
  void end_texture(Ticks at) noexcept { end_by_name(SpanKind::texture, at); }
  void begin_sleep(Ticks at) noexcept { begin_mark(sink_, Names::tag_for(SpanKind::sleep), at); }
  void end_sleep(Ticks at) noexcept { end_by_name(SpanKind::sleep, at); }

  /// For a registered scope. `name()` gives its text.
  template <class GetName>
  Event begin_scope(NameCache& cache, bool by_hand, GetName&& name, Ticks at) noexcept {
    const auto look_up = [&] { return names_.tag_for(SpanKind::scope, by_hand, name()); };
    return begin_mark(sink_, cache.number(sink_.id, look_up), at);
  }
  void end_scope(Event begun, Ticks at) noexcept {
    if (begun != 0) end_mark(sink_, begun, at);
  }

  // For the flight recorder, on the frame's thread.

  void favour_last_frame() noexcept {
    if (!gate.begin_change()) return;
    keeper_.favour_last();
    gate.end_change();
  }
  void freeze(std::uint64_t first, std::uint64_t last, std::uint64_t trigger) noexcept {
    frozen_.freeze(keeper_, first, last, trigger);
  }

  // For readers.

  MarkSink& sink() noexcept { return sink_; }
  const Names& names() const noexcept { return names_; }
  KeeperType& keeper() noexcept { return keeper_; }
  const KeeperType& keeper() const noexcept { return keeper_; }
  const auto& frozen() const noexcept { return frozen_; }
  const Frame* last_hitch() const noexcept { return hitch_.header.serial != 0 ? &hitch_ : nullptr; }
  std::uint64_t spans_dropped() const noexcept {
    return rings_.dropped.load() + gatherer_.dropped.load() + keeper_.dropped.load();
  }

  /// Another thread passes it to read the keeper's store.
  ReaderGate gate;

 private:
  static constexpr std::uint32_t most_stretches = 16;
  static constexpr std::uint64_t brief_ns = 20'000;

  using BeginMark = OpenCall::BeginMark;

  FRAMELEDGER_NOINLINE void gather(Row& row, Ticks began, Ticks ended, bool is_sound,
                                   Tally& tally) noexcept {
    if (Options.calls_only && passed_over_ != 0) skip_until(began - 1, tally);
    ThreadRing* const own = rings_.mine();
    Frame& frame = keeper_.next_frame();
    const auto ticks = larger<std::int64_t>(static_cast<std::int64_t>(ended - began), 0);
    frame.header = {
        row.serial, row.start_ns, row.interval_ns, event_at(began), ticks, stretch_count_, 0};
    frame.spans[0] = {event_at(began, PackedSpan::stretch_tag), stretches_[0].end};
    for (std::uint32_t at = 1; at < stretch_count_; ++at) frame.spans[at] = stretches_[at];
    stretches_[0].end = frame.spans[stretch_count_ - 1].end = key_of(own);
    stretch_count_ = 1;

    const Tag tags = gatherer_.gather(rings_, {frame, names_, tally, own, !is_sound});
    if (own != nullptr) rings_.rewind(*own);
    rings_.count_frame();
    row.thread_wait_ns = (tags & thread_wait_flag) != 0 ? waited_ns(frame, row) : 0;
  }

  FRAMELEDGER_NOINLINE void skip_until(Ticks at, Tally& tally) noexcept {
    Frame& frame = keeper_.next_frame();
    frame.header = {0, 0, 0, event_at(at), 0, 0, 0};
    gatherer_.gather(rings_, {frame, names_, tally, nullptr, false});
    passed_over_ = 0;
  }

  FRAMELEDGER_NOINLINE void offer(std::uint64_t oldest_serial) noexcept {
    constexpr std::uint64_t least_hitch_ns = 2'000'000;
    if (!gate.begin_change()) return;  // the capture is over, and is being written
    const std::uint64_t excess_ns = keeper_.offer(oldest_serial);
    gate.end_change();
    if (excess_ns < least_hitch_ns || Options.calls_only) return;
    const Frame& frame = *keeper_.last_frame();
    hitch_.header = frame.header;
    std::memcpy(hitch_.spans, frame.spans, frame.header.size * sizeof(PackedSpan));
  }

  template <class Recorder>
  static TimelineCore& of(void* recorder) noexcept {
    return static_cast<Recorder*>(recorder)->timeline();
  }

  template <class Recorder>
  static constexpr MarkSink::Calls calls_for{
      [](MarkSink& sink, SpanKind kind, bool by_hand, Name name) noexcept {
        return of<Recorder>(sink.recorder).names_.tag_for(kind, by_hand, name);
      },
      [](MarkSink& sink, ThreadCache& cache, Event event, Event begin) noexcept {
        return of<Recorder>(sink.recorder).rings_.put(cache, event, begin);
      },
      [](MarkSink& sink, const char* name) noexcept {
        auto& rings = of<Recorder>(sink.recorder).rings_;
        if (ThreadRing* const ring = rings.mine()) rings.rename(*ring, name);
      },
      [](void* recorder) noexcept { return static_cast<Recorder*>(recorder)->now(); },
      [](void* recorder, NameCache* cache, Name name, std::uint64_t amount) noexcept {
        of<Recorder>(recorder).count(*static_cast<Recorder*>(recorder), cache, name, amount);
      }};

  template <class Recorder>
  FRAMELEDGER_NOINLINE void prepare(Recorder& recorder) noexcept {
    // Another file's constructor may start a recorder before this library's own have run.
    if (process_record == &early_process_record) join_process();
    sink_.id = process_record->sinks_made.fetch_add(1) + 1;
    sink_.recorder = &recorder;
    sink_.calls = &calls_for<Recorder>;
    names_.prepare();
    rings_.prepare(sink_.id, names_);
    in_recorder_.context = this;
    in_recorder_.detach = [](void* self) noexcept { static_cast<TimelineCore*>(self)->withdraw(); };
    recorder.hook_list().add(in_recorder_);
  }

  template <class Recorder>
  void count(Recorder& recorder, [[maybe_unused]] NameCache* cache, [[maybe_unused]] Name name,
             [[maybe_unused]] std::uint64_t amount) noexcept {
    if constexpr (requires { recorder.column_names(); }) {
      const auto add = [&] { return recorder.add_counter({name.data, name.size}).column; };
      recorder.count(CounterId{cache != nullptr ? cache->number(sink_.id, add) : add()}, amount);
    } else {
      if (!warned_of_counters_) {
        recorder.tally().warn("counters need columns: add Scopes<> to the recorder's features");
      }
      warned_of_counters_ = true;
    }
  }

  static ThreadKey key_of(const ThreadRing* ring) noexcept {
    return ring != nullptr ? ThreadKey{ring->key} : 0;
  }

  FRAMELEDGER_NOINLINE std::uint64_t waited_ns(const Frame& frame, const Row& row) const noexcept {
    const std::uint64_t room_ns =
        row.cpu_work_ns() - smaller(row.cpu_work_ns(), row.end_ns + row.submit_ns);
    return smaller(ThreadWaits(frame.header, frame.spans, names_).total_ns(), room_ns);
  }

  FRAMELEDGER_NOINLINE Tag tag_for_call(SpanKind kind, const char* function) noexcept {
    const Tag tag = names_.tag_for(kind, false, function);
    return tag != 0 ? tag : Names::tag_for(kind);
  }

  FRAMELEDGER_NOINLINE BeginMark mark_call(Event begin) noexcept {
    ThreadRing* const ring = rings_.mine();
    if (ring != nullptr && rings_.resume(*ring, begin, 2 * ticks_per_us_)) return BeginMark::held;
    return sink_.put(begin) ? BeginMark::own : BeginMark::none;
  }

  /// A loop that spins on a poll makes one span, or it would fill the ring.
  FRAMELEDGER_NOINLINE void mark_return(Event begin, BeginMark mark, bool may_repeat,
                                        Ticks returned) noexcept {
    if (mark == BeginMark::none && !sink_.put(begin)) return;
    ThreadRing* const ring = rings_.mine();
    if (ring == nullptr) return;
    if (mark == BeginMark::held) begin = ring->held_begin.load();
    may_repeat ? rings_.hold(*ring, begin, event_at(returned, end_flag))
               : sink_.end(begin, returned);
  }

  FRAMELEDGER_NOINLINE void end_by_name(SpanKind kind, Ticks at) noexcept {
    sink_.put(event_at(at, end_by_name_tag), Names::tag_for(kind));
  }

  MarkSink sink_;
  Relaxed<Ticks> unmarked_until_;  // with calls_only: calls that return before this are left out
  Relaxed<std::int64_t> ticks_per_us_;
  bool is_passed_over_ = false;
  std::uint32_t passed_over_ = 0;  // frames since events were last read
  HookEntry in_recorder_{};
  Relaxed<bool> warned_of_counters_;
  ThreadCpuMeter cpu_;
  std::uint32_t stretch_count_ = 0;
  PackedSpan stretches_[most_stretches]{};
  Names names_;
  ThreadRings<Options.threads, Options.thread_events, Names> rings_;
  Gatherer<Options.threads, Options.frame_spans, Names> gatherer_;
  KeeperType keeper_;
  Frame hitch_{};
  FrozenFrames<8 * Options.frame_spans> frozen_{};
};

}  // namespace frameledger::detail
