#version 450
#extension GL_GOOGLE_include_directive : require
// Carries each particle along the Lorenz attractor.
#include "scene.glsl"
layout(local_size_x = 64) in;
layout(binding = 0) writeonly buffer Particles { vec4 particles[]; };

void main() {
  uint index = gl_GlobalInvocationID.x;
  vec3 p = vec3(10 * sin(index + seconds / 8), 10 * cos(index * 3), 25);
  for (int i = 0; i < 400; ++i) {
    p += 0.004 * vec3(10 * (p.y - p.x), p.x * (28 - p.z) - p.y, p.x * p.y - p.z * 8 / 3);
  }
  particles[index] = vec4(p.xzy * vec3(0.4, 0.2, 0.4) + vec3(0, 4, 0), 1);
}
