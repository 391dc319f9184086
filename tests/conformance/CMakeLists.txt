# suite.hpp is built once for each API. Those for D3D12 and WebGPU are in tests/ports.
frameledger_add_test(conformance-vulkan SOURCES vulkan_test.cpp
  LIBRARIES frameledger_example_common LAVAPIPE VALIDATE)
