// To add a command, write a function like those in main.cpp, and list it there.
#pragma once

#include <functional>

namespace CLI {
class App;
}

namespace frameledger::cli {

struct Subcommand {
  CLI::App* parser = nullptr;  ///< From `add_subcommand`.
  std::function<int()> run;    ///< Called after the parse. Returns the exit status.
};

}  // namespace frameledger::cli
