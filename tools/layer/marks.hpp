// The marks of a run. Whoever makes one appends it to a file in the run's folder, and each stream
// copies the new ones to its notes.
#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace frameledger::layer {

/// It holds the value of each `mark` note, with a zero byte after it.
inline constexpr std::string_view marks_file = "marks";

class MarkReader {
 public:
  explicit MarkReader(const std::filesystem::path& run_folder)
      : file_(std::fopen((run_folder / marks_file).c_str(), "rbe"), std::fclose) {}

  /// Those that were added since the last call.
  std::vector<std::string> take() {
    if (!file_) return {};
    std::clearerr(file_.get());
    char bytes[4096];
    while (const std::size_t size = std::fread(bytes, 1, sizeof bytes, file_.get())) {
      unread_.append(bytes, size);
    }
    std::vector<std::string> marks;
    std::size_t start = 0;
    for (std::size_t end = 0; (end = unread_.find('\0', start)) != std::string::npos;) {
      marks.push_back(unread_.substr(start, end - start));
      start = end + 1;
    }
    unread_.erase(0, start);
    taken_ += marks.size();
    return marks;
  }

  std::size_t taken() const { return taken_; }

 private:
  // Not an ifstream, which the program's children would inherit.
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  std::string unread_;
  std::size_t taken_ = 0;
};

}  // namespace frameledger::layer
