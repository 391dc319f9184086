// Finds a thread's callers in a copy of its stack, with no need for frame pointers.
#pragma once

#include "run/stacks/modules.hpp"
#include "run/stacks/thread_look.hpp"

namespace frameledger::run {

class Unwinder {
 public:
  explicit Unwinder(Modules& modules) : modules_(modules) {}
  Unwinder(const Unwinder&) = delete;
  Unwinder& operator=(const Unwinder&) = delete;

  /// An address in each function, innermost first. Those of callers lie within the call.
  const std::vector<std::uint64_t>& unwind(const StackCopy& stack);

 private:
  bool attach();
  void unwind_elf();
  void unwind_windows();
  bool needs_frame_pointer(std::uint64_t address) const;
  std::optional<std::uint64_t> find_frame_pointer() const;

  static bool set_registers(Dwfl_Thread* thread, void* unwinder);
  static bool read_memory(Dwfl*, Dwarf_Addr address, Dwarf_Word* word, void* unwinder);
  static int add_frame(Dwfl_Frame* frame, void* unwinder);

  Modules& modules_;
  bool is_attached_ = false;
  const StackCopy* stack_ = nullptr;
  std::optional<std::uint64_t> frame_pointer_;  ///< as found for a blocked thread
  std::uint64_t read_until_ = 0;
  std::uint64_t last_stack_pointer_ = 0;  ///< of the outermost function so far
  std::vector<std::uint64_t> addresses_;
};

}  // namespace frameledger::run
