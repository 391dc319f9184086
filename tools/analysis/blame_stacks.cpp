#include "analysis/blame_stacks.hpp"

#include <algorithm>
#include <set>

#include "analysis/overruns.hpp"

namespace frameledger::analysis {
namespace {

/// A function stands for its caller if it has this share of the hitches in which it was seen.
constexpr double main_share = 0.7;

/// The samples that may explain one hitch.
struct Evidence {
  FunctionTimes times;
  double extra_ns = 0;  ///< that they stand for
  double runnable_ns = 0;
  double in_wait_ns = 0;  ///< for the GPU or the display
};

/// How often something held, of the times that it could have.
struct Votes {
  double in_favour = 0;
  double all = 0;

  void add(double share, double weight = 1) {
    in_favour += share * weight;
    all += weight;
  }
  double share() const { return all > 0 ? in_favour / all : 0; }
};

class StackBlame {
 public:
  StackBlame(const Capture& capture, const std::vector<bool>& is_hitch,
             const std::vector<Hitch>& hitches)
      : capture_(capture),
        is_hitch_(is_hitch),
        stacks_(capture.stacks),
        hitches_(hitches),
        plumbing_(stacks_),
        ordinary_(stacks_, plumbing_) {
    for (const StackSample& sample : stacks_.samples) {
      if (sample.is_even() && !is_hitch[sample.row]) ordinary_.add(sample, 1);
    }
    for (const Hitch& hitch : hitches) {
      overruns_.push_back(overruns_of(capture, plumbing_, hitch.row, {hitch.row, is_hitch}));
      for (const Overrun& overrun : overruns_.back()) {
        for (const BusyThread& busy : overrun.busy_threads) {
          ends_waits_[busy.function].add(busy.ended_with_wait ? 1 : 0);
        }
      }
    }
  }

  std::map<std::size_t, Cause> blame() {
    for (const std::vector<Overrun>& overruns : overruns_)
      count_shares(evidence_of(overruns, true).times);
    std::map<std::size_t, Cause> causes;
    std::set<std::string_view> known;
    for (std::size_t index = 0; index < hitches_.size(); ++index) {
      const Evidence evidence = evidence_of(overruns_[index], true);
      const std::optional<std::uint32_t> function = main_function(evidence.times);
      const auto cause = function ? cause_of(hitches_[index], evidence, *function) : std::nullopt;
      if (!cause) continue;
      causes.emplace(hitches_[index].row, *cause);
      known.insert(cause->name);
    }
    // What is not sure in one hitch may be known to cause others, or to be rare in ordinary frames.
    for (std::size_t index = 0; index < hitches_.size(); ++index) {
      if (causes.contains(hitches_[index].row)) continue;
      const Evidence evidence = evidence_of(overruns_[index], false);
      std::optional<std::uint32_t> function =
          evidence.times.innermost([&](auto each, double share) {
            return share >= main_share && known.contains(stacks_.functions[each].name);
          });
      if (!function) function = main_function(evidence.times);
      if (!function || !(known.contains(stacks_.functions[*function].name) || is_rare(*function)))
        continue;
      if (const auto cause = cause_of(hitches_[index], evidence, *function)) {
        causes.emplace(hitches_[index].row, *cause);
      }
    }
    return causes;
  }

 private:
  /// The last to finish. Of two different functions that end together, either may be a bystander.
  const BusyThread* awaited_in(const Overrun& overrun) const {
    std::vector<const BusyThread*> ended;
    for (const BusyThread& busy : overrun.busy_threads) {
      if (busy.ended_with_wait && ends_waits_.at(busy.function).share() > 0.5)
        ended.push_back(&busy);
    }
    if (ended.empty()) return nullptr;
    const auto end_of = [&overrun](const BusyThread* of) {
      return std::min(of->end_ns, overrun.wait_end_ns);
    };
    const BusyThread* last = *std::max_element(
        ended.begin(), ended.end(), [&](auto a, auto b) { return end_of(a) < end_of(b); });
    const bool has_rival = std::any_of(ended.begin(), ended.end(), [&](const BusyThread* of) {
      return end_of(of) == end_of(last) && of->function != last->function &&
             stacks_.threads[of->thread].name != stacks_.threads[last->thread].name;
    });
    return has_rival ? nullptr : last;
  }

  Evidence evidence_of(const std::vector<Overrun>& overruns, bool only_sure) const {
    Evidence evidence{{stacks_, plumbing_}};
    double seen_ns = 0;
    for (const Overrun& overrun : overruns) {
      const double before_ns = evidence.times.ns();
      const BusyThread* const awaited = awaited_in(overrun);
      if (awaited != nullptr) {
        add_work_in_wait(stacks_, overrun, awaited->thread,
                         only_sure ? overrun.sure_wait_end_ns : overrun.wait_end_ns,
                         evidence.times);
      }
      double code_ns = 0;
      double other_ns = 0;
      for (const auto& [sample, sure_ns] : overrun.parts) {
        const bool is_followed = awaited != nullptr && sample->start_ns >= overrun.wait_start_ns &&
                                 sample->start_ns < overrun.wait_end_ns;
        const bool is_code =
            is_followed || (sample->activity != Activity::runnable && !sample->is_in_wait);
        const auto ns = static_cast<double>(sample->duration_ns);
        (is_code ? code_ns : other_ns) += ns;
        if (!is_code) (sample->is_in_wait ? evidence.in_wait_ns : evidence.runnable_ns) += ns;
        if (!is_code || is_followed) continue;
        evidence.times.add(*sample, static_cast<double>(only_sure ? sure_ns : sample->duration_ns));
      }

      if (evidence.times.ns() == before_ns) continue;
      // The overruns of stretches lie within that of the whole frame, so they are not added up.
      seen_ns += code_ns;
      const double extra_ns =
          static_cast<double>(overrun.extra_ns()) * code_ns / (code_ns + other_ns);
      evidence.extra_ns = std::max({evidence.extra_ns, extra_ns, seen_ns});
    }
    return evidence;
  }

  void count_shares(const FunctionTimes& times) {
    const double weight = std::clamp(times.samples(), 0.1, 16.0);
    for (const auto& [function, time] : times.all())
      shares_[function].add(time.ns / times.ns(), weight);
  }

  /// With many samples, a hitch can speak for itself.
  std::optional<std::uint32_t> main_function(const FunctionTimes& times) const {
    const double enough = times.samples() >= 100 ? 0.5 : times.samples() >= 12 ? 0.95 : 2;
    return times.innermost([&](std::uint32_t function, double share) {
      const auto in_all = shares_.find(function);
      const double usual_share = in_all != shares_.end() ? in_all->second.share() : share;
      return share >= enough || (share >= least_share_of_excess && usual_share >= main_share);
    });
  }

  bool is_rare(std::uint32_t function) const {
    const auto found = ordinary_.all().find(function);
    const double samples = found != ordinary_.all().end() ? found->second.ns : 0;
    return ordinary_.ns() >= 40 && samples < 0.05 * ordinary_.ns();
  }

  std::optional<Cause> cause_of(const Hitch& hitch, const Evidence& evidence,
                                std::uint32_t function) const {
    const FunctionTimes& times = evidence.times;
    const double function_ns = times.all().at(function).ns;
    const StackSample& typical = times.typical_sample(function);
    const Stack& call = *times.call_of(function, typical.stack);
    double blocked_ns = 0;
    for (const auto& [sample, ns] : times.parts()) {
      if (is_blocked(sample->activity) && times.call_of(function, sample->stack) != nullptr)
        blocked_ns += ns;
    }
    const bool is_running = 2 * blocked_ns <= function_ns;
    double growth_ns = std::min(evidence.extra_ns, hitch.excess_ns()) * function_ns / times.ns();
    // A thread that is kept from running stays in its function too, but uses no more CPU time.
    const Column* const cpu = capture_.times("thread_cpu");
    if (is_running && typical.role == Role::frame && cpu != nullptr &&
        (*cpu)[hitch.row] != absent) {
      growth_ns = std::min(growth_ns, UsualFrames(hitch.row, is_hitch_).growth(cpu));
    }
    // Under vsync, a stall that misses a refresh makes the frame wait for the next.
    const double code_ns = hitch.excess_ns() - evidence.runnable_ns -
                           std::min(evidence.in_wait_ns, hitch.excess_ns() / 2);
    if (growth_ns < least_share_of_excess * std::max(code_ns, hitch.excess_ns() / 4))
      return std::nullopt;

    Cause cause{Cause::Kind::function, stacks_.functions[function].name, growth_ns};
    for (const Stack* each : stacks_.path_to(typical.stack)) {
      cause.path.push_back(stacks_.functions[each->function].name);
    }
    cause.thread = stacks_.threads[typical.thread].name;
    cause.state = is_running ? Cause::State::running : Cause::State::blocked;
    cause.is_waited_for = typical.role != Role::frame;
    cause.source = {&stacks_.functions[call.function], call.line, typical.stack};
    return cause;
  }

  const Capture& capture_;
  const std::vector<bool>& is_hitch_;
  const Stacks& stacks_;
  const std::vector<Hitch>& hitches_;
  Plumbing plumbing_;
  FunctionTimes ordinary_;                      ///< Its "times" count samples.
  std::vector<std::vector<Overrun>> overruns_;  ///< of each hitch
  std::map<std::uint32_t, Votes> ends_waits_;
  std::map<std::uint32_t, Votes> shares_;
};

}  // namespace

std::map<std::size_t, Cause> blame_stacks(const Capture& capture, const std::vector<bool>& is_hitch,
                                          const std::vector<Hitch>& hitches) {
  if (capture.stacks.samples.empty()) return {};
  return StackBlame(capture, is_hitch, hitches).blame();
}

void prefer_function(Hitch& hitch, Cause function) {
  using Kind = Cause::Kind;
  const Kind kind = hitch.cause ? hitch.cause->kind : Kind::unknown;
  // A driver that runs on the CPU has threads to wait for, and a thread may poll for the GPU.
  const bool explains_gpu = function.is_waited_for && function.source->function->has_symbol;
  if (kind == Kind::scheduler || kind == Kind::gpu_pass || (kind == Kind::gpu && !explains_gpu)) {
    return;
  }
  std::erase_if(hitch.other_causes, [](const Cause& cause) { return cause.kind == Kind::unknown; });
  // That a function creates pipelines is worth knowing too. That it waits is not.
  if (kind == Kind::call && !function.is_waited_for) hitch.other_causes.push_back(*hitch.cause);
  hitch.cause = std::move(function);
}

}  // namespace frameledger::analysis
