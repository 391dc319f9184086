// Tells what a file is by what it holds, never by its name.
#pragma once

#include <optional>

#include "analysis/read/formats.hpp"
#include "analysis/read/utf16.hpp"

namespace frameledger::analysis {

/// The lines of UTF-8 or UTF-16 text. `size_bytes` is 0 where it is unknown.
class TextInput {
 public:
  TextInput(std::istream& input, const std::string& name, std::uint64_t size_bytes,
            const Progress& progress);

  Lines& lines() { return lines_; }

 private:
  std::optional<Utf16Text> converted_;
  std::istream utf8_;
  Lines lines_;
};

struct Identity {
  std::optional<Format> format;  ///< Any JSON is taken for CapFrameX's.
  bool is_streamed = false;      ///< The bytes of a `.partial` file.
  /// For a file that a tool writes beside its frames, such as "MangoHud's summary".
  std::string_view summary;
  Preamble preamble;
};

/// For the start of a compressed file or an archive, what it is and what to do. Otherwise empty.
std::string_view describe_packing(std::string_view start);

/// Leaves `lines` where the format's reader starts. Throws `Error` for what is not text.
Identity identify(Lines& lines);

}  // namespace frameledger::analysis
