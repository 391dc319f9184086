// The extra time of each hitch, as the functions in which it was spent, on whichever thread.
#pragma once

#include <map>

#include "analysis/overruns.hpp"

namespace frameledger::analysis {

/// How far something held, over the times that it could have.
struct Votes {
  double in_favour = 0;
  double all = 0;
  std::size_t count = 0;

  void add(double share, double weight = 1) {
    in_favour += share * weight;
    all += weight;
    ++count;
  }
  double share() const { return all > 0 ? in_favour / all : 0; }
};

/// One long overrun, or all the short ones of a frame. Its times add up to its extra time.
struct Stall {
  FunctionTimes times;
};

/// `Overrun` says which are sure.
enum class Samples : std::uint8_t { sure, all };

class Stalls {
 public:
  Stalls(const Capture& capture, const Plumbing& plumbing, const std::vector<bool>& is_hitch,
         const std::vector<Hitch>& hitches);

  /// A wait for another thread is replaced by that thread's work. A timed wait has no function.
  std::vector<Stall> of(const Hitch& hitch, Samples samples) const;

 private:
  const BusyThread* awaited_in(const Overrun& overrun) const;
  void add_overrun(const Overrun& overrun, Samples samples, FunctionTimes& times) const;

  const Stacks& stacks_;
  const Plumbing& plumbing_;
  std::map<std::size_t, std::vector<Overrun>> overruns_;  ///< by row
  /// By function. A bystander's work ends with a wait only now and then.
  std::map<std::uint32_t, Votes> ends_waits_;
};

}  // namespace frameledger::analysis
