// What is left of a read or write that a stop of its thread has ended early.
#pragma once

#include <sys/user.h>

#include <array>

#include "run/stacks/process.hpp"

namespace frameledger::run {

/// A system call that moves one buffer.
struct RemainingTransfer {
  std::uint64_t call = 0;
  std::array<std::uint64_t, 4> arguments{};
  std::uint64_t bytes = 0;
};

/// For a thread that is returning from a system call. Empty unless that call moves all of its bytes
/// when nothing interrupts it, and has moved only some.
std::vector<RemainingTransfer> remaining_transfers(pid_t thread, const user_regs_struct& registers);

}  // namespace frameledger::run
