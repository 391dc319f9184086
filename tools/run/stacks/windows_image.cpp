#include "run/stacks/windows_image.hpp"

#include <algorithm>
#include <cstring>

#include "analysis/text.hpp"

namespace frameledger::run {
namespace {

/// Windows numbers the registers as instructions do.
constexpr std::size_t dwarf_number[16] = {0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15};
constexpr int longest_chain = 32;

enum UnwindOperation : unsigned {
  push_register = 0,
  allocate_large = 1,
  allocate_small = 2,
  set_frame_register = 3,
  save_register = 4,
  save_register_far = 5,
  epilogue = 6,
  save_vector = 8,
  save_vector_far = 9,
};

unsigned slots_of(unsigned operation, unsigned argument) {
  if (operation == allocate_large) return argument == 0 ? 2 : 3;
  if (operation == save_register || operation == save_vector || operation == epilogue) return 2;
  return operation == save_register_far || operation == save_vector_far ? 3 : 1;
}

}  // namespace

bool is_windows_name(std::string_view path) {
  const std::string name = analysis::to_lower(path);
  return name.ends_with(".exe") || name.ends_with(".dll") || name.ends_with(".drv");
}

std::unique_ptr<WindowsImage> WindowsImage::open(std::span<const char> bytes) {
  std::unique_ptr<WindowsImage> image(new WindowsImage({bytes.data(), bytes.size()}));
  return image->read_headers() ? std::move(image) : nullptr;
}

template <class Value>
Value WindowsImage::value_at(std::size_t file_offset) const {
  Value value{};
  if (file_offset < bytes_.size() && sizeof value <= bytes_.size() - file_offset) {
    std::memcpy(&value, bytes_.data() + file_offset, sizeof value);
  }
  return value;
}

std::string_view WindowsImage::text_at(std::size_t file_offset) const {
  constexpr std::size_t longest = 4096;
  const std::string_view rest = bytes_.substr(std::min(file_offset, bytes_.size()), longest);
  return rest.substr(0, rest.find('\0'));
}

std::size_t WindowsImage::in_file(std::uint32_t address) const {
  for (const Section& section : sections_) {
    const std::uint32_t offset = address - section.address;
    if (offset < section.size) return std::size_t{section.file_offset} + offset;
  }
  return bytes_.size();
}

bool WindowsImage::read_headers() {
  constexpr std::uint32_t signature = 0x4550;  // "PE\0\0"
  constexpr std::uint16_t x86_64 = 0x8664;
  const std::size_t header = std::size_t{value_at<std::uint32_t>(0x3C)} + sizeof signature;
  if (value_at<std::uint32_t>(header - sizeof signature) != signature) return false;
  if (value_at<std::uint16_t>(header) != x86_64) return false;

  const std::size_t optional_header = header + 20;
  std::size_t section = optional_header + value_at<std::uint16_t>(header + 16);
  for (unsigned left = value_at<std::uint16_t>(header + 2); left > 0; --left, section += 40) {
    sections_.push_back(value_at<Section>(section + 12));
  }
  const auto directory = [&](std::size_t index, std::size_t field) {
    return value_at<std::uint32_t>(optional_header + 112 + 8 * index + 4 * field);
  };
  constexpr std::size_t exports = 0, exceptions = 3, address = 0, size = 1;
  const std::size_t table = in_file(directory(exceptions, address));
  const std::size_t end = std::min(table + directory(exceptions, size), bytes_.size());
  for (std::size_t at = table; at < end; at += sizeof(Function)) {
    functions_.push_back(value_at<Function>(at));
  }
  read_symbols(value_at<std::uint32_t>(header + 8), value_at<std::uint32_t>(header + 12));
  if (directory(exports, size) != 0) read_exports(directory(exports, address));
  return true;
}

void WindowsImage::read_symbols(std::size_t table, std::size_t count) {
  constexpr std::size_t symbol_bytes = 18;
  constexpr std::uint16_t function_type = 0x20;
  const std::size_t strings = table + count * symbol_bytes;
  for (std::size_t at = table; at < std::min(strings, bytes_.size());
       at += symbol_bytes * (1U + value_at<std::uint8_t>(at + 17))) {
    const std::size_t section = value_at<std::uint16_t>(at + 12) - 1U;
    if (value_at<std::uint16_t>(at + 14) != function_type || section >= sections_.size()) continue;
    const bool is_long = value_at<std::uint32_t>(at) == 0;
    names_.emplace(
        sections_[section].address + value_at<std::uint32_t>(at + 8),
        is_long ? text_at(strings + value_at<std::uint32_t>(at + 4)) : text_at(at).substr(0, 8));
  }
}

void WindowsImage::read_exports(std::uint32_t directory) {
  const auto field = [&](std::size_t offset) {
    return value_at<std::uint32_t>(in_file(directory) + offset);
  };
  const std::size_t addresses = in_file(field(28));
  const std::size_t names = in_file(field(32));
  const std::size_t ordinals = in_file(field(36));
  for (std::size_t index = 0; index < std::min<std::size_t>(field(24), 0x10000); ++index) {
    const std::size_t ordinal = value_at<std::uint16_t>(ordinals + 2 * index);
    names_.emplace(value_at<std::uint32_t>(addresses + 4 * ordinal),
                   text_at(in_file(value_at<std::uint32_t>(names + 4 * index))));
  }
}

std::optional<WindowsImage::Function> WindowsImage::function_at(std::uint32_t address) const {
  const auto found = std::partition_point(functions_.begin(), functions_.end(),
                                          [address](auto& of) { return of.end <= address; });
  if (found == functions_.end() || found->start > address) return std::nullopt;
  return *found;
}

/// The part of the same function whose prologue ran before this part's.
std::optional<WindowsImage::Function> WindowsImage::chained_to(const Function& function) const {
  constexpr unsigned chained_flag = 0x4 << 3;
  const std::size_t info = in_file(function.unwind_info);
  if ((value_at<std::uint8_t>(info) & chained_flag) == 0) return std::nullopt;
  const std::size_t slots = (value_at<std::uint8_t>(info + 2) + 1U) & ~1U;
  return value_at<Function>(info + 4 + 2 * slots);
}

std::uint32_t WindowsImage::function_start(std::uint32_t address) const {
  std::optional<Function> part = function_at(address);
  for (int links = 0; part && links < longest_chain; ++links, part = chained_to(*part)) {
    address = part->start;
  }
  return address;
}

std::string_view WindowsImage::name_of(std::uint32_t function_start) const {
  const auto found = names_.find(function_start);
  return found != names_.end() ? found->second : "";
}

/// `offset` is how far into the function the thread has got.
bool WindowsImage::undo_prologue(const Function& function, std::uint32_t offset,
                                 const StackCopy& stack, Registers& registers) const {
  std::uint64_t& stack_pointer = registers[StackCopy::stack_pointer];
  const std::size_t info = in_file(function.unwind_info);
  const unsigned frame = value_at<std::uint8_t>(info + 3);
  const bool uses_frame = (frame & 0xFU) != 0 && offset >= value_at<std::uint8_t>(info + 1);
  const std::uint64_t base =
      uses_frame ? registers[dwarf_number[frame & 0xFU]] - (frame & 0xF0U) : stack_pointer;
  const std::size_t end = info + 4 + std::size_t{2} * value_at<std::uint8_t>(info + 2);
  for (std::size_t at = info + 4, slots = 0; at < end; at += 2 * slots) {
    const unsigned operation = value_at<std::uint8_t>(at + 1) & 0xFU;
    const unsigned argument = value_at<std::uint8_t>(at + 1) >> 4U;
    slots = slots_of(operation, argument);
    if (value_at<std::uint8_t>(at) > offset) continue;
    const std::uint64_t amount =
        slots == 3 ? value_at<std::uint32_t>(at + 2) : 8U * value_at<std::uint16_t>(at + 2);
    std::uint64_t& named = registers[dwarf_number[argument]];
    if (operation > save_vector_far) return false;  // the frame of an interrupt
    if (operation == push_register && !stack.read(stack_pointer, named)) return false;
    if (operation == push_register) stack_pointer += 8;
    if (operation == allocate_small) stack_pointer += 8 * (argument + 1);
    if (operation == allocate_large) stack_pointer += amount;
    if (operation == set_frame_register && uses_frame) stack_pointer = base;
    if (operation == save_register || operation == save_register_far) {
      stack.read(base + amount, named);
    }
  }
  return true;
}

bool WindowsImage::unwind(std::uint32_t address, const StackCopy& stack,
                          Registers& registers) const {
  std::optional<Function> part = function_at(address);
  for (int links = 0; part && links < longest_chain; ++links, part = chained_to(*part)) {
    const std::uint32_t offset = links == 0 ? address - part->start : ~std::uint32_t{0};
    if (!undo_prologue(*part, offset, stack, registers)) return false;
  }
  std::uint64_t& stack_pointer = registers[StackCopy::stack_pointer];
  stack_pointer += 8;
  return stack.read(stack_pointer - 8, registers[StackCopy::program_counter]);
}

}  // namespace frameledger::run
