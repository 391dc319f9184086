#version 450
layout(location = 0) out vec4 color;
layout(push_constant) uniform Pass { uint index; uint steps; };

void main() {
  float value = gl_FragCoord.x + float(index);
  for (uint step = 0; step < steps; ++step) value = value * 0.999 + 0.5;
  color = vec4(fract(value));
}
