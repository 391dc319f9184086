// Builds a small C host with frameledger_add_build_id, and changes its inputs.
#include "support/catch.hpp"
#include "support/process.hpp"

namespace {

struct Host {
  Host() {
    std::filesystem::create_directories(source + "/video");
    write_file(source + "/CMakeLists.txt",
               "cmake_minimum_required(VERSION 3.22)\nproject(host C)\n"
               "include(\"" CHECKOUT
               "/tools/cmake/frameledger-build-id.cmake"
               "\")\nadd_executable(host main.c)\n"
               "frameledger_add_build_id(host)\n"
               "target_compile_definitions(host PRIVATE SCALE=${SCALE})\n");
    write_file(source + "/main.c",
               "#include <frameledger_build_id.h>\n#include <stdio.h>\n"
               "int main(void) { puts(FRAMELEDGER_BUILD_ID); }\n");
    write_file(source + "/video/driver.h", "// one\n");
    configure("-DSCALE=1");
  }

  void configure(const std::string& option) const {
    const auto result = run_program({CMAKE, "-S", source, "-B", build, "-G", GENERATOR, option});
    INFO(result.err);
    REQUIRE(result.status == 0);
  }

  std::string identity() const {
    const auto result = run_program({CMAKE, "--build", build});
    INFO(result.out << result.err);
    REQUIRE(result.status == 0);
    std::string printed = run_program({build + "/host"}).out;
    CHECK(printed == read_file(build + "/host.build-id"));
    return printed;
  }

  ScratchFolder folder;
  std::string source = folder / "my host";
  std::string build = source + "/out";
};

}  // namespace

TEST_CASE_METHOD(Host, "the build identity follows the host's inputs, and nothing else") {
  const std::string first = identity();
  CHECK(first.size() == 17);

  const auto linked = std::filesystem::last_write_time(build + "/host");
  write_file(source + "/capture.tsv", "no input");
  CHECK(identity() == first);
  CHECK((std::filesystem::last_write_time(build + "/host") == linked));

  write_file(source + "/video/driver.h", "// two\n");
  CHECK(identity() != first);
  write_file(source + "/video/driver.h", "// one\n");
  CHECK(identity() == first);

  write_file(source + "/video/new.frag", "");
  const std::string with_shader = identity();
  CHECK(with_shader != first);

  configure("-DSCALE=2");
  CHECK(identity() != with_shader);
}
