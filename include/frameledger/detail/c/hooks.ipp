// The C interface: hooks.
#include "frameledger/detail/c/profiler.hpp"

bool frameledger_hook(frameledger_profiler* profiler, const char* name, void* slot) {
  return profiler != nullptr &&
         profiler->attached_hooks().hook(name, static_cast<PFN_vkVoidFunction*>(slot));
}

PFN_vkVoidFunction frameledger_wrap(frameledger_profiler* profiler, const char* name,
                                    PFN_vkVoidFunction function) {
  return profiler != nullptr ? profiler->attached_hooks().wrap(name, function) : function;
}

void frameledger_unhook(frameledger_profiler* profiler) {
  if (profiler != nullptr) profiler->hooks.reset();
}
