// What the readers accept. docs/tool.md and docs/imports.md state the same figures.
#pragma once

#include <cstddef>
#include <cstdint>

namespace frameledger::analysis::limits {

inline constexpr std::size_t line_bytes = std::size_t{256} << 10;
inline constexpr std::size_t columns = 4096;
/// Lines of a title, or of anything else, above what identifies the format.
inline constexpr std::size_t title_lines = 100;
inline constexpr std::size_t note_bytes = std::size_t{128} << 20;

inline constexpr std::int64_t frames = 200'000'000;
inline constexpr std::int64_t gpu_spans = 1'000'000'000;
inline constexpr std::int64_t cpu_spans = 1'000'000'000;
/// Different paths of CPU scopes, each counted once for each name of a thread that has it.
inline constexpr std::size_t scopes = 1'000'000;
inline constexpr std::int64_t threads = 65'535;
inline constexpr std::size_t labels = 65'535;
inline constexpr std::size_t label_bytes = 1024;
inline constexpr std::int64_t depth = 255;
inline constexpr std::size_t queues = 64;
inline constexpr std::size_t stack_functions = 100'000;
inline constexpr std::size_t stack_text_bytes = 1024;
inline constexpr std::size_t stacks = 4'000'000;
inline constexpr std::size_t stack_depth = 512;
inline constexpr std::int64_t stack_samples = 200'000'000;
/// Three years. A few times of this size can be added without overflow.
inline constexpr std::int64_t time_ns = 100'000'000'000'000'000;

/// Other tools' files state no row count, so their size is what can be refused at once.
inline constexpr std::uint64_t import_bytes = std::uint64_t{8} << 30;
inline constexpr std::size_t import_rows = 16'000'000;
inline constexpr std::size_t streams = 4096;
inline constexpr std::size_t json_depth = 64;
inline constexpr std::size_t json_value_bytes = std::size_t{16} << 20;

}  // namespace frameledger::analysis::limits
