// The file that `-o` names.
#pragma once

#include <filesystem>

#include "analysis/callbacks.hpp"

namespace frameledger::cli {

/// Throws `analysis::UsageError` if `output` is the file that `input` is read from.
void refuse_to_overwrite(const std::filesystem::path& input, const std::filesystem::path& output);

/// The file appears whole, or an earlier one stays as it was. `-` is standard output. Throws
/// `analysis::Error`.
void write_output(const std::filesystem::path& path,
                  const std::function<void(const analysis::Sink&)>& fill);

}  // namespace frameledger::cli
