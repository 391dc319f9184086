// Names and figures as text for people.
#pragma once

#include <filesystem>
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

/// Milliseconds with no unit, to three or four digits: for sentences, not tables.
std::string format_ms(double ns);

}  // namespace frameledger::analysis
