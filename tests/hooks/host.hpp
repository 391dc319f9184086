// A recorder with a capture under way, and a table of scripted calls to hook.
#pragma once

#include "scripted_calls.hpp"
#include "support/catch.hpp"

using namespace frameledger;
using vulkan::instrument;

using Driver = Script<>;
using Table = Driver::Table;
inline constexpr std::uint64_t call_ns = Driver::call_ns;

struct Host {
  Host() {
    Driver::begin(&recorder.clock());
    start_anchored(recorder);
  }

  /// What a frame with one call to `submit` charges for it.
  std::uint64_t charged(PFN_vkQueueSubmit submit) {
    return frame_of(recorder, [&] { submit({}, 0, nullptr, {}); }).submit_ns;
  }

  TestRecorder recorder;
  Table table;
};

template <class Returned, class... Args>
void call_with_zeros(Returned(VKAPI_PTR* function)(Args...)) {
  function(Args{}...);
}
