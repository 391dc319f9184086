#include "run/stacks/modules.hpp"

#include <dwarf.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/auxv.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <span>
#include <utility>

#include "run/system.hpp"

namespace frameledger::run {
namespace {

constexpr std::string_view vdso = "[vdso]";

/// The program's is the same as ours, since one kernel gave both.
std::string& own_vdso() {
  static std::string image = [] {
    const MemoryMap map(read_whole("/proc/self/maps"));
    const Mapping* found = map.find(getauxval(AT_SYSINFO_EHDR));
    if (found == nullptr) return std::string();
    return std::string(reinterpret_cast<const char*>(found->start), found->end - found->start);
  }();
  return image;
}

/// A module runs from the mapping of a file's start to the last of that file, or of code with no
/// file: Wine reads a program's sections into such memory.
std::vector<Module> modules_in(const MemoryMap& map) {
  std::vector<Module> modules;
  Module module;
  bool has_code = false;
  const auto finish = [&] {
    if (std::exchange(has_code, false)) modules.push_back(module);
    module = {};
  };
  for (const Mapping& mapping : map.all()) {
    const bool is_file = mapping.path.starts_with('/') || mapping.path == vdso;
    if (is_file && (mapping.path != module.path ||
                    (mapping.file_offset == 0 && has_code && mapping.start != module.end))) {
      finish();
      module = {mapping.path, mapping.start};
    }
    const bool is_section = !is_file && mapping.is_code && !has_code &&
                            mapping.start == module.end && is_windows_name(module.path);
    if (!is_file && !is_section) continue;
    module.end = mapping.end;
    has_code |= mapping.is_code;
  }
  finish();
  return modules;
}

}  // namespace

void keep_symbols_local() { unsetenv("DEBUGINFOD_URLS"); }

Modules::Modules(pid_t process)
    : process_(process), machine_(nullptr, elf_end), dwfl_(nullptr, dwfl_end) {
  static constexpr Dwfl_Callbacks callbacks{.find_elf = open_elf,
                                            .find_debuginfo = dwfl_standard_find_debuginfo};
  dwfl_.reset(dwfl_begin(&callbacks));
  if (dwfl_ == nullptr) throw std::bad_alloc();
  machine_.reset(elf_memory(own_vdso().data(), own_vdso().size()));
}

/// A program in a container has files of its own. One that has ended has no root any more.
int Modules::open_file(const std::string& path) const {
  if (path.starts_with("/dev/")) return -1;
  constexpr int flags = O_RDONLY | O_CLOEXEC | O_NONBLOCK;
  const int file = open(fmt::format("/proc/{}/root{}", process_, path).c_str(), flags);
  return file >= 0 ? file : open(path.c_str(), flags);
}

int Modules::open_elf(Dwfl_Module* /*module*/, void** modules, const char* name,
                      Dwarf_Addr /*start*/, char** opened, Elf** elf) {
  if (name == vdso) {
    *elf = elf_memory(own_vdso().data(), own_vdso().size());
    return -1;
  }
  const int file = static_cast<const Modules*>(*modules)->open_file(name);
  if (file >= 0) *opened = strdup(name);
  return file;
}

bool Modules::follow(const std::shared_ptr<const MemoryMap>& map) {
  if (map == map_) return false;
  map_ = map;
  std::vector<Module> modules = modules_in(*map);
  const auto is_same = [](const Module& a, const Module& b) {
    return a.start == b.start && a.end == b.end && a.path == b.path;
  };
  if (std::equal(modules.begin(), modules.end(), modules_.begin(), modules_.end(), is_same)) {
    return false;
  }
  // libdw keeps what it has read of the modules that are reported again.
  dwfl_report_begin(dwfl());
  for (Module& module : modules) {
    module.handle = dwfl_report_module(dwfl(), module.path.c_str(), module.start, module.end);
    void** owner = nullptr;
    dwfl_module_info(module.handle, &owner, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr);
    if (owner != nullptr) *owner = this;
  }
  dwfl_report_end(dwfl(), nullptr, nullptr);
  modules_ = std::move(modules);
  return true;
}

bool Modules::is_code(std::uint64_t address) const {
  const Mapping* const mapping = map_->find(address);
  return mapping != nullptr && mapping->is_code;
}

const Module* Modules::find(std::uint64_t address) const {
  const auto found = std::partition_point(modules_.begin(), modules_.end(),
                                          [address](auto& of) { return of.end <= address; });
  return found != modules_.end() && found->start <= address ? &*found : nullptr;
}

const WindowsImage* Modules::windows_image(const Module& module) {
  if (!is_windows_name(module.path)) return nullptr;
  const auto [image, is_new] = windows_images_.try_emplace(module.path);
  if (is_new) image->second = WindowsImage::open(open_file(module.path));
  return image->second.get();
}

/// The bytes of the module's segment of this type. For PT_LOAD, of the one with the address.
std::string_view Modules::segment_at(std::uint64_t address, std::uint32_t type,
                                     std::uint64_t& start) const {
  const Module* const module = find(address);
  Dwarf_Addr bias = 0;
  Elf* const elf = module != nullptr ? dwfl_module_getelf(module->handle, &bias) : nullptr;
  GElf_Phdr segment{};
  for (int index = 0; elf != nullptr && gelf_getphdr(elf, index, &segment) != nullptr; ++index) {
    start = segment.p_vaddr + bias;
    if (segment.p_type != type || (type == PT_LOAD && address - start >= segment.p_filesz))
      continue;
    std::size_t size = 0;
    const char* const bytes = elf_rawfile(elf, &size);
    if (bytes == nullptr || segment.p_offset > size) break;
    return std::string_view(bytes, size).substr(segment.p_offset, segment.p_filesz);
  }
  return {};
}

std::string_view Modules::code_at(std::uint64_t address, std::size_t size) const {
  std::uint64_t start = 0;
  const std::string_view segment = segment_at(address, PT_LOAD, start);
  return address - start < segment.size() ? segment.substr(address - start, size) : "";
}

std::optional<std::uint64_t> Modules::function_start(std::uint64_t address) const {
  // .eh_frame_hdr as linkers write it: a version, three encodings, a pointer, a count, and entries
  // in the order of their functions, relative to its own start.
  struct Entry {
    std::int32_t function;
    std::int32_t description;
  };
  constexpr std::size_t header_bytes = 12;
  std::uint64_t start = 0;
  const std::string_view table = segment_at(address, PT_GNU_EH_FRAME, start);
  if (table.size() < header_bytes || table[3] != (DW_EH_PE_datarel | DW_EH_PE_sdata4) ||
      reinterpret_cast<std::uintptr_t>(table.data()) % alignof(Entry) != 0) {
    return std::nullopt;
  }
  const std::span entries(reinterpret_cast<const Entry*>(table.data() + header_bytes),
                          (table.size() - header_bytes) / sizeof(Entry));
  const auto start_of = [start](const Entry& of) { return start + std::uint64_t(of.function); };
  const auto after = std::partition_point(entries.begin(), entries.end(),
                                          [&](const Entry& of) { return start_of(of) <= address; });
  return after != entries.begin() ? std::optional(start_of(after[-1])) : std::nullopt;
}

}  // namespace frameledger::run
