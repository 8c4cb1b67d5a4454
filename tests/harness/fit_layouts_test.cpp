// What `fit` makes of each tool's dump, and of a fleet of them.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <boost/algorithm/string/replace.hpp>
#include <nlohmann/json.hpp>

#include "tests/support/program.h"
#include "tests/support/scenarios.h"

namespace faultline::testing {
namespace {

using nlohmann::json;
using ::testing::HasSubstr;

class FitLayouts : public ::testing::Test, public Workspace {
 protected:
  FitLayouts() { shell("cp " + source_path("tests/fixtures/counters") + "/* ."); }

  json ports_of(const std::string& arguments) {
    const Outcome outcome = shell("faultline fit --json - " + arguments);
    EXPECT_EQ(outcome.status, 0) << arguments << outcome.err;
    return outcome.status == 0 ? json::parse(outcome.out)["ports"] : json::array({json()});
  }

  // A copy of a sample with one change.
  std::string edited(const std::string& name, const std::string& from, const std::string& to) {
    EXPECT_THAT(read(name), HasSubstr(from));
    write("edited", boost::replace_all_copy(read(name), from, to));
    return "edited";
  }

  std::string refusal(const std::string& arguments) {
    const Outcome outcome = shell("faultline fit " + arguments);
    EXPECT_EQ(outcome.status, 2) << arguments;
    return outcome.err;
  }

  static double ratio_of(const json& fit) { return fit["codeword_error_ratio"]["value"]; }
};

TEST_F(FitLayouts, GiveTheirPortsCodesAndCounts) {
  struct Wanted {
    const char* file;
    std::size_t ports;
    const char* name;
    int symbols;
    int interleave;
    std::uint64_t bin_2;
  };
  for (const auto& [file, count, name, symbols, interleave, bin_2] :
       {Wanted{"sonic_gearbox.txt", 2, "Ethernet24 Line", 544, 1, 212'323'922},
        {"portstat.json", 3, "Ethernet104", 544, 1, 5513},
        {"mlxlink_quad.txt", 1, "port1", 544, 4, 1'643'724'499},
        {"amber.csv", 2, "0x2000003000001a0 port 1(1)", 544, 2, 10'918'676},
        {"ethtool_llrs.txt", 1, "ens3f0np0", 272, 1, 896'676},
        {"ethtool.json", 1, "ens5f1np1", 544, 1, 42'572'103},
        {"junos.txt", 2, "et-0/0/3:0", 544, 2, 4'768'503}}) {
    const json ports = ports_of(file);
    ASSERT_EQ(ports.size(), count) << file;
    EXPECT_EQ(ports[0]["name"], name);
    EXPECT_EQ(ports[0]["fec"]["n"], symbols) << file;
    EXPECT_EQ(ports[0]["fec"]["interleave"], interleave) << file;
    EXPECT_EQ(ports[0]["observed"][2], bin_2) << file;
    EXPECT_EQ(ports[0]["warnings"], json::array()) << file;
  }
  EXPECT_EQ(ports_of("amber.csv")[1]["fec"]["k"], 258);
  const json gpu = ports_of("dcgm.prom")[1];
  EXPECT_EQ(gpu["name"], "node07.gpu1");
  EXPECT_EQ(gpu["observed"][10], 2);
  EXPECT_EQ(gpu["code_basis"], "assumed");
}

TEST_F(FitLayouts, TakeTheInterleaveFromMlxlinksName) {
  const json port = ports_of(
      edited("mlxlink_quad.txt", "Quad RS-FEC - (544,514)", "Octet RS-FEC + PLR - (546,516)"))[0];
  EXPECT_EQ(port["fec"], json({{"n", 546}, {"k", 516}, {"symbol_bits", 10}, {"interleave", 8}}));
}

TEST_F(FitLayouts, TakeEverySpellingOfEthtool) {
  const json observed = ports_of("ethtool_llrs.txt")[0]["observed"];
  for (const auto& [from, to] : {std::pair{"fec_symbols_err", "fec_bit_err"},
                                 {"fec_symbols_err", "fec_symbol_err"},
                                 {"\n  fec_symbols_err", "  fec_symbols_err"}})
    EXPECT_EQ(ports_of(edited("ethtool_llrs.txt", from, to))[0]["observed"], observed) << to;
}

// Its bins fall by 0.0718 each, which from 36 in bin 7 leaves 2.8 of 7.03e10 codewords beyond.
TEST_F(FitLayouts, GiveBothPredictionsWhereTheCodeIsOpen) {
  EXPECT_THAT(shell("faultline fit sonic_kr4.txt").err, HasSubstr("RS(528,514) or\n  RS(544,514)"));
  const json port = ports_of("sonic_kr4.txt")[0];
  EXPECT_EQ(port["code_basis"], "ambiguous");
  EXPECT_EQ(port["fec"]["n"], 528);
  EXPECT_NEAR(ratio_of(port), 3.95e-11, 0.1e-11);
  EXPECT_EQ(port["other_code"]["fec"]["n"], 544);
  EXPECT_NEAR(ratio_of(port["other_code"]) / ratio_of(port) / std::pow(0.0718, 8), 1, 0.1);
  EXPECT_EQ(ports_of("sonic_kr4.txt --code 528,514,10")[0]["other_code"], nullptr);
}

TEST_F(FitLayouts, DropNoRowOfATable) {
  for (const char* label : {"16+", "failed", ">15", "\">=16\"", "Uncorrectable codewords"}) {
    const json port = ports_of(edited("unknown_rows.csv", "16+", label))[0];
    EXPECT_EQ(port["uncorrectable"], 5000) << label;
    EXPECT_NEAR(ratio_of(port), 5000 / 9.0004e12, 1e-12) << label;
  }
  for (const char* label : {"other", "12+"})
    EXPECT_THAT(refusal(edited("unknown_rows.csv", "16+", label)), HasSubstr("edited:10:1:"));
  for (const auto& [file, from, to] :
       {std::tuple{"sonic_kr4.txt", "BIN15 ", "BIN16+ 5000\nBIN15 "},
        {"sonic_kr4.txt", "BIN15 ", "failed  5000\nBIN15 "},
        {"ethtool_llrs.txt", "  corrected_bits", "  fec_symbols_err_8_up: 5000\n  corrected_bits"},
        {"mlxlink_quad.txt", "Bin 15 ", "Bin 16 : [16+] 5000\nBin 15 "}})
    EXPECT_THAT(refusal(edited(file, from, to)), HasSubstr("5000' is not understood")) << to;
}

TEST_F(FitLayouts, FindTheColumnsOfATableByTheirNames) {
  write("wide.csv", "note,Count,Bin\n,900000,0\nodd,400,1\n,3,2\n,0,3\n");
  const json observed = ports_of("wide.csv")[0]["observed"];
  EXPECT_EQ(json({observed[0], observed[1], observed[2]}), json({900000, 400, 3}));
  EXPECT_THAT(refusal(edited("wide.csv", ",0,3\n", ",0,3\nother port,7,0\n")),
              HasSubstr("comes twice"));
}

TEST_F(FitLayouts, UseEffectiveErrorsAsBits) {
  const json port = ports_of(edited("mlxlink_quad.txt", "Histogram of FEC",
                                    "Effective Physical Errors : 160000\nHistogram of FEC"))[0];
  EXPECT_EQ(port["predicts"], false);
  EXPECT_NEAR(port["counted_post_fec_ber"].get<double>() * port["codewords"].get<double>() * 5440,
              160'000, 1);
}

TEST_F(FitLayouts, WithLanesAloneShowTheWorst) {
  const Outcome outcome = shell("faultline fit ethtool_per_lane.txt --json -");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("the worst is lane 2"));
  const json port = json::parse(outcome.out)["ports_without_histogram"][0];
  EXPECT_EQ(port["worst_lane"], 2);
  EXPECT_THAT(port["needs"].get<std::string>(), HasSubstr("Reed-Solomon"));
}

TEST_F(FitLayouts, WriteATableOfBurstsThatASweepRepeats) {
  ports_of("paired_errors.csv --write port.yaml");
  write("use.yaml", "{preset: [nvlink5, port.yaml], sweep: {}}");
  const json shares =
      json::parse(shell("faultline sweep use.yaml --json -").out)["points"][0]["fec_histogram"];
  EXPECT_NEAR(shares[1].get<double>() * 3.1e11, 2100, 10);
  EXPECT_NEAR(shares[2].get<double>() * 3.1e11, 940, 5);
  EXPECT_LT(shares[3].get<double>() * 3.1e11, 0.01);
}

TEST_F(FitLayouts, RankAFleetAndNameWhatItCouldNotRead) {
  write("quiet.csv", "0,1000000000\n1,3\n2,0\n");
  write("broken.txt", "hello");
  const std::string command =
      "faultline fit quiet.csv junos.txt broken.txt unknown_rows.csv sonic_kr4.txt --csv - ";
  const Outcome outcome = shell(command + "--threads 1");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.out, ::testing::ContainsRegex("\n1,unknown_rows.csv.*\n2,sonic_kr4.txt.*"
                                                    "\n3,junos.txt.*\n5,quiet.csv.*\n,broken.txt"));
  EXPECT_EQ(shell(command + "--threads 3").out, outcome.out);
  EXPECT_EQ(ports_of("junos.txt ethtool.json").size(), 3) << "they have no port in common";
  EXPECT_EQ(ports_of("quiet.csv paired_errors.csv --fleet").size(), 2);
}

}  // namespace
}  // namespace faultline::testing
