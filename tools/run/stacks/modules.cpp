#include "run/stacks/modules.hpp"

#include <dwarf.h>
#include <sys/auxv.h>

#include <algorithm>
#include <cstring>
#include <span>
#include <utility>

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

/// A module runs from the mapping of a file's start to the end of its code. That may have no file:
/// Wine reads a program's sections into such memory.
std::vector<Module> modules_in(const MemoryMap& map) {
  std::vector<Module> modules;
  Module module;
  std::uint64_t last_end = 0;
  const auto finish = [&] {
    if (module.end != 0) modules.push_back(module);
  };
  for (const Mapping& mapping : map.all()) {
    const bool is_file = mapping.path.starts_with('/') || mapping.path == vdso;
    const bool has_code = module.end != 0;
    const bool follows = mapping.start == last_end;
    // A program may also map one of its libraries as data. And lld puts several segments of a small
    // file in its first page.
    const bool starts_anew = mapping.file_offset == 0 && (has_code ? !follows : !mapping.is_code);
    if (is_file && (mapping.path != module.path || mapping.inode != module.inode || starts_anew)) {
      finish();
      module = {mapping.path, mapping.inode, mapping.is_deleted, mapping.start};
    }
    const bool is_section =
        !is_file && mapping.is_code && !has_code && follows && is_windows_name(module.path);
    if (!is_file && !is_section) continue;
    last_end = mapping.end;
    if (mapping.is_code) module.end = mapping.end;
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

int Modules::open_elf(Dwfl_Module* /*module*/, void** modules, const char* /*name*/,
                      Dwarf_Addr start, char** opened, Elf** elf) {
  const Module& module = *static_cast<const Modules*>(*modules)->find(start);
  if (module.path == vdso) {
    *elf = elf_memory(own_vdso().data(), own_vdso().size());
  } else if (module.file != nullptr && !module.file->bytes().empty()) {
    *elf = elf_memory(module.file->bytes().data(), module.file->bytes().size());
    if (*elf != nullptr) *opened = strdup(module.path.c_str());
  }
  return -1;
}

const Module* Modules::find_unchanged(const Module& module) const {
  const Module* const known = find(module.start);
  const bool is_same = known != nullptr && known->start == module.start &&
                       known->end == module.end && known->inode == module.inode;
  return is_same && (known->file == nullptr || !known->file->is_written_over()) ? known : nullptr;
}

bool Modules::follow(const std::shared_ptr<const MemoryMap>& map) {
  constexpr double check_seconds = 0.05;
  if (map == map_ && since_files_checked_.seconds() < check_seconds) return false;
  map_ = map;
  const std::uint64_t last_known = last_serial_;
  std::vector<Module> modules = modules_in(*map);
  for (Module& module : modules) {
    if (const Module* const known = find_unchanged(module)) {
      module = *known;
    } else {
      module.serial = ++last_serial_;
      if (!module.is_deleted) module.file = std::make_shared<ModuleFile>(process_, module.path);
    }
  }
  since_files_checked_ = {};
  if (last_serial_ == last_known && modules.size() == modules_.size()) return false;
  modules_.swap(modules);
  std::erase_if(windows_images_, [this](auto& of) { return !has(of.first); });
  report_modules();
  return true;
}

/// libdw keeps what it has read of the modules that are reported again under the same name.
void Modules::report_modules() {
  dwfl_report_begin(dwfl());
  for (Module& module : modules_) {
    const std::string name = std::to_string(module.serial);
    module.handle = dwfl_report_module(dwfl(), name.c_str(), module.start, module.end);
    void** owner = nullptr;
    dwfl_module_info(module.handle, &owner, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr);
    if (owner != nullptr) *owner = this;
  }
  dwfl_report_end(dwfl(), nullptr, nullptr);
}

bool Modules::has(std::uint64_t serial) const {
  return std::any_of(modules_.begin(), modules_.end(),
                     [serial](const Module& of) { return of.serial == serial; });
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
  if (module.file == nullptr || !is_windows_name(module.path)) return nullptr;
  const auto [image, is_new] = windows_images_.try_emplace(module.serial);
  if (is_new) image->second = WindowsImage::open(module.file->bytes());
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
