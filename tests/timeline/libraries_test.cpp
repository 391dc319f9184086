// The macros of a library that is loaded at run time, by a program that exports nothing.
#if defined(_WIN32)
#include <windows.h>
#else
#include <dlfcn.h>
#endif

#include "host.hpp"

namespace {

using RunPlugin = void (*)(void (*work)());

#if defined(_WIN32)
HMODULE load() { return LoadLibraryA(PLUGIN); }
void* entry_of(HMODULE plugin) {
  return reinterpret_cast<void*>(GetProcAddress(plugin, "run_plugin"));
}
bool unload(HMODULE plugin) { return FreeLibrary(plugin) && GetModuleHandleA(PLUGIN) == nullptr; }
#else
void* load() { return dlopen(PLUGIN, RTLD_NOW | RTLD_LOCAL); }
void* entry_of(void* plugin) { return dlsym(plugin, "run_plugin"); }
bool unload(void* plugin) {
  return dlclose(plugin) == 0 && !dlopen(PLUGIN, RTLD_NOW | RTLD_NOLOAD);
}
#endif

TimelineHost<>* current_host = nullptr;

void work() {
  FRAMELEDGER_SCOPE("program");
  current_host->spend(2 * ms);
}

}  // namespace

TEST_CASE("a plug-in's scopes nest with the program's, and outlive the plug-in") {
  TimelineHost host;
  current_host = &host;
  const bool loaded_first = GENERATE(false, true);
  if (!loaded_first) host.start();
  const auto plugin = load();
  REQUIRE(plugin != nullptr);
  const auto run = reinterpret_cast<RunPlugin>(entry_of(plugin));
  if (loaded_first) run(work), host.start();
  host.frame_of([&] {
    FRAMELEDGER_SCOPE("update");
    run(work);
    on_another_thread([&] {
      FRAMELEDGER_THREAD("worker");
      run(work);
    });
  });
  CHECK(host.last_row().named[0] == 2);
  REQUIRE(unload(plugin));
  CHECK(host.capture().story(0) ==
        "update 0+4 >plug-in 0+2 >>program 0+2 | worker: plug-in 2+2 >program 2+2");
}
