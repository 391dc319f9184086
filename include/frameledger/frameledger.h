/* frameledger for hosts written in C99 or later. Compile frameledger.cpp, beside this file, once
 * as C++20, or link the CMake target frameledger::c. With volk, include volk.h first.
 *
 *   static frameledger_storage storage;
 *   frameledger_profiler* profiler = frameledger_open(&storage, sizeof storage);
 *   frameledger_hook(profiler, "vkQueuePresentKHR", &vkQueuePresentKHR);
 *   frameledger_start(profiler, (frameledger_request){.seconds = 10, .warmup_frames = 120});
 *   while (!frameledger_finished(profiler)) draw_and_present();
 *   frameledger_write_capture(profiler, "frames.tsv", NULL);
 *
 * Each function is the C++ one of the same name, with its rules for threads. A null profiler or
 * timer does nothing. Text and paths are UTF-8, and are copied. */
#ifndef FRAMELEDGER_H
#define FRAMELEDGER_H

#include "frameledger/c/base.h"
#include "frameledger/c/gpu.h"
#include "frameledger/c/marks.h"
#include "frameledger/c/timer.h"

/* clang-format off */
FRAMELEDGER_BEGIN_FUNCTIONS

/* Storage must start as zeros: make it static, or take it from calloc. */
typedef struct frameledger_storage {
  uint64_t opaque[FRAMELEDGER_WORDS(
      (FRAMELEDGER_ROWS + 620) * (30 + FRAMELEDGER_COLUMNS) + 6 * FRAMELEDGER_GPU_SPANS +
      40 * FRAMELEDGER_COLUMNS + 3 * FRAMELEDGER_CPU_SPANS + 33400 * FRAMELEDGER_THREADS +
      FRAMELEDGER_GPU_QUEUES * (160 * FRAMELEDGER_GPU_PASSES + 5000) + 1600000)];
} frameledger_storage;

/* Null if the storage is too small, is in use or was not zeros. It touches little of it. */
FRAMELEDGER_API frameledger_profiler* frameledger_open(frameledger_storage* storage, size_t size)
    FRAMELEDGER_OR(return (frameledger_profiler*)storage;)
/* Unhooks, and closes the device's timing, the log and the stream. No thread may be inside a scope.
 * The storage may then be freed or opened again. */
FRAMELEDGER_API void frameledger_close(frameledger_profiler* profiler) FRAMELEDGER_OR_NOTHING

/* ---- Captures */

/* It ends at whichever limit comes first. One of the two may be 0, for no such limit. */
typedef struct frameledger_request {
  double seconds; /* INFINITY runs until frameledger_stop */
  uint64_t frames;
  uint32_t warmup_frames; /* 120 is usual */
  bool keep_newest;       /* when it is full, in place of ending. Then both limits may be 0 */
  double warmup_seconds;  /* if above 0, it takes the place of warmup_frames */
} frameledger_request;

/* What C++'s start() asks for: a warmup of 120 frames, no limit, and the newest frames kept. */
FRAMELEDGER_API frameledger_request frameledger_default_request(void)
    FRAMELEDGER_OR_ZERO(frameledger_request)

/* Whatever is null or 0 is left out. */
typedef struct frameledger_info {
  const char* build;
  const char* device;
  const char* present_mode; /* "fifo", "fifo_relaxed", "mailbox" or "immediate" */
  double refresh_hz;
  uint32_t width;
  uint32_t height;
} frameledger_info;

FRAMELEDGER_API frameledger_status frameledger_start(
    frameledger_profiler* profiler, frameledger_request request)
    FRAMELEDGER_OR_SUCCESS
FRAMELEDGER_API void frameledger_stop(frameledger_profiler* profiler) FRAMELEDGER_OR_NOTHING
FRAMELEDGER_API bool frameledger_running(const frameledger_profiler* profiler)
    FRAMELEDGER_OR_ZERO(bool)
/* Also true of a null profiler, so that no loop waits for it. */
FRAMELEDGER_API bool frameledger_finished(const frameledger_profiler* profiler)
    FRAMELEDGER_OR(return true;)
/* `info` may be null. On failure the rows stay, and an earlier file at `path` stays whole. */
FRAMELEDGER_API frameledger_status frameledger_write_capture(
    const frameledger_profiler* profiler, const char* path, const frameledger_info* info)
    FRAMELEDGER_OR_SUCCESS

/* While the capture runs on, on the frame's thread. */
FRAMELEDGER_API frameledger_status frameledger_write_last_seconds(
    frameledger_profiler* profiler, const char* path, double seconds, const frameledger_info* info)
    FRAMELEDGER_OR_SUCCESS

/* A capture of any length: start it, drain it now and then from one thread, and finish it. */
FRAMELEDGER_API frameledger_status frameledger_stream_start(
    frameledger_profiler* profiler, const char* path,
    frameledger_request request, const frameledger_info* info)
    FRAMELEDGER_OR_SUCCESS
FRAMELEDGER_API frameledger_status frameledger_stream_drain(frameledger_profiler* profiler)
    FRAMELEDGER_OR_SUCCESS
/* On the frame's thread, it first reads the GPU frames that have finished. */
FRAMELEDGER_API frameledger_status frameledger_stream_finish(frameledger_profiler* profiler)
    FRAMELEDGER_OR_SUCCESS

/* ---- The flight recorder, which freezes the frames around a hitch */

/* A frame longer than the threshold is a trigger. With 0, only frameledger_trigger_flight is. */
FRAMELEDGER_API frameledger_status frameledger_arm_flight(
    frameledger_profiler* profiler, double threshold_ms)
    FRAMELEDGER_OR_SUCCESS
FRAMELEDGER_API void frameledger_trigger_flight(frameledger_profiler* profiler)
    FRAMELEDGER_OR_NOTHING
/* Freezes a hitch whose later frames have not all come. So do frameledger_close_device, and the
 * end of a capture, unless another thread stopped it. */
FRAMELEDGER_API void frameledger_freeze_waiting(frameledger_profiler* profiler)
    FRAMELEDGER_OR_NOTHING
FRAMELEDGER_API bool frameledger_flight_frozen(const frameledger_profiler* profiler)
    FRAMELEDGER_OR_ZERO(bool)
/* From any one thread. Success arms it again. An earlier file at `path` is renamed, and kept. */
FRAMELEDGER_API frameledger_status frameledger_save_flight(
    frameledger_profiler* profiler, const char* path, const frameledger_info* info)
    FRAMELEDGER_OR_SUCCESS
FRAMELEDGER_API void frameledger_release_flight(frameledger_profiler* profiler)
    FRAMELEDGER_OR_NOTHING

/* ---- Results. Read them on the frame's thread, or on any once the capture has finished. */

/* The seven phases after interval_ns sum to it. */
typedef struct frameledger_row {
  uint64_t start_ns, interval_ns;
  uint64_t outside_ns, texture_ns, prepare_ns, end_ns, submit_ns, present_ns, wait_ns;
  uint64_t cpu_work_ns;
} frameledger_row;

FRAMELEDGER_API size_t frameledger_row_count(const frameledger_profiler* profiler)
    FRAMELEDGER_OR_ZERO(size_t)
/* Rows count from the oldest. False if there is none with this index. */
FRAMELEDGER_API bool frameledger_get_row(
    const frameledger_profiler* profiler, size_t index, frameledger_row* row)
    FRAMELEDGER_OR_ZERO(bool)

/* ---- Phases. A frame ends when its present returns, or at frameledger_end_frame. A host that
 * calls frameledger_begin_frame marks both ends itself. */

FRAMELEDGER_API void frameledger_begin_frame(frameledger_profiler* profiler) FRAMELEDGER_OR_NOTHING
FRAMELEDGER_API void frameledger_end_frame(frameledger_profiler* profiler) FRAMELEDGER_OR_NOTHING
/* For a callback that calls itself: only the outermost pair makes a row. */
FRAMELEDGER_API void frameledger_begin_nested_frame(frameledger_profiler* profiler)
    FRAMELEDGER_OR_NOTHING
FRAMELEDGER_API void frameledger_end_nested_frame(frameledger_profiler* profiler)
    FRAMELEDGER_OR_NOTHING
FRAMELEDGER_API void frameledger_adopt_frame(frameledger_profiler* profiler) FRAMELEDGER_OR_NOTHING
FRAMELEDGER_API void frameledger_begin_texture(frameledger_profiler* profiler)
    FRAMELEDGER_OR_NOTHING
FRAMELEDGER_API void frameledger_end_texture(frameledger_profiler* profiler) FRAMELEDGER_OR_NOTHING
FRAMELEDGER_API void frameledger_begin_sleep(frameledger_profiler* profiler) FRAMELEDGER_OR_NOTHING
FRAMELEDGER_API void frameledger_end_sleep(frameledger_profiler* profiler) FRAMELEDGER_OR_NOTHING

/* ---- Scopes and counters. `column` is 0 where there was no room, and then nothing is counted. */

typedef struct frameledger_scope {
  uint16_t column;
} frameledger_scope;
typedef struct frameledger_counter {
  uint16_t column;
} frameledger_counter;
typedef struct frameledger_open_scope {
  uint16_t column;
  uint64_t opaque[4];
} frameledger_open_scope;

FRAMELEDGER_API frameledger_scope frameledger_add_scope(
    frameledger_profiler* profiler, const char* name)
    FRAMELEDGER_OR_ZERO(frameledger_scope)
FRAMELEDGER_API frameledger_open_scope frameledger_begin_scope(
    frameledger_profiler* profiler, frameledger_scope scope)
    FRAMELEDGER_OR_ZERO(frameledger_open_scope)
FRAMELEDGER_API void frameledger_end_scope(
    frameledger_profiler* profiler, frameledger_open_scope open)
    FRAMELEDGER_OR_NOTHING
FRAMELEDGER_API frameledger_counter frameledger_add_counter(
    frameledger_profiler* profiler, const char* name)
    FRAMELEDGER_OR_ZERO(frameledger_counter)
FRAMELEDGER_API void frameledger_count(
    frameledger_profiler* profiler, frameledger_counter counter, uint64_t amount)
    FRAMELEDGER_OR_NOTHING

/* ---- Hooks, for one device. One profiler at a time has them. */

/* `slot` is the address of the host's pointer, which must outlive the hook. Call it whenever the
 * pointer is loaded. False, with the pointer as it was, if the name is neither a timed call nor
 * vkGetDeviceProcAddr, or another pointer or profiler has the hook. */
FRAMELEDGER_API bool frameledger_hook(frameledger_profiler* profiler, const char* name, void* slot)
    FRAMELEDGER_OR(return true;)
#if defined(__GNUC__) && !defined(__cplusplus)
/* C would take a function for `slot` in silence, and the hook would then write to its code. */
#define FRAMELEDGER_TARGET(slot) \
  (*__builtin_choose_expr(__builtin_types_compatible_p(__typeof__(slot), void*), "", (slot)))
#define FRAMELEDGER_IS_FUNCTION(target) \
  __builtin_types_compatible_p(__typeof__(((void)0, target)), __typeof__(&target))
#define frameledger_hook(profiler, name, slot)                                                     \
  ((void)sizeof(struct {                                                                           \
     unsigned give_the_address_of_a_variable : !FRAMELEDGER_IS_FUNCTION(FRAMELEDGER_TARGET(slot)); \
   }),                                                                                             \
   frameledger_hook(profiler, name, slot))
#endif
/* The pointer to store in place of `function`. Other names and null come back as they are. */
FRAMELEDGER_API PFN_vkVoidFunction frameledger_wrap(
    frameledger_profiler* profiler, const char* name, PFN_vkVoidFunction function)
    FRAMELEDGER_OR(return function;)
/* Gives each hooked pointer its function back. */
FRAMELEDGER_API void frameledger_unhook(frameledger_profiler* profiler) FRAMELEDGER_OR_NOTHING

/* ---- The log and the one-shot control */

typedef enum frameledger_level {
  FRAMELEDGER_INFO,
  FRAMELEDGER_WARNING,
  FRAMELEDGER_ERROR
} frameledger_level;

typedef void (*frameledger_sink)(void* context, frameledger_level level, const char* line);

/* Valid until the next call that gives them, or frameledger_close. Empty with no profiler. */
typedef struct frameledger_paths {
  const char* control;
  const char* capture;
  const char* log;
} frameledger_paths;

FRAMELEDGER_API frameledger_status frameledger_log_open(
    frameledger_profiler* profiler, const char* path)
    FRAMELEDGER_OR_SUCCESS
FRAMELEDGER_API void frameledger_log_set_sink(
    frameledger_profiler* profiler, frameledger_sink sink, void* context)
    FRAMELEDGER_OR_NOTHING
/* At each start and reload. From then on, hooked calls that fail are logged, and the first two. */
FRAMELEDGER_API void frameledger_log_start(frameledger_profiler* profiler, const char* build)
    FRAMELEDGER_OR_NOTHING
/* Warnings and errors are bounded as they repeat. */
FRAMELEDGER_API void frameledger_log(
    frameledger_profiler* profiler, frameledger_level level, const char* text)
    FRAMELEDGER_OR_NOTHING
/* With a null `control`, the file is frameledger.control. */
FRAMELEDGER_API frameledger_paths frameledger_control_paths(
    frameledger_profiler* profiler, const char* control)
    FRAMELEDGER_OR(frameledger_paths none = {"", "", ""}; return none;)
/* True if a capture was asked for, and then `request` is filled in. `control` may be null here too.
 */
FRAMELEDGER_API bool frameledger_take_control(
    frameledger_profiler* profiler, const char* control, frameledger_request* request)
    FRAMELEDGER_OR_ZERO(bool)

FRAMELEDGER_END_FUNCTIONS
/* clang-format on */

#endif
