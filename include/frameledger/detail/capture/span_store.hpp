// Where a recorder keeps its GPU spans, and what gives way when they do not all fit.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "frameledger/detail/capture/reader_gate.hpp"
#include "frameledger/detail/capture/span.hpp"
#include "frameledger/detail/capture/thinning.hpp"
#include "frameledger/detail/frames/request.hpp"
#include "frameledger/detail/ring.hpp"

namespace frameledger::detail {

struct SpanDestination {
  const void* counts;
  const void* spans;
};

/// It holds copies of everything, so a capture can be written after its timers are gone. When room
/// runs short, passes give way to the spans of whole frames:
///
///   WhenFull::stop       whole frames' passes are thinned evenly, and slow frames keep theirs
///   WhenFull::overwrite  the oldest frames lose their passes
///   WhenFull::drop       new frames lose their passes, until the stream has been drained
///
/// The frame's thread adds. A stream reads `ring` meanwhile, and other readers pass `gate`.
template <std::size_t Capacity, std::size_t LabelCount>
class SpanStore {
 public:
  /// A frame that was added, whether or not it was kept.
  struct Offer {
    std::uint32_t serial;
    std::uint32_t spans;
  };

  static constexpr std::size_t ring_size = Capacity + Capacity / 8;  // to go on while it thins

  // What every frame uses lies together, up to the head of the ring.
  Labels<LabelCount> labels{};
  Labels<max_queues> queue_names{};  ///< queue N has label N + 1
  QueueReport queues[max_queues]{};
  Ring<Offer, 256> offers{};  ///< the latest, for the frame's thread
  Shared<std::uint64_t> dropped{};
  ReaderGate gate;  ///< frames that come while someone reads are dropped
  Ring<Span, ring_size> ring{};

  void restart() noexcept {
    ring.clear();
    offers.clear();
    older_frames_.clear();
    dropped.store(0);
    for (QueueReport& queue : queues) queue.restart();
    state_ = {};
  }

  /// Where the next add() will write, so that its caller can fetch that memory ahead.
  SpanDestination destination() noexcept { return {&gate, &ring.next()}; }

  void note_cpu_frame(std::uint64_t serial, std::uint64_t interval_ns) noexcept {
    const std::uint64_t excess_ns = state_.cpu.excess_ns(interval_ns);
    if (excess_ns == 0 || !gate.begin_change()) return;
    state_.thinning.note_slow(static_cast<std::uint32_t>(serial), excess_ns);
    gate.end_change();
  }

  /// Adds one frame's spans, the whole frame's first. `translate(label)` gives our id for a label.
  template <class Translate>
  FRAMELEDGER_INLINE void add(std::span<const Span> frame, WhenFull when_full,
                              Translate&& translate) noexcept {
    if (frame.empty()) return;
    const bool may_change = gate.begin_change();  // first, since it waits for earlier stores
    offers.make_room(1, true);
    offers.push({frame[0].serial, static_cast<std::uint32_t>(frame.size())});
    if (!may_change) return dropped.add_alone(frame.size());
    const std::size_t frame_spans = frame[0].depth == 0 ? 1 : 0;
    if (when_full == WhenFull::stop) thin_for(frame, frame_spans);
    if (when_full == WhenFull::overwrite && !ring.make_room(frame.size(), false)) {
      overwrite(frame.size() <= ring_size ? frame.size() : 1);
    }

    const std::size_t kept_free = when_full == WhenFull::overwrite ? 0 : Capacity / 32;
    std::size_t count = frame.size();
    if (!ring.make_room(count + kept_free, false)) [[unlikely]] {
      count = ring.make_room(frame_spans, false) ? frame_spans : 0;
      dropped.add_alone(frame.size() - count);
    }
    for (std::span<const Span> rest = frame.first(count); !rest.empty();) {
      const std::size_t piece = smaller(rest.size(), ring.adjacent());
      Span* copy = &ring.next();
      for (const Span& span : rest.first(piece)) (*copy++ = span).label = translate(span.label);
      ring.step(piece);
      rest = rest.subspan(piece);
    }
    ring.publish(count);
    gate.end_change();
  }

  /// Calls `visit(span)` for the spans of the capture. Returns how many were thinned out.
  template <class Visit>
  std::uint64_t for_each_span(Visit&& visit) const {
    for (auto at = older_frames_.begin(); at < older_frames_.end(); ++at) visit(older_frames_[at]);
    std::uint64_t thinned = state_.thinned;
    Verdicts verdicts;
    for (std::uint64_t at = after_gap(ring.begin()); at < ring.end(); at = after_gap(at + 1)) {
      Span span = ring[at];
      const Keep keep = verdicts.of(span, state_.thinning);
      span.extra = keep == Keep::extra ? 1 : 0;
      if (keep != Keep::no || span.depth == 0) {
        visit(span);
      } else {
        ++thinned;
      }
    }
    return thinned;
  }

  /// For the frame's thread: calls `visit(span)` for all that are still there, read or not, from
  /// the frames with serial `first` on and perhaps some before. `lag` is how far out of order
  /// frames may come.
  template <class Visit>
  void for_each_since(std::uint32_t first, std::int32_t lag, Visit&& visit) const {
    const auto is_recent = [=](const Span& span) {
      return static_cast<std::int32_t>(first - span.serial) <= lag;
    };
    std::uint64_t at = older_frames_.end();
    while (at > older_frames_.begin() && is_recent(older_frames_[at - 1])) --at;
    for (; at < older_frames_.end(); ++at) visit(older_frames_[at]);

    const std::uint64_t oldest = larger(ring.oldest(), state_.overwritten_until);
    for (at = ring.end(); before_gap(at) > oldest && is_recent(ring[before_gap(at) - 1]);) {
      at = before_gap(at) - 1;
    }
    for (; at < ring.end(); at = after_gap(at + 1)) visit(ring[at]);
  }

  /// With WhenFull::overwrite: the low bits of the newest serial that has lost a span, or null.
  const std::uint32_t* overwritten_up_to() const noexcept {
    return state_.has_lost_spans ? &state_.overwritten_serial : nullptr;
  }

 private:
  /// Asks the policy once for each frame.
  class Verdicts {
   public:
    Keep of(const Span& span, const Thinning& thinning) noexcept {
      if (!known_ || span.serial != serial_) keep_ = thinning.keeps(span.serial);
      known_ = true;
      serial_ = span.serial;
      return keep_;
    }

   private:
    std::uint32_t serial_ = 0;
    Keep keep_{};
    bool known_ = false;
  };

  struct State {
    // A sweep moves what stays from `read` down to `write`, a little with each frame.
    bool sweeping = false;
    std::uint64_t write = 0;
    std::uint64_t read = 0;
    Verdicts verdicts;
    std::uint64_t frames = 0;
    std::uint64_t passes = 0;
    std::uint64_t passes_in_turn = 0;
    std::uint64_t passes_extra = 0;  // as the last sweep found them
    std::uint64_t thinned = 0;
    std::uint64_t overwritten_until = 0;
    std::uint32_t overwritten_serial = 0;
    bool has_lost_spans = false;
    SlowFrameDetector cpu;
    SlowFrameDetector gpu[max_queues];
    Thinning thinning;
  };

  std::uint64_t after_gap(std::uint64_t at) const noexcept {
    return at == state_.write ? state_.read : at;
  }
  std::uint64_t before_gap(std::uint64_t at) const noexcept {
    return at == state_.read ? state_.write : at;
  }

  /// Each span that comes pays for 16 of the sweep, which so ends before the ring is full.
  void thin_for(std::span<const Span> frame, std::size_t frame_spans) noexcept {
    State& state = state_;
    const Span& first = frame[0];
    if (frame_spans != 0) {
      const std::uint64_t excess_ns = state.gpu[first.queue].excess_ns(first.busy_or_whole_ns());
      if (excess_ns != 0) state.thinning.note_slow(first.serial, excess_ns);
    }
    if (!state.sweeping && ring.end() + frame.size() > Capacity) begin_sweep();
    if (state.sweeping) sweep(16 * frame.size());
    state.frames += frame_spans;
    state.passes += frame.size() - frame_spans;
    if (!state.sweeping && state.thinning.is_in_turn(first.serial)) {
      state.passes_in_turn += frame.size() - frame_spans;
    }
  }

  /// Of the room that whole frames leave, half goes to the even share and a quarter to slow frames.
  FRAMELEDGER_NOINLINE void begin_sweep() noexcept {
    State& state = state_;
    const std::uint64_t room = Capacity - smaller<std::uint64_t>(state.frames, Capacity);
    if (state.passes_in_turn > room / 8 * 5) state.thinning.thin(room / 2, state.passes_in_turn);
    const std::uint64_t with_neighbours =
        1 + (neighbours_before + 1 + neighbours_after) * state.passes / offers.end();
    std::uint64_t slow_frames = room / 4 / with_neighbours;
    if (state.passes_extra > room / 4) {
      slow_frames = state.thinning.slow_frames() * (room / 4) / state.passes_extra;
    }
    state.thinning.keep_slowest(larger<std::uint64_t>(slow_frames, room != 0 ? 1 : 0));
    state.sweeping = true;
    state.verdicts = {};
    state.passes_in_turn = state.passes_extra = 0;
  }

  FRAMELEDGER_NOINLINE void sweep(std::uint64_t work) noexcept {
    State& state = state_;
    for (const auto end = smaller(state.read + work, ring.end()); state.read < end; ++state.read) {
      const Span& span = ring[state.read];
      const Keep keep = span.depth == 0 ? Keep::in_turn : state.verdicts.of(span, state.thinning);
      if (span.depth != 0) {
        ++(keep == Keep::no      ? state.thinned
           : keep == Keep::extra ? state.passes_extra
                                 : state.passes_in_turn);
      }
      if (keep != Keep::no) ring.at(state.write++) = span;
    }
    if (state.read != ring.end()) return;
    ring.truncate(state.write);
    state.sweeping = false;
    state.read = state.write = 0;
  }

  /// Frees room for `count` spans, in whole frames, and keeps the frames' own spans elsewhere.
  FRAMELEDGER_NOINLINE void overwrite(std::size_t count) noexcept {
    const std::uint64_t end = ring.end();
    std::uint64_t at = ring.begin();
    while (at < end && end - at + count > ring_size) {
      const Span& first = ring[at];
      const std::uint64_t passes_from = first.depth == 0 ? ++at : at;
      at = end_of_passes(at, first.serial);
      if (at != passes_from) note_overwritten(first.serial);
      if (first.depth != 0) continue;
      if (!older_frames_.make_room(1, false)) {
        note_overwritten(older_frames_[older_frames_.begin()].serial);
        older_frames_.make_room(1, true);
      }
      older_frames_.push(first);
    }
    ring.consume_until(state_.overwritten_until = at);
  }

  /// Steps over the passes of one frame, from `at` on.
  std::uint64_t end_of_passes(std::uint64_t at, std::uint32_t serial) noexcept {
    const Span* const wrap = &ring.next() + ring.adjacent();
    for (const std::uint64_t end = ring.end(); at < end;) {
      const Span* const first = &ring[at];
      const auto count = smaller<std::uint64_t>(end - at, static_cast<std::size_t>(wrap - first));
      for (const Span& span : std::span(first, static_cast<std::size_t>(count))) {
        if (span.depth == 0 || span.serial != serial) {
          return at + static_cast<std::size_t>(&span - first);
        }
      }
      at += count;
    }
    return at;
  }

  void note_overwritten(std::uint32_t serial) noexcept {
    if (state_.has_lost_spans &&
        static_cast<std::int32_t>(serial - state_.overwritten_serial) <= 0) {
      return;
    }
    state_.has_lost_spans = true;
    state_.overwritten_serial = serial;
  }

  State state_;
  Ring<Span, Capacity / 8 + 1> older_frames_{};
};

}  // namespace frameledger::detail
