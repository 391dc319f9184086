// The C interface. A host compiles this file once, as C++20, with its own Vulkan headers.
//
// With FRAMELEDGER_LINKED_LOADER defined, it also times the calls that the program makes straight
// to the Vulkan loader.
#if !defined(FRAMELEDGER_DISABLE)

#include "frameledger/detail/c/captures.ipp"
#include "frameledger/detail/c/gpu.ipp"
#include "frameledger/detail/c/hooks.ipp"
#include "frameledger/detail/c/log.ipp"
#include "frameledger/detail/c/marks.ipp"
#include "frameledger/detail/c/timer.ipp"

#if defined(FRAMELEDGER_LINKED_LOADER)
#include "frameledger/vulkan/loader.hpp"
#endif

#endif
