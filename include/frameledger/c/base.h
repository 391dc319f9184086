/* What all parts of the C interface share: its sizes, its status, and how it is compiled out. */
#ifndef FRAMELEDGER_C_BASE_H
#define FRAMELEDGER_C_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* To change a size, define it alike for frameledger.cpp and for the file that holds the storage. */
#ifndef FRAMELEDGER_GPU_SPANS
#ifdef FRAMELEDGER_ROWS
#define FRAMELEDGER_GPU_SPANS (32 * FRAMELEDGER_ROWS)
#else
#define FRAMELEDGER_GPU_SPANS 262144
#endif
#endif
#ifndef FRAMELEDGER_ROWS
#define FRAMELEDGER_ROWS 65536
#endif
#ifndef FRAMELEDGER_CPU_SPANS
#define FRAMELEDGER_CPU_SPANS 1048576
#endif
#ifndef FRAMELEDGER_THREADS /* that mark their work, and are alive at once */
#define FRAMELEDGER_THREADS 80
#endif
#ifndef FRAMELEDGER_COLUMNS /* counters and registered scopes together */
#define FRAMELEDGER_COLUMNS 16
#endif
#ifndef FRAMELEDGER_GPU_QUEUES
#define FRAMELEDGER_GPU_QUEUES 4
#endif
#ifndef FRAMELEDGER_GPU_PASSES /* in one frame */
#define FRAMELEDGER_GPU_PASSES 256
#endif
#ifndef FRAMELEDGER_GPU_FRAMES /* in flight, for a timer by itself */
#define FRAMELEDGER_GPU_FRAMES 4
#endif

/* A buffer of this size always holds the whole HUD text. */
#define FRAMELEDGER_HUD_SIZE 2048

typedef struct frameledger_profiler frameledger_profiler;

typedef struct frameledger_status {
  bool ok;
  int system_error;    /* errno, where a file operation set it */
  const char* message; /* static text, never null */
} frameledger_status;

/* Each function is declared with what it does under FRAMELEDGER_DISABLE: FRAMELEDGER_OR(that). */
#if defined(FRAMELEDGER_DISABLE)
#undef FRAMELEDGER_API
#define FRAMELEDGER_API static inline
#define FRAMELEDGER_OR(...) \
  { __VA_ARGS__ }
#define FRAMELEDGER_WORDS(count) 1
static inline frameledger_status frameledger_success(void) {
  const frameledger_status success = {true, 0, "no error"};
  return success;
}
#else
#ifndef FRAMELEDGER_API /* for a host that exports these functions from a shared library */
#define FRAMELEDGER_API
#endif
#define FRAMELEDGER_OR(...) ;
#define FRAMELEDGER_WORDS(count) (count)
#endif
#define FRAMELEDGER_OR_NOTHING FRAMELEDGER_OR(return;)
#define FRAMELEDGER_OR_SUCCESS FRAMELEDGER_OR(return frameledger_success();)
#define FRAMELEDGER_OR_ZERO(Type) FRAMELEDGER_OR(static Type zero; return zero;)

#if defined(FRAMELEDGER_DISABLE) && defined(__GNUC__)
#define FRAMELEDGER_BEGIN_FUNCTIONS \
  _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wunused-parameter\"")
#define FRAMELEDGER_END_FUNCTIONS _Pragma("GCC diagnostic pop")
#elif defined(__cplusplus)
#define FRAMELEDGER_BEGIN_FUNCTIONS extern "C" {
#define FRAMELEDGER_END_FUNCTIONS }
#else
#define FRAMELEDGER_BEGIN_FUNCTIONS
#define FRAMELEDGER_END_FUNCTIONS
#endif

#endif
