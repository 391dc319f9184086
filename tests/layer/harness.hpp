// Runs programs under the layer, and reads what they leave.
#pragma once

#include <algorithm>

#include "analysis/read/read.hpp"
#include "support/catch.hpp"
#include "support/process.hpp"

using frameledger::analysis::Capture;
using frameledger::analysis::Zone;
using Words = std::vector<std::string>;

inline const std::string tool = BUILD_FOLDER "/bin/frameledger";
inline const std::string null_program = BUILD_FOLDER "/bin/null-program";

inline Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// A folder to work in, with the null driver unless a test asks for the one that it was given.
class Workplace {
 public:
  explicit Workplace(bool null_driver = true) {
    if (!null_driver) return;
    environment_.emplace_back("VK_ICD_FILENAMES=" BUILD_FOLDER "/null-driver.json");
    environment_.emplace_back("VK_DRIVER_FILES=" BUILD_FOLDER "/null-driver.json");
  }

  std::string operator/(const std::string& name) const { return folder_ / name; }
  const std::filesystem::path& runtime_folder() const { return runtime_.path(); }
  ProcessOptions options(const Words& environment = {}) const {
    return {.environment = environment_ + environment, .folder = folder_.path()};
  }

  /// With no `frameledger run`, into game.tsv.
  ProcessOptions with_layer(const Words& environment = {}) const {
    return options(Words{"XDG_DATA_DIRS=" BUILD_FOLDER "/share", "FRAMELEDGER_LAYER=1",
                         "FRAMELEDGER_LAYER_OUTPUT=game.tsv", "FRAMELEDGER_LAYER_WARMUP=0"} +
                   environment);
  }

  /// A scenario of null-program, which must exit 0. Gives its standard error.
  std::string play(const std::string& scenario, int count, const Words& environment = {}) const {
    const ProcessResult result =
        run_program({null_program, scenario, std::to_string(count)}, with_layer(environment));
    INFO(result.err);
    REQUIRE(result.status == 0);
    return result.err;
  }

  static Words run_command(const Words& arguments) {
    return Words{tool, "run", "-o", "game.tsv"} + arguments;
  }
  ProcessResult run(const Words& arguments, const Words& environment = {}) const {
    return run_program(run_command(arguments), options(environment));
  }

  Capture read(const std::string& name = "game.tsv", bool partial = false) const {
    return frameledger::analysis::read_capture(folder_.path() / name, {.partial = partial});
  }

  /// Waits until the partial file has this many frames.
  bool wait_for_frames(std::size_t frames) const {
    return wait_until([&] {
      try {
        return read("game.tsv.partial", true).frames() >= frames;
      } catch (const std::runtime_error&) {
        return false;
      }
    });
  }

  Words files() const {
    Words names;
    for (const auto& entry : std::filesystem::directory_iterator(folder_.path())) {
      names.push_back(entry.path().filename());
    }
    std::sort(names.begin(), names.end());
    return names;
  }

  /// Every file must be a capture. The shortest comes first.
  std::vector<Capture> captures() const {
    std::vector<Capture> all;
    for (const std::string& name : files()) all.push_back(read(name));
    std::sort(all.begin(), all.end(), [](auto& a, auto& b) { return a.frames() < b.frames(); });
    return all;
  }

 private:
  ScratchFolder folder_;
  ScratchFolder runtime_;
  Words environment_ = {"XDG_RUNTIME_DIR=" + runtime_.path().string()};
};

/// Null if the capture has no sample of it.
inline const Zone* find_pass(const Capture& capture, const std::string& name, int queue = 0) {
  for (const Zone& pass : capture.passes.zones) {
    if (pass.name == name && pass.track == queue) return &pass;
  }
  return nullptr;
}

inline const Zone& pass_of(const Capture& capture, const std::string& name, int queue = 0) {
  INFO(name);
  REQUIRE(find_pass(capture, name, queue) != nullptr);
  return *find_pass(capture, name, queue);
}

inline std::int64_t sum_of(const Capture& capture, const std::string& name) {
  const frameledger::analysis::Column* column = capture.column(name);
  std::int64_t sum = 0;
  for (std::size_t row = 0; column != nullptr && row < column->size(); ++row) sum += (*column)[row];
  return sum;
}
