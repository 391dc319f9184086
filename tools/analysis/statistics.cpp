#include "analysis/statistics.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <frameledger/live.hpp>
#include <limits>

namespace frameledger::analysis {
namespace {

/// The `rank`th smallest, from 1, of the `count` values from `low` to `low + width`.
struct Search {
  std::uint64_t low = 0;
  std::uint64_t width = 0;
  std::size_t count = 0;
  std::size_t rank = 0;

  bool holds(std::int64_t value) const { return static_cast<std::uint64_t>(value) - low <= width; }
  bool misses(const Column::Digest& block) const {
    return block.most < static_cast<std::int64_t>(low) ||
           block.least > static_cast<std::int64_t>(low + width);
  }
};

/// How the values in the range of a search are spread over it.
class Histogram {
 public:
  Histogram(const Column& values, const Search search) {
    const auto bits = static_cast<unsigned>(std::bit_width(search.width));
    const unsigned shift = shift_ = bits > bucket_bits ? bits - bucket_bits : 0;
    const auto count = [this, search, shift](std::int64_t value) {
      if (search.holds(value)) ++counts_[(static_cast<std::uint64_t>(value) - search.low) >> shift];
    };
    values.for_each(0, values.size(), count,
                    [search](const Column::Digest& block) { return search.misses(block); });
  }

  /// Of a search over that range, keeps the bucket that holds its rank.
  void narrow(Search& search) const {
    std::uint64_t bucket = 0;
    while (search.rank > counts_[bucket]) search.rank -= counts_[bucket++];
    search.count = counts_[bucket];
    search.low += bucket << shift_;
    search.width = std::min(search.width - (bucket << shift_), (std::uint64_t{1} << shift_) - 1);
  }

 private:
  static constexpr unsigned bucket_bits = 11;
  std::array<std::uint32_t, std::size_t{1} << bucket_bits> counts_{};
  unsigned shift_ = 0;
};

constexpr std::size_t few_values = 256;

/// `values_at` for a short series, of which a capture may have tens of thousands.
template <std::size_t Count>
std::array<std::int64_t, Count> values_among_few(const Column& values, const Totals& all,
                                                 const std::size_t (&ranks)[Count]) {
  std::int64_t copy[few_values];
  std::int64_t* end = copy;
  values.for_each([&](std::int64_t value) {
    if (value >= all.min) *end++ = value;
  });
  std::array<std::int64_t, Count> found{};
  for (std::size_t i = 0; i < Count; ++i) {
    found[i] = all.max;
    if (ranks[i] == all.samples) continue;
    std::nth_element(copy, copy + ranks[i] - 1, end);
    found[i] = copy[ranks[i] - 1];
  }
  return found;
}

/// The values of these ranks, from 1, among those that `all` counted. Each search is narrowed until
/// so few values are left that they can be copied. Searches share the first pass and the last.
template <std::size_t Count>
std::array<std::int64_t, Count> values_at(const Column& values, const Totals& all,
                                          const std::size_t (&ranks)[Count]) {
  if (values.size() <= few_values) return values_among_few(values, all, ranks);
  const Search whole{static_cast<std::uint64_t>(all.min),
                     static_cast<std::uint64_t>(all.max - all.min), all.samples};
  const auto is_wide = [few = std::max(few_values, all.samples / 64)](const Search& search) {
    return search.width > 0 && search.count > few;
  };
  std::optional<Histogram> first;
  if (is_wide(whole)) first.emplace(values, whole);
  std::array<Search, Count> searches;
  std::array<std::vector<std::int64_t>, Count> left;
  for (std::size_t i = 0; i < Count; ++i) {
    Search& search = searches[i] = whole;
    search.rank = ranks[i];
    if (first) first->narrow(search);
    while (is_wide(search)) Histogram(values, search).narrow(search);
    if (search.width > 0) left[i].reserve(search.count);
  }
  const auto copy = [&left, searches](std::int64_t value) {
    for (std::size_t i = 0; i < Count; ++i) {
      if (searches[i].holds(value) && searches[i].width > 0) [[unlikely]]
        left[i].push_back(value);
    }
  };
  values.for_each(0, values.size(), copy, [&searches](const Column::Digest& block) {
    return std::all_of(searches.begin(), searches.end(), [&block](const Search& search) {
      return search.width == 0 || search.misses(block);
    });
  });
  std::array<std::int64_t, Count> found{};
  for (std::size_t i = 0; i < Count; ++i) {
    found[i] = static_cast<std::int64_t>(searches[i].low);
    if (left[i].empty()) continue;
    const auto place = left[i].begin() + static_cast<std::ptrdiff_t>(searches[i].rank - 1);
    std::nth_element(left[i].begin(), place, left[i].end());
    found[i] = *place;
  }
  return found;
}

}  // namespace

std::size_t rank_of(std::uint32_t percent, std::size_t samples) {
  return nearest_rank(samples, 10 * percent) + 1;
}

Totals totals(const Column& values, Rows rows, std::int64_t least) {
  // Integer sums are quicker than floating ones. Two halves cannot overflow.
  std::uint64_t low_sum = 0;
  std::uint64_t high_sum = 0;
  Totals all{.min = std::numeric_limits<std::int64_t>::max()};
  const auto add = [&](std::int64_t value) {
    if (value < least) return;
    ++all.samples;
    low_sum += static_cast<std::uint64_t>(value) & 0xffff'ffffU;
    high_sum += static_cast<std::uint64_t>(value) >> 32U;
    all.min = std::min(all.min, value);
    all.max = std::max(all.max, value);
  };
  values.for_each(rows.first, rows.last, add, [&](const Column::Digest& block) {
    if (block.least < least) return block.most < least;
    all = {all.samples + Column::block_rows, all.sum + block.sum, std::min(all.min, block.least),
           std::max(all.max, block.most)};
    return true;
  });
  if (all.samples == 0) return {};
  return {all.samples,
          all.sum + static_cast<double>(high_sum) * 0x1p32 + static_cast<double>(low_sum), all.min,
          all.max};
}

std::array<std::int64_t, 2> order_statistics(const Column& values, const Totals& all,
                                             std::size_t first_rank, std::size_t second_rank) {
  return values_at(values, all, {first_rank, second_rank});
}

std::int64_t percentile(const Column& values, const Totals& all, std::uint32_t percent) {
  return values_at(values, all, {rank_of(percent, all.samples)})[0];
}

double mean_of_largest(const Column& values, const Totals& all, std::size_t count) {
  const std::int64_t smallest = values_at(values, all, {all.samples - count + 1})[0];
  double excess = 0;
  values.for_each([&](std::int64_t value) {
    if (value > smallest) excess += static_cast<double>(value - smallest);
  });
  return static_cast<double>(smallest) + excess / static_cast<double>(count);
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
  values.for_each([&](std::int64_t value) {
    if (value < least) return;
    if (previous != absent) {
      sum += static_cast<double>(std::abs(value - previous));
      ++steps;
    }
    previous = value;
  });
  if (steps == 0) return std::nullopt;
  return sum / static_cast<double>(steps);
}

double median(std::span<double> values) {
  const auto middle = values.begin() + static_cast<std::ptrdiff_t>(rank_of(50, values.size()) - 1);
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

std::optional<Statistics> describe(const Column& values, std::int64_t least) {
  const Totals all = totals(values, {0, values.size()}, least);
  if (all.samples == 0) return std::nullopt;
  const auto [p50, p99] =
      order_statistics(values, all, rank_of(50, all.samples), rank_of(99, all.samples));
  return Statistics{all.samples, all.mean(), p50, p99, all.max};
}

double Moments::variance() const {
  return std::max(0.0, share(squares_ - share(sum_ * sum_, count_), count_ - 1));
}

}  // namespace frameledger::analysis
