// The commands that give the GPU work, which are intercepted only to time passes.
#pragma once

#include <vulkan/vulkan_core.h>

// clang-format off
#if defined(VK_EXT_mesh_shader)
#define FRAMELEDGER_IF_MESH_SHADERS(...) __VA_ARGS__
#else
#define FRAMELEDGER_IF_MESH_SHADERS(...)
#endif

/// Each counts as one draw, also where only the GPU knows how many it makes.
#define FRAMELEDGER_LAYER_DRAW_CALLS(X)                                                           \
  X(CmdDraw) X(CmdDrawIndexed) X(CmdDrawIndirectByteCountEXT)                                     \
  X(CmdDrawIndirectCount) X(CmdDrawIndirectCountKHR) X(CmdDrawIndirectCountAMD)                   \
  X(CmdDrawIndexedIndirectCount) X(CmdDrawIndexedIndirectCountKHR)                                \
  X(CmdDrawIndexedIndirectCountAMD) X(CmdDrawMeshTasksNV) X(CmdDrawMeshTasksIndirectCountNV)      \
  FRAMELEDGER_IF_MESH_SHADERS(X(CmdDrawMeshTasksEXT) X(CmdDrawMeshTasksIndirectCountEXT))

/// These say how many draws they make: after a buffer and an offset, or first.
#define FRAMELEDGER_LAYER_INDIRECT_DRAW_CALLS(X)                                                  \
  X(CmdDrawIndirect) X(CmdDrawIndexedIndirect) X(CmdDrawMeshTasksIndirectNV)                      \
  FRAMELEDGER_IF_MESH_SHADERS(X(CmdDrawMeshTasksIndirectEXT))
#define FRAMELEDGER_LAYER_MULTI_DRAW_CALLS(X) X(CmdDrawMultiEXT) X(CmdDrawMultiIndexedEXT)

#define FRAMELEDGER_LAYER_DISPATCH_CALLS(X)                                                       \
  X(CmdDispatch) X(CmdDispatchIndirect) X(CmdDispatchBase) X(CmdDispatchBaseKHR)

/// These may lie inside a run of dispatches.
#define FRAMELEDGER_LAYER_BARRIER_CALLS(X)                                                        \
  X(CmdPipelineBarrier) X(CmdPipelineBarrier2) X(CmdPipelineBarrier2KHR)                          \
  X(CmdWaitEvents) X(CmdWaitEvents2) X(CmdWaitEvents2KHR)

/// Work outside render passes that is no dispatch.
#define FRAMELEDGER_LAYER_OTHER_WORK_CALLS(X)                                                     \
  X(CmdCopyBuffer) X(CmdCopyBuffer2) X(CmdCopyBuffer2KHR)                                         \
  X(CmdCopyImage) X(CmdCopyImage2) X(CmdCopyImage2KHR)                                            \
  X(CmdBlitImage) X(CmdBlitImage2) X(CmdBlitImage2KHR)                                            \
  X(CmdCopyBufferToImage) X(CmdCopyBufferToImage2) X(CmdCopyBufferToImage2KHR)                    \
  X(CmdCopyImageToBuffer) X(CmdCopyImageToBuffer2) X(CmdCopyImageToBuffer2KHR)                    \
  X(CmdResolveImage) X(CmdResolveImage2) X(CmdResolveImage2KHR)                                   \
  X(CmdUpdateBuffer) X(CmdFillBuffer) X(CmdClearColorImage) X(CmdClearDepthStencilImage)          \
  X(CmdCopyQueryPoolResults) X(CmdTraceRaysKHR) X(CmdTraceRaysIndirectKHR) X(CmdTraceRaysNV)      \
  X(CmdBuildAccelerationStructuresKHR) X(CmdBuildAccelerationStructuresIndirectKHR)               \
  X(CmdBuildAccelerationStructureNV) X(CmdCopyAccelerationStructureKHR)                           \
  X(CmdCopyAccelerationStructureToMemoryKHR) X(CmdCopyMemoryToAccelerationStructureKHR)

#define FRAMELEDGER_LAYER_WORK_CALLS(X)                                                           \
  X(CmdBindPipeline) FRAMELEDGER_LAYER_DRAW_CALLS(X) FRAMELEDGER_LAYER_INDIRECT_DRAW_CALLS(X)     \
  FRAMELEDGER_LAYER_MULTI_DRAW_CALLS(X) FRAMELEDGER_LAYER_DISPATCH_CALLS(X)                       \
  FRAMELEDGER_LAYER_BARRIER_CALLS(X) FRAMELEDGER_LAYER_OTHER_WORK_CALLS(X)
// clang-format on
