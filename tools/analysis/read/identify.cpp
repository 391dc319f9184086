#include "analysis/read/identify.hpp"

#include <algorithm>
#include <frameledger/partial.hpp>

#include "analysis/limits.hpp"
#include "analysis/read/cells.hpp"
#include "analysis/text.hpp"

namespace frameledger::analysis {
namespace {

bool starts_json_object(std::string_view text) {
  for (const char expected : {'{', '"'}) {
    text.remove_prefix(std::min(text.size(), text.find_first_not_of("\xEF\xBB\xBF \t\r\n")));
    if (!text.starts_with(expected)) return false;
    text.remove_prefix(1);
  }
  return true;
}

/// The cells of a line in lower case, to be searched for a column's name.
class Names {
 public:
  explicit Names(std::string_view line) : line_(to_lower(line)) {
    cells_.split(line_, separator_of(line_));
  }

  std::string_view first() const { return cells_[0]; }
  bool has(std::string_view name) const {
    for (std::size_t i = 0; i < cells_.size(); ++i) {
      if (cells_[i] == name || cells_[i].starts_with(std::string(name) + '=')) return true;
    }
    return false;
  }

 private:
  std::string line_;
  Cells cells_;
};

std::string_view summary_of(const Names& names) {
  if (names.has("0.1% min fps")) return "MangoHud's summary";
  if (names.has("log name") && names.has("avg fps")) return "FrameView's summary";
  if (names.has("total frames") && names.has("average fps")) return "PresentMon's summary";
  return {};
}

std::optional<Format> format_of(const Names& names) {
  const std::string_view first = names.first();
  if (first.starts_with("gpu timing:") || names.has("# frames") || names.has("interval_ns") ||
      (first.starts_with("# frameledger ") && to_integer(first.substr(14)))) {
    return Format::frameledger;
  }
  if (names.has("fps") &&
      (names.has("frametime") || names.has("elapsed") || names.has("cpu_load"))) {
    return Format::mangohud;
  }
  if (names.has("processid") || names.has("swapchainaddress") || names.has("msbetweenpresents")) {
    return Format::presentmon;
  }
  if (names.has("frametime")) return names.has("cpu_load") ? Format::mangohud : Format::presentmon;
  return std::nullopt;
}

}  // namespace

TextInput::TextInput(std::istream& input, const std::string& name, std::uint64_t size_bytes,
                     const Progress& progress)
    : converted_(Utf16Text::comes_next(input) ? std::make_optional<Utf16Text>(input, name)
                                              : std::nullopt),
      utf8_(converted_ ? &*converted_ : nullptr),
      lines_(converted_ ? utf8_ : input, name, converted_ ? size_bytes / 2 : size_bytes, progress) {
  if (converted_) utf8_.exceptions(std::ios::badbit);
}

std::string_view describe_packing(std::string_view start) {
  if (start.starts_with("PK\x03\x04")) {
    return "this is a zip archive. Unpack it or, if it is a workbook, save it as CSV";
  }
  if (start.starts_with("\xD0\xCF\x11\xE0")) return "this is a workbook. Save it as CSV";
  if (start.starts_with("\x1F\x8B")) {
    return "this file is compressed. Unpack it, or pipe it through zcat";
  }
  // zstd, xz, bzip2, lz4 and 7-Zip
  for (const char* magic :
       {"\x28\xB5\x2F\xFD", "\xFD\x37zXZ", "BZh", "\x04\x22\x4D\x18", "7z\xBC\xAF"}) {
    if (start.starts_with(magic)) return "this file is compressed. Unpack it";
  }
  return {};
}

Identity identify(Lines& lines) {
  const std::string_view start = lines.start();
  if (is_partial(start)) return {.is_streamed = true};
  if (starts_json_object(start)) return {.format = Format::capframex};
  if (const std::string_view cause = describe_packing(start); !cause.empty())
    lines.fail_at(1, cause);
  Identity identity;
  while (identity.preamble.size() < limits::title_lines && lines.next()) {
    if (lines.text().find('\0') != std::string_view::npos) {
      lines.fail("this is not text in UTF-8, or in UTF-16 with a byte-order mark");
    }
    const Names names(lines.text());
    identity.format = format_of(names);
    identity.summary = identity.format ? "" : summary_of(names);
    if (identity.format || !identity.summary.empty()) break;
    identity.preamble.push_back({lines.number(), std::string(lines.text())});
  }
  return identity;
}

}  // namespace frameledger::analysis
