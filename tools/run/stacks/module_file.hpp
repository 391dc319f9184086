// The bytes of an executable or a library, which a build may replace or write over at any time.
#pragma once

#include <elfutils/libdwfl.h>
#include <sys/types.h>

#include <cstdint>
#include <span>
#include <string>

namespace frameledger::run {

/// libdw finds and maps a module's `.debug`, `.dwo` and dwz files by itself. This makes one of them
/// as safe from a build as a ModuleFile is. It does nothing for null, or for the module's own file.
void keep_debug_file(Dwfl_Module* module, Elf* elf);

/// It holds no open file, since a program can have more libraries than we may have of those.
class ModuleFile {
 public:
  /// Maps the file, which then stays what it is even if another takes its name.
  ModuleFile(pid_t process, std::string path);
  ModuleFile(const ModuleFile&) = delete;
  ModuleFile& operator=(const ModuleFile&) = delete;
  ~ModuleFile();

  /// Whether this very file now has other contents.
  bool is_written_over() const;
  /// Empty if it cannot be read, or was written over before the first call.
  std::span<char> bytes();

 private:
  struct Version {
    std::uint64_t inode = 0;
    std::int64_t size = 0;
    std::int64_t written_ns = 0;
    bool operator==(const Version&) const = default;
  };

  static Version version_of(int file);
  int open_file() const;
  bool is_running_executable() const;
  void unmap();

  pid_t process_;
  std::string path_;
  Version version_;
  std::span<char> bytes_;
  bool is_in_use_ = false;
};

}  // namespace frameledger::run
