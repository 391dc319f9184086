// FILE.partial.stacks, in which `run --stacks` keeps the stack tables until the capture is
// finished. Each line is a letter for its kind, a tab, and a text: see docs/capture-format.md.
#pragma once

#include <filesystem>
#include <frameledger/result.hpp>
#include <functional>
#include <string_view>

#include "analysis/callbacks.hpp"

namespace frameledger::analysis {

namespace journal_line {
inline constexpr char process = 'p';  ///< the pid, so that no other capture takes these stacks
inline constexpr char note = 'n';
inline constexpr char counters = 'c';  ///< The last holds.
inline constexpr char function = 'f';
inline constexpr char stack = 's';
inline constexpr char sample = 'r';
}  // namespace journal_line

inline std::filesystem::path stack_journal_path(std::filesystem::path partial) {
  return partial += ".stacks";
}

using RenderText = std::function<Result(const Sink&)>;

/// Hands on the capture that `render` gives, with a note on its stacks before its counters.
Result render_with_note(const RenderText& render, std::string_view note, const Sink& put);

/// Hands on the capture that `render` gives, with the stacks of the journal if there is one for its
/// process. The journal may be growing, or cut anywhere.
Result render_with_stacks(const RenderText& render, const std::filesystem::path& journal,
                          const Sink& put);

}  // namespace frameledger::analysis
