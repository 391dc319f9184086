// Blame follows the frame's thread: to the innermost scope or call whose own time grew, and from a
// wait on to the work that ended it. A thread that the frame did not wait for is never blamed.
#pragma once

#include <map>
#include <unordered_map>
#include <vector>

#include "analysis/blame.hpp"
#include "analysis/blame_gpu.hpp"

namespace frameledger::analysis {

/// Hitches must come in the order of their rows.
class TimelineBlame {
 public:
  TimelineBlame(const Capture& capture, const std::vector<bool>& is_hitch, GpuBlame& gpu);

  /// The greatest first. None if the hitch has no timeline, or no ordinary frame has one.
  std::vector<Cause> causes_of(const Hitch& hitch, const UsualFrames& usual);
  /// Whether the frame's timeline has the host's scopes, and so says all that its totals could.
  bool has_scopes(std::size_t row) const;

 private:
  /// What the spans of one path add up to in a frame.
  struct Times {
    double own_ns = 0;
    double total_ns = 0;
    double longest_ns = 0;
    double is_cut = 0;
    const Span* most_own = nullptr;
  };
  using Paths = std::unordered_map<std::uint32_t, Times>;

  Paths paths_of(std::span<const Span> spans) const;
  void choose_references(std::size_t row);
  /// The median over the reference frames.
  double usual_of(const Span& span, double Times::*figure) const;
  std::vector<std::pair<const Span*, double>> grown_on_frame(const Hitch& hitch) const;
  Cause cause_from(const Span& span, double growth_ns) const;
  Cause follow(const Span& wait, double growth_ns, const Hitch& hitch) const;
  const Span* work_that_ended(const Span& wait, double growth_ns, const Hitch& hitch) const;
  const Span& innermost_of(const Span& work) const;
  void add_states(std::vector<Cause>& causes, const Hitch& hitch, const UsualFrames& usual) const;

  const Capture& capture_;
  const Zones& table_;
  GpuBlame& gpu_;
  const Column* thread_cpu_;
  bool host_has_scopes_ = false;
  std::vector<std::size_t> ordinary_rows_;   ///< That have a timeline.
  std::map<std::size_t, Paths> references_;  ///< The nearest of those to the current hitch.
  std::span<const Span> spans_;              ///< Of the current hitch,
  Paths paths_;                              ///< and their sums.
};

}  // namespace frameledger::analysis
