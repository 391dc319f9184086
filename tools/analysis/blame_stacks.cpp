#include "analysis/blame_stacks.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "analysis/stalls.hpp"

namespace frameledger::analysis {
namespace {

/// A function stands for its caller if it has this share of the stalls in which it was seen.
constexpr double main_share = 0.7;
/// Each of a hitch's several causes accounts for this much of it, at least.
constexpr double least_share_of_several = 0.15;

class StackBlame {
 public:
  StackBlame(const Capture& capture, const std::vector<bool>& is_hitch,
             const std::vector<Hitch>& hitches)
      : capture_(capture),
        stacks_(capture.stacks),
        is_hitch_(is_hitch),
        hitches_(hitches),
        plumbing_(stacks_),
        stalls_(capture, plumbing_, is_hitch, hitches),
        ordinary_(stacks_, plumbing_),
        shares_(stacks_.functions.size()) {
    for (const StackSample& sample : stacks_.samples) {
      if (sample.is_even() && !is_hitch[sample.row]) ordinary_.add(sample, 1);
    }
    for (const Hitch& hitch : hitches) {
      for (const Stall& stall : stalls_.of(hitch, Samples::sure)) count_shares(stall.times);
    }
  }

  FunctionCauses blame() {
    FunctionCauses causes;
    // What is not sure in one hitch may be known to cause others, or to be rare in ordinary frames.
    for (const Samples samples : {Samples::sure, Samples::all}) {
      for (const Hitch& hitch : hitches_) {
        if (causes.contains(hitch.row)) continue;
        std::vector<Cause> found = causes_of(hitch, samples);
        if (found.empty()) continue;
        for (const Cause& cause : found) known_.insert(cause.source->function->same_as);
        causes.emplace(hitch.row, std::move(found));
      }
    }
    return causes;
  }

 private:
  void count_shares(const FunctionTimes& times) {
    for (const auto& [function, time] : times.all()) {
      shares_[function].add(time.ns / times.ns(), std::clamp(times.samples(), 0.1, 16.0));
    }
  }

  /// A stall speaks for itself where it has many samples, and other stalls do not explain them.
  std::optional<std::uint32_t> main_function(const FunctionTimes& times) const {
    return times.innermost([&](std::uint32_t function, double share) {
      const Votes& in_all = shares_[function];
      const double usual_share = in_all.count > 0 ? in_all.share() : share;
      if (share >= least_share_of_excess && usual_share >= main_share) return true;
      if (times.samples() < 12 || share < 0.55) return false;
      const double error = std::sqrt(usual_share * (1 - usual_share) / times.samples());
      return in_all.count < 3 || share > usual_share + 3 * error;
    });
  }

  bool is_rare(std::uint32_t function) const {
    const auto found = ordinary_.all().find(function);
    const double samples = found != ordinary_.all().end() ? found->second.ns : 0;
    return ordinary_.ns() >= 40 && samples < 0.05 * ordinary_.ns();
  }

  std::optional<std::uint32_t> culprit(const FunctionTimes& times, Samples samples) const {
    const std::optional<std::uint32_t> main = main_function(times);
    if (samples == Samples::sure || !main || known_.contains(*main)) return main;
    // A short stall in a known function may show only one of its callees.
    const auto known = times.innermost([this](std::uint32_t function, double share) {
      return share >= main_share && known_.contains(function) && shares_[function].count > 0 &&
             stacks_.functions[function].name != "main";
    });
    return known ? known : is_rare(*main) ? main : std::nullopt;
  }

  Cause cause_of(const FunctionTimes& times, std::uint32_t function) const {
    const FunctionTime& time = times.all().at(function);
    const StackSample& typical = *time.typical;
    const Stack& call = *times.call_of(function, typical.stack);
    Cause cause{Cause::Kind::function, stacks_.functions[function].name, time.ns};
    for (const Stack* each : stacks_.path_to(typical.stack)) {
      cause.path.push_back(stacks_.functions[each->function].name);
    }
    cause.thread = stacks_.threads[typical.thread].name;
    cause.is_waited_for = typical.role != Role::frame;
    // The frame's own wait for a core is a cause by itself.
    const bool lacks_core = cause.is_waited_for && 2 * time.runnable_ns > time.ns;
    cause.state = 2 * time.blocked_ns > time.ns ? Cause::State::blocked
                  : lacks_core                  ? Cause::State::runnable
                                                : Cause::State::running;
    cause.source = {&stacks_.functions[call.function], call.line, typical.stack};
    return cause;
  }

  /// A thread that is kept from running stays in its function too, but uses no more CPU time.
  bool lacks_cpu_time(const Hitch& hitch, const Cause& cause) const {
    const Column* const cpu = capture_.times("thread_cpu");
    if (cause.state != Cause::State::running || cause.is_waited_for || cpu == nullptr) return false;
    if ((*cpu)[hitch.row] == absent) return false;
    return UsualFrames(hitch.row, is_hitch_).growth(cpu) < std::max(1e6, 0.1 * cause.growth_ns);
  }

  std::vector<Cause> causes_of(const Hitch& hitch, Samples samples) const {
    std::vector<Cause> causes;
    for (const Stall& stall : stalls_.of(hitch, samples)) {
      const std::optional<std::uint32_t> function = culprit(stall.times, samples);
      if (!function) continue;
      Cause cause = cause_of(stall.times, *function);
      const auto same = std::find_if(causes.begin(), causes.end(), [&cause](const Cause& other) {
        return other.name == cause.name && other.is_waited_for == cause.is_waited_for;
      });
      if (same != causes.end()) {
        same->growth_ns += cause.growth_ns;
      } else {
        causes.push_back(std::move(cause));
      }
    }
    std::erase_if(causes, [&](const Cause& cause) {
      return cause.growth_ns < least_share_of_several * hitch.excess_ns() ||
             lacks_cpu_time(hitch, cause);
    });
    double sum_ns = 0;
    for (const Cause& cause : causes) sum_ns += cause.growth_ns;
    // Under vsync, a stall that misses a refresh makes the frame wait for the next.
    const double waited_ns = UsualFrames(hitch.row, is_hitch_).growth(&capture_.account.wait_ns);
    const double code_ns = hitch.excess_ns() - std::clamp(waited_ns, 0.0, hitch.excess_ns() / 2);
    if (sum_ns < least_share_of_excess * code_ns) return {};
    for (Cause& cause : causes) cause.growth_ns *= std::min(1.0, hitch.excess_ns() / sum_ns);
    return causes;
  }

  const Capture& capture_;
  const Stacks& stacks_;
  const std::vector<bool>& is_hitch_;
  const std::vector<Hitch>& hitches_;
  Plumbing plumbing_;
  Stalls stalls_;
  FunctionTimes ordinary_;     ///< Its "times" count samples.
  std::vector<Votes> shares_;  ///< By function.
  std::set<std::uint32_t> known_;
};

}  // namespace

FunctionCauses blame_stacks(const Capture& capture, const std::vector<bool>& is_hitch,
                            const std::vector<Hitch>& hitches) {
  if (capture.stacks.samples.empty()) return {};
  return StackBlame(capture, is_hitch, hitches).blame();
}

void add_functions(Hitch& hitch, std::vector<Cause> functions) {
  using Kind = Cause::Kind;
  std::vector<Cause> earlier = std::move(hitch.other_causes);
  if (hitch.cause) earlier.insert(earlier.begin(), *hitch.cause);
  double functions_ns = 0;
  for (const Cause& function : functions) functions_ns += function.growth_ns;
  // A driver that runs on the CPU has threads to wait for, which say more than "the GPU".
  const bool explains_gpu = std::any_of(functions.begin(), functions.end(), [](const Cause& of) {
    return of.is_waited_for && of.source->function->has_symbol;
  });
  for (const Cause& cause : earlier) {
    const bool is_other_time = cause.growth_ns + functions_ns < 1.1 * hitch.excess_ns();
    const bool says_more = cause.kind == Kind::scheduler || cause.kind == Kind::gpu_pass ||
                           (cause.kind == Kind::gpu && !explains_gpu);
    if (says_more && !is_other_time) {  // The function may only poll for the GPU.
      hitch.other_causes.assign(earlier.begin() + (hitch.cause ? 1 : 0), earlier.end());
      return;
    }
    if (cause.kind != Kind::unknown && is_other_time) functions.push_back(cause);
  }
  std::stable_sort(functions.begin(), functions.end(),
                   [](const Cause& a, const Cause& b) { return a.growth_ns > b.growth_ns; });
  hitch.cause = std::move(functions.front());
  hitch.other_causes.assign(functions.begin() + 1, functions.end());
}

}  // namespace frameledger::analysis
