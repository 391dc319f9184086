#include "support/catch.hpp"
#include "support/process.hpp"

TEST_CASE("the C example captures once when its control file asks") {
  const ScratchFolder folder;
  const std::string control = folder / "frameledger.control";
  const ProcessOptions options{.environment = {"FRAMELEDGER_CONTROL_WARMUP=5"},
                               .folder = folder.path()};
  write_file(control, "1\r\n");
  const ProcessResult run = run_program({C_EXAMPLE}, options);
  INFO(run.err);
  REQUIRE(run.status == 0);
  CHECK_THAT(run.out, contains("PASSES\n") && contains("scale "));

  std::string build = read_file(C_EXAMPLE ".build-id");
  build.pop_back();
  const ProcessResult analysis =
      run_program({TOOL, "analyze", control + ".tsv", "--expect-build", build});
  INFO(analysis.err);
  CHECK(analysis.status == 0);
  CHECK_THAT(analysis.out, contains("upload") && contains("scale"));

  std::filesystem::remove(control + ".tsv");
  const std::string first_log = read_file(control + ".log");
  CHECK(run_program({C_EXAMPLE}, options).status == 0);
  CHECK(!std::filesystem::exists(control + ".tsv"));
  const std::string second_log = read_file(control + ".log").substr(first_log.size());
  CHECK(second_log.starts_with("build: " + build + "\n"));
  CHECK(std::count(second_log.begin(), second_log.end(), '\n') == 1 + 3 * 2);  // two probes a hook
}

TEST_CASE("the C example's storage is not in its file") {
  const ProcessResult sizes = run_program({"size", C_EXAMPLE});
  std::istringstream figures(sizes.out.substr(sizes.out.find('\n')));
  std::size_t code = 0;
  std::size_t data = 0;
  std::size_t zeroed = 0;
  REQUIRE(figures >> code >> data >> zeroed);
  CHECK(zeroed > 10'000'000);
  CHECK(code + data < zeroed / 2);
}
