// A Windows library, put together as Microsoft's "PE Format" and "x64 exception handling" say, is
// unwound and named as if Wine had mapped it.
#include <fmt/format.h>
#include <unistd.h>

#include <random>

#include "layer/harness.hpp"
#include "run/stacks/symbols.hpp"
#include "run/stacks/unwinder.hpp"

namespace {

using namespace frameledger::run;

constexpr std::uint64_t base = 0x180000000;
constexpr std::uint64_t stack_start = 0x7000;
// Where the functions start. The last is a part of `framed` that the compiler has moved away.
constexpr std::uint32_t leaf = 0x1000, pushing = 0x1100, framed = 0x1200, large = 0x1300,
                        outermost = 0x1400, framed_cold = 0x1500;

template <class Value>
void put(std::string& bytes, std::size_t at, std::initializer_list<Value> values) {
  std::memcpy(bytes.data() + at, values.begin(), values.size() * sizeof(Value));
}

/// Its one section has the address 0x1000, and starts at 0x200 in the file.
std::string library() {
  std::string file(0x1000, '\0');
  const auto in_file = [](std::uint32_t address) { return address - 0x1000 + 0x200; };
  constexpr std::uint32_t table = 0x1600, unwinding = 0x1700, exports = 0x1800, symbols = 0xF00;
  constexpr std::size_t header = 0x44, optional_header = header + 20,
                        directories = optional_header + 112;
  put<std::uint32_t>(file, 0x3C, {0x40, 0x4550});
  put<std::uint16_t>(file, header, {0x8664, 1});
  put<std::uint32_t>(file, header + 8, {symbols, 2, 240});
  put<std::uint32_t>(file, directories, {exports, 0x100, 0, 0, 0, 0, table, 5 * 12});
  put<std::uint32_t>(file, optional_header + 240 + 12, {0x1000, 0xC00, 0x200});

  for (std::uint32_t index = 0; index < 5; ++index) {
    const std::uint32_t start = pushing + 0x100 * index;
    put(file, in_file(table) + 12 * index, {start, start + 0x80, unwinding + 0x20 * index});
  }
  const auto describe = [&](std::uint32_t function, std::initializer_list<std::uint8_t> bytes) {
    put(file, in_file(unwinding) + (function - pushing) / 8, bytes);
  };
  // push rbp; push rbx; sub rsp, 0x28
  describe(pushing, {1, 6, 3, 0, 6, 0x42, 2, 0x30, 1, 0x50});
  // push rbp; sub rsp, 0x40; lea rbp, [rsp + 0x20]
  describe(framed, {1, 10, 3, 0x25, 10, 0x03, 5, 0x72, 1, 0x50});
  // sub rsp, 0x208; mov [rsp + 0x10], rbx; movaps [rsp + 0x20], xmm6
  describe(large, {1, 17, 6, 0, 17, 0x68, 2, 0, 12, 0x34, 2, 0, 7, 0x01, 0x41, 0});
  describe(outermost, {1, 0, 0, 0});
  describe(framed_cold, {0x21, 0, 0, 0x25});
  put(file, in_file(unwinding) + 0x84, {framed, framed + 0x80, unwinding + 0x20});

  put<std::uint32_t>(file, in_file(exports) + 24,
                     {1, exports + 0x40, exports + 0x50, exports + 0x60});
  put(file, in_file(exports) + 0x40, {outermost});
  put(file, in_file(exports) + 0x50, {exports + 0x70});
  file.replace(in_file(exports) + 0x70, 8, "GameMain");

  // A name of eight bytes stands in its symbol, and a longer one after the last symbol.
  file.replace(symbols, 8, "compress");
  put<std::uint32_t>(file, symbols + 8, {pushing - 0x1000, 0x20'0001});
  put<std::uint32_t>(file, symbols + 18, {0, 4, framed - 0x1000, 0x20'0001});
  file.replace(symbols + 2 * 18 + 4, 16, "_ZN5Level4loadEv");
  return file;
}

/// outermost > large > the moved part of framed, after an alloca > pushing, which has overwritten
/// rbp > leaf.
StackCopy deep_stack() {
  StackCopy stack{.has_all_registers = true, .bytes = std::string(0x400, '\0')};
  stack.registers[StackCopy::program_counter] = base + leaf;
  stack.registers[StackCopy::stack_pointer] = stack_start;
  put(stack.bytes, 0, {base + pushing + 0x20});
  put(stack.bytes, 0x38, {stack_start + 0x120, base + framed_cold + 0x10});
  put(stack.bytes, 0x148, {base + large + 0x30});
  put(stack.bytes, 0x358, {base + outermost + 0x10});
  return stack;
}

Words names_of(const std::string& file, const StackCopy& stack) {
  const ScratchFolder folder;
  write_file(folder / "Game.DLL", file);
  Modules modules(getpid());
  // Wine maps the headers, and reads sections that are not aligned in the file.
  modules.follow(std::make_shared<MemoryMap>(
      fmt::format("{0:x}-{1:x} r--p 0 00:01 7 {3}\n{1:x}-{2:x} r-xp 0 00:00 0\n", base,
                  base + 0x1000, base + 0x2000, folder / "Game.DLL")));
  Unwinder unwinder(modules);
  Symbols symbols(modules);
  Words names;
  for (const std::uint64_t address : unwinder.unwind(stack)) {
    const SourceFunction function = symbols.places_at(address).front().function;
    names.push_back(function.name.empty() ? fmt::format("{:#x}", function.offset) : function.name);
  }
  return names;
}

}  // namespace

TEST_CASE("Windows code is unwound from its tables, and named from its symbols and exports") {
  CHECK(names_of(library(), deep_stack()) ==
        Words{"0x1000", "compress", "Level::load", "0x1300", "GameMain"});
}

TEST_CASE("only the part of a Windows prologue that has run is undone") {
  const auto [offset, used_bytes] =
      GENERATE(table<unsigned, unsigned>({{0, 0}, {1, 8}, {2, 16}, {6, 0x38}}));
  StackCopy stack = deep_stack();
  stack.registers[StackCopy::program_counter] = base + pushing + offset;
  stack.bytes.assign(0x100, '\0');
  put(stack.bytes, used_bytes, {base + outermost + 0x10});
  CHECK(names_of(library(), stack) == Words{"compress", "GameMain"});
}

TEST_CASE("a damaged Windows library still gives the innermost call") {
  std::minstd_rand random(1);
  for (int round = 0; round < 300; ++round) {
    std::string file = library();
    for (int damage = 0; damage < 100; ++damage) file[random() % file.size()] = char(random());
    if (round % 3 == 0) file.resize(random() % file.size());
    CHECK(!names_of(file, deep_stack()).empty());
  }
}
