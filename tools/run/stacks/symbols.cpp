#include "run/stacks/symbols.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>

namespace frameledger::run {
namespace {

constexpr auto npos = std::string_view::npos;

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

/// A compiler marks the parts and copies of a function with endings such as `.cold` and `.isra.0`.
/// Other dots belong to the name, as in Zig, Go and Rust.
std::string_view without_endings(std::string_view symbol) {
  for (std::size_t dot = 0; (dot = symbol.find('.', dot + 1)) != npos;) {
    const std::string_view word = symbol.substr(dot + 1, symbol.find('.', dot + 1) - dot - 1);
    const bool is_number = !word.empty() && word.find_first_not_of("0123456789") == npos;
    constexpr std::string_view words[] = {"cold",     "part",        "isra",   "constprop",
                                          "lto_priv", "localalias",  "llvm",   "__part",
                                          "__uniq",   "specialized", "resume", "actor"};
    if (is_number || std::count(std::begin(words), std::end(words), word) != 0) {
      return symbol.substr(0, dot);
    }
  }
  return symbol;
}

/// Template arguments can run to pages, with the function's own name at the very end.
std::string shortened(std::string_view name) {
  constexpr std::size_t longest_whole = 100;
  if (name.size() <= longest_whole) return std::string(name);
  std::string text;
  int depth = 0;
  for (std::size_t at = 0; at < name.size(); ++at) {
    if (depth == 0 && text.ends_with("operator")) {
      const std::size_t end = std::min(name.find_first_not_of("<>=-", at), name.size());
      text += name.substr(at, end - at);
      if ((at = end) == name.size()) break;
    }
    if (name[at] == '<' && depth++ == 0) text += "<...";
    if (name[at] == '>' && depth > 0) --depth;
    if (depth == 0) text += name[at];
  }
  return depth == 0 ? text : std::string(name);
}

/// Also if the C++ library cannot read it, as with Rust's symbols.
bool is_missing(std::string_view name) {
  return name.empty() || name.starts_with("_R") || name.starts_with("_Z") ||
         name.find("$LT$") != npos;
}

std::string name_of(const DebugIndex::Call& call) {
  if (std::string name = function_name(call.symbol); !is_missing(name)) return name;
  return call.name.empty() || call.name == "operator()" ? "{lambda}"
                                                        : shortened(call.scope + call.name);
}

}  // namespace

std::string function_name(const std::string& symbol) {
  if (symbol.starts_with('?')) return symbol;                                 // MSVC's
  std::string plain(without_endings(symbol.substr(0, symbol.find('@', 1))));  // `@` is a version.
  if (!plain.starts_with("_Z")) return plain;
  const std::unique_ptr<char, void (*)(void*)> name(
      abi::__cxa_demangle(plain.c_str(), nullptr, nullptr, nullptr), std::free);
  return name != nullptr ? shortened(without_signature(name.get())) : plain;
}

void Symbols::forget_unloaded() {
  std::erase_if(indexes_, [this](auto& of) { return !modules_.has(of.first); });
}

void Symbols::add_names(const Module& module, std::uint64_t address,
                        std::vector<SourcePlace>& places) {
  Index& index = indexes_.try_emplace(module.serial, module.handle).first->second;
  const std::vector<DebugIndex::Call> calls = index.debug.calls_at(address);
  std::string name = function_name(index.symbols.symbol_at(address));
  if (is_missing(name) && !calls.empty() && !calls.front().name.empty()) {
    name = name_of(calls.front());
  }
  places.front().function.name = name;
  places.resize(std::max<std::size_t>(calls.size(), 1), SourcePlace(places.front()));
  for (std::size_t depth = 0; depth < calls.size(); ++depth) {
    if (depth != 0) places[depth].function.name = name_of(calls[depth]);
    places[depth].function.file = calls[depth].file;
    places[depth].line = calls[depth].line;
  }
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
    add_names(*module, address, places);
  }
  if (places.front().function.name.empty()) places.front().function.offset = offset;
  return places;
}

}  // namespace frameledger::run
