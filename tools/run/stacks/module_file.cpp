#include "run/stacks/module_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <utility>

#include "run/stacks/memory_map.hpp"
#include "run/stacks/process.hpp"
#include "run/system.hpp"

namespace frameledger::run {
namespace {

/// Writable, since libelf edits the headers of the sections that it decompresses.
std::span<char> map(int file, std::size_t size) {
  const int flags = MAP_PRIVATE | MAP_NORESERVE | (file < 0 ? MAP_ANONYMOUS : 0);
  void* const bytes = mmap(nullptr, size, PROT_READ | PROT_WRITE, flags, file, 0);
  return bytes != MAP_FAILED ? std::span(static_cast<char*>(bytes), size) : std::span<char>();
}

/// An engine that reloads its game code may copy the new build over the old one, and to read a
/// mapped file meanwhile would crash the run. So this puts a copy in place of the file's mapping,
/// at the same address. False if it should have, and could not.
bool replace_with_copy(std::span<char> mapped, std::string_view path) {
  constexpr std::size_t most_bytes = std::size_t{512} << 20;
  // Package managers replace files.
  if (mapped.empty() || mapped.size() > most_bytes || path.starts_with("/usr/")) return true;
  const std::size_t size = mapped.size();
  const std::span<char> copy = map(-1, size);
  // Unlike memcpy, this only fails if the file has become shorter.
  const bool is_kept =
      read_memory(getpid(), std::uintptr_t(mapped.data()), copy) == size &&
      mremap(copy.data(), size, size, MREMAP_MAYMOVE | MREMAP_FIXED, mapped.data()) != MAP_FAILED;
  if (!is_kept) munmap(copy.data(), copy.size());
  return is_kept;
}

}  // namespace

void keep_debug_file(Dwfl_Module* module, Elf* elf) {
  Dwarf_Addr bias = 0;
  if (elf == nullptr || elf == dwfl_module_getelf(module, &bias)) return;
  std::size_t size = 0;
  char* const bytes = elf_rawfile(elf, &size);
  const MemoryMap own(read_whole("/proc/self/maps"));
  const Mapping* const mapping = own.find(std::uintptr_t(bytes));
  // A compressed file is on the heap instead, and one that was kept before has no path.
  if (mapping == nullptr || !mapping->path.starts_with('/')) return;
  replace_with_copy({bytes, size}, mapping->path);
}

ModuleFile::ModuleFile(pid_t process, std::string path)
    : process_(process), path_(std::move(path)) {
  const int file = open_file();
  if (file < 0) return;
  version_ = version_of(file);
  bytes_ = map(file, std::size_t(version_.size));
  close(file);
}

ModuleFile::~ModuleFile() { unmap(); }

void ModuleFile::unmap() {
  if (!bytes_.empty()) munmap(bytes_.data(), bytes_.size());
  bytes_ = {};
}

/// A program in a container has files of its own. One that has ended has no root any more.
int ModuleFile::open_file() const {
  if (!path_.starts_with('/') || path_.starts_with("/dev/")) return -1;
  constexpr int flags = O_RDONLY | O_CLOEXEC | O_NONBLOCK;
  const int file = open(fmt::format("/proc/{}/root{}", process_, path_).c_str(), flags);
  return file >= 0 ? file : open(path_.c_str(), flags);
}

ModuleFile::Version ModuleFile::version_of(int file) {
  struct stat about {};
  fstat(file, &about);
  return {about.st_ino, about.st_size,
          about.st_mtim.tv_sec * 1'000'000'000 + about.st_mtim.tv_nsec};
}

bool ModuleFile::is_written_over() const {
  const int file = open_file();
  if (file < 0) return false;
  const Version now = version_of(file);
  close(file);
  return now.inode == version_.inode && now != version_;
}

/// The kernel lets nobody write to that.
bool ModuleFile::is_running_executable() const {
  struct stat executable {};
  stat(fmt::format("/proc/{}/exe", process_).c_str(), &executable);
  return executable.st_ino == version_.inode;
}

std::span<char> ModuleFile::bytes() {
  if (std::exchange(is_in_use_, true) || is_running_executable()) return bytes_;
  if (!replace_with_copy(bytes_, path_) || is_written_over()) unmap();
  return bytes_;
}

}  // namespace frameledger::run
