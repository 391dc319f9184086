/* A scripted D3D12 device with the calls that the timer makes. It is in C, where a COM object needs
   only the methods that are used. */
#pragma once

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { fake_max_slots = 4096, fake_max_commands = 1024 };

struct FakeCommand {
  uint32_t first;
  uint32_t count; /* 0 for a stamp */
  uint64_t byte_offset;
};

struct FakeD3d12 {
  struct ID3D12CommandQueue* direct_queue;
  struct ID3D12CommandQueue* copy_queue;
  struct ID3D12GraphicsCommandList* list;      /* keeps its commands for fake_d3d12_run() */
  struct ID3D12GraphicsCommandList* null_list; /* runs them at once */
  struct ID3D12Fence* fence;

  uint64_t direct_hz; /* 0 fails the call */
  uint64_t copy_hz;
  int copy_queue_timestamps;
  int calls_until_failure; /* among those that create and map; 0 for never */
  int removed;
  uint64_t fence_value;
  uint64_t ticks;
  uint64_t ticks_a_stamp;

  int references;
  int maps; /* that are open */
  int calibrations;
  int heap_type;
  uint32_t heap_slots;
  uint32_t heap_node_mask;
  uint64_t buffer_bytes;
  uint32_t command_count;
  struct FakeCommand commands[fake_max_commands];
  uint64_t heap[fake_max_slots];
  uint64_t readback[fake_max_slots];
};

/* The one device, as new: 25 MHz for the direct queue and 10 MHz for the copy queue. */
struct FakeD3d12* fake_d3d12_reset(void);
/* Runs and forgets what the list holds. */
void fake_d3d12_run(void);

#ifdef __cplusplus
}
#endif
