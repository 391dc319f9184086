// The C interface. A host compiles this file once, as C++20, with its own Vulkan headers.
#include "frameledger/detail/c/captures.ipp"
#include "frameledger/detail/c/hooks.ipp"
#include "frameledger/detail/c/log.ipp"
#include "frameledger/detail/c/marks.ipp"
#include "frameledger/detail/c/timer.ipp"
