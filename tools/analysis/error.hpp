// How the analysis refuses its input.
#pragma once

#include <stdexcept>

namespace frameledger::analysis {

/// A missing or bad file. The message names the cause and what to do next.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The files are sound, but the options do not fit them.
class UsageError : public Error {
 public:
  using Error::Error;
};

}  // namespace frameledger::analysis
