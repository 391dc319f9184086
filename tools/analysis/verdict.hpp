// What limits the frame rate. docs/analysis.md gives the rules in words.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "analysis/load.hpp"
#include "analysis/refresh.hpp"

namespace frameledger::analysis {

enum class Limit { cpu, gpu, display, pacing, unknown };
inline constexpr std::size_t limit_count = 5;
std::string_view name_of(Limit limit);

struct Verdict {
  Limit limited_by = Limit::unknown;
  std::string reason;  ///< With the figures, and for `unknown` what would settle it. Printable.
  Load load;
  bool is_close_call = false;  ///< Between the CPU and the GPU.
  /// How much each could grow before it fills the frame.
  std::optional<double> cpu_headroom_ns;
  std::optional<double> gpu_headroom_ns;
};

Verdict judge(Load load, const Capture& capture, const std::optional<Refresh>& refresh);

}  // namespace frameledger::analysis
