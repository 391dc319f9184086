#include "run/stacks/process.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/uio.h>
#include <unistd.h>

#include <cerrno>

namespace frameledger::run {

ObservedProcess::ObservedProcess(pid_t pid)
    : pid_(pid), tasks_(open(fmt::format("/proc/{}/task", pid).c_str(), O_PATH | O_CLOEXEC)) {}

ObservedProcess::~ObservedProcess() {
  if (tasks_ >= 0) close(tasks_);
}

bool ObservedProcess::exists() const {
  return faccessat(tasks_, std::to_string(pid_).c_str(), F_OK, 0) == 0;
}

std::vector<pid_t> ObservedProcess::threads() const {
  std::vector<pid_t> found;
  DIR* const folder = fdopendir(openat(tasks_, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (folder == nullptr) return found;
  while (const dirent* entry = readdir(folder)) {
    if (const pid_t thread = std::atoi(entry->d_name); thread > 0) found.push_back(thread);
  }
  closedir(folder);
  return found;
}

std::string ObservedProcess::thread_file(pid_t thread, const char* name) const {
  std::string text;
  const int file = openat(tasks_, fmt::format("{}/{}", thread, name).c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return text;
  char piece[4096];
  errno = 0;
  for (ssize_t size = 0; (size = read(file, piece, sizeof piece)) > 0;) {
    text.append(piece, static_cast<std::size_t>(size));
  }
  const int error = errno;
  close(file);
  errno = error;
  return text;
}

std::size_t read_memory(pid_t thread, std::uint64_t address, std::span<char> into) {
  const iovec here{into.data(), into.size()};
  const iovec there{reinterpret_cast<void*>(address), into.size()};
  const ssize_t size = process_vm_readv(thread, &here, 1, &there, 1, 0);
  return size > 0 ? static_cast<std::size_t>(size) : 0;
}

}  // namespace frameledger::run
