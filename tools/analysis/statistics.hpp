// What describes a series of values. Nothing here knows what a frame is.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "analysis/column.hpp"

namespace frameledger::analysis {

constexpr double to_ms(double ns) { return ns / 1e6; }
constexpr double to_ms(std::int64_t ns) { return static_cast<double>(ns) / 1e6; }
/// A share of nothing is 0.
constexpr double share(double part, double whole) { return whole > 0 ? part / whole : 0; }

/// Count, sum and range of the values that are not absent.
struct Totals {
  std::size_t samples = 0;
  double sum = 0;
  std::int64_t min = 0;
  std::int64_t max = 0;
  double mean() const { return share(sum, static_cast<double>(samples)); }
};

/// Values below `least` are left out, as absent ones are.
Totals totals(const Column& values, Rows rows, std::int64_t least = 0);
inline Totals totals(const Column& values) { return totals(values, {0, values.size()}); }
/// Of times. Nothing if the column is missing, or has no value in these rows.
std::optional<double> mean_of(const Column* values, std::span<const Rows> rows);

/// A copy of the values that are at least `least`.
Column known_values(const Column& values, std::int64_t least = 0);
/// The nearest rank of a percentile, from 1.
std::size_t rank_of(std::uint32_t percent, std::size_t samples);

/// The value of this rank, from 1. It moves the smaller ones before that place, and the larger ones
/// behind it.
template <class Values>
auto value_of_rank(Values&& values, std::size_t rank) {
  const auto place = values.begin() + static_cast<std::ptrdiff_t>(rank - 1);
  std::nth_element(values.begin(), place, values.end());
  return *place;
}
/// By nearest rank. Reorders `values`, which must not be empty.
template <class Values>
auto median(Values&& values) {
  return value_of_rank(values, rank_of(50, values.size()));
}
/// The median distance of `values` from their median: a spread that outliers do not move.
double median_deviation(std::vector<double> values);

/// The mean of the `count` largest values. Reorders `values`.
double mean_of_largest(Column& values, std::size_t count);
/// The rows of the `count` largest values, largest first, and the earlier first among equals.
std::vector<std::size_t> rows_of_largest(const Column& values, std::size_t count);
/// The mean absolute difference between neighbours. Nothing for fewer than two values.
std::optional<double> mean_successive_difference(const Column& values, std::int64_t least = 0);

/// The `count` items that `size` rates highest, in their own order.
template <class Item, class Size>
std::vector<const Item*> largest(const std::vector<Item>& items, std::size_t count, Size size) {
  Column sizes;
  sizes.reserve(items.size());
  for (const Item& item : items) sizes.push_back(static_cast<std::int64_t>(size(item)));
  std::vector<std::size_t> places = rows_of_largest(sizes, count);
  std::sort(places.begin(), places.end());
  std::vector<const Item*> chosen;
  chosen.reserve(places.size());
  for (const std::size_t place : places) chosen.push_back(&items[place]);
  return chosen;
}

struct Statistics {
  std::size_t samples = 0;
  double mean = 0;
  std::int64_t p50 = 0;
  std::int64_t p99 = 0;
  std::int64_t max = 0;
};
/// Nothing if no value is at least `least`.
std::optional<Statistics> describe(const Column& values, std::int64_t least = 0);

/// Mean and variance of a running series.
class Moments {
 public:
  void add(double value) {
    if (count_ == 0) origin_ = value;  // Keeps the squares small, and so exact.
    count_ += 1;
    sum_ += value - origin_;
    squares_ += (value - origin_) * (value - origin_);
  }
  double count() const { return count_; }
  double mean() const { return origin_ + share(sum_, count_); }
  /// The sample variance, or 0 for fewer than two values.
  double variance() const;

 private:
  double origin_ = 0;
  double count_ = 0;
  double sum_ = 0;
  double squares_ = 0;
};

}  // namespace frameledger::analysis
