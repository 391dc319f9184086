// A file that the layer reads, and that the program's children do not inherit.
#pragma once

#include <cstdio>
#include <memory>
#include <string>

namespace frameledger::layer {

struct CloseFile {
  void operator()(std::FILE* file) const noexcept { std::fclose(file); }
};
using ReadFile = std::unique_ptr<std::FILE, CloseFile>;

/// Null if it cannot be opened.
inline ReadFile open_to_read(const std::string& path) {
  return ReadFile(std::fopen(path.c_str(), "rbe"));
}

}  // namespace frameledger::layer
