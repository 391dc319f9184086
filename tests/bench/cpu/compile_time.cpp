// How long the headers take to compile, beside a file that includes only vulkan.h.
#include <cstdlib>

#include "race.hpp"
#include "support/files.hpp"

int main() {
  const ScratchFolder folder;
  const auto compile = [&](const std::string& name, const std::string& source, std::string target) {
    write_file(folder / (name + ".cpp"), "#include <vulkan/vulkan.h>\n" + source);
    const std::string command = fmt::format("'{}' -std=c++20 -O2 -I'{}' -c '{}.cpp' -o /dev/null",
                                            COMPILER, INCLUDE_FOLDER, folder / name);
    const auto run = [command](int) {
      if (std::system(command.c_str()) != 0) std::exit(1);
    };
    return Contender{name, run, std::move(target)};
  };
  const std::string headers =
      "#include <frameledger/recorder.hpp>\n#include <frameledger/vulkan/hooks.hpp>\n";
  race("Compiling one file", 1,
       {compile("vulkan.h alone", "", ""), compile("recorder.hpp and hooks.hpp", headers, "5.5 x"),
        compile("a file that uses the macros", R"(
          #include <frameledger/macros.hpp>
          void draw(VkCommandBuffer commands) {
            FRAMELEDGER_THREAD("render");
            FRAMELEDGER_SCOPE("draw");
            FRAMELEDGER_PASS(commands, "main");
            FRAMELEDGER_COUNT("draws", 1);
            FRAMELEDGER_WAIT("jobs");
          })",
                "2 x"),
        compile("those two, with the frame marks used", headers + R"(
          extern frameledger::Recorder<> recorder;
          void frame() {
            { frameledger::TextureScope texture(recorder); }
            frameledger::FrameScope callback(recorder);
          })",
                ""),
        compile("the one file that hooks a table", headers + R"(
          static frameledger::Recorder<> recorder;
          struct Table { PFN_vkQueueSubmit vkQueueSubmit; } table;
          auto hooks = frameledger::vulkan::instrument(table, recorder);)",
                "")},
       11);
  race("Compiling the file that holds the profiler", 1,
       {compile("vulkan.h alone", "", ""), compile("the profiler, in use", R"(
          #include <frameledger/vulkan/profiler.hpp>
          static frameledger::vulkan::Profiler<> profiler;
          struct Table { PFN_vkQueueSubmit vkQueueSubmit; } table;
          void draw();
          bool play(const frameledger::vulkan::ProfilerOptions& options, VkCommandBuffer commands) {
            profiler.open(options);
            auto hooks = frameledger::vulkan::instrument(table, profiler);
            profiler.start({.seconds = 10});
            while (!profiler.finished()) {
              FRAMELEDGER_SCOPE("frame");
              profiler.begin_gpu_frame(commands);
              { FRAMELEDGER_PASS(commands, "shadow");  draw(); }
              profiler.end_gpu_frame(commands);
            }
            profiler.close();
            return bool(frameledger::write_capture("frames.tsv", profiler));
          })",
                                                   "3 s")},
       3);
}
