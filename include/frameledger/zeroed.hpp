// A recorder that is made at run time, and takes memory only as it fills, as a static one does.
#pragma once

#include <cstring>
#include <new>
#include <type_traits>

#include "frameledger/detail/frames/feature.hpp"

namespace frameledger {

using detail::OutlivesHooks;

/// An idle recorder is all zeros, and to construct one would touch every page of it. Moving the
/// bytes onto themselves begins its life and touches none: this is C++23's std::start_lifetime_as.
///
/// The recorder needs the feature OutlivesHooks. Stop it before its memory is freed.
template <class Recorder>
Recorder& recorder_in_zeros(void* zeros) noexcept {
  static_assert(std::is_trivially_copy_constructible_v<Recorder> &&
                    std::is_trivially_destructible_v<Recorder>,
                "only an implicit-lifetime type may begin its life without a constructor");
  return *std::launder(static_cast<Recorder*>(std::memmove(zeros, zeros, sizeof(Recorder))));
}

}  // namespace frameledger
