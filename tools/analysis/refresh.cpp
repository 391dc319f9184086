#include "analysis/refresh.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "analysis/statistics.hpp"

namespace frameledger::analysis {
namespace {

/// A display can be holding back only frames with this share of their time to spare.
constexpr double least_spare_share = 0.1;

/// Frames with time to spare that keep to one rate.
struct Steady {
  RowSet rows;
  Load load;
  double interval_ns = 0;
  double hz() const { return 1e9 / interval_ns * presents(); }
  double presents() const { return std::max(1.0, std::round(load.presents.value_or(1))); }
};

bool has_time_to_spare(const Capture& capture, std::size_t row) {
  const Account& account = capture.account;
  const std::int64_t busy_ns = cell_or_zero(&account.work_ns, row) +
                               cell_or_zero(&account.thread_wait_ns, row) -
                               cell_or_zero(&account.unproven_ns, row);
  return static_cast<double>(busy_ns) <=
         (1 - least_spare_share) * static_cast<double>(capture.interval_ns()[row]);
}

/// Frames that were picked by their length give the rate only as well as single frames keep it.
/// Unbroken runs in which no refresh was missed give it to within the jitter of their ends.
double exact_interval_ns(const Capture& capture, double near_ns) {
  constexpr std::size_t least_frames = 60;
  const Column& intervals = capture.interval_ns();
  double all_ns = 0;
  std::size_t all_frames = 0;
  double run_ns = 0;
  std::size_t frames = 0;
  for (std::size_t row = 0; row < intervals.size(); ++row) {
    const auto ns = static_cast<double>(intervals[row]);
    run_ns += ns;
    if (++frames < least_frames || std::abs(ns - near_ns) > 0.25 * near_ns ||
        !has_time_to_spare(capture, row)) {
      continue;
    }
    if (std::abs(run_ns - static_cast<double>(frames) * near_ns) < 0.4 * near_ns) {
      all_ns += run_ns;
      all_frames += frames;
    }
    run_ns = 0;
    frames = 0;
  }
  return all_frames >= 3 * least_frames ? all_ns / static_cast<double>(all_frames) : near_ns;
}

/// The shortest steady intervals first: frames that miss a refresh take twice as long.
std::vector<Steady> steady_frames(const LoadMeter& meter) {
  const Capture& capture = meter.capture();
  const Column& intervals = capture.interval_ns();
  Column sample;
  const std::size_t step = 1 + capture.frames() / 4001;
  for (std::size_t row = 0; row < capture.frames(); row += step) {
    if (has_time_to_spare(capture, row)) sample.push_back(intervals[row]);
  }
  const std::size_t least_frames = std::min<std::size_t>(20, capture.frames() / 2);
  std::vector<Steady> found;
  const auto add = [&](RowSet rows) {
    std::size_t frames = 0;
    for (const Rows stretch : rows) frames += stretch.size();
    if (frames < least_frames || !cadence_of(intervals, rows)) return;
    Load load = meter.measure(rows);
    if (load.presents.value_or(1) <= 0) return;
    const double interval_ns = exact_interval_ns(capture, load.cadence->interval_ns);
    found.push_back({std::move(rows), std::move(load), interval_ns});
  };
  const auto near = [](double centre) {
    return [centre](std::int64_t ns) {
      return std::abs(static_cast<double>(ns) - centre) <= interval_tolerance * centre;
    };
  };
  double last_centre = 0;
  for (const std::uint32_t percent : {15U, 50U}) {
    if (sample.empty()) break;
    Column cluster;
    const std::int64_t guess = value_of_rank(sample, rank_of(percent, sample.size()));
    std::copy_if(sample.begin(), sample.end(), std::back_inserter(cluster),
                 near(static_cast<double>(guess)));
    const auto centre = static_cast<double>(median(cluster));
    const auto size = std::size_t(std::count_if(sample.begin(), sample.end(), near(centre)));
    if (5 * size < sample.size()) continue;
    if (std::abs(centre - std::exchange(last_centre, centre)) <= 0.02 * centre) continue;
    RowSet rows = rows_where({0, capture.frames()}, [&](std::size_t row) {
      return near(centre)(intervals[row]) && has_time_to_spare(capture, row);
    });
    // Frames that are long and short in turn have no rate of either length.
    std::erase_if(rows, [](Rows stretch) { return stretch.size() < 3; });
    add(std::move(rows));
  }
  // Presents may return unevenly, and still keep to the rate over a few frames.
  add({{0, capture.frames()}});
  return found;
}

bool gpu_has_time(const Load& load) {
  return load.gpu_busy_ns && *load.gpu_busy_ns < saturated * load.interval_ns;
}

/// The rate that frames with no stated one are held to, if chance does not explain it as well.
std::optional<Refresh> rate_shown_by(const Steady& steady, const Capture& capture) {
  const Load& load = steady.load;
  const double hz = steady.hz();
  const std::optional<double> common = common_refresh_hz(hz);
  if (!load.work_ns) {
    const bool gpu_is_full = !load.gpu_busy_ns || *load.gpu_busy_ns >= 0.97 * load.interval_ns;
    if (!capture.is_fifo() || gpu_is_full) return std::nullopt;
  }
  if (common == 60) return Refresh{60, Refresh::Source::frames, hz};
  if (std::abs(hz / 30 - 1) <= 0.005) return Refresh{60, Refresh::Source::frames, 2 * hz, false};

  const bool on_grid = keeps_to_grid(capture.interval_ns(), steady.rows);
  const bool waits_just_for_gpu =
      load.gpu_busy_ns && std::abs(*load.gpu_busy_ns - load.wait_ns) <= 0.1 * load.wait_ns;
  if (common && (on_grid || std::abs(hz / *common - 1) <= 0.002)) {
    const bool has_time = load.gpu_busy_ns ? gpu_has_time(load) && !waits_just_for_gpu
                                           : load.present_ns >= 0.5 * load.wait_ns;
    if (!capture.is_fifo() && (!has_time || !load.gpu_busy_ns)) return std::nullopt;
    return Refresh{*common, Refresh::Source::frames, hz, has_time || !load.work_ns};
  }
  // Any other rate needs waits that nothing but a display explains.
  const bool waits_for_nothing_else =
      gpu_has_time(load) && *load.gpu_busy_ns < 0.6 * load.wait_ns &&
      load.wait_ns >= 0.5 * (load.interval_ns - load.work_ns.value_or(0));
  if (!capture.is_fifo() || !on_grid || !load.cadence->is_even || !waits_for_nothing_else ||
      hz < 23 || hz > 500) {
    return std::nullopt;
  }
  return Refresh{std::round(10 * hz) / 10, Refresh::Source::frames, hz};
}

LatePresents late_presents(const Column& gaps, double refresh_hz) {
  LatePresents late;
  for (const std::int64_t gap_ns : gaps) {
    const double billionths = static_cast<double>(gap_ns) * refresh_hz;  // Of a refresh: exact.
    if (billionths <= 1.2e9) continue;
    ++late.over_1_2_refreshes;
    late.over_1_5_refreshes += billionths > 1.5e9 ? 1 : 0;
    late.extra_refreshes += std::round(billionths / 1e9) - 1;
  }
  return late;
}

}  // namespace

std::string_view name_of(Refresh::Source source) {
  return std::array{"given", "declared", "frames"}[static_cast<std::size_t>(source)];
}

std::optional<Refresh> find_refresh(const LoadMeter& meter, std::optional<double> given_hz) {
  const Capture& capture = meter.capture();
  std::optional<Refresh> stated;
  if (const std::optional<double> hz = given_hz ? given_hz : capture.declared_refresh_hz()) {
    stated = {*hz, given_hz ? Refresh::Source::given : Refresh::Source::declared, *hz};
  }
  if (capture.sampled || !capture.may_wait_for_display()) return stated;
  for (const Steady& steady : steady_frames(meter)) {
    const Load& load = steady.load;
    // A program that sleeps has a rate of its own, which says nothing of the display's.
    const double own_sleep_ns =
        load.idle == Idle::seen_asleep ? load.sleep_ns : load.marked_sleep_ns;
    const double idle_ns = capture.is_fifo() ? load.sleep_ns + load.unknown_ns - own_sleep_ns : 0;
    if (load.work_ns && load.wait_ns + idle_ns < std::max(own_sleep_ns, 0.03 * load.interval_ns)) {
      continue;
    }
    if (!stated) {
      if (const auto shown = rate_shown_by(steady, capture)) return shown;
    } else if (std::abs(steady.hz() / stated->hz - 1) <= 0.005 &&
               load.gpu_busy_ns < 0.97 * load.interval_ns) {
      stated->exact_hz = steady.hz();
      break;
    }
  }
  return stated;
}

std::optional<Presentation> presentation_of(const Capture& capture,
                                            const std::optional<Refresh>& refresh) {
  const Column* gaps = capture.times("present_interval");
  if (gaps == nullptr) return std::nullopt;
  Presentation presentation{late_presents(*gaps, 60)};
  const Column* calls = capture.column("present_calls");
  const double presents = calls != nullptr ? totals(*calls).sum : static_cast<double>(gaps->size());
  const double seconds = capture.elapsed_ns() / 1e9;
  if (presents > 0 && seconds > 0) presentation.measured_hz = presents / seconds;
  if (!refresh || !refresh->is_plain || (!refresh->is_stated() && !capture.is_fifo())) {
    return presentation;
  }
  presentation.refresh = refresh;
  presentation.at_refresh = late_presents(*gaps, refresh->hz);
  // A queue of images lets a few presents run ahead. Many more mean that FIFO did not hold.
  const double missed = std::round(seconds * refresh->exact_hz - presents);
  if (capture.is_fifo() && presents > 0 && missed >= -(4 + 0.005 * presents)) {
    presentation.missed_refreshes = std::max(0.0, missed);
  }
  return presentation;
}

}  // namespace frameledger::analysis
