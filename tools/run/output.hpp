// The file that `run -o` names. No file is lost to a run, but a capture to a sound one.
#pragma once

#include <filesystem>

#include "run/session.hpp"

namespace frameledger::run {

/// The path made absolute, since the program may change folder. Throws `analysis::Error` if it
/// cannot be written, or holds anything but a capture.
std::filesystem::path checked_output(const std::filesystem::path& given);

/// A free name for the new capture to have until it is judged.
std::filesystem::path staging_path(const std::filesystem::path& output);

/// Moves the capture `staged` to the output. A fault in it, such as a lost device, fails the run.
/// The earlier file is set aside if the run has failed, was interrupted or lasted until exit.
void put_in_place(const std::filesystem::path& staged, const Options& options, const Ending& ending,
                  Outcome& outcome);

}  // namespace frameledger::run
