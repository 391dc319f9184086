#version 450
// A chain of arithmetic in one small group, so that many dispatches can run side by side.
layout(local_size_x = 64) in;
layout(binding = 0) writeonly buffer Results { float results[]; };
layout(push_constant) uniform Pass { uint index; uint steps; };

void main() {
  float value = float(gl_LocalInvocationIndex);
  for (uint step = 0; step < steps; ++step) value = value * 0.999 + 0.5;
  results[index * 64 + gl_LocalInvocationIndex] = value;
}
