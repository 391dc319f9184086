// A plug-in that knows nothing of the program's recorder.
#include <frameledger/macros.hpp>

#if defined(_WIN32)
#define EXPORTED extern "C" __declspec(dllexport)
#else
#define EXPORTED extern "C" __attribute__((visibility("default")))
#endif

EXPORTED void run_plugin(void (*work)()) {
  FRAMELEDGER_SCOPE("plug-in");
  FRAMELEDGER_COUNT("runs", 1);
  work();
}
