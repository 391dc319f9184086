// How an optional feature, such as gpu::Spans or Scopes, joins a recorder.
#pragma once

#include <cstddef>

#include "frameledger/detail/frames/timebase.hpp"
#include "frameledger/row.hpp"

namespace frameledger {

/// A feature's `Part` derives from this, and hides the hooks that it needs. They run on the frame's
/// thread. The part is a base of the recorder only so that its calls are the recorder's own: it
/// shares no state with the recorder or with other parts.
template <class Feature>
struct FeaturePart {
 protected:
  /// A capture starts.
  void on_start() noexcept {}
  /// A capture has ended, or the next is about to start. A stop() on another thread skips this.
  template <class Recorder>
  void on_end(Recorder& /*recorder*/) noexcept {}
  /// A callback has completed, in warmup too. The part may fill its cells of the row.
  template <class RowType>
  void on_frame(RowType& /*row*/, TickScale /*scale*/) noexcept {}
  /// The row is sound and part of the capture. `kept` is false if a full stream lost it.
  template <class Recorder, class RowType>
  void on_row(Recorder& /*recorder*/, const RowType& /*row*/, bool /*kept*/) noexcept {}
};

namespace detail {

/// A feature for a recorder whose owner resets all hooks itself. Such a recorder has no destructor,
/// and so can begin its life in zeroed storage without being constructed.
struct OutlivesHooks {
  template <class RowType>
  using Part = FeaturePart<OutlivesHooks>;
};

template <class Feature>
constexpr std::size_t named_columns_of() noexcept {
  if constexpr (requires { Feature::named_columns; }) return Feature::named_columns;
  return 0;
}

/// A timeline needs more than the hooks above: it is told of each mark and call, on any thread.
template <class Feature>
concept TimelineFeature = requires {
  typename Feature::Core;
};

template <class... Features>
using RowFor = NamedRow<(0 + ... + named_columns_of<Features>())>;

}  // namespace detail
}  // namespace frameledger
