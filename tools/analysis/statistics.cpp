#include "analysis/statistics.hpp"

#include <cmath>
#include <frameledger/live.hpp>
#include <limits>
#include <numeric>

namespace frameledger::analysis {

Totals totals(const Column& values, Rows rows, std::int64_t least) {
  Totals all{.min = std::numeric_limits<std::int64_t>::max()};
  for (const std::int64_t value : std::span(values).subspan(rows.first, rows.size())) {
    if (value < least) continue;
    ++all.samples;
    all.sum += static_cast<double>(value);
    all.min = std::min(all.min, value);
    all.max = std::max(all.max, value);
  }
  return all.samples > 0 ? all : Totals();
}

std::optional<double> mean_of(const Column* values, std::span<const Rows> rows) {
  if (values == nullptr || values->empty()) return std::nullopt;
  // No time is so long that this many overflow, and whole numbers add up quickest.
  constexpr std::size_t block = 64;
  double sum = 0;
  std::uint64_t samples = 0;
  for (const Rows stretch : rows) {
    for (std::size_t first = stretch.first; first < stretch.last; first += block) {
      const std::size_t count = std::min(stretch.last - first, block);
      std::uint64_t block_sum = 0;
      std::uint64_t absences = 0;  // Each has taken 1 from the sum.
      for (const std::int64_t value : std::span(*values).subspan(first, count)) {
        block_sum += static_cast<std::uint64_t>(value);
        absences += static_cast<std::uint64_t>(value) >> 63U;
      }
      sum += static_cast<double>(block_sum + absences);
      samples += count - absences;
    }
  }
  return samples > 0 ? std::optional(sum / static_cast<double>(samples)) : std::nullopt;
}

Column known_values(const Column& values, std::int64_t least) {
  Column known = values;
  std::erase_if(known, [least](std::int64_t value) { return value < least; });
  return known;
}

std::size_t rank_of(std::uint32_t percent, std::size_t samples) {
  return nearest_rank(samples, 10 * percent) + 1;
}

double median_deviation(std::vector<double> values) {
  const double middle = median(values);
  for (double& value : values) value = std::abs(value - middle);
  return median(values);
}

double mean_of_largest(Column& values, std::size_t count) {
  value_of_rank(values, values.size() - count + 1);
  const auto top = std::span(values).last(count);
  return std::accumulate(top.begin(), top.end(), 0.0) / static_cast<double>(count);
}

std::vector<std::size_t> rows_of_largest(const Column& values, std::size_t count) {
  std::vector<std::size_t> rows;
  std::int64_t to_beat = absent;
  for (std::size_t row = 0; row < values.size(); ++row) {
    if (values[row] <= to_beat) continue;
    const auto place = std::find_if(rows.begin(), rows.end(),
                                    [&](std::size_t other) { return values[other] < values[row]; });
    rows.insert(place, row);
    if (rows.size() > count) rows.pop_back();
    if (rows.size() == count) to_beat = values[rows.back()];
  }
  return rows;
}

std::optional<double> mean_successive_difference(const Column& values, std::int64_t least) {
  std::int64_t previous = absent;
  double sum = 0;
  std::size_t steps = 0;
  for (const std::int64_t value : values) {
    if (value < least) continue;
    if (previous != absent) {
      sum += static_cast<double>(std::abs(value - previous));
      ++steps;
    }
    previous = value;
  }
  if (steps == 0) return std::nullopt;
  return sum / static_cast<double>(steps);
}

std::optional<Statistics> describe(const Column& values, std::int64_t least) {
  const Totals all = totals(values, {0, values.size()}, least);
  if (all.samples == 0) return std::nullopt;
  Statistics found{all.samples, all.mean(), all.max, all.max, all.max};
  if (all.min == all.max) return found;
  Column known = known_values(values, least);
  const std::size_t below_middle = rank_of(50, all.samples) - 1;
  found.p50 = median(known);
  found.p99 = value_of_rank(std::span(known).subspan(below_middle),
                            rank_of(99, all.samples) - below_middle);
  return found;
}

double Moments::variance() const {
  return std::max(0.0, share(squares_ - share(sum_ * sum_, count_), count_ - 1));
}

}  // namespace frameledger::analysis
