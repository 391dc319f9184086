// Puts failed calls and the host's mistakes into words, for a capture's notes.
#pragma once

#include <string_view>

#include "frameledger/detail/capture/text.hpp"
#include "frameledger/detail/frames/counters.hpp"
#include "frameledger/escape.hpp"

namespace frameledger::detail {

/// Empty if no frame failed among those that were `counted`.
inline std::string_view first_failure(const Tally& tally, const Counters& counted) noexcept {
  if (counted.api_failures == 0) return {};
  // A flight recorder's frames may all come after the first failure of its capture.
  for (LabelId id = tally.first_failure(), tried = 0; tried <= max_incidents; id = ++tried) {
    const Tally::Incident incident = tally.incident(id);
    if (incident.failed_frame && counted.incidents[id] != 0) return incident.message;
  }
  return {};
}

template <class Text>
void begin_warning(Text& out) {
  if (out.size() != 0) out.append(std::string_view("; "));
}

/// Appends a warning for each incident that failed no frame.
template <class Text>
void put_incidents(Text& out, const Tally& tally, const Counters& counted) {
  for (LabelId id = 1; id <= max_incidents; ++id) {
    const Tally::Incident incident = tally.incident(id);
    if (counted.incidents[id] == 0 || incident.failed_frame) continue;
    begin_warning(out);
    put_escaped(out, incident.message);
    if (counted.incidents[id] > 1) {
      put_pieces(out, " (", counted.incidents[id], " times)");
    }
  }
  if (counted.incidents[0] == 0) return;
  begin_warning(out);
  put_pieces(out, counted.incidents[0], " more failed calls or mistakes are not named");
}

/// Appends a warning that names the CPU scopes and counters which found no column.
template <class Text, class Recorder>
void put_refused_columns(Text& out, const Recorder& recorder) {
  const auto& refused = recorder.refused_names();
  const std::size_t count = refused.count();
  if (count == 0) return;
  begin_warning(out);
  out.append(std::string_view("no column was left for"));
  for (LabelId id = 1; id <= count; ++id) {
    const auto column = Recorder::column_of(refused[id]);
    put_pieces(out, id == 1 ? "" : ",", " the ", column.is_scope ? "CPU scope" : "counter", " '");
    put_escaped(out, column.name);
    out.push_back('\'');
  }
  const std::size_t columns_now = recorder.column_names().count();
  put_pieces(out, ": raise Scopes<", columns_now, ">, or FRAMELEDGER_COLUMNS in C, to ",
             columns_now + count, count == refused.capacity ? " or more" : "");
}

}  // namespace frameledger::detail
