// Frames far longer than their neighbours, and what made them so.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "analysis/capture.hpp"

namespace frameledger::analysis {

inline constexpr std::string_view hitch_definition =
    "at least 1.75 times the usual frame around it and 2 ms over that, and 1.5 times three "
    "quarters of the 32 nearest frames";

/// What lies behind the phase that grew. Its names point into the capture.
struct Cause {
  enum class Kind { scope, function, call, gpu_pass, gpu, scheduler, unknown };
  enum class State { running, blocked, runnable };
  Kind kind = Kind::call;
  std::string_view name;  ///< A scope, a function, a pass, or a column such as `pipeline`.
  double growth_ns = 0;   ///< The part of the hitch's excess that it accounts for.
  std::vector<std::string_view> path;  ///< Outermost first. Empty if that is just the name.
  std::string_view thread;             ///< Empty where it is not known.
  std::optional<State> state;
  bool is_waited_for = false;  ///< It ran on another thread than the frame's.

  struct Source {
    const StackFunction* function = nullptr;
    std::uint32_t line = 0;
    std::uint32_t stack = 0;  ///< that `path` names
  };
  std::optional<Source> source;  ///< Of a function.
};
std::string_view name_of(Cause::Kind kind);
std::string_view name_of(Cause::State state);

/// Its names point into the capture.
struct Hitch {
  std::size_t row = 0;
  std::int64_t interval_ns = 0;
  double usual_ns = 0;         ///< The mean interval of the nearest frames that are no hitches.
  std::string_view phase;      ///< The one that grew most. Empty if the format cannot tell.
  double phase_growth_ns = 0;  ///< Never more than the excess, like the cause's.
  std::optional<Cause> cause;  ///< The greatest that has a name.
  std::vector<Cause> other_causes;

  double excess_ns() const { return static_cast<double>(interval_ns) - usual_ns; }
};

/// In the order of their rows, with nothing blamed yet. It serves any series of times.
std::vector<Hitch> detect_hitches(const Column& intervals,
                                  std::int64_t least_excess_ns = 2'000'000);
std::vector<bool> mark_rows(const std::vector<Hitch>& hitches, std::size_t frames);
/// The same, with their phases and causes.
std::vector<Hitch> find_hitches(const Capture& capture);
/// The `count` longest, longest first.
std::vector<Hitch> longest_hitches(const std::vector<Hitch>& hitches, std::size_t count);

/// Frames in a row that are each far over the capture's median: too many to be hitches.
struct SlowStretch {
  Rows rows;
  double ns = 0;
  std::string_view phase;  ///< The one that grew most. Empty if the format cannot tell.
  bool is_idle = false;    ///< Neither the CPU nor the GPU had much to do, as in a hidden window.
};
std::vector<SlowStretch> find_slow_stretches(const Capture& capture, std::int64_t median_ns,
                                             const std::vector<Hitch>& hitches);

}  // namespace frameledger::analysis
