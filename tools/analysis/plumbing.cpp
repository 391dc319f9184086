#include "analysis/plumbing.hpp"

#include <algorithm>

#include "analysis/text.hpp"

namespace frameledger::analysis {
namespace {

using Words = std::initializer_list<std::string_view>;

bool starts_with_any(std::string_view text, Words starts) {
  return std::any_of(starts.begin(), starts.end(),
                     [text](auto of) { return text.starts_with(of); });
}

bool contains_any(std::string_view text, Words parts) {
  return std::any_of(parts.begin(), parts.end(),
                     [text](auto of) { return text.find(of) != std::string_view::npos; });
}

bool is_run_time_library(std::string_view library) {
  return starts_with_any(
      library,
      {"libc.so",     "libc-",       "ld-linux",  "ld-musl",      "libm.so",     "libmvec",
       "libpthread",  "libdl.",      "librt.",    "libstdc++",    "libc++",      "libgcc",
       "libatomic",   "libgomp",     "libomp",    "libasan",      "libtsan",     "libjemalloc",
       "libtcmalloc", "libmimalloc", "ntdll.",    "kernel32.",    "kernelbase.", "ucrtbase.",
       "msvcrt.",     "msvcp",       "vcruntime", "libwinpthread"});
}

/// For a program that is linked statically, and for templates and inline functions.
bool is_run_time_function(const StackFunction& function) {
  const std::string_view name = function.name;
  const Words allocators = {"malloc",         "calloc",    "realloc",    "free",
                            "memcpy",         "memmove",   "memset",     "_start",
                            "mainCRTStartup", "SDL_Delay", "SDL_DelayNS"};
  return starts_with_any(name, {"std::", "core::", "alloc::", "operator new", "operator delete",
                                "__", "_int_", "_IO_", "pthread_", "{lambda}"}) ||
         std::count(allocators.begin(), allocators.end(), name) != 0 ||
         contains_any(function.file,
                      {"/include/c++/", "/usr/lib/gcc/", "/lib/clang/", "-gnu/bits/", "-gnu/c++/"});
}

enum class Kind : std::uint8_t { program, run_time, clock, clock_wrapper, graphics };

Kind kind_of(const StackFunction& function) {
  const std::string library = to_lower(function.library);
  const std::string name = to_lower(function.name);
  if (library == "[vdso]") return Kind::clock;
  if (is_run_time_library(library) || is_run_time_function(function)) {
    return contains_any(name, {"clock_gettime", "_clock::now", "gettimeofday", "performancecounter",
                               "rdtsc"})
               ? Kind::clock
               : Kind::run_time;
  }
  if (starts_with_any(library, {"libvulkan", "libvklayer", "libnvidia", "libglx", "libegl",
                                "amdvlk", "libgallium", "winevulkan."}) ||
      library.ends_with("_dri.so")) {
    return Kind::graphics;
  }
  const std::string_view last = std::string_view(name).substr(name.rfind(':') + 1);
  const bool tells_time = starts_with_any(last, {"now", "clock", "monotonic", "elapsed", "gettime",
                                                 "get_time", "ticks", "seconds", "sdl_get"}) ||
                          last.ends_with("_now") || last.starts_with("thread_cpu");
  return tells_time ? Kind::clock_wrapper : Kind::program;
}

/// Whose code the calls of a stack have reached.
enum class Place : std::uint8_t { start, program, driver_thread, called_driver };

}  // namespace

Plumbing::Plumbing(const Stacks& stacks)
    : calls_(stacks.stacks.size()), innermost_(stacks.stacks.size()) {
  std::vector<Kind> kinds(stacks.functions.size());
  std::transform(stacks.functions.begin(), stacks.functions.end(), kinds.begin(), kind_of);
  std::vector<Place> places(stacks.stacks.size());
  for (std::uint32_t at = 0; at < stacks.stacks.size(); ++at) {
    const Stack& stack = stacks.stacks[at];
    const bool has_caller = stack.caller != Stack::none;
    const std::uint32_t outer = has_caller ? innermost_[stack.caller] : Stack::none;
    const Kind kind = kinds[stack.function];
    Place& place = places[at] = has_caller ? places[stack.caller] : Place::start;
    innermost_[at] = outer;
    if (kind == Kind::graphics && place == Place::program) place = Place::called_driver;
    if (place == Place::called_driver || kind == Kind::run_time) continue;
    if (kind == Kind::clock) {
      if (outer != Stack::none && kinds[stacks.stacks[outer].function] == Kind::clock_wrapper) {
        innermost_[at] = calls_[outer].caller;
      }
      continue;
    }
    if (place == Place::start)
      place = kind == Kind::graphics ? Place::driver_thread : Place::program;
    calls_[at] = {stacks.functions[stack.function].same_as,
                  outer == Stack::none ? 0 : calls_[outer].depth + 1, outer};
    innermost_[at] = at;
  }
}

}  // namespace frameledger::analysis
