/* Compiles, unless SLOT is a function. */
#undef VK_NO_PROTOTYPES
#include <frameledger/frameledger.h>

#ifndef SLOT
#define SLOT table
#endif

bool hook(frameledger_profiler* profiler, PFN_vkQueueSubmit* table, void* any) {
  frameledger_hook(profiler, "vkQueueSubmit", any);
  frameledger_hook(profiler, "vkQueueSubmit", (char*)any + 8);
  frameledger_hook(profiler, "vkQueueSubmit", &table[1]);
  return frameledger_hook(profiler, "vkQueueSubmit", SLOT);
}
