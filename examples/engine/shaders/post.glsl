// The images of the compute passes, and this invocation's pixel.
#include "scene.glsl"
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 2) uniform texture2D depth;
layout(binding = 3, rgba16f) uniform image2D color;
layout(binding = 4, rgba16f) uniform image2D glow;
layout(binding = 5, rgba16f) uniform image2D scratch;

#define pixel ivec2(gl_GlobalInvocationID.xy)

ivec2 nearby(ivec2 offset) { return clamp(pixel + offset, ivec2(0), imageSize(color) - 1); }

float distance_at(ivec2 at) {
  return near_plane * far_plane / mix(far_plane, near_plane, texelFetch(depth, at, 0).r);
}
