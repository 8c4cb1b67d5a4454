#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tests/support/scenarios.h"
#include "tests/support/served.h"

namespace faultline::testing {
namespace {

using ::testing::HasSubstr;

Workspace::Outcome run_example(const std::string& command) {
  return Workspace().shell(fmt::format("'{}'/examples/{}", FAULTLINE_BUILD_DIR, command));
}

Workspace::Outcome run_python(const Served& served, const char* script, const char* arguments) {
  return served.workspace.shell(fmt::format("python3 -B '{}/{}' {} {}",
                                            source_path("examples/python"), script, served.port(),
                                            arguments));
}

TEST(Examples, AHookInCppSavesARollback) {
  EXPECT_THAT(run_example("custom_hook").out,
              ::testing::ContainsRegex("policy: checkpoint, goodput 0.89.*hook: tp, goodput 0.98"));
}

TEST(Examples, ATlmPlatformReadsBackWhatItWrote) {
  const Workspace::Outcome outcome = run_example("tlm_platform");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out,
              ::testing::ContainsRegex("burst .* arq .*dead_lane .* link .*256 of 256"));
}

TEST(Examples, ALinkOfModulesRetrainsAroundAModuleOfTheUsersOwn) {
  const Workspace::Outcome outcome = run_example("systemc_link && grep -c flits_replayed link.vcd");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out,
              HasSubstr("retrainings: 1, lanes left: 1\npackets in order: 4000 and 4000\n1\n"));
}

TEST(Examples, TheRtlBufferGivesTheSameResultsAndItsPlantedBugIsCaught) {
  const std::string scenarios = fmt::format("'{}'/*.yaml", source_path("scenarios/link"));
  const Workspace::Outcome sound = run_example("rtl_bench " + scenarios);
  EXPECT_EQ(sound.status, 0) << sound.out << sound.err;
  EXPECT_EQ(std::ranges::count(sound.out, '\n'), shipped("link").size());
  const Workspace::Outcome buggy = run_example("rtl_bench --planted-bug " + scenarios);
  EXPECT_EQ(buggy.status, 1) << buggy.err;
  EXPECT_THAT(buggy.out, ::testing::ContainsRegex(
                             "FAILED, not as with the C\\+\\+ buffer; flits corrupted: [1-9]"));
}

TEST(Examples, APythonHookReconfiguresTheJob) {
  const Served served(read_file(source_path("examples/python/job.yaml")));
  const Workspace::Outcome outcome =
      run_python(served, "tp_hook.py", "--save session.yaml && faultline run session.yaml");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr("absorbed by tp; degrees [2, 4]"));
  EXPECT_THAT(outcome.out, HasSubstr("TP 2 with batch 8"));
}

TEST(Examples, ThePythonClientWaitsForAServerThatStartsLate) {
  const std::string job = source_path("examples/python/job.yaml");
  const int free_port = Served(read_file(job)).port();
  const Workspace::Outcome outcome =
      Workspace().shell(fmt::format("python3 -B '{0}' {1} & client=$!; sleep 1; "
                                    "faultline serve '{2}' --port {1} & server=$!; wait $client; "
                                    "status=$?; kill $server; exit $status",
                                    source_path("examples/python/tp_hook.py"), free_port, job));
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr("absorbed by tp"));
}

TEST(Examples, AHundredMegabytesArriveWholeOnlyWithArq) {
  for (const bool has_arq : {true, false}) {
    const Served served(read_file(source_path("examples/python/noisy_link.yaml")),
                        has_arq ? "" : "--set link.arq.mode=none");
    served.workspace.shell("head -c 100000000 /dev/urandom > file");
    const Workspace::Outcome outcome = run_python(served, "send_file.py", "file");
    EXPECT_EQ(outcome.status, has_arq ? 0 : 1) << outcome.err;
    EXPECT_THAT(outcome.out, HasSubstr(has_arq ? "bursts: arq\noutage: link\n"
                                               : "bursts: unrecovered\noutage: unrecovered\n"));
  }
}

TEST(Installed, AParentWithNoBuildTypeGetsAnOptimisedModelAndKeepsItsOwnFlags) {
  const Workspace::Outcome outcome = Workspace().shell(fmt::format(
      "set -e; unset CXXFLAGS CMAKE_BUILD_TYPE; '{0}' -G Ninja -S '{1}/examples' -B theirs "
      "-DFAULTLINE_GIT=unused -DFETCHCONTENT_SOURCE_DIR_FAULTLINE='{1}' >&2; "
      "ninja -C theirs -t commands custom_hook",
      FAULTLINE_CMAKE, source_path("")));
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, ::testing::ContainsRegex("-O2 [^\n]*faultline_protocol"));
  EXPECT_THAT(outcome.out, HasSubstr("custom_hook.cpp"));
  EXPECT_THAT(outcome.out, ::testing::Not(::testing::ContainsRegex("-O2 [^\n]*custom_hook")));
}

TEST(Installed, TheProgramRunsTheTourAndAnotherProjectLinksTheLibrary) {
  if (kSanitizes) GTEST_SKIP() << "the other project is built without sanitizers";
  const Workspace::Outcome outcome = Workspace().shell(fmt::format(
      "set -e; '{0}' --install '{1}' --prefix first; mv first moved; "
      "moved/bin/faultline run moved/share/faultline/scenarios/tour.yaml; "
      "'{0}' -G Ninja -S moved/share/faultline/examples -B theirs "
      "-DCMAKE_PREFIX_PATH=\"$PWD/moved\" -DCMAKE_DISABLE_FIND_PACKAGE_verilator=ON; "
      "'{0}' --build theirs; theirs/custom_hook; theirs/tlm_platform; theirs/systemc_link; "
      "theirs/c_link; PYTHONPATH=moved/lib/python3/dist-packages /usr/bin/python3 "
      "moved/share/faultline/examples/python/package_tour.py",
      FAULTLINE_CMAKE, FAULTLINE_BUILD_DIR));
  EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr("with the hook: tp"));
  EXPECT_THAT(outcome.out,
              ::testing::ContainsRegex("2000 of 2000 packets in order, through [1-9]"));
  EXPECT_THAT(outcome.out, HasSubstr("1000 messages back, 15000 symbols corrected"));
}

}  // namespace
}  // namespace faultline::testing
