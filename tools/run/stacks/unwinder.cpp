#include "run/stacks/unwinder.hpp"

#include <dwarf.h>

#include <algorithm>

#include "analysis/limits.hpp"

namespace frameledger::run {
namespace {

using namespace std::string_view_literals;

constexpr pid_t any_thread = 1;
constexpr std::size_t most_frames = analysis::limits::stack_depth;

std::int32_t int32_at(std::string_view code, std::size_t at) {
  std::int32_t value = 0;
  if (at + sizeof value <= code.size()) std::memcpy(&value, code.data() + at, sizeof value);
  return value;
}

/// What the prologue's `sub rsp, N` takes, or 0.
std::uint64_t locals_bytes(std::string_view prologue) {
  const std::size_t small = prologue.find("\x48\x83\xEC"sv);
  const std::size_t large = prologue.find("\x48\x81\xEC"sv);
  if (large < small) return std::uint64_t(std::max(int32_at(prologue, large + 3), 0));
  const bool has_small = small != std::string_view::npos && small + 3 < prologue.size();
  return has_small ? std::uint8_t(prologue[small + 3]) & 0x7FU : 0;
}

/// Whether these seven bytes end in a `call` through a register or through memory.
bool ends_in_indirect_call(std::string_view code) {
  constexpr std::size_t lengths[] = {2, 3, 4, 6, 7};
  return std::any_of(std::begin(lengths), std::end(lengths), [code](std::size_t length) {
    const std::string_view call = code.substr(code.size() - length);
    return call[0] == '\xFF' && (call[1] & 0x38) == 0x10;
  });
}

}  // namespace

bool Unwinder::attach() {
  static constexpr Dwfl_Thread_Callbacks callbacks{
      .next_thread = [](Dwfl*, void*, void**) { return 0; },
      .get_thread =
          [](Dwfl*, pid_t, void* unwinder, void** thread) {
            *thread = unwinder;
            return true;
          },
      .memory_read = read_memory,
      .set_initial_registers = set_registers};
  is_attached_ = is_attached_ || dwfl_attach_state(modules_.dwfl(), modules_.machine(), any_thread,
                                                   &callbacks, this);
  return is_attached_;
}

bool Unwinder::set_registers(Dwfl_Thread* thread, void* unwinder) {
  const Unwinder& self = *static_cast<Unwinder*>(unwinder);
  for (std::size_t number = 0; number < self.stack_->registers.size(); ++number) {
    const bool is_found = number == StackCopy::frame_pointer && self.frame_pointer_;
    const Dwarf_Word value = is_found ? *self.frame_pointer_ : self.stack_->registers[number];
    if (value == 0 && !self.stack_->has_all_registers) continue;
    if (!dwfl_thread_state_registers(thread, int(number), 1, &value)) return false;
  }
  return true;
}

bool Unwinder::read_memory(Dwfl* /*dwfl*/, Dwarf_Addr address, Dwarf_Word* word, void* unwinder) {
  Unwinder& self = *static_cast<Unwinder*>(unwinder);
  if (!self.stack_->read(address, *word)) return false;
  // A frame's highest word is its return address, and its caller's stack starts above that.
  self.read_until_ = std::max(self.read_until_, address + sizeof *word);
  return true;
}

int Unwinder::add_frame(Dwfl_Frame* frame, void* unwinder) {
  Unwinder& self = *static_cast<Unwinder*>(unwinder);
  const std::uint64_t stack_pointer = self.read_until_;
  Dwarf_Addr address = 0;
  bool is_executing = false;
  if (!dwfl_frame_pc(frame, &address, &is_executing)) return DWARF_CB_ABORT;
  if (!is_executing) --address;
  // Where code has no unwind tables, libdw guesses that it keeps a frame pointer.
  if (!self.addresses_.empty() && !self.modules_.is_code(address)) return DWARF_CB_ABORT;
  self.addresses_.push_back(address);
  self.last_stack_pointer_ = stack_pointer;
  return self.addresses_.size() < most_frames ? DWARF_CB_OK : DWARF_CB_ABORT;
}

void Unwinder::unwind_elf() {
  addresses_.clear();
  read_until_ = stack_->registers[StackCopy::stack_pointer];
  if (attach()) dwfl_getthread_frames(modules_.dwfl(), any_thread, add_frame, this);
}

void Unwinder::unwind_windows() {
  addresses_.clear();
  WindowsImage::Registers registers = stack_->registers;
  for (std::uint64_t address = registers[StackCopy::program_counter];
       modules_.is_code(address) && addresses_.size() < most_frames;
       address = registers[StackCopy::program_counter] - 1) {
    addresses_.push_back(address);
    const Module* const module = modules_.find(address);
    const WindowsImage* const image = module != nullptr ? modules_.windows_image(*module) : nullptr;
    if (image == nullptr) return;
    if (!image->unwind(std::uint32_t(address - module->start), *stack_, registers)) return;
  }
}

bool Unwinder::needs_frame_pointer(std::uint64_t address) const {
  const Module* const module = modules_.find(address);
  Dwarf_Addr bias = 0;
  Dwarf_CFI* const tables = module != nullptr ? dwfl_module_eh_cfi(module->handle, &bias) : nullptr;
  Dwarf_Frame* rules = nullptr;
  if (tables == nullptr || dwarf_cfi_addrframe(tables, address - bias, &rules) != 0) return false;
  const std::unique_ptr<Dwarf_Frame, void (*)(void*)> owner(rules, std::free);
  Dwarf_Op* rule = nullptr;
  std::size_t length = 0;
  if (dwarf_frame_cfa(rules, &rule, &length) != 0 || length == 0) return false;
  return rule->atom == DW_OP_breg0 + StackCopy::frame_pointer ||
         (rule->atom == DW_OP_bregx && rule->number == StackCopy::frame_pointer);
}

/// The kernel does not show a blocked thread's frame pointer. It points just below the function's
/// return address, which lies above its locals and follows a call that led to it. Those locals may
/// hold return addresses of earlier calls, so a call through a pointer or a stub, whose target is
/// not known, counts only just where the prologue says.
std::optional<std::uint64_t> Unwinder::find_frame_pointer() const {
  constexpr std::uint64_t prologue_bytes = 64;
  constexpr std::size_t call_bytes = 7;
  constexpr std::uint64_t saved_registers_bytes = 48;
  const std::optional<std::uint64_t> function = modules_.function_start(addresses_.back());
  if (!function) return std::nullopt;
  const std::string_view prologue =
      modules_.code_at(*function, std::min(prologue_bytes, addresses_.back() - *function));
  const std::uint64_t lowest = last_stack_pointer_ + locals_bytes(prologue);

  std::optional<std::uint64_t> plausible;
  std::uint64_t returns_to = 0;
  for (std::uint64_t at = (lowest + 15) & ~15ULL; stack_->read(at + 8, returns_to); at += 16) {
    if (!modules_.is_code(returns_to)) continue;
    const std::string_view call = modules_.code_at(returns_to - call_bytes, call_bytes);
    if (call.size() < call_bytes) continue;
    const bool is_direct = call[2] == '\xE8';
    const std::uint64_t target = returns_to + std::uint64_t(int32_at(call, 3));
    if (is_direct && target == *function) return at;
    const bool is_stub = is_direct && modules_.code_at(target, 8).find("\xFF\x25"sv) < 6;
    if (at <= lowest + saved_registers_bytes && (is_stub || ends_in_indirect_call(call))) {
      plausible = plausible.value_or(at);
    }
  }
  return plausible;
}

const std::vector<std::uint64_t>& Unwinder::unwind(const StackCopy& stack) {
  stack_ = &stack;
  frame_pointer_.reset();
  const std::uint64_t innermost = stack.registers[StackCopy::program_counter];
  const Module* const module = modules_.find(innermost);
  if (module != nullptr && modules_.windows_image(*module) != nullptr) {
    unwind_windows();
  } else {
    unwind_elf();
    if (!stack.has_all_registers && !addresses_.empty() && needs_frame_pointer(addresses_.back())) {
      frame_pointer_ = find_frame_pointer();
      if (frame_pointer_) unwind_elf();
    }
  }
  if (addresses_.empty()) addresses_.push_back(innermost);
  return addresses_;
}

}  // namespace frameledger::run
