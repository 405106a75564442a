// Flags, results, messages and exit codes.
#include <algorithm>

#include "tests/apps/shell.hpp"
#include "tests/support/test.hpp"

using namespace halcone::test;

namespace {

void check_refusal(Shell& shell, const std::string& command, const std::string& message) {
  CAPTURE(command);
  const Result result = shell.run(command);
  CHECK(result.code == 2);
  CHECK(result.out.empty());
  CHECK_THAT(result.err, ContainsSubstring(message));
}

std::string one_row_model(const std::string& row, const std::string& coefficient) {
  return "NAME\nROWS\n N cost\n G " + row + "\nCOLUMNS\n x cost 1 " + row + " 1\n y cost 2 " + row + " " +
         coefficient + "\nRHS\n rhs " + row + " 5\nENDATA\n";
}

}  // namespace

TEST_CASE("help and the version go to standard output") {
  Shell shell;
  for (const std::string command : {"", "solve", "check", "info", "convert", "generate"}) {
    const Result result = shell.run("halcone " + command + " --help");
    CHECK(result.code == 0);
    CHECK_THAT(result.out, ContainsSubstring("Example:\n  halcone " + command));
  }
  CHECK(shell.run("halcone --version").out.starts_with("halcone 0."));
}

TEST_CASE("an infeasible problem's conflict is in the result, with names as text") {
  Shell shell;
  const std::string row = "\"a,\x1b\xff";
  std::string model = one_row_model(row, "1");
  shell.write("short.mps", model.insert(model.find("ENDATA"), "BOUNDS\n UP b x 1\n UP b y 2\n"));
  const Result result = shell.run("halcone solve short.mps --json --conflict irreducible");
  CHECK(result.code == 0);
  CHECK_THAT(result.err, ContainsSubstring("1 row and 2 variable bounds cannot hold together (irreducible)"));
  CHECK_THAT(result.err, ContainsSubstring("variable y <= 2"));
  CHECK(result.err.find('\x1b') == std::string::npos);
  const JsonFields json = result.json();
  CHECK(json.at("conflict/rows/0/name") == "\"\\\"a,\\u001b\uFFFD\"");
  CHECK(json.at("conflict/variables/1/bound") == "\"upper\"");
  CHECK(json.at("conflict/irreducible") == "true");
  CHECK(shell.run("halcone solve short.mps --json --conflict none").json().at("conflict") == "null");
  CHECK_THAT(shell.run("halcone solve short.mps --quiet").out, ContainsSubstring("variable x <= 1"));
}

TEST_CASE("a bad flag is exit code 2 with its name") {
  Shell shell;
  for (const std::string flags : {"--tol 0",
                                  "--tol nan",
                                  "--tol inf",
                                  "--tol 1,5",
                                  "--tol-gap -1",
                                  "--tol-feasibility x",
                                  "--time-limit -1",
                                  "--time-limit ''",
                                  "--time-limit 5s",
                                  "--iteration-limit 1.5",
                                  "--iteration-limit 1e30",
                                  "--threads -2",
                                  "--norm l1",
                                  "--criterion strict",
                                  "--device gpu",
                                  "--format nl",
                                  "--solution ''",
                                  "--tolerance 1",
                                  "--checkpoint-every 5",
                                  "--resume a --warm-start b"}) {
    check_refusal(shell, "halcone solve workshop.mps " + flags, flags.substr(0, flags.find(' ')));
  }
  check_refusal(shell, "halcone", "Usage");
  check_refusal(shell, "halcone slove workshop.mps", "slove");
  check_refusal(shell, "halcone solve", "FILE");
  check_refusal(shell, "halcone solve -", "--format");
  check_refusal(shell, "halcone generate flow 1e6 big.mps", "limit");
  check_refusal(shell, "halcone generate flow many big.mps", "many");
}

TEST_CASE("a bad file is exit code 2 with its name under every subcommand") {
  Shell shell;
  shell.write("comma.mps", one_row_model("need", "2,5"));
  shell.write("saddle.qps", "NAME\nROWS\n N cost\nCOLUMNS\n x cost 1\nQUADOBJ\n x x -1\nENDATA\n");
  for (const std::string command : {"solve $f --json", "info $f", "check $f x.sol", "convert $f out.mps"}) {
    check_refusal(shell, "f=absent.mps; halcone " + command, "error: absent.mps");
    check_refusal(shell, "f=comma.mps; halcone " + command, "error: comma.mps, line 7");
    check_refusal(shell, "f=saddle.qps; halcone " + command, "error: saddle.qps");
  }
  CHECK_FALSE(shell.exists("out.mps"));
}

TEST_CASE("JSON is alone on standard output and has every key") {
  const Result result = Shell().run("halcone solve workshop.mps --tol 1e-8 --json");
  const JsonFields json = result.json();
  CHECK(result.code == 0);
  CHECK(json.at("status") == "\"optimal\"");
  CHECK(json.at("device") == "\"cpu\"");
  for (const char* key : {"primal_objective", "dual_objective"}) CHECK(json.number(key) == Approx(1350));
  for (const char* key : {"primal_residual", "dual_residual", "gap"}) CHECK(json.number(key) <= 1e-8);
  for (const auto& [key, value] : std::map<std::string, std::string>{
           {"rows", "2"}, {"columns", "2"}, {"nonzeros", "4"}, {"ranks", "1"}, {"relaxed_integers", "0"}}) {
    CHECK(json.at(key) == value);
  }
  double phases = 0;
  for (const std::string key : {"read", "validate", "presolve", "setup", "iterate", "verify"}) {
    CHECK(json.number("seconds/" + key) > 0);
    phases += json.number("seconds/" + key);
  }
  CHECK(phases <= json.number("seconds/total"));
  CHECK(json.number("iterations") >= 0);
  CHECK_THAT(result.err, ContainsSubstring("2 rows, 2 columns, 4 nonzeros") &&
                             ContainsSubstring("--tol 1e-8") && ContainsSubstring("optimal") &&
                             !ContainsSubstring("\x1b") && !ContainsSubstring("\r"));
}

TEST_CASE("quiet leaves only the result") {
  const Result result = Shell().run("halcone solve antenna.cbf --quiet");
  CHECK(result.code == 0);
  CHECK_THAT(result.out, ContainsSubstring("optimal") && ContainsSubstring("primal objective"));
  CHECK(result.err.empty());
}

TEST_CASE("a problem can be piped in") {
  const Result result = Shell().run("gzip < antenna.cbf | halcone solve - --format cbf --tol 1e-8 --json");
  CHECK(result.json().number("primal_objective") == Approx(5));
}

TEST_CASE("an infeasible problem is exit code 0, with nulls and a certificate") {
  Shell shell;
  const Result result = shell.run("halcone solve overbooked.mps --json --solution ray.sol");
  CHECK(result.code == 0);
  CHECK(result.json().at("status") == "\"primal_infeasible\"");
  CHECK(result.json().at("primal_objective") == "null");
  CHECK(shell.run("halcone check overbooked.mps ray.sol").code == 0);
  CHECK(shell.run("sed 's/ 60$/ 40/' overbooked.mps > fine.mps; halcone check fine.mps ray.sol").code == 1);
  check_refusal(shell, "halcone solve overbooked.mps --warm-start ray.sol",
                "ray.sol: it holds a certificate");
}

TEST_CASE("check holds a solution to the tolerances that it is given") {
  Shell shell;
  REQUIRE(shell.run("halcone generate planted 200 p.mps && halcone solve p.mps --solution p.sol").code == 0);
  CHECK(shell.run("halcone check p.mps p.sol").code == 0);
  for (const std::string flag : {"--tol", "--tol-gap", "--tol-feasibility"}) {
    const Result result = shell.run("halcone check p.mps p.sol " + flag + " 1e-12");
    CHECK(result.code == 1);
    CHECK_THAT(result.out, ContainsSubstring("rejected"));
  }
  check_refusal(shell, "halcone check workshop.mps p.sol", "p.sol");
}

TEST_CASE("a warm start from the answer saves the iterations") {
  Shell shell;
  shell.run("halcone generate planted 200 p.mps");
  const std::string solve = "halcone solve p.mps --json --solution p.sol ";
  const double cold = shell.run(solve + "--tol 1e-8").json().number("iterations");
  CHECK(shell.run(solve + "--tol 1e-6 --warm-start p.sol").json().number("iterations") < cold / 4);
}

TEST_CASE("integers are relaxed, and the result says so") {
  Shell shell;
  const Result result = shell.run("sed 's/ UP / UI /' workshop.mps | halcone solve - --format mps --json");
  CHECK(result.json().at("relaxed_integers") == "1");
  CHECK_THAT(result.err, ContainsSubstring("1, relaxed"));
}

TEST_CASE("the most violated row is named, whatever bytes its name holds") {
  Shell shell;
  shell.write("it's \"odd\".mps", one_row_model("a\"\\\xff", "1"));
  const Result result = shell.run("halcone solve *odd*.mps --json --no-presolve --iteration-limit 0");
  CHECK(result.code == 3);
  CHECK(result.json().at("violated_row") == R"("a\"\\)"
                                            "\uFFFD\"");
  CHECK(result.json().number("largest_violation") == 5);
}

TEST_CASE("a harmful range gets a warning with a remedy") {
  Shell shell;
  shell.write("wide.mps", one_row_model("need", "1e12"));
  for (const std::string command : {"halcone info", "halcone solve --iteration-limit 10"}) {
    CHECK_THAT(shell.run(command + " wide.mps").err,
               ContainsSubstring("warning: matrix entries range from 1e+00 to 1e+12") &&
                   ContainsSubstring("rescale"));
    CHECK_THAT(shell.run(command + " workshop.mps").err, !ContainsSubstring("warning: matrix"));
  }
}

TEST_CASE("info gives sizes, cones, ranges and memory") {
  CHECK_THAT(Shell().run("halcone info antenna.cbf").out,
             ContainsSubstring("9 rows, 3 columns, 9 nonzeros") && ContainsSubstring("of 3 entries") &&
                 ContainsSubstring("3.0e+00 to 9.0e+00") && ContainsSubstring("GPU memory"));
}

TEST_CASE("convert keeps the answer") {
  Shell shell;
  REQUIRE(shell.run("halcone convert workshop.mps w.cbf.gz && halcone convert w.cbf.gz w.mps").code == 0);
  CHECK(shell.run("halcone solve w.mps --tol 1e-8 --json").json().number("primal_objective") == Approx(1350));
}

TEST_CASE("generate repeats a seed and states a known optimum") {
  Shell shell;
  const std::string stated = shell.run("halcone generate planted 1e2 a.mps --seed 5").out;
  shell.run("halcone generate planted 100 b.mps --seed 5; halcone generate planted 100 c.mps");
  CHECK(shell.read("a.mps") == shell.read("b.mps"));
  CHECK(shell.read("a.mps") != shell.read("c.mps"));
  CHECK(shell.run("halcone solve a.mps --tol 1e-8 --json").json().number("primal_objective") ==
        Approx(std::stod(stated.substr(stated.rfind(' ')))));
}

TEST_CASE("the trace has every check, and the table only some") {
  Shell shell;
  shell.run("halcone generate planted 200 p.mps");
  const Result result =
      shell.run("halcone solve p.mps --tol 1e-300 --iteration-limit 1e4 --method pdhg --trace t.csv --quiet");
  const std::string trace = shell.read("t.csv");
  CHECK(result.code == 3);
  CHECK(trace.starts_with("iterations,seconds,primal_objective,"));
  CHECK_THAT(trace, ContainsSubstring("\n10000,"));
  CHECK(std::ranges::count(trace, ',') == 9 * shell.lines("t.csv"));
  shell.run(
      "halcone solve p.mps --tol 1e-300 --iteration-limit 1e4 --method pdhg 2>&1 | grep '^ *[0-9]' > table");
  CHECK(shell.lines("table") > 3);
  CHECK(shell.lines("table") < shell.lines("t.csv") / 2);
}

TEST_CASE("asking for a GPU that is not there is exit code 4") {
  const Result result = Shell().run("CUDA_VISIBLE_DEVICES= halcone solve workshop.mps --device cuda");
  CHECK(result.code == 4);
  CHECK(result.out.empty());
  CHECK_THAT(result.err, ContainsSubstring("GPU"));
}

TEST_CASE("the command solves on a GPU", "[gpu]") {
  SKIP_WITHOUT_GPU();
  const JsonFields json = Shell().run("halcone solve antenna.cbf --device cuda --tol 1e-8 --json").json();
  CHECK(json.at("device") == "\"cuda\"");
  CHECK(json.number("primal_objective") == Approx(5));
}

TEST_CASE("running out of memory is exit code 4") {
  if (Shell().run("ulimit -v 3000000; halcone --version").code != 0)
    return skip("a sanitizer needs more address space");
  const Result result = Shell().run("ulimit -v 3000000; halcone generate transport 9999 big.mps");
  CHECK(result.code == 4);
  CHECK_THAT(result.err, ContainsSubstring("out of memory"));
}

TEST_CASE("an output that cannot or must not be written is refused before the problem is read") {
  Shell shell;
  const std::string model = shell.read("workshop.mps");
  for (const std::string flag : {"--solution", "--checkpoint", "--trace"}) {
    check_refusal(shell, "halcone solve absent.mps " + flag + " nowhere/out", "nowhere/out: cannot write");
    check_refusal(shell, "halcone solve absent.mps " + flag + " .", "directory");
    check_refusal(shell, "halcone solve workshop.mps " + flag + " ./workshop.mps", "would overwrite");
  }
  check_refusal(shell, "halcone solve workshop.mps --solution out --trace out", "would overwrite");
  check_refusal(shell, "halcone solve - --format mps --trace workshop.mps <workshop.mps", "would overwrite");
  CHECK(shell.read("workshop.mps") == model);

  // A closed stream fails as a write, and what was meant for it reaches no other file.
  CHECK(shell.run("halcone solve workshop.mps --trace out >&- 2>&-").code == 2);
  CHECK(shell.read("out").find("optimal") == std::string::npos);
  CHECK(shell.read("out").find("note") == std::string::npos);
}

TEST_CASE("check judges a solution by its own criterion, and doubts are shown even under --quiet") {
  Shell shell;
  const std::string model = HALCONE_SOURCE_DIR "/instances/own-units/variance-by-the-minute.qps ";
  const Result sound = shell.run("halcone solve " + model + "--json");
  CHECK(sound.json().at("criterion") == "\"componentwise\"");
  CHECK(sound.json().number("componentwise_gap") <= 1e-4);
  CHECK(sound.json().number("objective_error") <= 1e-12);

  const Result quick =
      shell.run("halcone solve " + model + "--criterion normwise --method pdhg --json --quiet --solution a");
  CHECK(quick.code == 0);
  CHECK_THAT(quick.err, ContainsSubstring("only the normwise"));
  CHECK_THAT(quick.json().at("warnings/0"), ContainsSubstring("only the normwise"));
  const Result checked = shell.run("halcone check " + model + "a");
  CHECK(checked.code == 0);
  CHECK_THAT(checked.out + checked.err, ContainsSubstring("only the normwise"));
  CHECK(shell.run("halcone check " + model + "a --criterion componentwise").code == 1);
}

TEST_CASE("the method can be chosen, and the result names the one that gave the answer") {
  Shell shell;
  const std::string solve =
      "halcone solve " HALCONE_SOURCE_DIR "/instances/own-units/doubling-limit.mps --iteration-limit 5000 ";
  const Result chosen = shell.run(solve);
  CHECK(chosen.code == 0);
  CHECK_THAT(chosen.err, ContainsSubstring("Method: interior point, from the best point so far"));
  CHECK_THAT(chosen.out, ContainsSubstring("interior-point"));
  CHECK(shell.run(solve + "--json --method interior-point").json().number("iterations") < 50);
  CHECK(shell.run(solve + "--json --method pdhg").json().at("method") == "\"pdhg\"");
  CHECK_THAT(shell.run(solve + "--method simplex").err,
             ContainsSubstring("auto|interior-point|low-rank|pdhg"));
}

TEST_CASE("a stall is exit code 3, with its cause and the best point") {
  Shell shell;
  const Result result = shell.run("halcone solve antenna.cbf --tol 1e-30 --json --quiet --solution a");
  CHECK(result.code == 3);
  CHECK(result.json().at("status") == "\"stalled\"");
  CHECK_THAT(result.err, ContainsSubstring("progress has stopped"));
  CHECK(shell.run("halcone check antenna.cbf a --tol 1e-10").code == 0);
}
