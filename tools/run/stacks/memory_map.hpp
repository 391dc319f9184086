// What a process has mapped where, as /proc/PID/maps lists it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace frameledger::run {

struct Mapping {
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  std::uint64_t file_offset = 0;
  std::uint64_t inode = 0;
  bool is_code = false;
  bool is_deleted = false;  ///< Its path is now free, or another file's.
  std::string path;         ///< Empty, a file's, or a name such as `[vdso]`.
};

class MemoryMap {
 public:
  explicit MemoryMap(std::string_view text);

  /// In the order of their addresses.
  const std::vector<Mapping>& all() const { return mappings_; }
  const Mapping* find(std::uint64_t address) const;
  bool has_file_named(std::string_view name) const;

 private:
  std::vector<Mapping> mappings_;
};

/// What follows the last slash.
inline std::string_view file_name(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

}  // namespace frameledger::run
