#include "c_host.h"

static frameledger_storage storage;

frameledger_profiler* c_open(const frameledger_device_options* options) {
  frameledger_profiler* profiler = frameledger_open(&storage, sizeof storage);
  return frameledger_open_device(profiler, options).ok ? profiler : NULL;
}

void c_update(const char* job) {
  FRAMELEDGER_THREAD("game");
  FRAMELEDGER_SCOPE("update");
  {
    FRAMELEDGER_WAIT("jobs");
    FRAMELEDGER_COUNT("draws", 12);
  }
  FRAMELEDGER_SCOPE(job);
  const frameledger_mark by_hand = frameledger_mark_scope("by hand", NULL);
  frameledger_end_mark(&by_hand);
}

void c_play(frameledger_profiler* profiler, const char* level) {
  static frameledger_name_cache cache;
  FRAMELEDGER_SCOPE(level);
  frameledger_mark_scope("forgotten", &cache);
  for (int frame = 0; frame < 3; ++frame) frameledger_end_frame(profiler);
}

frameledger_reusable_frame c_record_once(frameledger_profiler* profiler, VkCommandBuffer commands) {
  const frameledger_reusable_frame frame =
      frameledger_begin_reusable_gpu_frame(profiler, commands, 0);
  {
    FRAMELEDGER_PASS(commands, "cube");
    frameledger_end_gpu_pass(profiler, commands,
                             frameledger_begin_gpu_pass(profiler, commands, "faces"));
  }
  frameledger_end_gpu_frame(profiler, commands, 0);
  return frame;
}
