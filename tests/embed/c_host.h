/* The parts of a host that are written in C. */
#ifndef TESTS_C_HOST_H
#define TESTS_C_HOST_H

#include <frameledger/frameledger.h>

FRAMELEDGER_BEGIN_FUNCTIONS
frameledger_profiler* c_open(const frameledger_device_options* options);
void c_update(const char* job);
/* Three frames inside one scope, the first of which forgets to end a mark. */
void c_play(frameledger_profiler* profiler, const char* level);
frameledger_reusable_frame c_record_once(frameledger_profiler* profiler, VkCommandBuffer commands);
FRAMELEDGER_END_FUNCTIONS

#endif
