#version 450
// Stands for the emulated picture: a plasma at 256x224, with scan lines.
layout(push_constant) uniform Constants { float seconds; };
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main() {
  const vec2 dots = vec2(256, 224);
  vec2 p = floor(uv * dots) / 32;
  float wave = sin(p.x + seconds) + sin(p.y - seconds * 0.7) + sin(length(p - 4) * 1.5 + seconds);
  float scan_line = 1 - 0.3 * abs(2 * fract(uv.y * dots.y) - 1);
  color = vec4((0.55 + 0.35 * sin(wave + vec3(0, 2, 4))) * scan_line, 1);
}
