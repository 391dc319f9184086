// What one look at a thread of the program gives.
#pragma once

#include <sys/types.h>

#include <array>
#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

#include "analysis/stacks.hpp"

namespace frameledger::run {

/// What an unwinder needs of an x86-64 thread.
struct StackCopy {
  /// Registers have their DWARF numbers.
  static constexpr std::size_t frame_pointer = 6, stack_pointer = 7, program_counter = 16;

  std::array<std::uint64_t, 17> registers{};
  /// Of a blocked thread, only the stack pointer and the program counter are known.
  bool has_all_registers = false;
  std::string bytes;  ///< from the stack pointer up

  /// False if the copy does not hold that address.
  bool read(std::uint64_t address, std::uint64_t& word) const {
    const std::uint64_t offset = address - registers[stack_pointer];
    if (offset >= bytes.size() || bytes.size() - offset < sizeof word) return false;
    std::memcpy(&word, bytes.data() + offset, sizeof word);
    return true;
  }
};

struct ThreadLook {
  pid_t thread = 0;
  std::string name;
  analysis::Activity activity = analysis::Activity::running;
  // How long it has run, and waited for a CPU, in all its life.
  std::int64_t cpu_ns = 0;
  std::int64_t queued_ns = 0;
  std::int64_t stop_delay_ns = 0;  ///< How long it took to stop, for want of a CPU.
  StackCopy stack;
};

}  // namespace frameledger::run
