// What every shader of the engine shares. Bindings and constants match scene.hpp.
#extension GL_EXT_samplerless_texture_functions : require

layout(push_constant) uniform Constants {
  float seconds;
  int variant;  // The shadow cascade, or -1 for the camera; the blur's axis.
};

const int city_side = 16;  // In buildings. Instances past the buildings are particles.
const vec3 to_sun = normalize(vec3(0.6, 0.7, 0.3));
const float near_plane = 1, far_plane = 100;

// Shadow-map coordinates. Cascade 0 covers the city's centre, and cascade 1 all of it.
vec3 project_from_sun(vec3 world, int cascade) {
  vec3 right = normalize(cross(vec3(0, 1, 0), to_sun));
  vec2 across = vec2(dot(world, right), dot(world, cross(to_sun, right)));
  return vec3(across / (cascade == 0 ? 8 : 24), 0.5 - dot(world, to_sun) / 64);
}

vec4 project_from_camera(vec3 world) {
  vec3 eye = vec3(24 * cos(seconds / 4), 12, 24 * sin(seconds / 4));
  vec3 forward = normalize(vec3(0, 3, 0) - eye);
  vec3 right = normalize(cross(forward, vec3(0, 1, 0)));
  vec3 view = (world - eye) * mat3(right, cross(forward, right), forward);
  float depth = (view.z - near_plane) * far_plane / (far_plane - near_plane);
  return vec4(view.xy * vec2(1, 16.0 / 9), depth, view.z);
}
