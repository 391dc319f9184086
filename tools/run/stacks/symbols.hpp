// Turns an address into functions, files and lines.
#pragma once

#include <compare>
#include <map>

#include "run/stacks/debug_index.hpp"
#include "run/stacks/modules.hpp"
#include "run/stacks/symbol_table.hpp"

namespace frameledger::run {

struct SourceFunction {
  std::string name;  ///< Empty without a symbol.
  std::string library;
  std::uint64_t offset = 0;  ///< of its start in the library, where it has no name
  std::string file;

  auto operator<=>(const SourceFunction&) const = default;
};

struct SourcePlace {
  SourceFunction function;
  std::uint32_t line = 0;
};

/// A symbol as a programmer would write it, without its return type and parameters. A long one
/// loses its template arguments too.
std::string function_name(const std::string& symbol);

class Symbols {
 public:
  explicit Symbols(Modules& modules) : modules_(modules) {}

  /// The function with this address, then those that are inlined into it there, outermost first.
  std::vector<SourcePlace> places_at(std::uint64_t address);
  /// Call it when a module came or went.
  void forget_unloaded();

 private:
  struct Index {
    explicit Index(Dwfl_Module* module) : debug(module), symbols(module) {}

    DebugIndex debug;
    SymbolTable symbols;
  };

  void add_names(const Module& module, std::uint64_t address, std::vector<SourcePlace>& places);

  Modules& modules_;
  std::map<std::uint64_t, Index> indexes_;  ///< by their module's serial
};

}  // namespace frameledger::run
