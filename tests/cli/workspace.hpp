// Runs the tool from a shell.
#pragma once

#include "analysis/capture_text.hpp"
#include "support/catch.hpp"
#include "support/process.hpp"

/// A folder with `base.tsv`, and `slow.tsv` with a tenth more work.
class Workspace {
 public:
  Workspace() {
    for (const auto& [name, ms] : {std::pair("base.tsv", 10.0), std::pair("slow.tsv", 11.0)}) {
      write_file(folder_ / name, CaptureText{{"build: abc"}}
                                     .add({.prepare = ms, .gpu = 2, .spans = {{"sky", 1}}}, 300)
                                     .text());
    }
  }
  std::string operator/(const std::string& name) const { return folder_ / name; }

  /// A shell command line, in which `fl` is the tool.
  ProcessResult shell(const std::string& line) const {
    write_file(folder_ / "script", "fl() { \"$TOOL\" \"$@\"; }\n" + line + "\n");
    return run_program({"sh", "script"}, {{"TOOL=" FRAMELEDGER_TOOL}, folder_.path().string()});
  }
  /// A line that calls `"$TOOL"`, on a terminal to which both streams go.
  std::string on_terminal(const std::string& line) const {
    write_file(folder_ / "inner", line);
    return shell("script --quiet --command 'sh inner' /dev/null").out;
  }

 private:
  ScratchFolder folder_;
};
