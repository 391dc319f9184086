#include "support/catch.hpp"
#include "support/process.hpp"

TEST_CASE("a C project gets the C interface and a build identity from the installed package") {
  const ScratchFolder folder;
  write_file(folder / "CMakeLists.txt", R"(
    cmake_minimum_required(VERSION 3.22)
    project(host C CXX)
    add_library(fmt::fmt INTERFACE IMPORTED)  # the host's own
    target_include_directories(fmt::fmt INTERFACE ${FMT})
    target_compile_definitions(fmt::fmt INTERFACE FMT_HEADER_ONLY)
    set(CMAKE_DISABLE_FIND_PACKAGE_fmt ON)
    find_package(frameledger REQUIRED)
    add_executable(host main.c)
    target_link_libraries(host PRIVATE frameledger::c)
    target_include_directories(host PRIVATE ${VULKAN})
    target_compile_definitions(host PRIVATE FRAMELEDGER_ROWS=16)
    target_compile_options(host PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fno-exceptions -fno-rtti>)
    frameledger_add_build_id(host)
  )");
  write_file(folder / "main.c", R"(
    #include <frameledger/frameledger.h>
    #include <frameledger_build_id.h>
    static frameledger_storage storage;
    int main(void) {
      frameledger_profiler* profiler = frameledger_open(&storage, sizeof storage);
      frameledger_start(profiler, (frameledger_request){.frames = 3});
      while (frameledger_running(profiler)) {
        frameledger_begin_frame(profiler);
        frameledger_end_frame(profiler);
      }
      const frameledger_info info = {FRAMELEDGER_BUILD_ID};
      return !frameledger_write_capture(profiler, "frames.tsv", &info).ok;
    }
  )");
  const std::vector<std::string> steps[] = {
      {CMAKE, "-S", CHECKOUT, "-B", "library", "-G", GENERATOR, "-DBUILD_TESTING=OFF",
       "-DFRAMELEDGER_BUILD_TOOL=OFF", "-DFRAMELEDGER_BUILD_LAYER=OFF",
       "-DFRAMELEDGER_BUILD_EXAMPLES=OFF"},
      {CMAKE, "--install", "library", "--prefix", ".prefix"},
      {CMAKE, "-S", ".", "-B", "out", "-G", GENERATOR, "-DCMAKE_PREFIX_PATH=" + folder / ".prefix",
       std::string("-DVULKAN=") + VULKAN_HEADERS, std::string("-DFMT=") + FMT_HEADERS},
      {CMAKE, "--build", "out"},
      {"out/host"}};
  for (const auto& step : steps) {
    const ProcessResult result = run_program(step, {.folder = folder.path()});
    INFO(result.out << result.err);
    REQUIRE(result.status == 0);
  }
  CHECK_THAT(
      read_file(folder / "frames.tsv"),
      contains("# build: " + read_file(folder / "out/host.build-id")) && contains("# frames=3 "));
}
