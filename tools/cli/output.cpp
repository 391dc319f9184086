#include "cli/output.hpp"

#include <fmt/format.h>

#include <frameledger/capture.hpp>
#include <frameledger/partial.hpp>

#include "analysis/error.hpp"
#include "analysis/text.hpp"
#include "cli/terminal.hpp"

namespace frameledger::cli {
namespace {

namespace fs = std::filesystem;

/// Narrower than the file type, since somebody's own page or table is not ours to replace.
bool starts_like(OutputKind kind, std::string_view start) {
  switch (kind) {
    case OutputKind::report:
      return start.starts_with("<!doctype html>") &&
             start.find(" - frameledger</title>") != std::string_view::npos;
    case OutputKind::trace:
      return start.starts_with(R"({"displayTimeUnit":"ms","traceEvents":[)");
    case OutputKind::csv:
      return start.starts_with("frame,interval_ns") || start.starts_with("frame,queue,");
  }
  return false;
}

}  // namespace

void refuse_to_overwrite(const fs::path& input, const fs::path& output) {
  std::error_code ignored;
  if (fs::equivalent(input == "-" ? "/dev/stdin" : input, output, ignored) ||
      fs::equivalent(partial_path(input), output, ignored)) {
    throw analysis::UsageError(fmt::format("{} is the capture itself. Give -o another path.",
                                           analysis::printable_path(output)));
  }
}

void refuse_another_kind(const fs::path& output, OutputKind kind) {
  const auto is_own_kind = [kind](std::string_view start) { return starts_like(kind, start); };
  if (output == "-" || !holds_another_kind(output, is_own_kind)) return;
  constexpr const char* names[] = {"a report", "an exported trace", "an exported CSV"};
  throw analysis::UsageError(fmt::format(
      "{} exists and is not {}, so it was left alone. Give -o another path, or remove it.",
      analysis::printable_path(output), names[static_cast<std::size_t>(kind)]));
}

void write_output(const fs::path& path, const std::function<void(const analysis::Sink&)>& fill) {
  if (path == "-") return fill(print);
  const auto fill_file = [&fill](auto&& put) {
    fill(put);
    return Result{};
  };
  const Result status = replace_file(path, fill_file);
  if (status) return;
  throw analysis::Error(fmt::format("{}: {}. Give -o another path, or - for standard output.",
                                    analysis::printable_path(path), describe(status)));
}

}  // namespace frameledger::cli
