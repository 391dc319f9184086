// What the layer tells `frameledger run`. Each process, and each of its streams, keeps one Report
// up to date in a file of its own in the run's folder.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "frameledger/labels.hpp"

namespace frameledger::layer {

/// Reports are the files in the run's folder whose names start with this.
inline constexpr std::string_view report_prefix = "report-";
/// Once the folder has a file of this name, every stream ends.
inline constexpr std::string_view stop_file = "stop";

template <std::size_t Size>
struct FixedText {
  char bytes[Size];

  void assign(std::string_view text) { bytes[text.copy(bytes, Size - 1)] = '\0'; }
  std::string text() const { return {bytes, strnlen(bytes, Size)}; }
};

/// Laid out alike in 32-bit and 64-bit programs.
struct Report {
  enum class Stage : std::uint32_t {
    loaded,   ///< of a process; the others are of a stream
    ignored,  ///< of a process that has another name than the one asked for
    running,
    complete,  ///< the request was met, and the partial file is whole
    ended,     ///< the partial file is whole, but shorter than was asked
    failed,
  };

  std::uint32_t checksum;
  Stage stage;
  std::int32_t pid;
  std::uint32_t warmup_left;
  std::uint64_t frames_seen;  ///< warmup included
  std::uint64_t rows;
  std::uint64_t elapsed_ns;
  std::uint64_t size_bytes;  ///< of the partial file, when it had `rows`
  std::uint64_t marks;       ///< that the partial file has
  FixedText<64> name;
  FixedText<136> build;
  FixedText<256> problem;
  FixedText<256> warning;  ///< as in the capture
  FixedText<4096> path;    ///< the stream writes this with `.partial` appended

  /// A reader may see a report that is half overwritten.
  std::uint32_t expected_checksum() const {
    const std::string_view bytes(reinterpret_cast<const char*>(this), sizeof *this);
    // FNV-1a. std::hash would differ between a 32-bit layer and the tool.
    std::uint32_t hash = 2166136261U;
    for (const char byte : bytes.substr(sizeof checksum)) {
      hash = (hash ^ static_cast<unsigned char>(byte)) * 16777619U;
    }
    return hash;
  }
};

static_assert(sizeof(Report) == 4864);

/// Where a stream goes that does not get `output` itself: `game.tsv` becomes `game.NAME-PID.tsv`,
/// and from the second `attempt` on, `game.NAME-PID-2.tsv`.
inline std::filesystem::path named_path(std::filesystem::path output, std::string name, int pid,
                                        int attempt) {
  for (char& letter : name) {
    const bool plain = (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
                       (letter >= '0' && letter <= '9') || letter == '-';
    if (!plain) letter = '_';
  }
  name = "." + name + "-" + std::to_string(pid);
  if (attempt > 1) name += "-" + std::to_string(attempt);
  return output.replace_filename(output.stem().string() + name + output.extension().string());
}

}  // namespace frameledger::layer
