#include "analysis/range.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "analysis/derive.hpp"
#include "analysis/error.hpp"
#include "analysis/text.hpp"

namespace frameledger::analysis {
namespace {

/// As in `5`, `-5`, `+5` or `5s`.
std::optional<double> ns_in(std::string_view text) {
  if (text.ends_with('s')) text.remove_suffix(1);
  if (text.starts_with('+')) text.remove_prefix(1);
  const std::optional<double> seconds = to_decimal(text);
  if (!seconds || !std::isfinite(*seconds)) return std::nullopt;
  return std::round(*seconds * 1e9);
}

/// Places the ends of a range on the frames' axis.
class Places {
 public:
  explicit Places(const Capture& capture) : capture_(capture) {}

  double start_ns() const { return static_cast<double>(capture_.start_ns.front()); }
  double end_ns() const {
    return static_cast<double>(capture_.start_ns.back() + capture_.interval_ns().back());
  }

  double of(std::string_view text) const {
    if (const auto ns = ns_in(text)) return *ns + (text.starts_with('-') ? end_ns() : start_ns());
    if (const auto ns = mark(text)) return *ns;
    if (const std::size_t sign = text.find_last_of("+-"); sign != std::string_view::npos) {
      const std::optional<double> offset_ns = ns_in(text.substr(sign));
      const std::optional<double> ns = offset_ns ? mark(text.substr(0, sign)) : std::nullopt;
      if (ns) return *ns + *offset_ns;
    }
    throw UsageError(fmt::format("{}: {} is neither seconds nor one of its marks. {}.",
                                 capture_.path, quote_cell(text), list_marks()));
  }

 private:
  std::optional<double> mark(std::string_view label) const {
    for (const Mark& mark : capture_.marks) {
      if (mark.label() == label) return static_cast<double>(mark.at_ns);
    }
    const auto count = std::count_if(capture_.marks.begin(), capture_.marks.end(),
                                     [label](const Mark& mark) { return mark.name == label; });
    if (count == 0) return std::nullopt;
    throw UsageError(fmt::format("{0}: {1} marks are called {2}. Give one of {2}#1 to {2}#{1}.",
                                 capture_.path, count, printable(label)));
  }

  std::string list_marks() const {
    constexpr std::size_t most_listed = 12;
    if (capture_.marks.empty()) return "It has no marks";
    std::vector<std::string> labels;
    for (const Mark& mark : capture_.marks) {
      if (labels.size() < most_listed) labels.push_back(printable(mark.label()));
    }
    return fmt::format("Those are {}{}", fmt::join(labels, ", "),
                       capture_.marks.size() > most_listed ? ", and more" : "");
  }

  const Capture& capture_;
};

/// A frame that starts before the range and reaches into it is left out, but is not missing.
RangeCover cover_of(const Capture& capture, Rows rows, double from_ns, double to_ns) {
  const auto start_of = [&](std::size_t row) { return static_cast<double>(capture.start_ns[row]); };
  const auto end_of = [&](std::size_t row) {
    const bool stands_for_step = capture.sampled && row + 1 < capture.frames();
    return stands_for_step ? start_of(row + 1)
                           : start_of(row) + static_cast<double>(capture.interval_ns()[row]);
  };
  const double known_until_ns =
      rows.first > 0 ? std::max(from_ns, end_of(rows.first - 1)) : from_ns;
  return {to_ns - from_ns, std::max(0.0, start_of(rows.first) - known_until_ns) +
                               std::max(0.0, to_ns - end_of(rows.last - 1))};
}

}  // namespace

bool is_time(std::string_view text) { return ns_in(text).has_value(); }

void keep_range(Capture& capture, const Range& range, double skip_seconds) {
  if (range.from.empty() && range.to.empty() && skip_seconds <= 0) return;
  const Places places(capture);
  const double asked_from_ns = range.from.empty() ? places.start_ns() : places.of(range.from);
  const double from_ns = std::max(asked_from_ns, places.start_ns() + skip_seconds * 1e9);
  const double to_ns = range.to.empty() ? HUGE_VAL : places.of(range.to);
  const auto first_row_from = [&starts = capture.start_ns](double ns) {
    const auto is_later = [ns](std::int64_t start_ns) { return double(start_ns) >= ns; };
    return std::size_t(std::find_if(starts.begin(), starts.end(), is_later) - starts.begin());
  };
  const Rows rows{first_row_from(from_ns), first_row_from(to_ns)};
  if (rows.first >= rows.last) {
    const auto seconds = [&places](double ns) { return (ns - places.start_ns()) / 1e9; };
    throw UsageError(fmt::format(
        "{}: it lasts {:.3f} s, so the range from {:.3f} s to {} leaves no frames. Give a range "
        "within it, or skip less.",
        capture.path, capture.elapsed_ns() / 1e9, seconds(from_ns),
        range.to.empty() ? "the end" : fmt::format("{:.3f} s", seconds(to_ns))));
  }
  capture.range = cover_of(capture, rows, skip_seconds > 0 ? from_ns : asked_from_ns,
                           range.to.empty() ? places.end_ns() : to_ns);
  if (!range.to.empty()) capture.frames_lost_at_end = 0;
  keep_rows(capture, rows);
  std::erase_if(capture.marks, [=](const Mark& mark) {
    return double(mark.at_ns) < from_ns || double(mark.at_ns) > to_ns;
  });
}

}  // namespace frameledger::analysis
