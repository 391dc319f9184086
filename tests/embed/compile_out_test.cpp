#include "support/catch.hpp"
#include "support/process.hpp"

namespace {

/// An object file's instructions, with what they refer to, and the sizes of its code and data.
std::string generated(const std::string& object) {
  const ProcessResult code = run_program({OBJDUMP, "--disassemble", "--reloc", object});
  const ProcessResult sizes = run_program({"size", object});
  REQUIRE(code.status == 0);
  REQUIRE(sizes.status == 0);
  return code.out.substr(code.out.find("Disassembly")) +
         sizes.out.substr(0, sizes.out.find(object));
}

}  // namespace

TEST_CASE("with the null types a host compiles to the code that it has with no instrumentation") {
  const std::string plain = generated(PLAIN_OBJECT);
  CHECK_THAT(plain, contains("vkQueueWaitIdle") && contains("simulate"));
  CHECK(generated(NULL_OBJECT) == plain);
  CHECK(generated(REAL_OBJECT).size() > 2 * plain.size());
}
