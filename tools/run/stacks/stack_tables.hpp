// Collects one stream's samples, and adds them to its capture: see docs/capture-format.md.
#pragma once

#include <atomic>
#include <filesystem>
#include <frameledger/result.hpp>
#include <fstream>
#include <unordered_map>

#include "run/stacks/stream_sampler.hpp"
#include "run/stacks/symbols.hpp"
#include "run/stacks/unwinder.hpp"

namespace frameledger::run {

/// Memory grows only with the number of different stacks, up to a limit. The tables wait in a
/// journal beside the partial file, where they can be read at any time, and outlast a killed run.
class StackTables {
 public:
  StackTables(pid_t process, const std::shared_ptr<const MemoryMap>& map,
              std::filesystem::path partial, std::string_view note);
  StackTables(const StackTables&) = delete;
  StackTables& operator=(const StackTables&) = delete;
  /// Removes the journal, unless its partial file is still there.
  ~StackTables();

  void add(const RawSample& sample);
  /// How many samples never got as far as add(). Any thread may call it.
  void set_missed(std::int64_t samples) { missed_ = samples; }
  /// Brings the journal up to date.
  void flush();
  /// Frees what was read of the program's files. No sample may follow.
  void forget_program() { program_.reset(); }
  /// False if the journal lacks samples, as on a full disk.
  bool is_whole() const { return journal_.good(); }
  /// The innermost of the program's own functions in the last sample of the frame's thread. Empty
  /// unless that sample is of this row.
  std::string last_function(std::uint64_t row) const;
  /// Rewrites the finished capture with the tables.
  Result add_to_capture(const std::filesystem::path& capture);

 private:
  /// A function's number, and a line.
  using Place = std::pair<std::uint32_t, std::uint32_t>;

  /// A row of the table of samples.
  struct Run {
    analysis::StackSample sample;
    pid_t thread = 0;
    char name[16] = "";
  };

  struct Program {
    explicit Program(pid_t process) : modules(process) {}

    Modules modules;
    Unwinder unwinder{modules};
    Symbols symbols{modules};
    std::unordered_map<std::uint64_t, std::vector<Place>> places;
  };

  const std::vector<Place>& places_at(std::uint64_t address);
  std::uint32_t stack_of(const RawSample& sample);
  void add_run(const Run& run);
  void write_run(const Run& run);
  void write_line(char kind, std::string_view text);

  std::unique_ptr<Program> program_;
  std::map<SourceFunction, std::uint32_t> function_numbers_;
  std::map<std::pair<std::uint32_t, Place>, std::uint32_t> stack_numbers_;
  std::vector<Run> open_runs_;  ///< the last of each thread, which may yet grow
  std::optional<analysis::StackSample> last_of_frame_thread_;
  std::filesystem::path partial_;
  std::ofstream journal_;  ///< After a failure it takes nothing more, so what it has stays sound.
  std::string counters_;   ///< as last written
  std::atomic<std::int64_t> missed_ = 0;
  std::int64_t lost_ = 0;
  std::int64_t shortened_ = 0;
};

/// Rewrites a finished capture with a `stacks` note that says why it has none.
Result note_missing_stacks(const std::filesystem::path& capture, std::string_view reason);

}  // namespace frameledger::run
