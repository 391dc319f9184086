#include "run/stacks/symbols.hpp"

#include <cxxabi.h>
#include <dwarf.h>
#include <fmt/format.h>

#include <algorithm>
#include <span>

namespace frameledger::run {
namespace {

constexpr auto npos = std::string_view::npos;

template <class Value>
using Allocated = std::unique_ptr<Value, void (*)(void*)>;

std::string text_of(const char* text) { return text != nullptr ? text : ""; }

/// Going back from `end`, the first of the `wanted` characters that no bracket encloses.
std::size_t find_back_outside_brackets(std::string_view text, std::size_t end, char wanted) {
  int depth = 0;
  while (end-- > 0) {
    if (depth == 0 && text[end] == wanted) return end;
    if (text[end] == ')' || text[end] == '>' || text[end] == '}') ++depth;
    if (text[end] == '(' || text[end] == '<' || text[end] == '{') --depth;
  }
  return npos;
}

std::string_view without_signature(std::string_view name) {
  const std::size_t close = name.rfind(')');
  if (close == npos || name.find("::", close) != npos) return name;
  name = name.substr(0, find_back_outside_brackets(name, close, '('));
  if (!name.ends_with('>')) return name;  // Only a template's symbol has a return type.
  const std::size_t start = std::min(name.size(), name.find("operator"));
  return name.substr(find_back_outside_brackets(name, start, ' ') + 1);
}

std::string name_of(Dwarf_Die& function) {
  Dwarf_Attribute attribute;
  const auto text = [&](unsigned name) {
    return text_of(dwarf_formstring(dwarf_attr_integrate(&function, name, &attribute)));
  };
  const std::string symbol = text(DW_AT_linkage_name);
  return symbol.empty() ? text(DW_AT_name) : function_name(symbol);
}

Dwarf_Word number_of(Dwarf_Die& entry, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word number = 0;
  dwarf_formudata(dwarf_attr(&entry, name, &attribute), &number);
  return number;
}

/// The calls that are inlined at this address, innermost first, and last the function itself.
std::vector<Dwarf_Die> functions_at(Dwarf_Die& unit, std::uint64_t address) {
  std::vector<Dwarf_Die> functions;
  Dwarf_Die* found = nullptr;
  if (dwarf_getscopes(&unit, address, &found) <= 0) return functions;
  const Allocated<Dwarf_Die> lexical(found, std::free);
  // Those scopes go on where an inlined function was written, and these where it was called.
  const int count = dwarf_getscopes_die(lexical.get(), &found);
  if (count <= 0) return functions;
  const Allocated<Dwarf_Die> physical(found, std::free);
  for (Dwarf_Die& scope : std::span(physical.get(), std::size_t(count))) {
    const int tag = dwarf_tag(&scope);
    if (tag == DW_TAG_inlined_subroutine || tag == DW_TAG_subprogram) functions.push_back(scope);
    if (tag == DW_TAG_subprogram) break;
  }
  return functions;
}

}  // namespace

std::string function_name(const std::string& symbol) {
  // `.cold` and `.isra.0` mark parts and copies of one function, and `@` a version.
  std::string plain =
      symbol.starts_with('?') ? symbol : symbol.substr(0, symbol.find_first_of(".@", 1));
  if (!plain.starts_with("_Z")) return plain;
  const Allocated<char> name(abi::__cxa_demangle(plain.c_str(), nullptr, nullptr, nullptr),
                             std::free);
  return name != nullptr ? std::string(without_signature(name.get())) : plain;
}

/// Makes `address` one of the debug information. libdw's own search needs .debug_aranges, which
/// clang leaves out.
std::optional<Dwarf_Die> Symbols::unit_at(const Module& module, std::uint64_t& address) {
  Dwarf_Addr bias = 0;
  Dwarf* const debug = dwfl_module_getdwarf(module.handle, &bias);
  if (debug == nullptr) return std::nullopt;
  address -= bias;
  const auto [known, is_new] = units_.try_emplace(module.start);
  std::vector<Unit>& units = known->second;
  if (is_new) {
    Unit unit{};
    for (Dwarf_CU* at = nullptr;
         dwarf_get_units(debug, at, &at, nullptr, nullptr, &unit.entry, nullptr) == 0;) {
      Dwarf_Addr base = 0;
      for (std::ptrdiff_t next = 0;
           (next = dwarf_ranges(&unit.entry, next, &base, &unit.start, &unit.end)) > 0;) {
        if (unit.start > 1) units.push_back(unit);  // A linker puts discarded code at 0 or 1.
      }
    }
    std::sort(units.begin(), units.end(), [](auto& a, auto& b) { return a.start < b.start; });
  }
  const auto after = std::partition_point(units.begin(), units.end(),
                                          [address](auto& of) { return of.start <= address; });
  if (after == units.begin() || after[-1].end <= address) return std::nullopt;
  return after[-1].entry;
}

void Symbols::add_debug_information(const Module& module, std::uint64_t address,
                                    std::vector<SourcePlace>& places) {
  std::optional<Dwarf_Die> unit = unit_at(module, address);
  if (!unit) return;
  Dwarf_Line* const source = dwarf_getsrc_die(&*unit, address);
  std::string file = text_of(dwarf_linesrc(source, nullptr, nullptr));
  int line = 0;
  dwarf_lineno(source, &line);
  Dwarf_Files* files = nullptr;
  dwarf_getsrcfiles(&*unit, &files, nullptr);

  for (Dwarf_Die& function : functions_at(*unit, address)) {
    if (dwarf_tag(&function) == DW_TAG_subprogram) {
      std::string& name = places.front().function.name;
      if (name.empty()) name = name_of(function);
      break;
    }
    std::string name = name_of(function);
    if (name.empty() || name == "operator()") name = "{lambda}";
    places.insert(places.begin() + 1,
                  {{name, places.front().function.library, 0, file}, std::uint32_t(line)});
    file = text_of(dwarf_filesrc(files, number_of(function, DW_AT_call_file), nullptr, nullptr));
    line = static_cast<int>(number_of(function, DW_AT_call_line));
  }
  places.front().function.file = file;
  places.front().line = static_cast<std::uint32_t>(line);
}

std::vector<SourcePlace> Symbols::places_at(std::uint64_t address) {
  const Module* const module = modules_.find(address);
  if (module == nullptr) return {{{.library = "[generated code]"}}};
  std::vector<SourcePlace> places = {{{.library = std::string(file_name(module->path))}}};
  std::uint64_t offset = 0;
  if (const WindowsImage* const image = modules_.windows_image(*module)) {
    offset = image->function_start(std::uint32_t(address - module->start));
    places.front().function.name =
        function_name(std::string(image->name_of(std::uint32_t(offset))));
  } else {
    Dwarf_Addr bias = module->start;
    dwfl_module_getelf(module->handle, &bias);
    offset = modules_.function_start(address).value_or(address) - bias;
    GElf_Off into = 0;
    GElf_Sym symbol{};
    const char* const name =
        dwfl_module_addrinfo(module->handle, address, &into, &symbol, nullptr, nullptr, nullptr);
    // In a stripped file the nearest symbol is mostly another function's.
    if (name != nullptr && into < symbol.st_size)
      places.front().function.name = function_name(name);
    add_debug_information(*module, address, places);
  }
  if (places.front().function.name.empty()) places.front().function.offset = offset;
  return places;
}

}  // namespace frameledger::run
