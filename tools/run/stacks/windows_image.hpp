// A 64-bit Windows program or library, as Wine runs it. libdw reads only ELF files.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "run/stacks/thread_look.hpp"

namespace frameledger::run {

bool is_windows_name(std::string_view path);

/// Addresses are relative to the image's start. The layouts are those of Microsoft's "PE Format"
/// and "x64 exception handling".
class WindowsImage {
 public:
  using Registers = decltype(StackCopy::registers);

  /// The bytes must outlive it. Null if they are no such image.
  static std::unique_ptr<WindowsImage> open(std::span<const char> bytes);

  /// The address itself for a leaf function, which has no entry in the image's table.
  std::uint32_t function_start(std::uint32_t address) const;
  /// From the COFF symbols or the exports. Empty if it has neither.
  std::string_view name_of(std::uint32_t function_start) const;
  /// Turns the registers at `address` into those of the caller. False if the copy ends before that.
  bool unwind(std::uint32_t address, const StackCopy& stack, Registers& registers) const;

 private:
  struct Section {
    std::uint32_t address, size, file_offset;
  };
  struct Function {
    std::uint32_t start, end, unwind_info;
  };

  explicit WindowsImage(std::string_view bytes) : bytes_(bytes) {}
  bool read_headers();
  void read_symbols(std::size_t table, std::size_t count);
  void read_exports(std::uint32_t directory);
  std::optional<Function> function_at(std::uint32_t address) const;
  std::optional<Function> chained_to(const Function& function) const;
  bool undo_prologue(const Function& function, std::uint32_t offset, const StackCopy& stack,
                     Registers& registers) const;

  /// Past the end of the file, these give zeros and empty texts.
  template <class Value>
  Value value_at(std::size_t file_offset) const;
  std::string_view text_at(std::size_t file_offset) const;
  std::size_t in_file(std::uint32_t address) const;

  std::string_view bytes_;
  std::vector<Section> sections_;
  std::vector<Function> functions_;
  std::map<std::uint32_t, std::string_view> names_;
};

}  // namespace frameledger::run
