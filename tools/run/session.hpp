// The two ways in which a program makes a capture: under the layer, or by itself on a control file.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "run/family.hpp"
#include "run/run.hpp"

namespace frameledger::run {

using Environment = std::map<std::string, std::string>;

struct Progress {
  std::string text;
  std::string awaited;  ///< what would move the run on, as the end of "waiting for ..."
  std::uint64_t frames_seen = 0;
  bool has_begun = false;  ///< some process is, or was, one that the run measures
  bool is_alive = false;   ///< and one of those runs now
  bool is_done = false;    ///< there is nothing more to wait for
};

/// Why a run is over.
struct Ending {
  enum class Cause : std::uint8_t { done, program_ended, interrupted, watch, no_frames };

  Cause cause = Cause::done;
  double seconds = 0;
  double seconds_without_frames = 0;
  std::string warning;  ///< for the capture
};

class Session {
 public:
  virtual ~Session() = default;

  virtual void add_to(Environment& environment) const = 0;
  virtual Progress poll(const Family& family) = 0;
  /// Whether this process makes the capture, or may yet: it is then waited for.
  virtual bool measures(pid_t process) const = 0;
  /// Asks for what has been captured so far. Call it again until it returns true.
  virtual bool stop() = 0;
  /// Puts the files in place, once the program has ended.
  virtual Outcome conclude(const Family& family, const Ending& ending) = 0;
};

/// These keep references to their arguments, and throw `analysis::Error`.
std::unique_ptr<Session> start_layer_session(const Options& options, const Console& console,
                                             const std::filesystem::path& run_folder);
std::unique_ptr<Session> start_control_session(const Options& options,
                                               const std::filesystem::path& run_folder);

/// Whether the program itself failed, and so ended the run.
bool program_failed(const Family& family, const Ending& ending);

/// What ended a run before its capture was complete, as the start of a sentence.
std::string describe_early_end(const Family& family, const Ending& ending);

/// Empty if `build` is the expected one, or none is expected.
std::string check_build(const Options& options, const std::string& of_what,
                        const std::string& build);

/// Adds a warning to a list of them in one line.
void add_warning(std::string& warnings, const std::string& warning);

}  // namespace frameledger::run
