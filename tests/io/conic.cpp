// CBF and SDPA files.
#include <numbers>

#include "tests/io/files.hpp"

using namespace halcone;
using namespace halcone::test;
using std::numbers::sqrt2;

namespace {

/// Lines 1 to 10.
const std::string head = "VER\n3\nOBJSENSE\nMIN\nVAR\n2 1\nF 2\nCON\n2 1\nL+ 2\n";

/// Lines 1 to 4.
const std::string sdpa_head = "2\n2\n2 -2\n1 1\n";

}  // namespace

TEST_CASE("every CBF item and cone") {
  const std::string text = contents(HALCONE_SOURCE_DIR "/io/fuzz/seeds/cbf/every-item.cbf");
  const Problem problem = parse("cbf", text);
  CHECK(problem.sense == Sense::maximize);
  CHECK(problem.objective_constant == 4);
  CHECK(problem.objective == Values{1, 0, 0, 0, 0, 0, 0, 0, -2.5, 0, 0.3 * sqrt2, 0});
  CHECK(problem.integers == std::vector{0});
  CHECK(problem.variables.cones == std::vector<Cone>{{ConeKind::dual_power, 2, 4, 0},
                                                     {ConeKind::exponential, 6, 3},
                                                     {ConeKind::semidefinite, 9, 3}});
  CHECK(problem.variables.power_weights == PowerWeights{{1, 1, 2}});
  CHECK(problem.rows.cones == std::vector<Cone>{{ConeKind::second_order, 2, 2},
                                                {ConeKind::rotated_second_order, 4, 3},
                                                {ConeKind::dual_exponential, 7, 3},
                                                {ConeKind::power, 10, 3, 0},
                                                {ConeKind::semidefinite, 13, 1},
                                                {ConeKind::semidefinite, 14, 6}});
  CHECK(problem.rows.power_weights == PowerWeights{{1, 3}});
  CHECK(problem.rows.lower[2] == 1);
  CHECK(problem.rows.lower[16] == -5 * sqrt2);

  const std::vector<Values> matrix = dense(problem.constraints);
  CHECK(problem.constraints.nonzeros() == 5);
  CHECK(matrix[1][10] == 0.7 * sqrt2);
  CHECK(matrix[3][7] == 10);
  CHECK(matrix[12][0] == 1);
  CHECK(matrix[13][0] == 1);
  CHECK(matrix[18][2] == Approx(sqrt2));
  CHECK(read_text("cbf", text + "OBJBCOORD\n5\n").problem == problem);
  CHECK_THAT(read_text("cbf", text).warnings.at(0), ContainsSubstring("CHANGE"));
}

TEST_CASE("CBF adds the constant to the row") {
  const Problem problem =
      parse("cbf", "VER\n1\nOBJSENSE\nMIN\nCON\n4 4\nF 1\nL+ 1\nL- 1\nL= 1\nBCOORD\n4\n0 1\n1 2\n2 3\n3 4\n");
  CHECK(problem.rows == Domain{{-infinity, -2, -infinity, -4}, {infinity, infinity, -3, -4}});
}

TEST_CASE("the way a CBF file was saved or ordered does not matter") {
  const std::string matrices = "PSDVAR\n1\n2\nFCOORD\n1\n1 0 1 0 3\n";
  const std::string variables = "VAR\n2 1\nF 2\n";
  const std::string clean = head + matrices + "ACOORD\n2\n0 1 5\n1 0 0.5\n";
  const std::string variants[] = {
      replaced(clean, "\n", " \r\n"),
      "\xef\xbb\xbf# \xe2\x80\x96x\xe2\x80\x96\n" + replaced(clean, " ", "\t "),
      replaced(clean, "\n", "\n\n# note\n"),
      replaced(replaced(clean, "ACOORD", "acoord"), "0.5\n", "+.5"),
      replaced(clean, "0 1 5\n1 0 0.5", "1 0 0.5\n0 1 5"),
      replaced(clean, "1 0 1 0 3", "1 0 0 1 3"),
      replaced(replaced(clean, variables, ""), "ACOORD", variables + "BCOORD\n0\nACOORD"),
  };
  for (const std::string& text : variants) {
    INFO(text);
    CHECK(parse("cbf", text) == parse("cbf", clean));
  }
}

TEST_CASE("a bad CBF file is refused with its line and cause") {
  check_refused("cbf", {
                           {"OBJSENSE\nMIN\n", 1, "VER"},
                           {"VER\n5\n", 2, "\"5\""},
                           {"VER\n3\n", 2, "OBJSENSE"},
                           {"VER\n3\nOBJSENSE\nLEAST\n", 4, "\"LEAST\""},
                           {"VER\n3\nVAR\n3 1\nF 2\n", 4, "add up to 2"},
                           {"VER\n3\nVAR\n3 2\nF 3\nCON\n", 6, "only 1 of the 2"},
                           {"VER\n3\nVAR\n3 1\nSVECPSD 3\n", 5, "\"SVECPSD\""},
                           {"VER\n3\nVAR\n4 1\nEXP 4\n", 5, "exactly 3"},
                           {"VER\n3\nVAR\n3 1\n@0:POW 3\n", 5, "POWCONES"},
                           {"VER\n3\nPOWCONES\n1 2\n2\n1\n0\n", 7, "positive"},
                           {"VER\n3\nPOWCONES\n1 2\n2\n1\n1\nVAR\n1 1\n@0:POW 1\n", 10, "at least 2"},
                           {"VER\n3\nVAR\n3000000000 1\n", 4, "\"3000000000\""},
                           {"VER\n3\nPSDVAR\n2\n65535\n65535\n", 6, "limit"},
                           {head + "VAR\n", 11, "twice"},
                           {head + "PSDVARRANK1\n", 11, "not convex"},
                           {head + "ACOORD\n", 11, "end of the file"},
                           {head + "ACOORD\n1000000000000\n0 0 1\n", 12, "1000000000000"},
                           {head + "ACOORD\n2\n0 0 1\n", 13, "only 1 of the 2"},
                           {head + "ACOORD\n1\n0 0 1\n0 1 1\n", 14, "more entries"},
                           {head + "ACOORD\n1\n0 2 1\n", 13, "from 0 to 1, found \"2\""},
                           {head + "ACOORD\n1\n-1 0 1\n", 13, "\"-1\""},
                           {head + "ACOORD\n1\n0 1.0 1\n", 13, "\"1.0\""},
                           {head + "ACOORD\n1\n0 1\n", 13, "a row, a variable and a value"},
                           {head + "ACOORD\n1\n0 1 1,5\n", 13, "\"1,5\""},
                           {head + "ACOORD\n3\n0 1 1\n1 1 1\n0 1 0\n", 15, "line 13"},
                           {head + "BCOORD\n2\n0 nan\n", 13, "\"nan\""},
                           {head + "BCOORD\n2\n0 1\n0 1\n", 14, "twice"},
                           {head + "PSDCON\n1\n2\nDCOORD\n2\n0 0 1 1\n0 1 0 1\n", 17, "twice"},
                           {head + "PSDCON\n1\n2\nDCOORD\n1\n0 0 2 1\n", 16, "\"2\""},
                       });
}

TEST_CASE("an SDPA file gives its linear rows and then its matrices") {
  const std::string text = contents(HALCONE_SOURCE_DIR "/io/fuzz/seeds/sdpa/blocks.dat-s");
  const Problem problem = parse("dat-s", text);
  CHECK(problem.objective == Values{1, -2.5});
  CHECK(problem.variables == Domain{Values(2, -infinity), Values(2, infinity)});
  CHECK(problem.rows == Domain{{0, -3, 0, 1, 0, 0}, Values(6, infinity), {{ConeKind::semidefinite, 3, 3}}});
  CHECK(dense(problem.constraints) ==
        std::vector<Values>{{1, 0}, {0, 0}, {0, 1}, {0, 0}, {0.5 * sqrt2, 0}, {0, 0}});
  CHECK(written_and_read(problem, "cbf") == problem);
  CHECK(parse("dat-s", replaced(text, "\n", "\r\n")) == problem);
  CHECK(parse("dat-s", replaced(text, "{+1.0,-2.5}", "1\n-2.5")) == problem);
  CHECK(parse("dat-s", replaced(text, "1 1 1 2", "1 1 2 1")) == problem);
}

TEST_CASE("a bad SDPA file is refused with its line and cause") {
  check_refused("dat-s", {
                             {"2\n1\n2\n1\n", 4, "end of the file"},
                             {"2\n1\n2\n1\n0 1 1 1 1\n", 5, "line to end"},
                             {"2\n1\n2\n1,5 2,5\n", 4, "line to end"},
                             {"2000000000\n1\n0\n", 3, "other than 0"},
                             {"1\n1\n70000\n1\n", 3, "\"70000\""},
                             {sdpa_head + "3 1 1 1 1\n", 5, "a matrix from 0 to 2"},
                             {sdpa_head + "1 3 1 1 1\n", 5, "a block from 1 to 2"},
                             {sdpa_head + "1 1 0 1 1\n", 5, "\"0\""},
                             {sdpa_head + "1 2 1 2 1\n", 5, "diagonal"},
                             {sdpa_head + "1 1 1 2 0,5\n", 5, "\"0,5\""},
                             {sdpa_head + "1 1 1 2", 5, "a value"},
                             {sdpa_head + "1 1 1 2 1\n1 1 2 1 1\n", 6, "twice"},
                         });
}
