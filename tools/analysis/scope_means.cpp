#include "analysis/scope_means.hpp"

#include <algorithm>
#include <tuple>

namespace frameledger::analysis {

ScopeMeans::ScopeMeans(const Capture& capture, const std::vector<Hitch>& hitches) {
  const Zone& whole = capture.scopes.zones[0];
  const std::vector<bool> is_hitch = mark_rows(hitches, capture.frames());
  const auto in_hitch = [&is_hitch](std::int64_t row) { return is_hitch[std::size_t(row)]; };
  const auto in_turn = static_cast<double>(std::ranges::count_if(whole.row, in_hitch));
  const auto out_of_turn = static_cast<double>(std::ranges::count_if(whole.extra_row, in_hitch));
  ordinary_rows_ = std::max<std::size_t>(1, whole.row.size() - static_cast<std::size_t>(in_turn));

  // A weight of 1 is that of one sample in `none()`.
  const auto frames = static_cast<double>(capture.frames());
  const auto all_hitches = static_cast<double>(hitches.size());
  const double one_frame = static_cast<double>(ordinary_rows_) / frames;
  const double hitch_in_turn = one_frame * share(all_hitches - out_of_turn, in_turn);
  for (const std::int64_t row : whole.row) {
    kept_.push_back({row, 0, in_hitch(row) ? hitch_in_turn : 1 - all_hitches / frames});
  }
  for (const std::int64_t row : whole.extra_row) {
    kept_.push_back({row, 0, one_frame, !in_hitch(row)});
  }
  std::ranges::sort(kept_, {}, &KeptFrame::row);
  std::size_t sample = 0;
  for (KeptFrame& frame : kept_) {
    frame.sample = std::min(sample, ordinary_rows_ - 1);
    sample += in_hitch(frame.row) || frame.is_spare ? 0 : 1;
  }
}

void ScopeMeans::add(const Zone& zone, BlockMeans& means) const {
  for (const auto& [rows, times_ns] :
       {std::tie(zone.row, zone.frame_ns), std::tie(zone.extra_row, zone.extra_frame_ns)}) {
    auto frame = kept_.begin();
    for (std::size_t i = 0; i < rows.size(); ++i) {
      frame = std::ranges::lower_bound(frame, kept_.end(), rows[i], {}, &KeptFrame::row);
      // The even sample stands for the spare frames, unless it missed the scope altogether.
      if (frame == kept_.end() || (frame->is_spare && zone.is_fair)) continue;
      means.add(frame->sample, frame->weight * static_cast<double>(times_ns[i]));
    }
  }
}

}  // namespace frameledger::analysis
