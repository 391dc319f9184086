// Where threads spent their time, as JSON.
#pragma once

#include <cmath>

#include "analysis/threads.hpp"
#include "analysis/write/json_object.hpp"

namespace frameledger::analysis {

/// Adds `threads`, unless there are none.
inline Object& add_threads(Object& object, const std::vector<ThreadTime>& threads) {
  const auto thread_json = [](const ThreadTime& time) {
    Object entry;
    entry.add("name", time.name)
        .add("tid", time.tid)
        .add("frame_thread", time.is_frame_thread)
        .add_ms("over_ms", time.wall_ns)
        .add_ms("running_ms", time.running_ns)
        .add_ms("runnable_ms", time.runnable_ns)
        .add_ms("blocked_ms", time.blocked_ns());
    if (time.major_faults) entry.add("major_faults", std::llround(*time.major_faults));
    return entry.take();
  };
  return threads.empty() ? object : object.add("threads", list(threads, thread_json));
}

}  // namespace frameledger::analysis
