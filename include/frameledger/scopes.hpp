// The host's named CPU scopes and per-frame counters, as further columns.
//
//   static frameledger::Recorder<frameledger::DefaultClock, 8192, frameledger::Scopes<8>> recorder;
//   static const auto physics = recorder.add_scope("physics");
//   { frameledger::CpuScope scope(recorder, physics);  step(); }
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "frameledger/labels.hpp"
#include "frameledger/recorder.hpp"

namespace frameledger {

/// Room for `Columns` scopes and counters together. All of it is safe on any thread.
template <std::size_t Columns = 8>
struct Scopes {
  static constexpr std::size_t named_columns = Columns;

  /// Each name follows a byte for its kind.
  using Names = Labels<Columns, 1 + max_label_bytes>;

  template <class RowType>
  class Part : public FeaturePart<Scopes> {
   public:
    /// The same name gives the same column.
    ScopeId add_scope(std::string_view name) noexcept { return {add(scope_kind, name)}; }
    CounterId add_counter(std::string_view name) noexcept { return {add(counter_kind, name)}; }

    /// Adds to the counter's cell in the frame that is being measured.
    void count(CounterId counter, std::uint64_t amount = 1) noexcept {
      totals_[counter.column].fetch_add(amount);
    }

    void add_ticks(ScopeId scope, Ticks ticks) noexcept {
      if (static_cast<std::int64_t>(ticks) > 0) totals_[scope.column].fetch_add(ticks);
    }

    detail::NameCache& name_cache(ScopeId scope, bool by_hand) noexcept {
      return name_caches_[scope.column][by_hand ? 1 : 0];
    }

    /// Row::named[column - 1] holds its cells.
    struct NamedColumn {
      bool is_scope;
      std::string_view name;
    };
    NamedColumn named_column(LabelId column) const noexcept { return column_of(names_[column]); }
    const Names& column_names() const noexcept { return names_; }
    std::uint64_t columns_refused() const noexcept { return refused_.load(); }

    /// The names that found no column. If there are more than it holds, only the first.
    const auto& refused_names() const noexcept { return refused_names_; }
    static NamedColumn column_of(std::string_view entry) noexcept {
      return {entry.starts_with(scope_kind), entry.substr(entry.empty() ? 0 : 1)};
    }

   protected:
    void on_frame(RowType& row, TickScale scale) noexcept {
      below_zero_ = 0;
      // Cells of columns that come later stay 0, as the recorder's storage began.
      for (LabelId column = 1, last = names_.count(); column <= last; ++column) {
        const std::uint64_t total = totals_[column].load();
        const std::uint64_t grown = total - settled_[column];
        settled_[column] = total;
        row.named[column - 1] =
            grown != 0 && named_column(column).is_scope ? scale.ns(grown) : grown;
        if (static_cast<std::int64_t>(grown) < 0) [[unlikely]] {
          row.named[column - 1] = 0;
          below_zero_ = column;
        }
      }
    }

    template <class Recorder>
    void on_row(Recorder& recorder, const RowType& /*row*/, bool /*kept*/) noexcept {
      if (below_zero_ == 0) return;
      recorder.tally().warn("the counter '", named_column(below_zero_).name.data(),
                            "' came to less than zero in a frame, where it is given as 0");
    }

   private:
    static constexpr char scope_kind = 's';
    static constexpr char counter_kind = 'c';

    LabelId add(char kind, std::string_view name) noexcept {
      char shortened[max_label_bytes];
      name = detail::shorten(name, shortened);
      char entry[1 + max_label_bytes] = {kind};
      const std::string_view whole(entry, 1 + name.copy(entry + 1, name.size()));
      const LabelId column = names_.intern(whole);
      if (column != 0) return column;
      refused_.fetch_add(1);
      refused_names_.intern(whole);
      return 0;
    }

    // Totals only grow, so the frame's thread reads them with no atomic exchange. [0] is a bin.
    detail::Shared<std::uint64_t> totals_[1 + Columns]{};
    std::uint64_t settled_[1 + Columns]{};
    LabelId below_zero_ = 0;  // a counter of the last frame
    detail::Shared<std::uint64_t> refused_{};
    detail::NameCache name_caches_[1 + Columns][2]{};  // for a timeline
    Names names_{};
    Labels<32, 1 + max_label_bytes> refused_names_{};
  };
};

/// A CPU scope between begin_scope() and end_scope().
struct OpenScope {
  ScopeId id;
  Ticks since = 0;
  Ticks counted_before = 0;  ///< by its thread, in its column
  detail::ThreadId thread = 0;
  std::uint64_t on_timeline = 0;
};

namespace detail {
/// All that this thread has added to each column. No scope is marked as open, so one that never
/// ends here has no effect on those after it.
template <class Recorder>
inline thread_local Ticks
    counted_by_thread[1 + sizeof(Recorder::RowType::named) / sizeof(std::uint64_t)]{};
}  // namespace detail

/// The time goes to the frame in which the scope ends. A scope inside itself counts once.
template <detail::Records Recorder>
OpenScope begin_scope(Recorder& recorder, ScopeId id,
                      [[maybe_unused]] bool by_hand = true) noexcept {
  static_assert(
      requires { recorder.column_names(); },
      "CPU scopes need columns: add frameledger::Scopes<> to the recorder's features");
  if (!recorder.running() || !id) return {};
  OpenScope open{id, recorder.now(), detail::counted_by_thread<Recorder>[id.column],
                 detail::this_thread()};
  if constexpr (requires { recorder.timeline(); }) {
    open.on_timeline = recorder.timeline().begin_scope(
        recorder.name_cache(id, by_hand), by_hand,
        [&] { return recorder.named_column(id.column).name; }, open.since);
  }
  return open;
}

/// On the thread where it began.
template <detail::Records Recorder>
void end_scope(Recorder& recorder, const OpenScope& open) noexcept {
  if (!open.id) return;
  Ticks ticks = recorder.now() - open.since;
  if constexpr (requires { recorder.timeline(); }) {
    recorder.timeline().end_scope(open.on_timeline, open.since + ticks);
  }
  if (open.thread == detail::this_thread()) {
    Ticks& counted = detail::counted_by_thread<Recorder>[open.id.column];
    ticks -= counted - open.counted_before;
    if (static_cast<std::int64_t>(ticks) > 0) counted += ticks;
  } else {
    recorder.tally().warn("the CPU scope '", recorder.named_column(open.id.column).name.data(),
                          "' ended on another thread than it began on, so it includes any time "
                          "that it was suspended");
  }
  recorder.add_ticks(open.id, ticks);
}

constexpr OpenScope begin_scope(NullRecorder& /*recorder*/, ScopeId /*id*/,
                                bool /*by_hand*/ = true) noexcept {
  return {};
}
constexpr void end_scope(NullRecorder& /*recorder*/, const OpenScope& /*open*/) noexcept {}

template <class Recorder>
class [[nodiscard]] CpuScope {
 public:
  CpuScope(Recorder& of, ScopeId id) noexcept : recorder_(of), open_(begin_scope(of, id, false)) {}
  CpuScope(const CpuScope&) = delete;
  CpuScope& operator=(const CpuScope&) = delete;
  ~CpuScope() { end_scope(recorder_, open_); }

 private:
  Recorder& recorder_;
  OpenScope open_;
};

}  // namespace frameledger
