#version 450
#extension GL_GOOGLE_include_directive : require
// Darkens pixels that have nearer neighbours.
#include "post.glsl"

void main() {
  const int taps = 8;
  float own = distance_at(pixel), hidden = 0;
  for (int tap = 0; tap < taps; ++tap) {
    ivec2 offset = ivec2(vec2(cos(tap * 2.4), sin(tap * 2.4)) * (1 + tap * 0.5));
    float gap = own - distance_at(nearby(offset));
    hidden += gap > 0.3 && gap < 3 ? 1.0 / taps : 0;
  }
  imageStore(color, pixel, imageLoad(color, pixel) * (1 - hidden));
}
