// The debug information of one executable or library, by address. libdw's own searches read a whole
// unit for each address, and find nothing in one that was optimised at link time or split off.
#pragma once

#include <elfutils/libdwfl.h>

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace frameledger::run {

class DebugIndex {
 public:
  /// A function, and where it stands at some address.
  struct Call {
    std::string symbol;  ///< Empty for a function that only its own file can call.
    std::string name;    ///< as in the source
    std::string scope;   ///< its namespaces and classes, each with `::` after it
    std::string file;
    std::uint32_t line = 0;
  };

  explicit DebugIndex(Dwfl_Module* module);

  /// The function with this address, then those that are inlined into it there. Empty if the
  /// address has no debug information.
  std::vector<Call> calls_at(std::uint64_t address);

 private:
  struct Range {
    std::uint64_t start;
    std::uint64_t end;
    Dwarf_Die entry;
  };

  struct Scope {
    const char* name;
    std::uint32_t outer;
  };

  /// What one source file gave. It is read when it is first needed.
  struct Unit {
    std::vector<Range> functions;
    std::vector<Scope> scopes = {{}};  ///< The first is the global one.
    /// For each function that is not global, in the order of the entries.
    std::vector<std::pair<const void*, std::uint32_t>> scope_numbers;
  };

  static void add_ranges(Dwarf_Die& entry, std::vector<Range>& ranges);
  static void sort(std::vector<Range>& ranges);
  static const Range* find(const std::vector<Range>& ranges, std::uint64_t address);
  static void read_children(Dwarf_Die& parent, std::uint32_t scope, int depth, Unit& unit);
  const Unit& unit_of(Dwarf_Die entry);
  std::string scope_of(Dwarf_Die function);
  std::vector<Dwarf_Die> functions_at(Dwarf_Die unit, std::uint64_t address);

  Dwfl_Module* module_;
  Dwarf_Addr bias_ = 0;
  std::vector<Range> unit_ranges_;
  std::map<Dwarf_CU*, Unit> units_;
};

}  // namespace frameledger::run
