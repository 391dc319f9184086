// A flight recorder: freezes the frames around a hitch, and keeps recording.
//
//   static frameledger::Recorder<frameledger::DefaultClock, 1024, frameledger::Flight<>> recorder;
//   if (!recorder.arm_flight({.threshold_ms = 50})) complain();
//   recorder.start({.when_full = frameledger::WhenFull::overwrite});
//   if (recorder.flight_frozen() && !frameledger::save_flight("hitch.tsv", recorder)) complain();
//
// save_flight is in flight_file.hpp, which brings in fmt.
#pragma once

#include <cstddef>
#include <cstdint>

#include "frameledger/detail/capture/frozen_spans.hpp"
#include "frameledger/detail/ring.hpp"
#include "frameledger/recorder.hpp"

namespace frameledger {

struct FlightTrigger {
  std::uint64_t serial;
  std::int64_t unix_time_ms;
  bool requested;  ///< by trigger_flight(), not by the threshold
};

/// Room to freeze `Frames` rows and `SpanCount` GPU spans.
template <std::size_t Frames = 600, std::size_t SpanCount = 32 * Frames>
struct Flight {
  /// GPU spans arrive a few frames after their row, so freezing waits for them.
  static constexpr std::uint32_t gpu_lag_frames = 8;

  template <class RowType>
  struct Frozen {
    FlightTrigger trigger;
    Request request{0, 0, 0, {}};  ///< of their capture: another may start before they are saved
    Counters counters;             ///< of these rows alone
    SystemTime axis_origin;
    std::uint64_t spans_dropped;
    std::uint64_t frames_missing[max_queues];  ///< of these rows, and still in flight
    detail::Ring<RowType, Frames> rows;
    detail::FrozenSpans<SpanCount> spans;
  };

  template <class RowType>
  class Part : public FeaturePart<Flight> {
   public:
    /// Call it where start() may be called. It holds for later captures too.
    [[nodiscard]] Result arm_flight(const FlightOptions& options) noexcept {
      if (detail::is_nan(options.threshold_ms) || options.threshold_ms < 0) {
        return {Error::bad_seconds};
      }
      if (options.frames_after >= Frames) return {Error::over_capacity};
      threshold_ns_ = Request{options.threshold_ms / 1e3}.duration_ns();
      frames_after_ = options.frames_after;
      return {};
    }

    /// Makes the frame that is being measured a trigger. From any thread.
    void trigger_flight() noexcept { requested_.store(true); }

    /// True when frames wait to be saved. From any thread.
    bool flight_frozen() const noexcept { return frozen_ready_.acquire(); }
    /// Valid from flight_frozen() until release_flight(), which arms the recorder again.
    const Frozen<RowType>& frozen_flight() const noexcept { return frozen_; }
    void release_flight() noexcept { frozen_ready_.release(false); }

    /// Triggers that came while frozen frames waited, or too late to be among the frozen ones.
    std::uint64_t missed_triggers() const noexcept { return missed_.load(); }

    /// Freezes now, if a trigger is still waiting for its later frames. The end of a capture does
    /// so too, unless another thread stopped it. On the frame's thread, or once that makes no more
    /// marks. `recorder` is the one that this is part of.
    template <class Recorder>
    void freeze_waiting(Recorder& recorder) noexcept {
      if (rows_to_wait_ != 0) freeze(recorder);
    }

   protected:
    template <class Recorder>
    void on_end(Recorder& recorder) noexcept {
      freeze_waiting(recorder);
    }

    void on_start() noexcept {
      requested_.store(false);
      history_.clear();
      changes_seen_ = 0;
      tally_.clear();
    }

    template <class Recorder>
    void on_row(Recorder& recorder, const RowType& row, bool kept) noexcept {
      static_assert(Recorder::capacity >= Frames + gpu_lag_frames,
                    "the recorder must hold the frames that are to be frozen, and 8 more");
      if (kept && recorder.tally().changes() != changes_seen_) {
        changes_seen_ = recorder.tally().changes();
        history_.make_room(1, true);
        history_.push({recorder.rows().end() - 1, recorder.counters()});
      }
      if constexpr (requires { recorder.gpu(); }) {
        if (kept) tally_.add_row(recorder.rows().end() - 1);
        tally_.catch_up(recorder);
      }
      const bool slow = threshold_ns_ != 0 && row.interval_ns > threshold_ns_;
      if (slow || requested_.load() || rows_to_wait_ != 0) {
        advance(recorder, row, kept, slow);
      }
    }

   private:
    /// The counters as they stood after a row in which they changed.
    struct Change {
      std::uint64_t row;
      Counters counters;
    };

    template <class Recorder>
    FRAMELEDGER_NOINLINE void advance(Recorder& recorder, const RowType& row, bool kept,
                                      bool slow) noexcept {
      const bool triggered = (requested_.load() && requested_.exchange(false)) || slow;
      const bool in_hand = rows_to_wait_ != 0 && recorder.rows().end() <= end_row_;
      if (triggered && kept && rows_to_wait_ == 0 && !flight_frozen()) {
        frozen_.trigger = {row.serial, static_cast<std::int64_t>(unix_time_ns() / 1'000'000),
                           !slow};
        if constexpr (requires { recorder.timeline(); }) recorder.timeline().favour_last_frame();
        end_row_ = recorder.rows().end() + frames_after_;
        rows_to_wait_ = 1 + frames_after_ + (requires { recorder.gpu(); } ? gpu_lag_frames : 0);
      } else if (triggered && !(kept && in_hand)) {
        missed_.add_alone(1);
      }
      if (kept && rows_to_wait_ != 0 && --rows_to_wait_ == 0) freeze(recorder);
    }

    Counters counters_before(std::uint64_t row) const noexcept {
      for (std::uint64_t at = history_.end(); at-- > history_.begin();) {
        if (history_[at].row < row) return history_[at].counters;
      }
      return {};
    }

    template <class Recorder>
    void freeze(Recorder& recorder) noexcept {
      const auto& rows = recorder.rows();
      const std::uint64_t end = detail::smaller(end_row_, rows.end());
      const std::uint64_t first = end - detail::smaller<std::uint64_t>(Frames, end - rows.oldest());
      frozen_.rows.clear();
      for (std::uint64_t at = first; at < end; ++at) frozen_.rows.push(rows[at]);
      if constexpr (requires { recorder.gpu(); }) {
        frozen_.spans.freeze(recorder.gpu(), rows[first].serial, rows[end - 1].serial,
                             frozen_.trigger.serial, gpu_lag_frames);
        count_gpu_losses(recorder, first, end);
      }
      if constexpr (requires { recorder.timeline(); }) {
        recorder.timeline().freeze(rows[first].serial, rows[end - 1].serial,
                                   frozen_.trigger.serial);
      }
      frozen_.request = recorder.request();
      frozen_.axis_origin = recorder.axis_origin();
      frozen_.counters = detail::counted_between(counters_before(first), counters_before(end));
      rows_to_wait_ = 0;
      frozen_ready_.release(true);
    }

    template <class Recorder>
    void count_gpu_losses(const Recorder& recorder, std::uint64_t first,
                          std::uint64_t end) noexcept {
      tally_.catch_up(recorder);
      const std::uint64_t given = tally_.in_rows(first, end);
      frozen_.spans_dropped = given - detail::smaller(given, frozen_.spans.accounted_for());
      const std::uint64_t later_rows = recorder.rows().end() - end;
      for (std::size_t queue = 0; queue < max_queues; ++queue) {
        const std::uint64_t in_flight = recorder.gpu().queues[queue].frames_in_flight.load();
        frozen_.frames_missing[queue] = in_flight - detail::smaller(in_flight, later_rows);
      }
    }

    std::uint64_t threshold_ns_ = 0;
    std::uint64_t changes_seen_ = 0;
    std::uint32_t rows_to_wait_ = 0;
    detail::Shared<bool> requested_{};
    std::uint32_t frames_after_ = 0;
    std::uint64_t end_row_ = 0;
    detail::Shared<bool> frozen_ready_{};
    detail::Shared<std::uint64_t> missed_{};
    detail::Ring<Change, Frames + gpu_lag_frames + 1> history_{};
    detail::SpanTally<Frames + gpu_lag_frames> tally_{};
    Frozen<RowType> frozen_{};
  };
};

}  // namespace frameledger
