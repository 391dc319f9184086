// The file that `-o` names.
#pragma once

#include <cstdint>
#include <filesystem>

#include "analysis/callbacks.hpp"

namespace frameledger::cli {

enum class OutputKind : std::uint8_t { report, trace, csv };

/// Throws `analysis::UsageError` if `output` is the file that `input` is read from.
void refuse_to_overwrite(const std::filesystem::path& input, const std::filesystem::path& output);

/// Throws `analysis::UsageError` if `output` holds anything but an earlier output of this kind.
void refuse_another_kind(const std::filesystem::path& output, OutputKind kind);

/// The file appears whole, or an earlier one stays as it was. `-` is standard output. Throws
/// `analysis::Error`.
void write_output(const std::filesystem::path& path,
                  const std::function<void(const analysis::Sink&)>& fill);

}  // namespace frameledger::cli
