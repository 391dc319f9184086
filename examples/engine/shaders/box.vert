#version 450
#extension GL_GOOGLE_include_directive : require
// A box of 36 vertices for each instance: a building, or a particle.
#include "scene.glsl"
layout(binding = 0) readonly buffer Particles { vec4 particles[]; };
layout(location = 0) out vec3 world;
layout(location = 1) flat out vec3 normal;
layout(location = 2) flat out vec4 material;  // Colour, and how much it glows.

void main() {
  const vec2 quad[] = {{-1, -1}, {1, -1}, {1, 1}, {-1, -1}, {1, 1}, {-1, 1}};
  int face = gl_VertexIndex / 6, axis = face / 2;
  normal = vec3(0);
  normal[axis] = face % 2 * 2 - 1;
  vec3 corner = normal;
  corner[(axis + 1) % 3] = quad[gl_VertexIndex % 6].x;
  corner[(axis + 2) % 3] = quad[gl_VertexIndex % 6].y;

  int particle = gl_InstanceIndex - city_side * city_side;
  if (particle >= 0) {
    world = particles[particle].xyz + 0.08 * corner;
    material = vec4(1, 0.5, 0.15, 6);
  } else {
    vec2 lot = vec2(gl_InstanceIndex % city_side, gl_InstanceIndex / city_side) * 2 - city_side + 1;
    float luck = fract(sin(gl_InstanceIndex * 12.9898) * 437.585);
    float height = 0.2 + 2.5 * pow(luck, 4);
    world = vec3(lot.x, height, lot.y) + corner * vec3(0.85, height, 0.85);
    material = vec4(mix(vec3(0.5, 0.55, 0.6), vec3(0.8, 0.6, 0.45), luck), 0);
  }
  gl_Position = variant < 0 ? project_from_camera(world) : vec4(project_from_sun(world, variant), 1);
}
