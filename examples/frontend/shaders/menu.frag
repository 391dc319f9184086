#version 450
#extension GL_EXT_samplerless_texture_functions : require
layout(binding = 0) uniform texture2D menu;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main() {
  ivec2 size = textureSize(menu, 0);
  color = texelFetch(menu, min(ivec2(uv * size), size - 1), 0);
}
