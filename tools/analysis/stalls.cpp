#include "analysis/stalls.hpp"

#include <algorithm>

namespace frameledger::analysis {

Stalls::Stalls(const Capture& capture, const Plumbing& plumbing, const std::vector<bool>& is_hitch,
               const std::vector<Hitch>& hitches)
    : stacks_(capture.stacks), plumbing_(plumbing) {
  for (const Hitch& hitch : hitches) {
    overruns_[hitch.row] = overruns_of(capture, plumbing, hitch.row, {hitch.row, is_hitch});
    for (const Overrun& overrun : overruns_[hitch.row]) {
      std::map<std::uint32_t, bool> has_ended;  // on any thread of a pool
      for (const BusyThread& busy : overrun.busy_threads)
        has_ended[busy.function] |= busy.ended_with_wait;
      const auto wait_ns = static_cast<double>(overrun.wait_end_ns - overrun.wait_start_ns);
      for (const auto& [function, ended] : has_ended)
        ends_waits_[function].add(ended ? 1 : 0, wait_ns);
    }
  }
}

/// The last to finish. Of two different threads that end together, either may be a bystander.
const BusyThread* Stalls::awaited_in(const Overrun& overrun) const {
  std::vector<const BusyThread*> ended;
  const BusyThread* goes_on = nullptr;
  for (const BusyThread& busy : overrun.busy_threads) {
    if (ends_waits_.at(busy.function).share() <= 0.5) continue;
    if (busy.ended_with_wait) ended.push_back(&busy);
    goes_on = &busy;
  }
  // Work that ends most waits may go straight on to its next job after this one.
  if (ended.empty()) return goes_on;
  const auto end_of = [&overrun](const BusyThread* of) {
    return std::min(of->end_ns, overrun.wait_end_ns);
  };
  const BusyThread* last = *std::max_element(ended.begin(), ended.end(),
                                             [&](auto a, auto b) { return end_of(a) < end_of(b); });
  const bool has_rival = std::any_of(ended.begin(), ended.end(), [&](const BusyThread* of) {
    return end_of(of) == end_of(last) && of->function != last->function &&
           stacks_.threads[of->thread].name != stacks_.threads[last->thread].name;
  });
  return has_rival ? nullptr : last;
}

void Stalls::add_overrun(const Overrun& overrun, Samples samples, FunctionTimes& times) const {
  const BusyThread* const awaited = awaited_in(overrun);
  std::vector<FunctionTimes::Part> own;
  double own_ns = 0;
  double followed_ns = 0;
  double seen_ns = 0;
  for (const auto& [sample, sure_ns] : overrun.parts) {
    const auto ns = static_cast<double>(sample->duration_ns);
    seen_ns += ns;
    if (awaited != nullptr && overrun.is_in_its_wait(*sample)) {
      followed_ns += ns;
    } else if (!sample->is_in_wait) {
      own_ns += ns;
      own.push_back({sample, samples == Samples::sure ? static_cast<double>(sure_ns) : ns});
    }
  }
  // The samples that count stand for those that do not, and for the time before the first.
  // A sampler that was kept from running for most of a stall knows little of that time.
  const double unseen_ns = std::min(static_cast<double>(overrun.unseen_ns), 2 * seen_ns);
  const double scale = 1 + unseen_ns / std::max(seen_ns, 1.0);
  const auto add = [&](const std::vector<FunctionTimes::Part>& parts, double ns) {
    double sum_ns = 0;
    for (const FunctionTimes::Part& part : parts) sum_ns += part.ns;
    for (const FunctionTimes::Part& part : parts) {
      if (part.ns > 0) times.add(*part.sample, part.ns / sum_ns * ns * scale);
    }
  };
  add(own, own_ns);
  if (awaited == nullptr) return;
  const std::int64_t end_ns =
      samples == Samples::sure ? overrun.sure_wait_end_ns : overrun.wait_end_ns;
  add(work_in_wait(stacks_, overrun, awaited->thread, end_ns), followed_ns);
}

std::vector<Stall> Stalls::of(const Hitch& hitch, Samples samples) const {
  constexpr double share_to_stand_alone = 0.1;
  std::vector<Stall> stalls;
  Stall short_ones{{stacks_, plumbing_}};
  for (const Overrun& overrun : overruns_.at(hitch.row)) {
    const bool is_long =
        static_cast<double>(overrun.extra_ns) >= share_to_stand_alone * hitch.excess_ns();
    if (is_long) stalls.push_back({{stacks_, plumbing_}});
    add_overrun(overrun, samples, is_long ? stalls.back().times : short_ones.times);
  }
  stalls.push_back(std::move(short_ones));
  return stalls;
}

}  // namespace frameledger::analysis
