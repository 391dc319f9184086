#include "analysis/read/presents.hpp"

#include <algorithm>
#include <utility>

#include "analysis/limits.hpp"
#include "analysis/read/foreign_table.hpp"
#include "analysis/read/numbers.hpp"
#include "analysis/text.hpp"

namespace frameledger::analysis {
namespace {

std::int64_t sum(std::int64_t a, std::int64_t b) {
  return a == absent || b == absent ? std::max(a, b) : std::min(a + b, limits::time_ns);
}

/// A spreadsheet may round two times into one, so the figures of the call must agree too.
bool is_same_present(const PresentRow& first, const PresentRow& next) {
  const auto agree = [](std::int64_t a, std::int64_t b) { return a == b || a <= 0 || b <= 0; };
  return next.has_time_of_last_row && agree(first.interval_ns, next.interval_ns) &&
         agree(first.in_present_ns, next.in_present_ns);
}

/// Only the row of the rendered frame has CPU and GPU times. The others have 0 or none.
void take_work(PresentRow& into, const PresentRow& from) {
  for (const auto time :
       {&PresentRow::cpu_busy_ns, &PresentRow::cpu_wait_ns, &PresentRow::gpu_frame_ns,
        &PresentRow::gpu_busy_ns, &PresentRow::shown}) {
    into.*time = std::max(into.*time, from.*time);
  }
}

bool has_values(const Column& values) {
  for (std::size_t row = 0; row < values.size(); ++row) {
    if (values[row] != absent) return true;
  }
  return false;
}

}  // namespace

bool is_generated(std::string_view frame_type) {
  for (const char* rendered : {"application", "notset", "unspecified", "unknown"}) {
    if (equals_ignoring_case(frame_type, rendered)) return false;
  }
  return !is_not_available(frame_type);
}

bool is_program_name(std::string_view wanted, std::string_view program) {
  const std::string first = to_lower(wanted);
  const std::string second = to_lower(program);
  return first == second || first + ".exe" == second || first == second + ".exe";
}

void PresentStream::add(const PresentRow& row) {
  const bool is_new_present = !present_ || !is_same_present(*present_, row);
  if (is_new_present) {
    if (present_) close_present(row.interval_ns);
    present_ = row;
  } else {
    take_work(*present_, row);
    present_->interval_ns = std::max(present_->interval_ns, row.interval_ns);
    present_->in_present_ns = std::max(present_->in_present_ns, row.in_present_ns);
    present_->is_generated = present_->is_generated && row.is_generated;
  }
  see_on_screen(row, is_new_present);
}

void PresentStream::see_on_screen(const PresentRow& row, bool is_new_present) {
  if (is_new_present && last_shown_ns_) {
    last_shown_ns_ = row.interval_ns == absent || *last_shown_ns_ < -limits::time_ns
                         ? std::nullopt
                         : std::optional(*last_shown_ns_ - row.interval_ns);
  }
  logs_display_ = logs_display_ && row.shown != absent;
  if (!logs_display_) return;
  // With tearing, a row that was never shown may carry a figure, and the next shown one none.
  std::int64_t between_ns = row.shown == 1 ? row.between_shown_ns : absent;
  if (row.shown == 1 && row.until_shown_ns != absent) {
    if (between_ns <= 0 && last_shown_ns_) between_ns = row.until_shown_ns - *last_shown_ns_;
    last_shown_ns_ = row.until_shown_ns;
  }
  constexpr std::int64_t rounding_ns = 2000;
  showings_.push_back({row.shown, between_ns > rounding_ns ? between_ns : absent});
}

/// A burst is one long wait and then presents in quick succession. Counting presents keeps one
/// burst in each frame, unless a row is missing: then the count would take in a second long wait.
bool PresentStream::starts_second_burst(std::int64_t interval_ns,
                                        std::int64_t next_interval_ns) const {
  constexpr std::int64_t shortest_wait_ns = 2'000'000;
  return interval_ns >= shortest_wait_ns && 2 * frame_.longest_ns > interval_ns &&
         interval_ns > 4 * std::min(frame_.last_ns, next_interval_ns) && next_interval_ns > 0;
}

void PresentStream::close_present(std::int64_t next_interval_ns) {
  const PresentRow present = *std::exchange(present_, std::nullopt);
  const bool ends_at_call = interval_end_ == IntervalEnd::present_call;
  const std::int64_t in_present_before_ns =
      std::exchange(last_in_present_ns_, present.in_present_ns);
  if (present.interval_ns <= 0 && !present.is_generated && present.presents_a_frame == 1) {
    last_cpu_wait_ns_ = present.cpu_wait_ns;
    showings_.clear();
    ++rejected_;
    return;
  }
  if (present.presents_a_frame != frame_.times.presents_a_frame ||
      (present.presents_a_frame > 1 &&
       starts_second_burst(present.interval_ns, next_interval_ns))) {
    close_frame();
  }

  for (const Showing& showing : showings_) {
    display_.row.push_back(static_cast<std::int64_t>(interval_ns_.size()));
    display_.shown.push_back(showing.shown);
    display_.interval_ns.push_back(showing.interval_ns);
  }
  showings_.clear();

  PresentRow& times = frame_.times;
  times.presents_a_frame = present.presents_a_frame;
  times.interval_ns = sum(times.interval_ns, present.interval_ns);
  times.in_present_ns =
      sum(times.in_present_ns, ends_at_call ? in_present_before_ns : present.in_present_ns);
  frame_.last_ns = present.interval_ns;
  frame_.longest_ns = std::max(frame_.longest_ns, present.interval_ns);
  ++frame_.presents;
  has_generated_presents_ |= present.is_generated || present.presents_a_frame > 1;
  // A generated frame is presented before the rendered one that it leads up to.
  if (present.is_generated) return;
  has_rendered_presents_ = true;
  take_work(times, present);
  synced_ += present.sync_interval > 0 ? 1 : 0;
  unsynced_ += present.sync_interval == 0 ? 1 : 0;
  if (frame_.presents >= present.presents_a_frame) close_frame();
}

void PresentStream::close_frame() {
  const OpenFrame frame = std::exchange(frame_, {});
  const PresentRow& times = frame.times;
  if (times.interval_ns <= 0) {
    rejected_ += frame.presents;
    return;
  }
  if (interval_ns_.empty()) first_frame_is_alone_ = frame.presents == 1;
  // The CPU's wait is its time in the Present call.
  const std::int64_t cpu_wait_before_ns = std::exchange(last_cpu_wait_ns_, times.cpu_wait_ns);
  const bool ends_at_call = interval_end_ == IntervalEnd::present_call;
  interval_ns_.push_back(times.interval_ns);
  present_ns_.push_back(times.in_present_ns);
  cpu_busy_ns_.push_back(times.cpu_busy_ns);
  cpu_wait_ns_.push_back(ends_at_call ? cpu_wait_before_ns : times.cpu_wait_ns);
  gpu_frame_ns_.push_back(times.gpu_frame_ns);
  gpu_busy_ns_.push_back(times.gpu_busy_ns);
  shown_.push_back(times.shown);
}

void PresentStream::end_run() {
  if (present_) close_present(absent);
  const std::int64_t left_ns = frame_.times.interval_ns;
  if (frame_.times.presents_a_frame > 1) {
    // A burst that lacks only quick presents is a whole frame.
    if (interval_ns_.empty() || 5 * left_ns > 4 * interval_ns_.back()) close_frame();
  } else if (left_ns > 0 && interval_ns_.size() > 1 &&
             std::exchange(first_frame_is_alone_, false)) {
    // The file cut a frame at each end. Joined, they are one frame and not two false short ones.
    std::int64_t& first_ns = interval_ns_.front();
    first_ns = std::min(first_ns + left_ns, std::max(first_ns, interval_ns_[1]));
  }
  frame_ = {};
  last_in_present_ns_ = last_cpu_wait_ns_ = absent;
  last_shown_ns_.reset();
}

void PresentStream::finish(Capture& capture) {
  end_run();
  Column intervals;
  for (const std::int64_t ns : std::exchange(interval_ns_, {})) intervals.push_back(ns);
  capture.columns.push_back({"interval_ns", std::move(intervals)});
  if (interval_end_ == IntervalEnd::present_call && !has_generated_presents_) {
    capture.columns.push_back({"present_interval_ns", capture.interval_ns()});
  }
  for (const auto& [name, values] :
       {std::pair("present_ns", &present_ns_), std::pair("cpu_busy_ns", &cpu_busy_ns_),
        std::pair("cpu_wait_ns", &cpu_wait_ns_), std::pair("displayed", &shown_)}) {
    if (has_values(*values)) capture.columns.push_back({name, std::move(*values)});
  }
  if (has_values(gpu_frame_ns_)) capture.gpu_frame_ns = std::move(gpu_frame_ns_);
  if (has_values(gpu_busy_ns_)) capture.gpu_busy_ns = std::move(gpu_busy_ns_);
  // A log with gaps, as from runs that were recorded differently, would give wrong rates.
  if (logs_display_) capture.display = std::move(display_);
  if (synced_ > 0 && unsynced_ == 0) capture.notes["present_mode"] = "fifo";
  if (unsynced_ > 0 && synced_ == 0) capture.notes["present_mode"] = "immediate";
  note_rejected_rows(capture, rejected_);
  if (has_generated_presents_ && !has_rendered_presents_) {
    capture.empty_because =
        "no row's FrameType is Application, so all count as generated. Remove that column to read "
        "them as rendered frames";
  }
}

}  // namespace frameledger::analysis
