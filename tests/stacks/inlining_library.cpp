// entry() returns an address in an inlined call. The tests know these lines by their numbers.
#include <cstdint>

namespace game {

__attribute__((noinline)) std::uint64_t caller() {
  asm volatile("");
  return reinterpret_cast<std::uint64_t>(__builtin_return_address(0));
}

namespace {
struct Decoder {
  // One byte back is within the call.
  __attribute__((always_inline)) static std::uint64_t step() { return caller() - 1; }
};
}  // namespace

__attribute__((noinline)) std::uint64_t LOAD() {
  const std::uint64_t address = Decoder::step();
  asm volatile("");
  return address;
}

}  // namespace game

extern "C" __attribute__((visibility("default"))) std::uint64_t entry() { return game::LOAD(); }
