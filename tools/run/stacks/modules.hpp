// The executable and the libraries of a process, opened through libdw.
#pragma once

#include <elfutils/libdwfl.h>

#include <map>
#include <memory>
#include <optional>

#include "run/stacks/memory_map.hpp"
#include "run/stacks/windows_image.hpp"

namespace frameledger::run {

/// Keeps libdw from asking a debuginfod server. Call it while this process has one thread.
void keep_symbols_local();

struct Module {
  std::string path;
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  Dwfl_Module* handle = nullptr;
};

class Modules {
 public:
  explicit Modules(pid_t process);

  Dwfl* dwfl() const { return dwfl_.get(); }
  /// Any file for this processor, which stays open whatever the program unloads.
  Elf* machine() const { return machine_.get(); }
  /// True if a module came or went, so that an address may now mean other code.
  bool follow(const std::shared_ptr<const MemoryMap>& map);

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
  int open_file(const std::string& path) const;
  std::string_view segment_at(std::uint64_t address, std::uint32_t type,
                              std::uint64_t& start) const;

  pid_t process_;
  std::unique_ptr<Elf, int (*)(Elf*)> machine_;
  std::unique_ptr<Dwfl, void (*)(Dwfl*)> dwfl_;
  std::shared_ptr<const MemoryMap> map_;
  std::vector<Module> modules_;
  std::map<std::string, std::unique_ptr<WindowsImage>> windows_images_;
};

}  // namespace frameledger::run
