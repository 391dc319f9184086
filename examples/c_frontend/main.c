/* An emulator frontend's video driver in C, off screen. A normal launch draws 30 frames. To
 * capture:
 *
 *   echo 2 > frameledger.control && frameledger-example-c-frontend
 *   frameledger analyze frameledger.control.tsv */
#define _POSIX_C_SOURCE 200809L

#include "video.h"
/* volk.h, which video.h includes, comes first. */
#include <frameledger/frameledger.h>
#include <frameledger_build_id.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static frameledger_storage profiler_storage;
static frameledger_profiler* profiler;
static video_driver video;

/* After each load of the pointers, as at every new device. */
static void instrument(void) {
  frameledger_hook(profiler, "vkEndCommandBuffer", &vkEndCommandBuffer);
  frameledger_hook(profiler, "vkQueueSubmit", &vkQueueSubmit);
  frameledger_hook(profiler, "vkWaitForFences", &vkWaitForFences);

  const frameledger_device_options options = {.instance = video.instance,
                                              .physical_device = video.physical,
                                              .device = video.device,
                                              .get_instance_proc_addr = vkGetInstanceProcAddr,
                                              .queue_family = video.family};
  const frameledger_status status = frameledger_open_device(profiler, &options);
  if (!status.ok) frameledger_log(profiler, FRAMELEDGER_WARNING, status.message);
}

static void set_texture(uint32_t frame) {
  FRAMELEDGER_SCOPE("menu");
  frameledger_begin_texture(profiler);
  for (uint32_t at = 0; at < source_width * source_height; ++at) {
    video.pixels[at] = 0xFF000000U | ((at % source_width + frame) ^ (at / source_width));
  }
  frameledger_end_texture(profiler);
}

static void video_frame(void) {
  frameledger_begin_frame(profiler);
  const VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  video_check(vkBeginCommandBuffer(video.commands, &begin));
  frameledger_begin_gpu_frame(profiler, video.commands, 0);

  frameledger_pass pass = frameledger_begin_gpu_pass(profiler, video.commands, "upload");
  video_upload(&video);
  frameledger_end_gpu_pass(profiler, video.commands, pass);
  pass = frameledger_begin_gpu_pass(profiler, video.commands, "scale");
  video_scale(&video);
  frameledger_end_gpu_pass(profiler, video.commands, pass);

  frameledger_end_gpu_frame(profiler, video.commands, 0);
  video_check(vkEndCommandBuffer(video.commands));
  const VkSubmitInfo submit = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                               .commandBufferCount = 1,
                               .pCommandBuffers = &video.commands};
  video_check(vkResetFences(video.device, 1, &video.fence));
  video_check(vkQueueSubmit(video.queue, 1, &submit, video.fence));
  video_check(vkWaitForFences(video.device, 1, &video.fence, VK_TRUE, UINT64_MAX));
  frameledger_end_frame(profiler);
}

static void limit_frame_rate(void) {
  frameledger_begin_sleep(profiler);
  nanosleep(&(struct timespec){.tv_nsec = 10000000}, NULL);
  frameledger_end_sleep(profiler);
}

int main(void) {
  profiler = frameledger_open(&profiler_storage, sizeof profiler_storage);
  const frameledger_paths paths = frameledger_control_paths(profiler, "frameledger.control");
  frameledger_log_open(profiler, paths.log); /* or else it goes to standard error */
  frameledger_log_start(profiler, FRAMELEDGER_BUILD_ID);
  video_open(&video);
  instrument();

  frameledger_request request;
  if (frameledger_take_control(profiler, paths.control, &request)) {
    frameledger_start(profiler, request);
  }
  for (uint32_t frame = 0; frame < 30 || frameledger_running(profiler); ++frame) {
    set_texture(frame);
    video_frame();
    limit_frame_rate();
  }

  char hud[FRAMELEDGER_HUD_SIZE];
  frameledger_profiler_hud_text(profiler, hud, sizeof hud);
  fputs(hud, stdout);

  frameledger_status written = {.ok = true};
  if (frameledger_finished(profiler)) {
    const frameledger_info info = {FRAMELEDGER_BUILD_ID, video.properties.deviceName};
    written = frameledger_write_capture(profiler, paths.capture, &info);
    fprintf(stderr, "%s: %s\n", paths.capture, written.ok ? "written" : written.message);
  }
  frameledger_close(profiler);
  video_close(&video);
  return written.ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
