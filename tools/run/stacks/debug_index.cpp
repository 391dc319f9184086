#include "run/stacks/debug_index.hpp"

#include <dwarf.h>

#include <algorithm>

#include "run/stacks/module_file.hpp"

namespace frameledger::run {
namespace {

/// These bound the work that a damaged file can cause.
constexpr int deepest_entry = 512;
constexpr int longest_chain = 16;

std::string text_of(const char* text) { return text != nullptr ? text : ""; }

std::string text_of(Dwarf_Die& entry, unsigned name) {
  Dwarf_Attribute attribute;
  return text_of(dwarf_formstring(dwarf_attr_integrate(&entry, name, &attribute)));
}

Dwarf_Word number_of(Dwarf_Die& entry, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word number = 0;
  dwarf_formudata(dwarf_attr(&entry, name, &attribute), &number);
  return number;
}

/// Only the declaration stands inside the function's namespace or class.
Dwarf_Die declaration_of(Dwarf_Die function) {
  for (int links = 0; links < longest_chain; ++links) {
    Dwarf_Attribute link;
    const bool has_link = dwarf_attr(&function, DW_AT_abstract_origin, &link) != nullptr ||
                          dwarf_attr(&function, DW_AT_specification, &link) != nullptr;
    if (!has_link || dwarf_formref_die(&link, &function) == nullptr) break;
  }
  return function;
}

/// Moves to the block or inlined call in `entry` that has the address. False if there is none.
bool descend(Dwarf_Die& entry, std::uint64_t address) {
  Dwarf_Die child;
  for (int status = dwarf_child(&entry, &child); status == 0;
       status = dwarf_siblingof(&child, &child)) {
    if (dwarf_haspc(&child, address) <= 0) continue;
    entry = child;
    return true;
  }
  return false;
}

}  // namespace

/// .debug_aranges would be quicker, but clang leaves it out.
DebugIndex::DebugIndex(Dwfl_Module* module) : module_(module) {
  Dwarf* const debug = dwfl_module_getdwarf(module, &bias_);
  if (debug == nullptr) return;
  keep_debug_file(module, dwarf_getelf(debug));
  keep_debug_file(module, dwarf_getelf(dwarf_getalt(debug)));
  Dwarf_Die unit;
  for (Dwarf_CU* at = nullptr;
       dwarf_get_units(debug, at, &at, nullptr, nullptr, &unit, nullptr) == 0;) {
    add_ranges(unit, unit_ranges_);
  }
  sort(unit_ranges_);
}

void DebugIndex::add_ranges(Dwarf_Die& entry, std::vector<Range>& ranges) {
  Range range{.entry = entry};
  Dwarf_Addr base = 0;
  for (std::ptrdiff_t next = 0;
       (next = dwarf_ranges(&entry, next, &base, &range.start, &range.end)) > 0;) {
    // A linker puts discarded code at 0 or 1.
    if (range.start > 1 && range.start < range.end) ranges.push_back(range);
  }
}

void DebugIndex::sort(std::vector<Range>& ranges) {
  std::sort(ranges.begin(), ranges.end(), [](auto& a, auto& b) { return a.start < b.start; });
}

const DebugIndex::Range* DebugIndex::find(const std::vector<Range>& ranges, std::uint64_t address) {
  const auto after = std::partition_point(ranges.begin(), ranges.end(),
                                          [address](auto& of) { return of.start <= address; });
  return after != ranges.begin() && address < after[-1].end ? &after[-1] : nullptr;
}

void DebugIndex::read_children(Dwarf_Die& parent, std::uint32_t scope, int depth, Unit& unit) {
  if (depth == deepest_entry) return;
  Dwarf_Die child;
  for (int status = dwarf_child(&parent, &child); status == 0;
       status = dwarf_siblingof(&child, &child)) {
    const int tag = dwarf_tag(&child);
    if (tag == DW_TAG_subprogram) {
      add_ranges(child, unit.functions);
      if (scope != 0) unit.scope_numbers.emplace_back(child.addr, scope);
    }
    if (tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block) {
      read_children(child, 0, depth + 1, unit);  // for lambdas and local classes
    } else if (tag == DW_TAG_namespace || tag == DW_TAG_module || tag == DW_TAG_class_type ||
               tag == DW_TAG_structure_type || tag == DW_TAG_union_type) {
      const char* name = dwarf_diename(&child);
      if (name == nullptr && tag == DW_TAG_namespace) name = "(anonymous namespace)";
      if (name != nullptr) unit.scopes.push_back({name, scope});
      read_children(child, name != nullptr ? std::uint32_t(unit.scopes.size() - 1) : scope,
                    depth + 1, unit);
    }
  }
}

const DebugIndex::Unit& DebugIndex::unit_of(Dwarf_Die entry) {
  const auto [known, is_new] = units_.try_emplace(entry.cu);
  if (Dwarf_Die root; is_new && dwarf_diecu(&entry, &root, nullptr, nullptr) != nullptr) {
    read_children(root, 0, 0, known->second);
    sort(known->second.functions);
  }
  return known->second;
}

std::string DebugIndex::scope_of(Dwarf_Die function) {
  const Dwarf_Die declaration = declaration_of(function);
  const Unit& unit = unit_of(declaration);
  const auto found =
      std::partition_point(unit.scope_numbers.begin(), unit.scope_numbers.end(),
                           [&declaration](auto& of) { return of.first < declaration.addr; });
  std::string text;
  if (found == unit.scope_numbers.end() || found->first != declaration.addr) return text;
  for (std::uint32_t scope = found->second; scope != 0; scope = unit.scopes[scope].outer) {
    text.insert(0, unit.scopes[scope].name + std::string("::"));
  }
  return text;
}

std::vector<Dwarf_Die> DebugIndex::functions_at(Dwarf_Die unit, std::uint64_t address) {
  std::uint8_t type = 0;
  Dwarf_Die split{};  // in a .dwo file
  dwarf_cu_info(unit.cu, nullptr, &type, nullptr, &split, nullptr, nullptr, nullptr);
  if (type == DW_UT_skeleton && split.cu != nullptr) {
    unit = split;
    Elf* const file = dwarf_getelf(dwarf_cu_getdwarf(unit.cu));
    if (!units_.contains(unit.cu)) keep_debug_file(module_, file);
  }
  const Range* const function = find(unit_of(unit).functions, address);
  if (function == nullptr) return {};
  std::vector<Dwarf_Die> functions = {function->entry};
  for (Dwarf_Die entry = function->entry; descend(entry, address);) {
    if (dwarf_tag(&entry) == DW_TAG_inlined_subroutine) functions.push_back(entry);
  }
  return functions;
}

std::vector<DebugIndex::Call> DebugIndex::calls_at(std::uint64_t address) {
  address -= bias_;
  const Range* const range = find(unit_ranges_, address);
  if (range == nullptr) return {};
  Dwarf_Die unit = range->entry;
  Dwarf_Files* files = nullptr;
  dwarf_getsrcfiles(&unit, &files, nullptr);

  std::vector<Call> calls;
  for (Dwarf_Die& function : functions_at(unit, address)) {
    if (!calls.empty()) {
      const Dwarf_Word file = number_of(function, DW_AT_call_file);
      calls.back().file = text_of(dwarf_filesrc(files, file, nullptr, nullptr));
      calls.back().line = static_cast<std::uint32_t>(number_of(function, DW_AT_call_line));
    }
    calls.push_back(
        {text_of(function, DW_AT_linkage_name), text_of(function, DW_AT_name), scope_of(function)});
  }
  if (calls.empty()) calls.emplace_back();  // Assembly has lines, but no functions.
  Dwarf_Line* const source = dwarf_getsrc_die(&unit, address);
  int line = 0;
  dwarf_lineno(source, &line);
  calls.back().file = text_of(dwarf_linesrc(source, nullptr, nullptr));
  calls.back().line = static_cast<std::uint32_t>(line);
  return calls;
}

}  // namespace frameledger::run
