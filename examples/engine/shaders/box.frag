#version 450
#extension GL_GOOGLE_include_directive : require
// Sunlight, with shadows from the finer cascade that covers the point.
#include "scene.glsl"
layout(binding = 1) uniform texture2D shadow_atlas;  // The cascades, side by side.
layout(location = 0) in vec3 world;
layout(location = 1) flat in vec3 normal;
layout(location = 2) flat in vec4 material;
layout(location = 0) out vec4 color;

void main() {
  vec3 point = world + 0.25 * normal;
  int cascade = any(greaterThan(abs(project_from_sun(point, 0).xy), vec2(1))) ? 1 : 0;
  vec3 from_sun = project_from_sun(point, cascade);
  int side = textureSize(shadow_atlas, 0).y;
  ivec2 texel = clamp(ivec2((from_sun.xy + 1) / 2 * side), 0, side - 1) + ivec2(cascade * side, 0);
  float lit = step(from_sun.z, texelFetch(shadow_atlas, texel, 0).r);
  color = vec4(material.rgb * (0.2 + material.a + 1.5 * lit * max(dot(normal, to_sun), 0)), 1);
}
