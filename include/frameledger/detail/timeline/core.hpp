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
#include "frameledger/detail/timeline/process.hpp"
#include "frameledger/detail/timeline/thread_time.hpp"
#include "frameledger/recorder.hpp"

namespace frameledger {

/// A span takes 16 bytes. Memory that is never used is never touched.
struct TimelineOptions {
  /// Room for the frames that keep their detail.
  std::size_t spans = 1U << 20U;
  /// Of one frame, on all threads together. At most 65,536, and an eighth of `spans`.
  std::size_t frame_spans = 32768;
  /// That are alive at once.
  std::size_t threads = 80;
  /// What one thread can write in one frame: a power of two. A span takes three, of 8 bytes each.
  std::size_t thread_events = 32768;
  std::size_t names = 4096;
  /// False for a recorder inside another's process, such as a layer's.
  bool takes_macros = true;
};

namespace detail {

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
    for (auto* count : {&rings_.dropped, &gatherer_.dropped, &names_.dropped}) count->store(0);
    stretch_count_ = 0;
    take_frame(0);
    if (Options.takes_macros) process_record->running.release(&sink_);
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
  void end_frame(Recorder& recorder, Row& row, Ticks began, Ticks ended, bool is_sound) noexcept {
    ThreadRing* const own = rings_.mine();
    Frame& frame = keeper_.next_frame();
    frame.header = {row.serial,
                    row.start_ns,
                    row.interval_ns,
                    event_at(began),
                    larger<std::int64_t>(static_cast<std::int64_t>(ended - began), 0),
                    stretch_count_,
                    0};
    stretches_[0].begin = event_at(began, PackedSpan::stretch_tag);
    stretches_[stretch_count_ - 1].end = key_of(own);
    for (std::uint32_t at = 0; at < stretch_count_; ++at) frame.spans[at] = stretches_[at];
    stretches_[0] = stretches_[stretch_count_ - 1];
    stretch_count_ = 1;

    const Tag tags = gatherer_.gather(rings_, {frame, names_, recorder.tally(), own, !is_sound});
    if (own != nullptr) rings_.rewind(*own);
    rings_.count_frame();
    row.thread_cpu_cell = cpu_.measure(row.interval_ns, recorder.clock());
    row.thread_wait_ns = 0;
    if ((tags & thread_wait_flag) != 0) row.thread_wait_ns = waited_ns(frame, row);
  }

  /// That frame has become a row. Frames before `oldest_serial` have lost theirs.
  void add_row(std::uint64_t oldest_serial) noexcept {
    constexpr std::uint64_t least_hitch_ns = 2'000'000;
    if (!gate.begin_change()) return;  // the capture is over, and is being written
    const std::uint64_t excess_ns = keeper_.offer(oldest_serial);
    gate.end_change();
    if (excess_ns < least_hitch_ns) return;
    const Frame& frame = *keeper_.last_frame();
    hitch_.header = frame.header;
    std::memcpy(hitch_.spans, frame.spans, frame.header.size * sizeof(PackedSpan));
  }

  // For the recorder, on any thread.

  void begin_call(OpenCall& open, FunctionName* name) noexcept {
    if (open.kind != OpenCall::Kind::owner && open.kind != OpenCall::Kind::other_thread) return;
    const auto kind = static_cast<SpanKind>(open.call);
    Tag tag =
        name != nullptr
            ? name->cache.number(sink_.id, [&] { return names_.tag_for(kind, false, name->text); })
            : 0;
    if (tag == 0) tag = Names::tag_for(kind);
    open.extends_poll = kind == SpanKind::wait && resumes_poll(event_at(open.since, tag));
    if (open.extends_poll || sink_.begin(tag, open.since) != 0) open.tag = tag;
  }

  /// A loop that spins on a poll makes one span, or it would fill the ring.
  void end_call(const OpenCall& open, const Poll& poll, Ticks returned) noexcept {
    if (open.tag == 0) return;
    const bool may_repeat =
        poll.answer == Poll::Answer::pending || poll.answer == Poll::Answer::counter;
    if (may_repeat || open.extends_poll) return end_poll(open, may_repeat, returned);
    sink_.end(event_at(open.since, open.tag), returned);
  }

  void begin_texture(bool counts) noexcept { begin_unnamed(counts, SpanKind::texture); }
  void end_texture(bool counts) noexcept { end_unnamed(counts, SpanKind::texture); }
  void begin_sleep(bool counts) noexcept { begin_unnamed(counts, SpanKind::sleep); }
  void end_sleep(bool counts) noexcept { end_unnamed(counts, SpanKind::sleep); }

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
    return rings_.dropped.load() + gatherer_.dropped.load();
  }

  /// Another thread passes it to read the keeper's store.
  ReaderGate gate;

 private:
  static constexpr std::uint32_t most_stretches = 16;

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
      [](MarkSink& sink, Name name) noexcept {
        auto& rings = of<Recorder>(sink.recorder).rings_;
        if (ThreadRing* const ring = rings.mine()) rings.rename(*ring, {name.data, name.size});
      },
      [](void* recorder) noexcept { return static_cast<Recorder*>(recorder)->now(); },
      [](void* recorder, Name name) noexcept {
        return of<Recorder>(recorder).add_counter(*static_cast<Recorder*>(recorder), name);
      },
      []([[maybe_unused]] void* recorder, [[maybe_unused]] std::uint16_t column,
         [[maybe_unused]] std::uint64_t amount) noexcept {
        if constexpr (requires(Recorder & with) { with.column_names(); }) {
          static_cast<Recorder*>(recorder)->count(CounterId{column}, amount);
        }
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
  std::uint16_t add_counter(Recorder& recorder, [[maybe_unused]] Name name) noexcept {
    if constexpr (requires { recorder.column_names(); }) {
      return recorder.add_counter({name.data, name.size}).column;
    } else {
      if (!warned_of_counters_) {
        recorder.tally().warn("counters need columns: add Scopes<> to the recorder's features");
      }
      warned_of_counters_ = true;
      return 0;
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

  bool resumes_poll(Event begin) noexcept {
    ThreadRing* const ring = rings_.mine();
    return ring != nullptr && rings_.resume(*ring, begin);
  }

  FRAMELEDGER_NOINLINE void end_poll(OpenCall open, bool may_repeat, Ticks returned) noexcept {
    ThreadRing* const ring = rings_.mine();
    if (ring == nullptr) return;
    const Event begin =
        open.extends_poll ? ring->held_begin.load() : event_at(open.since, open.tag);
    if (!may_repeat) return sink_.end(begin, returned);
    rings_.hold(*ring, begin, event_at(returned, end_flag));
  }

  void begin_unnamed(bool counts, SpanKind kind) noexcept {
    if (counts) begin_mark(sink_, Names::tag_for(kind), sink_.now());
  }
  FRAMELEDGER_NOINLINE void end_unnamed(bool counts, SpanKind kind) noexcept {
    if (counts) sink_.put(event_at(sink_.now(), end_by_name_tag), Names::tag_for(kind));
  }

  MarkSink sink_;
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

}  // namespace detail
}  // namespace frameledger
