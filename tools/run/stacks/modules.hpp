// The executable and the libraries of a process, opened through libdw.
#pragma once

#include <elfutils/libdwfl.h>

#include <map>
#include <memory>
#include <optional>

#include "run/stacks/memory_map.hpp"
#include "run/stacks/module_file.hpp"
#include "run/stacks/windows_image.hpp"
#include "run/system.hpp"

namespace frameledger::run {

/// Keeps libdw from asking a debuginfod server. Call it while this process has one thread.
void keep_symbols_local();

struct Module {
  std::string path;
  std::uint64_t inode = 0;
  bool is_deleted = false;
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  std::uint64_t serial = 0;          ///< A library that is built anew and reloaded gets another.
  std::shared_ptr<ModuleFile> file;  ///< Null if it was deleted before it could be opened.
  Dwfl_Module* handle = nullptr;
};

class Modules {
 public:
  explicit Modules(pid_t process);

  Dwfl* dwfl() const { return dwfl_.get(); }
  /// Any file for this processor, which stays open whatever the program unloads.
  Elf* machine() const { return machine_.get(); }
  /// True if a module came or went, so that an address may now mean other code. New modules
  /// are opened at once, since a build may replace their files while the program runs.
  bool follow(const std::shared_ptr<const MemoryMap>& map);
  bool has(std::uint64_t serial) const;

  bool is_code(std::uint64_t address) const;
  /// Null for code that was made at run time.
  const Module* find(std::uint64_t address) const;
  /// Null unless the address is in a Windows program or library, under Wine.
  const WindowsImage* windows_image(const Module& module);

  /// From the table that exceptions use, which a stripped file has too.
  std::optional<std::uint64_t> function_start(std::uint64_t address) const;
  /// Up to `size` bytes of code, as they are in the module's file.
  std::string_view code_at(std::uint64_t address, std::size_t size) const;

 private:
  static int open_elf(Dwfl_Module*, void** modules, const char* name, Dwarf_Addr, char** opened,
                      Elf** elf);
  const Module* find_unchanged(const Module& module) const;
  void report_modules();
  std::string_view segment_at(std::uint64_t address, std::uint32_t type,
                              std::uint64_t& start) const;

  pid_t process_;
  std::vector<Module> modules_;  ///< Their files must outlive what libdw has read from them.
  std::unique_ptr<Elf, int (*)(Elf*)> machine_;
  std::unique_ptr<Dwfl, void (*)(Dwfl*)> dwfl_;
  std::shared_ptr<const MemoryMap> map_;
  std::uint64_t last_serial_ = 0;
  Stopwatch since_files_checked_;
  std::map<std::uint64_t, std::unique_ptr<WindowsImage>> windows_images_;  ///< by serial
};

}  // namespace frameledger::run
