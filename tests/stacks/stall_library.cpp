// Built twice, with another name for STALL.
#include <unistd.h>

__attribute__((noinline)) static void STALL(long microseconds) {
  usleep(static_cast<useconds_t>(microseconds));
  asm volatile("");
}

extern "C" void entry(long microseconds) {
  STALL(microseconds);
  asm volatile("");
}
