// The symbols of one executable or library, sorted once. libdw's own search reads them all for each
// address.
#pragma once

#include <elfutils/libdwfl.h>

#include <cstdint>
#include <vector>

namespace frameledger::run {

class SymbolTable {
 public:
  explicit SymbolTable(Dwfl_Module* module);

  /// Empty unless a symbol covers the address: in a stripped file, the nearest is mostly another
  /// function's.
  const char* symbol_at(std::uint64_t address) const;

 private:
  struct Entry {
    std::uint64_t start;
    int index;
    int rank;  ///< Of several names for one function, the one with the highest is used.
  };

  Dwfl_Module* module_;
  std::vector<Entry> entries_;
};

}  // namespace frameledger::run
