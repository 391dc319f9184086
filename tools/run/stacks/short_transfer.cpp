#include "run/stacks/short_transfer.hpp"

#include <fmt/format.h>
#include <linux/major.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/uio.h>
#include <sys/xattr.h>

#include <algorithm>

namespace frameledger::run {
namespace {

/// A call, as buffers for a plain one to move.
struct Transfer {
  std::uint64_t plain_call = 0;
  std::uint64_t flags = 0;
  std::vector<iovec> buffers;
};

std::vector<iovec> read_buffers(pid_t thread, std::uint64_t address, std::uint64_t count) {
  std::vector<iovec> buffers(std::min<std::uint64_t>(count, UIO_MAXIOV));
  const std::span bytes(reinterpret_cast<char*>(buffers.data()), buffers.size() * sizeof(iovec));
  if (read_memory(thread, address, bytes) != bytes.size()) buffers.clear();
  return buffers;
}

Transfer transfer_of(pid_t thread, const user_regs_struct& call) {
  const auto one = [](std::uint64_t address, std::uint64_t bytes) {
    return std::vector<iovec>{{reinterpret_cast<void*>(address), bytes}};
  };
  const auto of_message = [&] {
    msghdr message{};
    read_value(thread, call.rsi, message);
    return read_buffers(thread, std::uint64_t(message.msg_iov), message.msg_iovlen);
  };
  switch (call.orig_rax) {
    case SYS_read:
    case SYS_write:
    case SYS_sendto:
    case SYS_recvfrom:
      return {call.orig_rax, call.r10, one(call.rsi, call.rdx)};
    case SYS_readv:
      return {SYS_read, 0, read_buffers(thread, call.rsi, call.rdx)};
    case SYS_writev:
      return {SYS_write, 0, read_buffers(thread, call.rsi, call.rdx)};
    case SYS_sendmsg:
      return {SYS_sendto, call.rdx, of_message()};
    case SYS_recvmsg:
      return {SYS_recvfrom, call.rdx, of_message()};
    case SYS_getrandom:
      return {SYS_getrandom, call.rdx, one(call.rdi, call.rsi)};
    default:
      return {};
  }
}

/// On any other socket, a short count is a short message.
bool is_stream_socket(const std::string& path) {
  char protocol[32] = "";
  getxattr(path.c_str(), "system.sockprotoname", protocol, sizeof protocol - 1);
  return std::string_view(protocol).starts_with("TCP") ||
         std::string_view(protocol) == "UNIX-STREAM";
}

/// Files on a disk ignore a stop, and most reads return whatever is there.
bool moves_all_unless_interrupted(const Transfer& transfer, pid_t thread, int file) {
  if (transfer.plain_call == SYS_sendto || transfer.plain_call == SYS_getrandom) return true;
  const std::string path = fmt::format("/proc/{}/fd/{}", thread, file);
  if (transfer.plain_call == SYS_recvfrom) {
    return (transfer.flags & (MSG_WAITALL | MSG_PEEK)) == MSG_WAITALL && is_stream_socket(path);
  }
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return false;
  if (transfer.plain_call == SYS_write) return !S_ISREG(status.st_mode) && !S_ISBLK(status.st_mode);
  return S_ISCHR(status.st_mode) && major(status.st_rdev) == MEM_MAJOR;  // such as /dev/urandom
}

}  // namespace

std::vector<RemainingTransfer> remaining_transfers(pid_t thread,
                                                   const user_regs_struct& registers) {
  std::vector<RemainingTransfer> rest;
  if (static_cast<std::int64_t>(registers.rax) <= 0) return rest;
  const Transfer transfer = transfer_of(thread, registers);
  std::uint64_t moved = registers.rax;
  for (const iovec& buffer : transfer.buffers) {
    const std::uint64_t done = std::min<std::uint64_t>(moved, buffer.iov_len);
    const std::uint64_t address = std::uint64_t(buffer.iov_base) + done;
    const std::uint64_t bytes = buffer.iov_len - done;
    moved -= done;
    if (bytes == 0) continue;
    using Arguments = std::array<std::uint64_t, 4>;
    rest.push_back({transfer.plain_call,
                    transfer.plain_call == SYS_getrandom
                        ? Arguments{address, bytes, transfer.flags}
                        : Arguments{registers.rdi, address, bytes, transfer.flags},
                    bytes});
  }
  if (!rest.empty() && !moves_all_unless_interrupted(transfer, thread, int(registers.rdi))) {
    rest.clear();
  }
  return rest;
}

}  // namespace frameledger::run
