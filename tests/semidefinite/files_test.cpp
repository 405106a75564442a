#include "tests/io/files.hpp"
#include "tests/semidefinite/models.hpp"

namespace halcone::test {
namespace {

TEST_CASE("sparse matrices are written, and read back sparse or whole") {
  const Folder folder;
  const auto [on_variables, name] =
      GENERATE(std::pair{false, "m.dat-s"}, std::pair{false, "m.cbf"}, std::pair{true, "m.cbf"});
  Problem problem = grid_cut(4, on_variables);
  problem.name.clear();
  (on_variables ? problem.objective : problem.rows.lower)[1] = 0;  // It stays on the pattern.
  write_problem(problem, folder / name);
  CHECK(read_problem(folder / name, {.sparse_order = 16}) == problem);
  CHECK(read_problem(folder / name, {.sparse_order = 17}) == with_whole_matrices(problem));
  CHECK_THAT(error_of([&] { write_problem(problem, folder / "m.mps"); }),
             ContainsSubstring("only CBF and SDPA"));
}

TEST_CASE("a matrix of order 50,000 is read without its empty entries, between other blocks") {
  const Folder folder;
  const std::string text = "1\n3\n2 50000 -1\n1\n0 2 7 50000 1\n1 2 50000 50000 1\n1 1 1 2 1\n1 3 1 1 1\n";
  const Problem problem = read_problem(folder.save("m.dat-s", text));
  CHECK(problem.rows.size() == 1 + 3 + 50'001);
  CHECK(problem.constraints.row_indices == std::vector{0, 2, 50'004});
  CHECK(problem.rows.patterns.at(0).rows[7] == 49'999);
  CHECK(problem.rows.lower[4 + 7] == Approx(std::numbers::sqrt2));
  CHECK_THAT(error_of([&] { read_problem(folder.save("m.dat-s", text + "0 2 50000 7 2\n")); }),
             ContainsSubstring("9"));
}

TEST_CASE("version 3 of the solution file holds factors") {
  const Folder folder;
  const std::string stored = HALCONE_SOURCE_DIR "/tests/io/data/version-3";
  const Problem problem = read_problem(stored + ".dat-s", {.sparse_order = 1});
  const Solution solution = read_solution(problem, stored + ".sol");
  CHECK(verify(problem, solution, {.tolerance = 1e-6}).accepted);
  CHECK(solution.factors.at(0).product(3, 3) == Approx(1));
  write_solution(problem, solution, folder / "again.sol");
  const std::string text = contents(stored + ".sol");
  CHECK(contents(folder / "again.sol") == text);

  const auto refusal = [&](const std::string& from, const std::string& to) {
    std::string changed = text;
    changed.replace(changed.find(from), from.size(), to);
    return error_of([&] { read_solution(problem, folder.save("bad.sol", changed)); });
  };
  CHECK_THAT(refusal("factors 1", "factors 2"), ContainsSubstring("sparse matrices"));
  CHECK_THAT(refusal("factor 4", "factor 2000000000"), ContainsSubstring("a number"));
  CHECK_THAT(refusal("factor 4", "factor 3"), ContainsSubstring("end"));
}

}  // namespace
}  // namespace halcone::test
