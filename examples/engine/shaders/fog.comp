#version 450
#extension GL_GOOGLE_include_directive : require
// Fades into the sky with distance.
#include "post.glsl"

void main() {
  vec4 sky = mix(vec4(0.05, 0.1, 0.3, 1), vec4(0.7, 0.5, 0.4, 1), float(pixel.y) / imageSize(color).y);
  imageStore(color, pixel, mix(imageLoad(color, pixel), sky, smoothstep(15, 70, distance_at(pixel))));
}
