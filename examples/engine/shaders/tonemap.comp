#version 450
#extension GL_GOOGLE_include_directive : require
#include "post.glsl"

void main() {
  vec3 light = imageLoad(color, pixel).rgb + imageLoad(glow, pixel).rgb;
  imageStore(color, pixel, vec4(pow(light / (1 + light), vec3(1 / 2.2)), 1));
}
