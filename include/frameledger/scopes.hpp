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
    FRAMELEDGER_INLINE void count(CounterId counter, std::uint64_t amount = 1) noexcept {
      totals_[counter.column].fetch_add(amount);
    }

    FRAMELEDGER_INLINE void add_ticks(ScopeId scope, Ticks ticks) noexcept {
      if (static_cast<std::int64_t>(ticks) > 0) totals_[scope.column].fetch_add(ticks);
    }

    /// Row::named[column - 1] holds its cells.
    struct NamedColumn {
      bool is_scope;
      std::string_view name;
    };
    NamedColumn named_column(LabelId column) const noexcept {
      const std::string_view entry = names_[column];
      return {entry.starts_with(scope_kind), entry.substr(entry.empty() ? 0 : 1)};
    }
    const Names& column_names() const noexcept { return names_; }
    std::uint64_t columns_refused() const noexcept { return refused_.load(); }

   protected:
    FRAMELEDGER_INLINE void on_frame(RowType& row, TickScale scale) noexcept {
      // Cells of columns that come later stay 0, as the recorder's storage began.
      for (LabelId column = 1, last = names_.count(); column <= last; ++column) {
        const std::uint64_t total = totals_[column].load();
        const std::uint64_t grown = total - settled_[column];
        settled_[column] = total;
        row.named[column - 1] =
            grown != 0 && named_column(column).is_scope ? scale.ns(grown) : grown;
      }
    }

   private:
    static constexpr char scope_kind = 's';
    static constexpr char counter_kind = 'c';

    LabelId add(char kind, std::string_view name) noexcept {
      char shortened[max_label_bytes];
      name = detail::shorten(name, shortened);
      char entry[1 + max_label_bytes] = {kind};
      const LabelId column = names_.intern({entry, 1 + name.copy(entry + 1, name.size())});
      if (column == 0) refused_.fetch_add(1);
      return column;
    }

    // Totals only grow, so the frame's thread reads them with no atomic exchange. [0] is a bin.
    detail::Shared<std::uint64_t> totals_[1 + Columns]{};
    std::uint64_t settled_[1 + Columns]{};
    detail::Shared<std::uint64_t> refused_{};
    Names names_{};
  };
};

/// A CPU scope between begin_scope() and end_scope().
struct OpenScope {
  ScopeId id;
  Ticks since = 0;
};

namespace detail {
/// For each column, the recorder for which this thread is inside that scope.
template <std::size_t Columns>
inline thread_local const void* open_scopes[1 + Columns]{};

template <class Recorder>
FRAMELEDGER_INLINE const void*& open_scope(ScopeId id) noexcept {
  return open_scopes<sizeof(Recorder::RowType::named) / sizeof(std::uint64_t)>[id.column];
}
}  // namespace detail

/// The time goes to the frame in which the scope ends. A scope inside itself counts once.
template <class Recorder>
FRAMELEDGER_INLINE OpenScope begin_scope(Recorder& recorder, ScopeId id) noexcept {
  static_assert(
      requires { recorder.column_names(); },
      "CPU scopes need columns: add frameledger::Scopes<> to the recorder's features");
  if (!recorder.running() || !id || detail::open_scope<Recorder>(id) == &recorder) return {};
  detail::open_scope<Recorder>(id) = &recorder;
  return {id, recorder.now()};
}

/// On the thread where it began.
template <class Recorder>
FRAMELEDGER_INLINE void end_scope(Recorder& recorder, OpenScope open) noexcept {
  if (!open.id) return;
  recorder.add_ticks(open.id, recorder.now() - open.since);
  detail::open_scope<Recorder>(open.id) = nullptr;
}

constexpr OpenScope begin_scope(NullRecorder& /*recorder*/, ScopeId /*id*/) noexcept { return {}; }
constexpr void end_scope(NullRecorder& /*recorder*/, OpenScope /*open*/) noexcept {}

template <class Recorder>
class [[nodiscard]] CpuScope {
 public:
  FRAMELEDGER_INLINE CpuScope(Recorder& of, ScopeId id) noexcept
      : recorder_(of), open_(begin_scope(of, id)) {}
  CpuScope(const CpuScope&) = delete;
  CpuScope& operator=(const CpuScope&) = delete;
  FRAMELEDGER_INLINE ~CpuScope() { end_scope(recorder_, open_); }

 private:
  Recorder& recorder_;
  OpenScope open_;
};

}  // namespace frameledger
