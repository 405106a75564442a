#include <sstream>

#include "tests/apps/shell.hpp"
#include "tests/support/test.hpp"

using namespace halcone::test;

namespace {

constexpr const char* header =
    "file,solver,status,seconds,time_limit,iterations,iterate_seconds,rows,columns,nonzeros";

/// The output of `command`, with one space between words.
std::string squeezed(Shell& shell, const std::string& command) {
  return shell.run(command + " | tr -s ' '").out;
}

}  // namespace

TEST_CASE("bench runs a folder, and its CSV gives the same summary and plot again") {
  Shell shell;
  const Result result = shell.run(
      "halcone-bench solve . --csv runs.csv --plot first.svg --solver 'fussy=grep -q VER {file}' "
      "--solver 'loose=halcone solve {file} --tol {tol} --time-limit {time_limit} --json --iteration-limit 0 "
      "--no-presolve'");
  CHECK(result.code == 0);
  CHECK(shell.lines("runs.csv") == 1 + 7 * 3);
  CHECK(shell.run("halcone-bench solve --from runs.csv --plot again.svg").out == result.out);
  CHECK(shell.read("again.svg") == shell.read("first.svg"));
  CHECK_THAT(shell.read("first.svg"), ContainsSubstring(">halcone (7)<") &&
                                          ContainsSubstring(">fussy (3)<") &&
                                          ContainsSubstring(">loose (0)<"));
  CHECK_THAT(shell.read("runs.csv"), ContainsSubstring("\n./workshop.mps,loose,iteration_limit,") &&
                                         ContainsSubstring("\n./workshop.mps,fussy,failed,"));
}

TEST_CASE("bench's means and bandwidth follow their definitions") {
  Shell shell;
  // As a spreadsheet saves it. Solver a: √(2·8) − 1 = 3 s, √(10·40) = 20 µs and (24·1e5 + 68·1e4) B / 20 µs.
  shell.write("runs.csv", "\xEF\xBB\xBF" + std::string(header) +
                              "\r\n"
                              "one,a,optimal,1,17,1000,0.01,4000,6000,100000\r\n"
                              "one,b,optimal,1,17,,,,,\r\n"
                              "\"t,wo\",a,primal_infeasible,7,17,1000,0.04,4000,6000,100000\r\n"
                              "\"t,wo\",b,optimal,18,17,,,,,\r\n"
                              "three,a,optimal,1,17,,,,,\r\n\r\n");
  CHECK_THAT(
      squeezed(shell, "halcone-bench solve --from runs.csv"),
      ContainsSubstring("\na 2/2 3.000 20.00 154.0\nb 1/2 5.000 - -\n") && ContainsSubstring("left out"));
}

TEST_CASE("bench kills a solver that overruns, with all that it started") {
  Shell shell;
  shell.run(
      "halcone-bench solve workshop.mps --time-limit 0.1 --csv runs.csv "
      "--solver 'slow=(sleep 2; touch survived) < {file} & wait'; sleep 1.5");
  CHECK_THAT(shell.read("runs.csv"), ContainsSubstring("slow,killed,"));
  CHECK_FALSE(shell.exists("survived"));
}

TEST_CASE("bench keeps odd names as text in the shell, the CSV and the plot") {
  Shell shell;
  shell.write("=a, \"b\" $(touch ran)\xff.mps", shell.read("workshop.mps"));
  const Result result = shell.run("halcone-bench solve =a* --csv runs.csv --solver '@<x&y>=cat {file}'");
  CHECK_FALSE(shell.exists("ran"));
  CHECK_THAT(shell.read("runs.csv"),
             ContainsSubstring("\n\"'=a, \"\"b\"\" $(touch ran)\uFFFD.mps\",'@<x&y>,finished,"));
  CHECK(shell.run("halcone-bench solve --from runs.csv --plot p.svg").out == result.out);
  CHECK_THAT(shell.read("p.svg"), ContainsSubstring(">@&lt;x&amp;y&gt; (1)<"));
}

TEST_CASE("bench names what is wrong with its input") {
  Shell shell;
  shell.write("short.csv", std::string(header) + "\none,a,optimal\n");
  shell.write("word.csv", std::string(header) + "\none,a,optimal,soon,9,,,,,\n");
  shell.run("mkdir empty");
  for (const auto& [arguments, message] :
       std::map<std::string, std::string>{{"", "FOLDER"},
                                          {"absent", "absent: No such"},
                                          {"empty", "empty: it holds no"},
                                          {". --solver 'x=true'", "{file}"},
                                          {". --solver 'halcone=cat {file}'", "taken"},
                                          {". --plot nowhere/p.svg", "nowhere/p.svg"},
                                          {"--from word.csv --plot word.csv", "overwrite"},
                                          {"--from short.csv", "short.csv, line 2: 3 fields"},
                                          {"--from word.csv", "word.csv, line 2: seconds is 'soon'"}}) {
    const Result result = shell.run("halcone-bench solve " + arguments);
    CHECK(result.code == 2);
    CHECK_THAT(result.err, ContainsSubstring(message));
  }
}

TEST_CASE("bench solves its huge LP, at a small size, to the planted objective") {
  Shell shell;
  const Result result = shell.run("halcone-bench huge --nonzeros 1e5 --tol 1e-8 --device cpu");
  CHECK(result.code == 0);
  CHECK_THAT(result.out, ContainsSubstring("100,035 nonzeros") && ContainsSubstring("optimal on cpu"));
  const std::string label = "relative error ";
  CHECK(std::stod(result.out.substr(result.out.find(label) + label.size())) < 1e-6);
  CHECK(shell.run("halcone-bench huge --nonzeros 1e5 --time-limit 0").code == 3);
}

TEST_CASE("bench times re-solves, of which the portfolio's take a fraction of the iterations") {
  Shell shell;
  const Result result = shell.run("halcone-bench resolve portfolio 2000 --seeds 3 --repeats 1");
  REQUIRE(result.code == 0);
  std::istringstream row(result.out.substr(result.out.find("portfolio 2000 |") + 16));
  double milliseconds = 0;
  int first = 0;
  int second = 0;
  char bar = 0;
  REQUIRE(row >> milliseconds >> bar >> first >> bar >> milliseconds >> bar >> second);
  CHECK(4 * second <= first);
  CHECK(shell.run("halcone-bench resolve portfolio 0").code == 2);
}

TEST_CASE("bench times both product paths", "[gpu]") {
  SKIP_WITHOUT_GPU();
  Shell shell;
  const Result result = shell.run("halcone-bench products workshop.mps");
  CHECK(result.code == 0);
  CHECK_THAT(result.out, ContainsSubstring("cuSPARSE") && ContainsSubstring("workshop.mps"));
}

TEST_CASE("bench times a batch beside single solves") {
  Shell shell;
  CHECK_THAT(squeezed(shell, "halcone-bench batch denoise:4:5 --device cpu"),
             ContainsSubstring("| denoise:4:5 | 65 | 32 | 96 | 5 |"));
  for (const std::string bad : {"denoise", "denoise:4", "denoise:4:0", "denoise:4:5x", "noise:4:5"})
    CHECK(shell.run("halcone-bench batch --device cpu " + bad).code == 2);
}
