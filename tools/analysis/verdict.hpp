// What limits the frame rate. docs/analysis.md gives the rules in words.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "analysis/load.hpp"

namespace frameledger::analysis {

enum class Limit { cpu, gpu, display, pacing, unknown };
inline constexpr std::size_t limit_count = 5;
std::string_view name_of(Limit limit);

/// What the capture or the user says about the display.
struct DisplaySettings {
  std::string_view present_mode;
  std::optional<double> refresh_hz;
};

struct Verdict {
  Limit limited_by = Limit::unknown;
  std::string reason;  ///< With the figures, and for `unknown` what would settle it. Printable.
  Load load;
  /// How much each could grow before it fills the frame.
  std::optional<double> cpu_headroom_ns;
  std::optional<double> gpu_headroom_ns;
};

Verdict judge(const Load& load, const DisplaySettings& display);

}  // namespace frameledger::analysis
