/* All that a C host's files need to mark their work. The marks go to the profiler that is running,
 * from any thread, and do nothing if none is. */
#ifndef FRAMELEDGER_C_MARKS_H
#define FRAMELEDGER_C_MARKS_H

#include "frameledger/c/base.h"

/* clang-format off */
FRAMELEDGER_BEGIN_FUNCTIONS

typedef struct frameledger_mark {
  void* opaque[2];
  uint64_t begun;
} frameledger_mark;

/* Saves looking a name up. It starts as zeros, and serves one place in the source, with one name. */
typedef struct frameledger_name_cache {
  uint64_t opaque[2];
} frameledger_name_cache;

/* `cache` may be null. End a mark within a frame of its begin. */
FRAMELEDGER_API frameledger_mark frameledger_mark_scope(
    const char* name, frameledger_name_cache* cache)
    FRAMELEDGER_OR_ZERO(frameledger_mark)
FRAMELEDGER_API frameledger_mark frameledger_mark_wait(
    const char* name, frameledger_name_cache* cache)
    FRAMELEDGER_OR_ZERO(frameledger_mark)
FRAMELEDGER_API frameledger_mark frameledger_mark_pass(void* commands, const char* name)
    FRAMELEDGER_OR_ZERO(frameledger_mark)
/* For the macros. The end of a block cannot be skipped, so such a mark may last for many frames. */
FRAMELEDGER_API frameledger_mark frameledger_mark_block(
    bool is_wait, const char* name, frameledger_name_cache* cache)
    FRAMELEDGER_OR_ZERO(frameledger_mark)
FRAMELEDGER_API void frameledger_end_mark(const frameledger_mark* mark) FRAMELEDGER_OR_NOTHING
FRAMELEDGER_API void frameledger_mark_count(const char* name, uint64_t amount)
    FRAMELEDGER_OR_NOTHING
FRAMELEDGER_API void frameledger_name_thread(const char* name) FRAMELEDGER_OR_NOTHING

FRAMELEDGER_END_FUNCTIONS
/* clang-format on */

/* C++ has these in macros.hpp. Standard C cannot run code at the end of a block, so the first three
 * need GCC or Clang. */
#if !defined(__cplusplus)
#if defined(__GNUC__)
#define FRAMELEDGER_SCOPE(name) FRAMELEDGER_CACHED(false, name, #name, __COUNTER__)
#define FRAMELEDGER_WAIT(name) FRAMELEDGER_CACHED(true, name, #name, __COUNTER__)
#define FRAMELEDGER_PASS(commands, name) \
  FRAMELEDGER_LOCAL_MARK(__COUNTER__) = frameledger_mark_pass(commands, name)

#define FRAMELEDGER_JOIN(first, second) first##second
#define FRAMELEDGER_LOCAL_MARK(number)                                                            \
  __attribute__((cleanup(frameledger_end_mark), unused)) const frameledger_mark FRAMELEDGER_JOIN( \
      frameledger_mark_, number)
/* Only a literal is sure to stay the same. */
#define FRAMELEDGER_CACHED(is_wait, name, source, number)                              \
  static frameledger_name_cache FRAMELEDGER_JOIN(frameledger_cache_, number);          \
  FRAMELEDGER_LOCAL_MARK(number) =                                                     \
      frameledger_mark_block(is_wait, name,                                            \
                             (source)[0] == '"' && (source)[sizeof(source) - 2] == '"' \
                                 ? &FRAMELEDGER_JOIN(frameledger_cache_, number)       \
                                 : NULL)
#endif
#define FRAMELEDGER_COUNT(name, amount) frameledger_mark_count(name, (uint64_t)(amount))
#define FRAMELEDGER_THREAD(name) frameledger_name_thread(name)
#endif

#endif
