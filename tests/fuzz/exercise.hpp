// What every fuzz target does with a capture that was accepted.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "analysis/read/read.hpp"

/// Runs every analysis and every writer on it, and aborts if an output breaks its promises.
void exercise(const frameledger::analysis::Capture& capture);

/// Reads the text, and exercises it unless it is refused. False if it is.
bool read_and_exercise(const std::string& text,
                       const frameledger::analysis::ReadOptions& options = {});

inline std::string text_of(const std::uint8_t* data, std::size_t size) {
  return {data, data + size};
}
