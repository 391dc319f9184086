// With FRAMELEDGER_DISABLE the macros evaluate nothing, and leave no variable unused.
#define FRAMELEDGER_DISABLE
#include <frameledger/macros.hpp>

int main() {
  int evaluated = 0;
  void* const commands = nullptr;
  const char* const name = "name";
  FRAMELEDGER_THREAD(name);
  FRAMELEDGER_SCOPE(name + ++evaluated);
  FRAMELEDGER_WAIT("jobs");
  FRAMELEDGER_PASS(commands, "shadow");
  FRAMELEDGER_COUNT("draws", ++evaluated);
  return evaluated;
}
