// How the definitions in vulkan/loader.hpp reach the profiler, whatever its type.
#pragma once

#include "frameledger/detail/frames/meter.hpp"
#include "frameledger/detail/frames/name_cache.hpp"

namespace frameledger::detail {

struct CallTarget {
  void* recorder;
  OpenCall (*begin)(void* recorder, Call call, FunctionName* name) noexcept;
  void (*end)(void* recorder, const OpenCall& open, const Outcome& outcome) noexcept;
};

/// The profiler that this executable or library started last, until it is destroyed.
FRAMELEDGER_HIDDEN inline Shared<const CallTarget*> linked_call_target{};

}  // namespace frameledger::detail
