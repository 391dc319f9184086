// Collects one stream's samples, and adds them to its capture: see docs/capture-format.md.
#pragma once

#include <cstdio>
#include <filesystem>
#include <frameledger/result.hpp>
#include <functional>
#include <unordered_map>

#include "run/stacks/stream_sampler.hpp"
#include "run/stacks/symbols.hpp"
#include "run/stacks/unwinder.hpp"

namespace frameledger::run {

/// Memory grows only with the number of different stacks, up to a limit. The samples wait in a
/// file that has no name.
class StackTables {
 public:
  StackTables(pid_t process, const std::shared_ptr<const MemoryMap>& map,
              const std::filesystem::path& spool_folder);

  void add(const RawSample& sample);
  /// Frees what was read of the program's files. No sample may follow.
  void forget_program() { program_.reset(); }
  /// Rewrites the finished capture with the tables. `lost` samples never got as far as add().
  Result add_to_capture(const std::filesystem::path& capture, std::string_view note,
                        std::int64_t lost);

 private:
  using Put = std::function<void(std::string_view)>;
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
  void spool(const Run& run);
  void for_each_run(std::int64_t rows, const std::function<void(const Run&)>& visit);
  void write_tables(std::int64_t rows, const Put& put);

  std::unique_ptr<Program> program_;
  std::map<SourceFunction, std::uint32_t> function_numbers_;
  std::vector<const SourceFunction*> functions_;
  std::map<std::pair<std::uint32_t, Place>, std::uint32_t> stack_numbers_;
  std::vector<analysis::Stack> stacks_;
  std::vector<Run> open_runs_;  ///< the last of each thread, which may yet grow
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> spool_{nullptr, std::fclose};
  std::int64_t lost_ = 0;
  std::int64_t shortened_ = 0;
};

/// Rewrites a finished capture with a `stacks` note that says why it has none.
Result note_missing_stacks(const std::filesystem::path& capture, std::string_view reason);

}  // namespace frameledger::run
