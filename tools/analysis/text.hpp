// Names and figures as text, and back.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace frameledger::analysis {

/// Any bytes as a cell of a capture, which a spreadsheet too takes for plain text.
std::string escaped(std::string_view bytes);
/// The bytes that a cell or note of a capture stands for.
std::string unescaped(std::string_view cell);

/// Any bytes as one line of valid UTF-8 that a terminal takes for plain text.
std::string printable(std::string_view bytes);
std::string printable_path(const std::filesystem::path& path);
/// Names, outermost first, as `bloom > blur`. The middle of a long path is left out.
std::string printable_nesting(std::span<const std::string_view> names);
/// Text as it stands in a message: quoted, printable and cut short.
std::string quote_cell(std::string_view cell);

/// `name` without its kind in front, as in `pass:wait`, or as a column has it: `scope_physics`.
std::string_view without_prefix(std::string_view name, std::string_view kind);

/// Of ASCII letters only, so the same in every locale.
std::string to_lower(std::string_view text);
bool equals_ignoring_case(std::string_view text, std::string_view lower_case);

/// Nothing unless all of `text` is the number.
std::optional<std::int64_t> to_integer(std::string_view text);
std::optional<double> to_decimal(std::string_view text);

/// Milliseconds with no unit, to three or four digits: for sentences, not tables.
std::string format_ms(double ns);

}  // namespace frameledger::analysis
