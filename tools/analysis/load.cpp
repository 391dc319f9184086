#include "analysis/load.hpp"

#include <algorithm>
#include <cmath>
#include <frameledger/row.hpp>
#include <map>
#include <utility>

#include "analysis/statistics.hpp"

namespace frameledger::analysis {
namespace {

/// Calls `visit(row)` for each of `rows` that is none of `hitches`.
template <class Visit>
void for_each_usual(Rows rows, std::span<const Hitch> hitches, Visit visit) {
  std::size_t row = rows.first;
  for (const Hitch& hitch : hitches) {
    for (; row < hitch.row; ++row) visit(row);
    ++row;
  }
  for (; row < rows.last; ++row) visit(row);
}

/// Passes overlap and are sampled, so the sum of their means is only a bound.
std::optional<double> gpu_passes_ns(const Capture& capture) {
  std::map<std::int64_t, double> by_queue;
  std::optional<double> longest;
  for (const Pass& pass : capture.passes) {
    if (pass.depth != 1 || pass.row.empty()) continue;
    by_queue[pass.queue] += totals(pass.duration_ns).mean() * pass.times_a_frame();
    longest = std::max(longest.value_or(0), by_queue[pass.queue]);
  }
  return longest;
}

}  // namespace

LoadMeter::LoadMeter(const Capture& capture, const std::vector<Hitch>& hitches)
    : capture_(capture),
      hitches_(hitches),
      details_(capture.details()),
      gpu_passes_ns_(gpu_passes_ns(capture)) {
  for (const ThreadSample& sample : capture.thread_samples) {
    samples_.push_back(&sample);
    longest_sample_ = std::max(longest_sample_, sample.frames);
  }
  std::sort(samples_.begin(), samples_.end(), [](const ThreadSample* a, const ThreadSample* b) {
    return a->first_frame < b->first_frame;
  });
}

/// Where more than one frame in twenty is a hitch, they are how the program runs.
std::span<const Hitch> LoadMeter::rare_hitches_in(Rows rows) const {
  const auto first_from = [this](std::size_t row) {
    return std::partition_point(hitches_.begin(), hitches_.end(),
                                [row](const Hitch& hitch) { return hitch.row < row; });
  };
  const std::span<const Hitch> inside(first_from(rows.first), first_from(rows.last));
  return 20 * inside.size() <= rows.size() ? inside : std::span<const Hitch>();
}

std::optional<double> LoadMeter::mean(const Column* values, Parts parts) {
  if (values == nullptr || values->empty()) return std::nullopt;
  Totals usual;
  for (auto part = parts.begin(); part != parts.end();) {
    // Long ranges are quicker to sum.
    Rows rows = part->rows;
    while (++part != parts.end() && part->rows.first == rows.last) rows.last = part->rows.last;
    const Totals all = totals(*values, rows);
    usual.sum += all.sum;
    usual.samples += all.samples;
  }
  for (const Part& part : parts) {
    for (const Hitch& hitch : part.left_out) {
      const std::int64_t value = (*values)[hitch.row];
      if (value == absent) continue;
      usual.sum -= static_cast<double>(value);
      usual.samples -= 1;
    }
  }
  return usual.samples > 0 ? std::optional(usual.mean()) : std::nullopt;
}

double LoadMeter::unmarked_ns(const Load& load, Parts parts) const {
  // A host that marks its sleep has said that the rest is work.
  if (!load.cpu_work_ns || load.sleep_ns > 0) return 0;
  const double outside = mean(capture_.times("outside"), parts).value_or(0) -
                         mean(capture_.times("outside_wait"), parts).value_or(0);
  double longest_named = 0;
  for (const TimeColumn& detail : details_) {
    if (detail.name.starts_with("scope_") || detail.name == "pipeline" ||
        detail.name == "allocate") {
      longest_named = std::max(longest_named, mean(detail.values, parts).value_or(0));
    }
  }
  return std::max(0.0, std::min(outside, *load.cpu_work_ns - longest_named));
}

std::optional<double> LoadMeter::locked_interval_ns(const Load& load, Parts parts) const {
  if (load.interval_ns <= 0 || capture_.sampled) return std::nullopt;
  // Twelves, so that patterns of two, three or four frames even out within a block.
  const auto quarter_second = static_cast<std::size_t>(250e6 / load.interval_ns);
  const std::size_t block =
      std::min(12 * (1 + quarter_second / 12), std::max<std::size_t>(2, load.frames / 8 * 2));
  std::vector<double> means;
  for (const Part& part : parts) {
    const Rows rows = part.rows;
    std::size_t count = 0;
    std::int64_t sum = 0;
    for_each_usual(rows, part.left_out, [&](std::size_t row) {
      sum += capture_.interval_ns()[row];
      if (++count < block) return;
      means.push_back(static_cast<double>(std::exchange(sum, 0)) / static_cast<double>(block));
      count = 0;
    });
  }
  if (means.size() < 2) return std::nullopt;
  const double middle = median(means);
  const auto near = std::count_if(means.begin(), means.end(), [middle](double mean) {
    return std::abs(mean - middle) <= 0.01 * middle;
  });
  const bool is_locked = middle > 0 && 5 * static_cast<std::size_t>(near) >= 3 * means.size();
  return is_locked ? std::optional(middle) : std::nullopt;
}

bool LoadMeter::outside_absorbs_changes(const Load& load, Parts parts) const {
  if (load.unmarked_ns < 0.1 * load.interval_ns || load.frames < 30) return false;
  // A limiter before the callback makes up for the one before. If the time between callbacks were
  // work, from one start to the next would vary at least as much as the callbacks do.
  const Column& outside = *capture_.times("outside");
  const Column& intervals = capture_.interval_ns();
  double callback_changes = 0;
  double period_changes = 0;
  for (const Part& part : parts) {
    const Rows rows = part.rows;
    std::int64_t last_callback = 0;
    std::int64_t last_period = 0;
    for (std::size_t row = rows.first; row + 1 < rows.last; ++row) {
      const std::int64_t callback = intervals[row] - outside[row];
      const std::int64_t period = callback + outside[row + 1];
      if (row > rows.first) {
        callback_changes += static_cast<double>(std::abs(callback - last_callback));
        period_changes += static_cast<double>(std::abs(period - last_period));
      }
      last_callback = callback;
      last_period = period;
    }
  }
  return period_changes < 0.4 * callback_changes;
}

void LoadMeter::add_thread_times(Load& load, Parts parts) const {
  struct Times {
    double wall_ns = 0;
    double cpu_ns = 0;
    std::optional<double> queued_ns;
    std::string_view name;
  };
  Times own;
  std::map<std::int64_t, Times> others;
  for (const Part& part : parts) {
    const Rows rows = part.rows;
    const auto first = static_cast<std::int64_t>(capture_.first_frame + rows.first);
    const auto last = static_cast<std::int64_t>(capture_.first_frame + rows.last);
    auto next = std::partition_point(samples_.begin(), samples_.end(), [&](const ThreadSample* s) {
      return s->first_frame + longest_sample_ <= first;
    });
    for (; next != samples_.end() && (*next)->first_frame < last; ++next) {
      const ThreadSample& sample = **next;
      const std::int64_t shared =
          std::min(last, sample.first_frame + sample.frames) - std::max(first, sample.first_frame);
      if (shared <= 0) continue;
      const double weight = static_cast<double>(shared) / static_cast<double>(sample.frames);
      Times& times = sample.presenting ? own : others[sample.tid];
      times.wall_ns += weight * static_cast<double>(sample.wall_ns);
      times.cpu_ns += weight * static_cast<double>(sample.cpu_ns);
      if (sample.queued_ns != absent) {
        times.queued_ns =
            times.queued_ns.value_or(0) + weight * static_cast<double>(sample.queued_ns);
      }
      times.name = sample.name;
    }
  }
  if (own.wall_ns <= 0) return;
  load.thread_cpu_ns = load.interval_ns * own.cpu_ns / own.wall_ns;
  if (own.queued_ns) load.thread_queued_ns = load.interval_ns * *own.queued_ns / own.wall_ns;
  for (const auto& entry : others) {
    // Only the busiest threads are sampled, so one that is missing from a sample was idle then.
    const Times& other = entry.second;
    const double busy_ns =
        load.interval_ns * (other.cpu_ns + other.queued_ns.value_or(0)) / own.wall_ns;
    if (busy_ns <= load.busiest_other_thread_ns) continue;
    load.busiest_other_thread_ns = busy_ns;
    load.busiest_other_thread = other.name;
  }
}

Load LoadMeter::measure(std::span<const Rows> stretches) const {
  Load load;
  std::vector<Part> parts;
  for (const Rows rows : stretches) {
    parts.push_back({rows, rare_hitches_in(rows)});
    load.frames += rows.size();
    load.hitches_left_out = load.hitches_left_out || !parts.back().left_out.empty();
  }
  const auto mean_or_zero = [&](std::string_view name) {
    return mean(capture_.times(name), parts).value_or(0);
  };
  load.interval_ns = mean_or_zero("interval");
  load.cpu_work_ns = mean(&capture_.cpu_work_ns, parts);
  load.gpu_busy_ns = mean(&capture_.gpu_busy_ns, parts);
  load.gpu_passes_ns = gpu_passes_ns_;
  load.submit_ns = mean_or_zero("submit");
  load.present_ns = mean_or_zero("present");
  load.wait_ns = mean_or_zero("wait") + mean_or_zero("outside_wait");
  load.sleep_ns = mean_or_zero("sleep");
  load.other_threads_blocked_ns = mean_or_zero("other_wait") + mean_or_zero("other_present");
  load.presents = mean(capture_.column("present_calls"), parts);
  load.unmarked_ns = unmarked_ns(load, parts);
  load.calls_untimed = capture_.note("warning").find(no_calls_warning) != std::string_view::npos;
  load.locked_interval_ns = locked_interval_ns(load, parts);
  load.outside_absorbs_changes = outside_absorbs_changes(load, parts);
  add_thread_times(load, parts);
  return load;
}

}  // namespace frameledger::analysis
