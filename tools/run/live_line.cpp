#include "run/live_line.hpp"

#include <fmt/format.h>

#include "analysis/summary.hpp"
#include "analysis/text.hpp"
#include "analysis/write/tables.hpp"

namespace frameledger::run {
namespace {

constexpr double window_seconds = 5;
constexpr std::uint64_t least_window_rows = 64;
constexpr std::uint64_t most_window_rows = 20'000;
constexpr double update_seconds = 1;
/// A hitch is judged by the frames on both sides of it.
constexpr std::size_t margin_rows = 8;

std::string clock_text(double seconds) {
  const auto whole = static_cast<long>(seconds);
  return whole < 3600 ? fmt::format("{}:{:02}", whole / 60, whole % 60)
                      : fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

}  // namespace

LiveLine::LiveLine(const layer::Report& stream) : frames_(partial_path(stream.path.text())) {}

void LiveLine::move_window(const layer::Report& stream) {
  if (stream.rows == checkpoints_.back().place.rows) return;
  since_frame_ = {};
  const double seconds = static_cast<double>(stream.elapsed_ns) / 1e9;
  checkpoints_.push_back({{stream.size_bytes, stream.rows}, seconds});
  // The first analysis starts at the top, where the notes are.
  while (since_analysis_ && checkpoints_.size() > 2) {
    const Checkpoint& next = checkpoints_[1];
    const std::uint64_t rows = stream.rows - next.place.rows;
    const bool is_enough = seconds - next.seconds >= window_seconds && rows >= least_window_rows;
    if (!is_enough && rows < most_window_rows) break;
    checkpoints_.pop_front();
  }
}

void LiveLine::analyse() {
  since_analysis_.emplace();
  const Checkpoint& first = checkpoints_.front();
  const std::optional<analysis::Capture> capture = frames_.read_since(first.place);
  if (!capture) return;
  const analysis::Summary summary = analysis::summarize(*capture);
  figures_ = fmt::format("{:.1f} fps  p99 {} ms  limit {}", summary.fps.value_or(0),
                         analysis::format_ms(double(summary.phases.front().statistics.p99)),
                         name_of(summary.verdict.limited_by));
  for (const analysis::Hitch& hitch : summary.hitches) {
    if (hitch.row < margin_rows || hitch.row + margin_rows > capture->frames()) continue;
    hitch_ = {first.seconds + capture->start_seconds(hitch.row),
              analysis::format_ms(double(hitch.interval_ns)),
              hitch.cause ? analysis::describe_cause(*hitch.cause) : std::string(hitch.phase)};
  }
}

std::string LiveLine::text(const layer::Report& stream) {
  move_window(stream);
  const std::string clock = clock_text(checkpoints_.back().seconds);
  if (since_frame_.seconds() > 2 * update_seconds) {
    return fmt::format("{}  no frame for {:.0f} s", clock, since_frame_.seconds());
  }
  if (stream.rows != 0 && (!since_analysis_ || since_analysis_->seconds() >= update_seconds)) {
    analyse();
  }
  if (figures_.empty()) return clock + "  recording";
  if (!hitch_) return fmt::format("{}  {}  no hitch yet", clock, figures_);
  return fmt::format("{}  {}  last hitch {} ms, {}, at {}", clock, figures_, hitch_->length,
                     hitch_->blame, clock_text(hitch_->seconds));
}

}  // namespace frameledger::run
