// The call stacks that `frameledger run --stacks` sampled, and the call trees that they make.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/column.hpp"

namespace frameledger::analysis {

/// What a thread was doing when it was sampled.
enum class Activity : std::uint8_t {
  running,
  spinning,  ///< running, in a loop that waits
  runnable,  ///< waiting for a CPU
  waiting,   ///< blocked on something that another thread can signal
  sleeping,
  disk,
  blocked,  ///< in any other way
};
inline constexpr std::array<std::string_view, 7> activity_names = {
    "running", "spinning", "runnable", "waiting", "sleeping", "disk", "blocked"};

/// Why a thread was sampled.
enum class Role : std::uint8_t {
  frame,
  other,  ///< It was busy while the frame's thread waited, or just after.
  after,  ///< It was still busy at the last look after that wait, or it marks that look.
};
inline constexpr std::array<std::string_view, 3> role_names = {"frame", "other", "after"};

constexpr bool is_blocked(Activity activity) { return activity >= Activity::waiting; }
constexpr bool may_wait_for_thread(Activity activity) {
  return activity == Activity::waiting || activity == Activity::spinning;
}

/// Its texts are the program's own bytes: whatever prints them must escape them.
struct StackFunction {
  std::string name;  ///< Without a symbol, such as `libgame.so+0x1a40`.
  std::string library;
  std::string file;  ///< Empty without debug information.
  bool has_symbol = false;
  std::uint32_t same_as = 0;  ///< The first with this name and library. Their files may differ.
};

/// A function at one line, with all its callers.
struct Stack {
  static constexpr std::uint32_t none = ~std::uint32_t{0};

  std::uint32_t caller = none;  ///< always an earlier stack
  std::uint32_t function = 0;
  std::uint32_t line = 0;  ///< 0 if unknown
};

struct SampledThread {
  std::int64_t tid = 0;
  std::string name;
};

/// Time that one thread spent in one stack.
struct StackSample {
  std::int64_t start_ns = 0;
  std::int64_t duration_ns = 0;
  /// When the stretch that ran long would usually have ended. `absent` in the even sample.
  std::int64_t due_ns = absent;
  std::int64_t usual_ns = 0;  ///< of that stretch
  std::uint32_t row = 0;
  std::uint32_t thread = 0;  ///< in `Stacks::threads`
  std::uint32_t stack = 0;
  std::uint32_t samples = 0;
  Activity activity = Activity::running;
  Role role = Role::frame;
  bool is_in_wait = false;  ///< in a timed call that waits or presents

  std::int64_t end_ns() const { return start_ns + duration_ns; }
  /// Whether it was taken at random, and not because its frame ran long.
  bool is_even() const { return due_ns == absent; }
};

struct Stacks {
  std::vector<StackFunction> functions;
  std::vector<Stack> stacks;
  std::vector<SampledThread> threads;
  std::vector<StackSample> samples;  ///< by row, then by start

  std::span<const StackSample> samples_of(Rows rows) const;
  /// From the outermost caller to `stack` itself.
  std::vector<const Stack*> path_to(std::uint32_t stack) const;
  /// Drops the samples of other rows, and numbers these from 0.
  void keep(Rows rows);
};

/// A function with all its callers. Its texts point into the Stacks.
struct CallNode {
  std::string_view name;
  std::string_view library;
  std::string_view file;
  std::uint32_t line = 0;    ///< where it spent most time, or 0
  std::int64_t samples = 0;  ///< This and `ns` include the children.
  std::int64_t ns = 0;
  std::vector<CallNode> children;  ///< the longest first
};

/// Which samples make a call tree.
struct CallFilter {
  RowSet rows;
  std::optional<std::uint32_t> thread;  ///< in `Stacks::threads`. By default, the frame's thread
  bool even = false;  ///< the even sample of all frames, in place of those of overruns
};

/// The root has no name, and holds the totals. It is at most `limits::stack_depth` deep.
CallNode call_tree(const Stacks& stacks, const CallFilter& filter);

}  // namespace frameledger::analysis
