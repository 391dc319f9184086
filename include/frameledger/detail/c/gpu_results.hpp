// GPU results as C sees them, from the profiler or from a timer by itself.
#pragma once

#include <cstddef>
#include <span>

#include "frameledger/c/gpu.h"
#include "frameledger/gpu/results.hpp"
#include "frameledger/hud.hpp"

namespace frameledger::c_interface {

template <class Results>
std::size_t copy_results(const Results& from, frameledger_pass_result* to,
                         std::size_t room) noexcept {
  std::size_t count = 0;
  const auto add = [&](const gpu::PassResult& pass) {
    if (to != nullptr && count < room) {
      to[count] = {pass.label.data(), pass.depth, pass.start_ns, pass.duration_ns()};
    }
    ++count;
  };
  if (const auto frame = from.frame()) add(*frame);
  for (const gpu::PassResult& pass : from) add(pass);
  return count;
}

template <class Source>
std::size_t write_hud(const Source* source, char* buffer, std::size_t size) noexcept {
  static_assert(hud_buffer_size <= FRAMELEDGER_HUD_SIZE);
  const std::span<char> room(buffer, buffer != nullptr ? size : 0);
  if (source != nullptr) return hud_text(room, *source).needed;
  if (!room.empty()) room[0] = '\0';
  return 1;
}

}  // namespace frameledger::c_interface
