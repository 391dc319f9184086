// The one record in a process that says where the macros go.
//
// A variable in a header will not do. A program exports none of its symbols to the libraries that
// it loads later, a library may hide all of its own, and each DLL has copies. So each of them, as
// it is loaded, looks for the record that an earlier one made. The record is never freed.
#pragma once

#include <cstddef>
#include <cstdint>

#include "frameledger/detail/timeline/events.hpp"

#if defined(_WIN32)
struct _SECURITY_ATTRIBUTES;  // NOLINT(bugprone-reserved-identifier): as <windows.h> declares them
extern "C" {
__declspec(dllimport) unsigned long __stdcall GetCurrentProcessId();
__declspec(dllimport) void* __stdcall CreateFileMappingA(void*, _SECURITY_ATTRIBUTES*,
                                                         unsigned long, unsigned long,
                                                         unsigned long, const char*);
#if defined(_WIN64)
__declspec(dllimport) void* __stdcall MapViewOfFile(void*, unsigned long, unsigned long,
                                                    unsigned long, unsigned long long);
#else
__declspec(dllimport) void* __stdcall MapViewOfFile(void*, unsigned long, unsigned long,
                                                    unsigned long, unsigned long);
#endif
}
#endif

namespace frameledger::detail {

// A change to this, or to anything in events.hpp, needs a new number in the note and the names
// below.
struct ProcessRecord {
  Shared<MarkSink*> running;
  Shared<std::uint64_t> sinks_made;
};

/// Stands in until this library's constructors have run.
FRAMELEDGER_HIDDEN inline ProcessRecord early_process_record{};
FRAMELEDGER_HIDDEN inline ProcessRecord* process_record = &early_process_record;

#if defined(__linux__) && FRAMELEDGER_GNU

/// Null until this object has joined.
__attribute__((used))
FRAMELEDGER_HIDDEN inline ProcessRecord* joined_record __asm__("frameledger_process_1") = nullptr;

// What <link.h> declares, without the thousands of macros that it brings.
struct ProgramHeader {
  std::uint32_t type;
#if __SIZEOF_POINTER__ == 8
  std::uint32_t flags;
  std::uintptr_t offset, address, physical_address, file_size, size, alignment;
#else
  std::uintptr_t offset, address, physical_address, file_size, size, flags, alignment;
#endif
};
struct LoadedObject {
  std::uintptr_t base;
  const char* name;
  const ProgramHeader* headers;
  std::uint16_t header_count;
};
int for_each_loaded_object(int (*visit)(LoadedObject*, std::size_t, void*),
                           void* context) __asm__("dl_iterate_phdr")
    __attribute__((visibility("default")));

/// An ELF note in each object says where its joined_record is. Notes are always loaded, and no
/// linker option hides them.
struct ProcessNote {
  std::uint32_t name_size, data_size, type;
  char name[12];
  std::int32_t distance;  // from this field
};

// NOLINTBEGIN(performance-no-int-to-ptr): the loader gives addresses as numbers
FRAMELEDGER_HIDDEN FRAMELEDGER_RUNS_ONCE inline int read_process_note(LoadedObject* object,
                                                                      std::size_t /*size*/,
                                                                      void* found) noexcept {
  constexpr std::uint32_t note_segment = 4;
  for (std::uint16_t index = 0; index < object->header_count; ++index) {
    const ProgramHeader& header = object->headers[index];
    if (header.type != note_segment) continue;
    const std::uintptr_t padding = header.alignment == 8 ? 7 : 3;
    const std::uintptr_t end = object->base + header.address + header.size;
    for (std::uintptr_t at = end - header.size; at + sizeof(ProcessNote) <= end;) {
      const auto& note = *reinterpret_cast<const ProcessNote*>(at);
      if (note.type == 1 && note.name_size == sizeof note.name &&
          __builtin_memcmp(note.name, "frameledger", sizeof note.name) == 0) {
        const auto theirs = reinterpret_cast<std::intptr_t>(&note.distance) + note.distance;
        ProcessRecord* const record = *reinterpret_cast<ProcessRecord**>(theirs);
        if (record != nullptr) return *static_cast<ProcessRecord**>(found) = record, 1;
      }
      at =
          (((at + 12 + note.name_size + padding) & ~padding) + note.data_size + padding) & ~padding;
    }
  }
  return 0;
}
// NOLINTEND(performance-no-int-to-ptr)

FRAMELEDGER_HIDDEN FRAMELEDGER_RUNS_ONCE inline ProcessRecord* find_process_record() noexcept {
  // The flag '?' ties the note to this function, so that the linker keeps one copy of both.
  __asm__(
      ".pushsection .note.frameledger, \"a?\", %note\n"
      ".balign 4\n"
      ".long 12, 4, 1\n"
      ".asciz \"frameledger\"\n"
      ".long frameledger_process_1 - .\n"
      ".popsection");
  ProcessRecord* found = nullptr;
  for_each_loaded_object(read_process_note, &found);
  if (found == nullptr) found = static_cast<ProcessRecord*>(__builtin_calloc(1, sizeof *found));
  return joined_record = found;
}

#elif defined(_WIN32)

/// A page of zeros, under a name that holds the process's id.
inline ProcessRecord* find_process_record() noexcept {
  constexpr unsigned long page_read_write = 4;
  constexpr unsigned long map_write = 2;
  char name[] = "frameledger-process-1-........";
  unsigned long id = GetCurrentProcessId();
  for (char* digit = name + sizeof name - 9; *digit != 0; ++digit, id >>= 4U) {
    *digit = static_cast<char>('a' + (id & 15U));
  }
  void* const no_file = reinterpret_cast<void*>(~std::uintptr_t{0});
  void* const mapping =
      CreateFileMappingA(no_file, nullptr, page_read_write, 0, sizeof(ProcessRecord), name);
  if (mapping == nullptr) return nullptr;
  return static_cast<ProcessRecord*>(MapViewOfFile(mapping, map_write, 0, 0, 0));
}

#else

/// Left to the loader, which on macOS merges it across a program and its libraries.
__attribute__((visibility("default"))) inline ProcessRecord process_record_1{};
inline ProcessRecord* find_process_record() noexcept { return &process_record_1; }

#endif

FRAMELEDGER_HIDDEN inline bool join_process() noexcept {
  ProcessRecord* const found = find_process_record();
  if (found != nullptr) process_record = found;
  return found != nullptr;
}

FRAMELEDGER_HIDDEN inline const bool has_joined_process = join_process();

/// Null while no capture with a timeline runs.
FRAMELEDGER_INLINE MarkSink* running_sink() noexcept { return process_record->running.acquire(); }

}  // namespace frameledger::detail
