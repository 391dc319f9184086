// What the writer of capture text reads from: a recorder, a copy of some frames, or a partial file.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <type_traits>

#include "frameledger/detail/capture/header.hpp"
#include "frameledger/detail/timeline/frame.hpp"
#include "frameledger/row.hpp"

namespace frameledger::detail {

/// Refers to a function object that outlives it. With it the writer is no template, and a host
/// compiles it once however many kinds of capture it writes.
template <class... Args>
class Callback {
 public:
  template <class Function,
            class = std::enable_if_t<!std::is_same_v<std::decay_t<Function>, Callback>>>
  Callback(Function&& function) noexcept  // NOLINT(google-explicit-constructor)
      : function_(const_cast<void*>(static_cast<const void*>(&function))),
        call_([](void* of, Args... arguments) {
          (*static_cast<std::remove_reference_t<Function>*>(of))(arguments...);
        }) {}

  void operator()(Args... arguments) const { call_(function_, arguments...); }

 private:
  void* function_;
  void (*call_)(void*, Args...);
};

using NamedCells = std::span<const std::uint64_t>;

/// A frame of the CPU table.
struct CpuFrame {
  std::uint64_t serial;
  std::uint64_t start_ns;
  std::uint32_t weight;
  std::span<const CpuRow> rows;
};

struct CpuName {
  SpanKind kind = SpanKind::scope;
  std::string_view text;
};

/// Each of its tables is gone over twice, and must be the same both times.
class CaptureSource {
 public:
  using VisitRow = Callback<const Row&, NamedCells>;
  using VisitSpan = Callback<const Span&, std::uint64_t /*serial*/>;
  using VisitCpuFrame = Callback<const CpuFrame&>;

  /// This comes first, before anything else is asked for.
  virtual void for_each_row(VisitRow visit) = 0;
  /// Returns how many GPU spans were thinned out.
  virtual std::uint64_t for_each_span(VisitSpan visit) = 0;
  virtual void for_each_cpu_frame(VisitCpuFrame visit) = 0;

  virtual const Header& header() const noexcept = 0;
  /// The heading of a named cell.
  virtual void put_column(Text& out, std::size_t index) const = 0;
  virtual std::string_view label(LabelId pass) const noexcept = 0;
  virtual LabelId parent(LabelId pass) const noexcept = 0;
  virtual CpuName cpu_name(LabelId id) const noexcept = 0;
  virtual std::string_view thread_name(LabelId id) const noexcept = 0;

 protected:
  CaptureSource() = default;
  CaptureSource(const CaptureSource&) = default;
  CaptureSource& operator=(const CaptureSource&) = default;
  ~CaptureSource() = default;
};

}  // namespace frameledger::detail
