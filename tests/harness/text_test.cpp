// Wrapping, tables and rounding.

#include <gmock/gmock.h>

#include "harness/report/figure_views.h"
#include "harness/text/numbers_in_words.h"
#include "harness/text/summary.h"
#include "harness/text/wrapping.h"

namespace faultline::harness {
namespace {

using ::testing::ElementsAre;

TEST(Wrapping, KeepsANumberWithItsUnitAndCutsOnlyWhatCannotFit) {
  EXPECT_THAT(wrap("it took 307 ns, or 1.2 \u00b13%", 12),
              ElementsAre("it took", "307 ns, or", "1.2 \u00b13%"));
  EXPECT_THAT(wrap("  a abcdefghijklmn", 10, 2),
              ElementsAre("  a", "    abcdef", "    ghijkl", "    mn"));
  EXPECT_THAT(wrap("\u8a66\u9a13\u8a66", 5), ElementsAre("\u8a66\u9a13", "\u8a66"));
}

TEST(Tables, WrapTheirTitlesThenSplitAndThenBecomeLists) {
  Table table({"key", "first figure", "second figure"});
  table.add_row({"a", "1.50e-04", "12 ns"});
  EXPECT_EQ(table.text(32), "key  first figure  second figure\na    1.50e-04      12 ns\n");
  EXPECT_EQ(table.text(21), "     first     second\nkey  figure    figure\na    1.50e-04  12 ns\n");
  EXPECT_EQ(table.text(20), "key  first figure\na    1.50e-04\n\nkey  second figure\na    12 ns\n");
  Table wide({"key", "figure"});
  wide.add_row({"a_long_name_of_a_row", "1.50e-04"});
  EXPECT_EQ(wide.text(26), "key: a_long_name_of_a_row\n  figure: 1.50e-04\n");
}

TEST(Tables, KeepControlCodesOutOfTheTerminal) {
  Table table({"\x1b[2J"});
  table.add_row({"two\nlines"});
  EXPECT_EQ(table.text(80), " [2J\ntwo lines\n");
}

TEST(Rounding, KeepsABoundTrue) {
  EXPECT_EQ(scientific(1.51e-4, 2, Rounding::kUp), "1.6e-04");
  EXPECT_EQ(scientific(1.5e-4, 2, Rounding::kUp), "1.5e-04");
  EXPECT_EQ(scientific(9.91e-4, 2, Rounding::kUp), "1.0e-03");
  EXPECT_EQ(plain(1.569, 3, Rounding::kDown), "1.56");
  EXPECT_EQ(plain(999'960, 3), "1 million");
  EXPECT_EQ(time_in_words(2.99 * 3600, 2, Rounding::kDown), "2.9 h");
  EXPECT_EQ(count_in_words(9'999'999), "9999999");
  EXPECT_EQ(counted(391'992'490'273, "codeword"), "392 billion codewords");
}

TEST(Rounding, GivesAFigureTheDigitsThatAreKnown) {
  using analysis::Figure;
  const auto sampled = [](double value, double half_width) {
    return figure_text(Figure::sampled({value, value - half_width, value + half_width}),
                       Notation::kRatio);
  };
  EXPECT_EQ(sampled(1.23456e-3, 3e-6), "1.23e-03 \u00b10.3%");
  EXPECT_EQ(sampled(1.23456e-3, 3e-4), "1.2e-03 \u00b124%");
  EXPECT_EQ(figure_text(Figure::at_most(1.341e-19, 0), Notation::kRatio), "<1.4e-19");
  EXPECT_EQ(figure_text(Figure::exact(7.6e117), Notation::kSeconds), ">1 billion y");
  EXPECT_EQ(figure_text(Figure::exact(3e-150), Notation::kRatio), "<1e-40");
  // That it may be so small does not say that it is.
  EXPECT_EQ(figure_text(Figure::at_most(1e-9, 0, 1e-150), Notation::kRatio), "<1.0e-09");
}

}  // namespace
}  // namespace faultline::harness
