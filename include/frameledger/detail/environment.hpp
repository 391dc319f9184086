// Reads environment variables.
#pragma once

#include <cstdlib>

// MSVC deprecates getenv, and /sdl makes that an error. Its replacement allocates.
#if defined(_MSC_VER)
#pragma warning(push)
#pragma warning(disable : 4996)
#endif

namespace frameledger::detail {

/// Empty if the variable is not set.
inline const char* environment(const char* name) noexcept {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe)
  return value != nullptr ? value : "";
}

#if defined(_WIN32)
inline const wchar_t* environment(const wchar_t* name) noexcept {
  const wchar_t* value = _wgetenv(name);
  return value != nullptr ? value : L"";
}
#endif

}  // namespace frameledger::detail

#if defined(_MSC_VER)
#pragma warning(pop)
#endif
