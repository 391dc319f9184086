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

}  // namespace

Plumbing::Kind Plumbing::kind_of(const StackFunction& function) {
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

Plumbing::Plumbing(const Stacks& stacks) : stacks_(stacks) {
  for (const StackFunction& function : stacks.functions) kinds_.push_back(kind_of(function));
}

std::vector<const Stack*> Plumbing::calls_of_interest(std::uint32_t stack) const {
  std::vector<const Stack*> calls;
  bool is_in_program = false;
  bool is_driver_thread = false;
  for (const Stack* call : stacks_.path_to(stack)) {
    const Kind kind = kinds_[call->function];
    if (kind == Kind::graphics && is_in_program) break;
    is_driver_thread |= kind == Kind::graphics;
    if (kind == Kind::clock && !calls.empty() &&
        kinds_[calls.back()->function] == Kind::clock_wrapper) {
      calls.pop_back();
    }
    if (kind == Kind::run_time || kind == Kind::clock) continue;
    is_in_program = !is_driver_thread;
    calls.push_back(call);
  }
  return calls;
}

}  // namespace frameledger::analysis
