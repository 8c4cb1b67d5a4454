// The examples that put RTL, C and Python to work. Their simulators have no sanitizers.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <sstream>

#include "tests/support/program.h"
#include "tests/support/scenarios.h"

namespace faultline::testing {
namespace rtl {

using ::testing::HasSubstr;

class Rtl : public ::testing::Test {
 protected:
  void SetUp() override {
    if (kSanitizes) GTEST_SKIP() << "the simulators are built without sanitizers";
  }

  Workspace::Outcome shell(const std::string& command) const {
    return workspace_.shell(fmt::format(
        "export OBJCACHE=$(command -v ccache) PYTHONDONTWRITEBYTECODE=1 PYTHONPATH='{0}/python' "
        "FAULTLINE_PROGRAM='{0}/faultline' build='{0}' top='{1}'; {2}",
        FAULTLINE_BUILD_DIR, source_path(""), command));
  }

  void expect_success(const std::string& command, const char* output) const {
    const Workspace::Outcome outcome = shell(command);
    EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
    EXPECT_THAT(outcome.out + outcome.err, HasSubstr(output));
  }

  Workspace workspace_;
};

TEST_F(Rtl, TheSoundPortPassesChaosAndReachesEveryPoint) {
  expect_success(
      R"("$top"/examples/port/check --runs 300 --coverage c.json && faultline coverage c.json)",
      "no violation");
}

TEST_F(Rtl, EveryPlantedBugIsCaughtByItsRuleAndRunRepeatsIt) {
  std::istringstream lines(read_file(source_path("examples/port/planted_bugs.txt")));
  int bugs = 0;
  for (std::string name, rule, rest; lines >> name >> rule && std::getline(lines, rest);) {
    if (name == "#") continue;
    ++bugs;
    const Workspace::Outcome found =
        shell(fmt::format(R"("$top"/examples/port/check --bug {0} --save-failures {0})", name));
    EXPECT_EQ(found.status, 1) << name << found.err;
    EXPECT_THAT(
        shell(fmt::format("faultline run {0}/{1}-*.yaml --device build-port/{0}.so", name, rule))
            .out,
        HasSubstr("FAILED device: rule " + rule))
        << name << found.out;
  }
  EXPECT_GE(bugs, 10);
}

TEST_F(Rtl, TheEncoderPassesTheVectorsAndAWrongOneDoesNot) {
  expect_success(R"("$top"/examples/encoder/check icarus)", "match the vectors");
  expect_success(R"("$top"/examples/encoder/check verilator)", "match the vectors");
  expect_success(R"(sed s/h409/h481/ "$top"/examples/encoder/rs_encoder.sv >wrong.sv; )"
                 R"(! "$top"/examples/encoder/check icarus wrong.sv)",
                 "word 257 is");
}

TEST_F(Rtl, TheEncoderPassesLiveThroughDpi) {
  expect_success(R"("$top"/examples/encoder/check dpi)", "match live");
}

TEST_F(Rtl, ThePortPassesFromCocotb) {
  const std::string tools = R"(PATH="$build"/python-tools/bin:$PATH; )";
  if (shell(tools + "command -v cocotb-config").status != 0)
    GTEST_SKIP() << "cocotb needs micromamba, or an install of your own";
  expect_success(tools + R"("$top"/examples/port/cocotb_bench.py)", "PASS=1");
}

TEST_F(Rtl, ThePythonPackagePassesItsTests) {
  expect_success(R"(/usr/bin/python3 "$top"/tests/python/test_package.py)", "OK");
}

}  // namespace rtl
}  // namespace faultline::testing
