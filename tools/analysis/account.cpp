#include "analysis/account.hpp"

#include <algorithm>
#include <cmath>
#include <frameledger/row.hpp>

#include "analysis/cadence.hpp"
#include "analysis/capture.hpp"
#include "analysis/statistics.hpp"
#include "analysis/threads.hpp"

namespace frameledger::analysis {
namespace {

/// Thread samples and frames do not end together, so less idle time than this is their error.
constexpr double least_idle_share = 0.05;
/// Fewer frames with no timed call are frames in which the program drew nothing.
constexpr std::size_t least_untimed_frames = 30;

double as_double(std::int64_t value) { return static_cast<double>(value); }

RowSet untimed_rows(const Capture& capture) {
  if (capture.note("warning").find(no_calls_warning) != std::string_view::npos) {
    return {{0, capture.frames()}};
  }
  std::vector<const Column*> calls = {capture.column("present_calls")};
  for (const char* name : {"submit", "present", "wait", "outside_wait", "other_submit",
                           "other_present", "other_wait"}) {
    calls.push_back(capture.times(name));
  }
  RowSet untimed = rows_where({0, capture.frames()}, [&calls](std::size_t row) {
    return std::all_of(calls.begin(), calls.end(),
                       [row](const Column* values) { return cell_or_zero(values, row) == 0; });
  });
  // Whether any call was hooked at all is for the recorder's warning to say.
  std::erase_if(untimed, [&capture](Rows rows) {
    return rows.size() < least_untimed_frames || rows.size() == capture.frames();
  });
  return untimed;
}

/// Starts from what the rows say, and then moves out of the work what other evidence shows to be
/// something else. It weighs that evidence a window at a time.
class Accountant {
 public:
  explicit Accountant(const Capture& capture)
      : capture_(capture),
        intervals_(capture.interval_ns()),
        thread_cpu_(capture.times("thread_cpu")),
        threads_(capture) {}

  Account run() {
    start_from_rows();
    account_.untimed = untimed_rows(capture_);
    find_unproven();
    RowSet windows = capture_.windows();
    if (const Rows last = windows.back(); windows.size() > 1 && sum(&intervals_, last) < 2e9) {
      windows.pop_back();
      windows.back().last = last.last;
    }
    for (const Rows rows : windows) {
      pass_on_thread_waits(rows);
      ThreadUses uses = threads_.over({&rows, 1});
      if (!uses.own) uses.own = use_by_rows(rows);
      uses.own ? use_cpu_time(rows, uses) : use_patterns(rows);
    }
    for (Column* column : {&account_.unproven_ns, &account_.thread_wait_ns, &account_.sleep_ns}) {
      if (is_all_zero(*column)) *column = Column();
    }
    return std::move(account_);
  }

 private:
  static double sum(const Column* values, Rows rows) {
    return mean_of(values, {&rows, 1}).value_or(0) * static_cast<double>(rows.size());
  }
  double sum(std::string_view name, Rows rows) const { return sum(capture_.times(name), rows); }

  void start_from_rows() {
    const Column& present = *capture_.times("present");
    const Column& wait = *capture_.times("wait");
    const Column* const outside_wait = capture_.times("outside_wait");
    const Column* const sleep = capture_.times("sleep");
    const Column* const thread_wait = capture_.times("thread_wait");
    account_.work_ns.reserve(capture_.frames());
    account_.wait_ns.reserve(capture_.frames());
    for (std::size_t row = 0; row < capture_.frames(); ++row) {
      const std::int64_t waited =
          std::min(intervals_[row], present[row] + wait[row] + cell_or_zero(outside_wait, row));
      const std::int64_t slept = std::min(intervals_[row] - waited, cell_or_zero(sleep, row));
      account_.wait_ns.push_back(waited);
      const std::int64_t joined =
          std::min(intervals_[row] - waited - slept, cell_or_zero(thread_wait, row));
      account_.work_ns.push_back(intervals_[row] - waited - slept - joined);
      if (thread_wait != nullptr) account_.thread_wait_ns.push_back(joined);
      if (sleep != nullptr) account_.sleep_ns.push_back(slept);
    }
    account_.idle.resize(capture_.frames());
  }

  /// Time between callbacks may be sleep, unless a scope or call covers it, or the host marks its
  /// sleep. Time between polls, or in frames with no timed call, may be a wait.
  void find_unproven() {
    Column& unproven = account_.unproven_ns;
    unproven.resize(capture_.frames());
    for (const TimeColumn& detail : capture_.details()) {
      const std::string_view name = detail.name;
      if (!name.starts_with("scope_") && name != "pipeline" && name != "allocate") continue;
      std::transform(unproven.begin(), unproven.end(), detail.values->begin(), unproven.begin(),
                     [](std::int64_t a, std::int64_t b) { return std::max(a, b); });
    }
    for (const Span& span : capture_.scopes.spans) {
      if (capture_.scopes.zone_of(span).depth != 0) continue;
      unproven[span.row] = std::max(unproven[span.row], account_.work_ns[span.row] - span.own_ns);
    }
    const bool marks_sleep = !is_all_zero(account_.sleep_ns);
    const Column& outside = *capture_.times("outside");
    const Column* const outside_wait = capture_.times("outside_wait");
    const Column* const between_polls = capture_.times("between_polls");
    for (std::size_t row = 0; row < unproven.size(); ++row) {
      const std::int64_t work = account_.work_ns[row];
      const std::int64_t longest_named = unproven[row];
      const std::int64_t unmarked =
          marks_sleep
              ? 0
              : std::min(outside[row] - cell_or_zero(outside_wait, row), work - longest_named);
      unproven[row] =
          std::min(work, std::max({unmarked, cell_or_zero(between_polls, row), std::int64_t{0}}));
    }
    for (const Rows rows : account_.untimed) {
      std::copy_n(&account_.work_ns[rows.first], rows.size(), &unproven[rows.first]);
    }
  }

  /// A wait for a thread that is itself waiting for the GPU or the display is a wait for those.
  void pass_on_thread_waits(Rows rows) {
    const double waited_ns = sum(&account_.thread_wait_ns, rows);
    if (waited_ns <= 0 || sum("other_wait", rows) + sum("other_present", rows) < 0.5 * waited_ns) {
      return;
    }
    for (std::size_t row = rows.first; row < rows.last; ++row) {
      account_.wait_ns[row] += std::exchange(account_.thread_wait_ns[row], 0);
    }
  }

  /// From the CPU time of each row, if nearly all of the time has one.
  std::optional<ThreadUse> use_by_rows(Rows rows) const {
    if (thread_cpu_ == nullptr) return std::nullopt;
    const RowSet known =
        rows_where(rows, [this](std::size_t row) { return (*thread_cpu_)[row] != absent; });
    double known_ns = 0;
    for (const Rows stretch : known) known_ns += sum(&intervals_, stretch);
    if (known_ns <= 0.9 * sum(&intervals_, rows)) return std::nullopt;
    return ThreadUse{.running = totals(*thread_cpu_, rows).sum / known_ns};
  }

  void move_from_work(std::size_t row, std::int64_t ns, Idle reason) {
    Column& to = reason == Idle::in_graphics                                ? account_.wait_ns
                 : reason == Idle::seen_asleep || reason == Idle::even_rate ? account_.sleep_ns
                                                                            : account_.unknown_ns;
    to.resize(capture_.frames());
    ns = std::clamp<std::int64_t>(ns, 0, account_.work_ns[row]);
    to[row] += ns;
    account_.work_ns[row] -= ns;
    account_.unproven_ns[row] = std::min(account_.unproven_ns[row], account_.work_ns[row]);
    account_.idle[row] = reason;
  }

  /// With the thread's CPU time, work is the time in which it ran or was ready to.
  void use_cpu_time(Rows rows, const ThreadUses& uses) {
    const double work_ns = sum(&account_.work_ns, rows);
    const double idle_ns = work_ns - uses.own->awake() * sum(&intervals_, rows);
    const Column* const between_polls = capture_.times("between_polls");
    for (std::size_t row = rows.first; row < rows.last; ++row) {
      // A thread that runs between its polls may still only be spinning.
      account_.unproven_ns[row] = std::min(account_.work_ns[row], cell_or_zero(between_polls, row));
    }
    if (idle_ns <= least_idle_share * work_ns) return;
    share_out(rows, *uses.own, why_idle(rows, uses, idle_ns));
  }

  Idle why_idle(Rows rows, const ThreadUses& uses, double idle_ns) const {
    const auto explains = [idle_ns](double ns) { return ns >= 0.5 * idle_ns; };
    if (explains(sum("between_polls", rows))) return Idle::in_graphics;
    if (explains(uses.own->seen_asleep * sum(&intervals_, rows))) return Idle::seen_asleep;
    // Some drivers block in a submit. Some programs leave their waiting to another thread.
    if (explains(sum("submit", rows)) ||
        explains(sum("other_wait", rows) + sum("other_present", rows))) {
      return Idle::in_graphics;
    }
    const std::optional<Cadence> cadence = cadence_of(intervals_, {&rows, 1});
    if (cadence && is_common_frame_rate(1e9 / cadence->interval_ns)) return Idle::even_rate;
    const bool may_wait_for_worker = !uses.others.empty() && uses.others[0].awake() >= saturated;
    return !may_wait_for_worker && keeps_to_timer(intervals_, {&rows, 1}) ? Idle::even_rate
                                                                          : Idle::unexplained;
  }

  /// Some rows that one sample of the thread's CPU time covers.
  struct Sampled {
    Rows rows;
    double awake_ns = 0;
    double usual_ns = 0;   ///< Of the rows' supposed work: up to what an ordinary frame has,
    double excess_ns = 0;  ///< and beyond that, in long frames.
  };

  /// A sample gives the work of many frames together. Ordinary frames share it in proportion, and a
  /// long frame gets what its sample has over the others. A row with its own CPU time needs only
  /// its share of the time spent waiting for a core.
  void share_out(Rows window, const ThreadUse& own, Idle reason) {
    const double mean_awake = own.awake();
    const Column& work = account_.work_ns;
    const auto median_of = [window](const Column& values) {
      return median(Column(&values[window.first], &values[window.first] + window.size()));
    };
    const std::int64_t long_interval = 2 * median_of(intervals_);
    const std::int64_t usual_work = median_of(work);
    const auto excess_of = [&](std::size_t row) {
      return intervals_[row] > long_interval ? std::max(0.0, as_double(work[row] - usual_work)) : 0;
    };

    std::vector<Sampled> parts;
    std::vector<double> usual_shares;
    const auto add_part = [&](std::size_t last, double awake) {
      const Rows rows{parts.empty() ? window.first : parts.back().rows.last, last};
      if (rows.last <= rows.first) return;
      Sampled& part = parts.emplace_back(Sampled{rows, awake * sum(&intervals_, rows)});
      for (std::size_t row = rows.first; row < rows.last; ++row) part.excess_ns += excess_of(row);
      part.usual_ns = sum(&work, rows) - part.excess_ns;
      if (part.excess_ns < 0.05 * part.usual_ns)
        usual_shares.push_back(part.awake_ns / part.usual_ns);
    };
    threads_.for_each_sample(window, [&](const ThreadSample& sample, Rows shared) {
      if (!sample.presenting) return;
      add_part(shared.first, mean_awake);
      add_part(shared.last, as_double(sample.cpu_ns + std::max<std::int64_t>(0, sample.queued_ns)) /
                                as_double(sample.wall_ns));
    });
    add_part(window.last, mean_awake);

    for (const Sampled& part : parts) {
      const double usual_share = usual_shares.empty()
                                     ? share(part.awake_ns, part.usual_ns + part.excess_ns)
                                     : median(usual_shares);
      const double excess_work =
          std::clamp(part.awake_ns - usual_share * part.usual_ns, 0.0, part.excess_ns);
      for (std::size_t row = part.rows.first; row < part.rows.last; ++row) {
        if (thread_cpu_ != nullptr && (*thread_cpu_)[row] != absent) {
          const double awake =
              as_double((*thread_cpu_)[row]) * std::max(1.0, share(mean_awake, own.running));
          move_from_work(row, work[row] - std::llround(std::min(awake, as_double(work[row]))),
                         reason);
          continue;
        }
        const double excess = excess_of(row);
        const double worked = (as_double(work[row]) - excess) *
                                  std::min(1.0, share(part.awake_ns - excess_work, part.usual_ns)) +
                              excess * share(excess_work, part.excess_ns);
        move_from_work(row, work[row] - std::llround(worked), reason);
      }
    }
  }

  /// Without the thread's CPU time, only the shape of the frames is evidence.
  void use_patterns(Rows rows) {
    if (holds_limiter(rows)) {
      for (std::size_t row = rows.first; row < rows.last; ++row) {
        move_from_work(row, std::exchange(account_.unproven_ns[row], 0), Idle::limiter);
      }
    } else if (blocks_in_submit(rows)) {
      const Column& submit = *capture_.times("submit");
      for (std::size_t row = rows.first; row < rows.last; ++row) {
        move_from_work(row, submit[row], Idle::in_graphics);
      }
    }
  }

  /// A limiter before the callback makes up for the one before. If the time between callbacks were
  /// work, from one start to the next would vary at least as much as the callbacks do.
  bool holds_limiter(Rows rows) const {
    if (rows.size() < 30 || sum(&account_.unproven_ns, rows) < 0.1 * sum(&intervals_, rows)) {
      return false;
    }
    const Column& outside = *capture_.times("outside");
    const auto callback = [&](std::size_t row) { return intervals_[row] - outside[row]; };
    double callback_changes = 0;
    double period_changes = 0;
    for (std::size_t row = rows.first + 1; row + 1 < rows.last; ++row) {
      const std::int64_t change = callback(row) - callback(row - 1);
      callback_changes += as_double(std::abs(change));
      period_changes += as_double(std::abs(change + outside[row + 1] - outside[row]));
    }
    return period_changes < 0.4 * callback_changes;
  }

  /// Long submits are a wait where there is something to wait for: a GPU that is full, or a display
  /// that the frames keep step with.
  bool blocks_in_submit(Rows rows) const {
    const double total_ns = sum(&intervals_, rows);
    if (total_ns <= 0 || sum("submit", rows) < 0.5 * total_ns) return false;
    const double gpu_ns = mean_of(&capture_.typical_gpu_busy_ns(), {&rows, 1}).value_or(0);
    if (gpu_ns * static_cast<double>(rows.size()) >= saturated * total_ns) return true;
    const std::optional<Cadence> cadence = cadence_of(intervals_, {&rows, 1});
    if (!cadence || !capture_.may_wait_for_display()) return false;
    const double hz = 1e9 / cadence->interval_ns;
    const double refreshes = capture_.declared_refresh_hz().value_or(60) / hz;
    return std::abs(refreshes / std::max(1.0, std::round(refreshes)) - 1) <= 0.005 ||
           (capture_.is_fifo() && common_refresh_hz(hz));
  }

  const Capture& capture_;
  const Column& intervals_;
  const Column* thread_cpu_;
  ThreadLog threads_;
  Account account_;
};

}  // namespace

Column Account::known_work_ns() const {
  Column known = work_ns;
  for (std::size_t row = 0; row < unproven_ns.size(); ++row) known[row] -= unproven_ns[row];
  return known;
}

bool Account::is_much_unproven() const {
  return !unproven_ns.empty() && totals(unproven_ns).sum >= 0.1 * totals(work_ns).sum;
}

Account account_for(const Capture& capture) {
  return capture.format == Format::frameledger ? Accountant(capture).run() : Account();
}

}  // namespace frameledger::analysis
