#version 450
#extension GL_GOOGLE_include_directive : require
// Blurs the highlights across into scratch (variant 0), then down into glow (variant 1).
#include "post.glsl"

void main() {
  const float weights[] = {0.07, 0.24, 0.38, 0.24, 0.07};
  vec4 sum = vec4(0);
  for (int tap = -2; tap <= 2; ++tap) {
    sum += weights[tap + 2] * (variant == 0 ? max(imageLoad(color, nearby(ivec2(tap, 0))) - 1, 0)
                                            : imageLoad(scratch, nearby(ivec2(0, tap))));
  }
  if (variant == 0) {
    imageStore(scratch, pixel, sum);
  } else {
    imageStore(glow, pixel, sum);
  }
}
