#include "run/stacks/memory_map.hpp"

#include <algorithm>
#include <charconv>

namespace frameledger::run {
namespace {

/// Takes what comes before `separator` off the text, and the separator too.
std::string_view take(std::string_view& text, char separator) {
  const std::string_view first = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), first.size() + 1));
  return first;
}

std::uint64_t number(std::string_view digits, int base = 16) {
  std::uint64_t value = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), value, base);
  return value;
}

}  // namespace

MemoryMap::MemoryMap(std::string_view text) {
  while (!text.empty()) {
    // "START-END PERMISSIONS OFFSET DEVICE INODE    PATH"
    std::string_view line = take(text, '\n');
    Mapping mapping{.start = number(take(line, '-')), .end = number(take(line, ' '))};
    mapping.is_code = take(line, ' ').find('x') != std::string_view::npos;
    mapping.file_offset = number(take(line, ' '));
    take(line, ' ');
    mapping.inode = number(take(line, ' '), 10);
    constexpr std::string_view deleted = " (deleted)";
    mapping.is_deleted = line.ends_with(deleted);
    if (mapping.is_deleted) line.remove_suffix(deleted.size());
    mapping.path = line.substr(std::min(line.size(), line.find_first_not_of(' ')));
    // A map that changes while it is read can list an address twice.
    if (mappings_.empty() || mapping.start >= mappings_.back().end) {
      mappings_.push_back(std::move(mapping));
    }
  }
}

const Mapping* MemoryMap::find(std::uint64_t address) const {
  const auto found = std::partition_point(mappings_.begin(), mappings_.end(),
                                          [address](auto& of) { return of.end <= address; });
  return found != mappings_.end() && found->start <= address ? &*found : nullptr;
}

bool MemoryMap::has_file_named(std::string_view name) const {
  return std::any_of(mappings_.begin(), mappings_.end(),
                     [name](const Mapping& of) { return file_name(of.path) == name; });
}

}  // namespace frameledger::run
