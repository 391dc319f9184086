#include "run/stacks/symbol_table.hpp"

#include <algorithm>
#include <tuple>

#include "run/stacks/module_file.hpp"

namespace frameledger::run {
namespace {

Elf* file_of_symbols(Dwfl_Module* module) {
  GElf_Sym symbol{};
  GElf_Addr start = 0;
  Elf* file = nullptr;
  dwfl_module_getsym_info(module, 0, &symbol, &start, nullptr, &file, nullptr);
  return file;
}

}  // namespace

SymbolTable::SymbolTable(Dwfl_Module* module) : module_(module) {
  const int count = dwfl_module_getsymtab(module);
  keep_debug_file(module, file_of_symbols(module));
  entries_.reserve(std::size_t(std::max(count, 0)));
  for (int index = 1; index < count; ++index) {
    GElf_Sym symbol{};
    GElf_Addr start = 0;
    dwfl_module_getsym_info(module, index, &symbol, &start, nullptr, nullptr, nullptr);
    const unsigned type = GELF_ST_TYPE(symbol.st_info);
    const bool is_code = type == STT_FUNC || type == STT_GNU_IFUNC || type == STT_NOTYPE;
    if (!is_code || symbol.st_size == 0 || symbol.st_shndx == SHN_UNDEF) continue;
    const unsigned binding = GELF_ST_BIND(symbol.st_info);
    entries_.push_back({start, index, binding == STB_GLOBAL ? 2 : binding == STB_WEAK ? 1 : 0});
  }
  std::sort(entries_.begin(), entries_.end(), [](const Entry& a, const Entry& b) {
    return std::tie(a.start, a.rank, b.index) < std::tie(b.start, b.rank, a.index);
  });
}

const char* SymbolTable::symbol_at(std::uint64_t address) const {
  const auto after = std::partition_point(entries_.begin(), entries_.end(),
                                          [address](auto& of) { return of.start <= address; });
  if (after == entries_.begin()) return "";
  GElf_Sym symbol{};
  GElf_Addr start = 0;
  const char* const name =
      dwfl_module_getsym_info(module_, after[-1].index, &symbol, &start, nullptr, nullptr, nullptr);
  return name != nullptr && address - start < symbol.st_size ? name : "";
}

}  // namespace frameledger::run
