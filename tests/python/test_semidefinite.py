import dataclasses
import pickle

import numpy as np
import pytest
import scipy.sparse as sp

import halcone


def ring_cut(nodes):
    """The max-cut relaxation of a ring, on the entries of its matrix that matter."""
    edges = [(node + 1, node) for node in range(nodes - 1)] + [(nodes - 1, 0)]
    pattern = np.array(sorted(edges + [(node, node) for node in range(nodes)], key=lambda entry: entry[::-1]))
    diagonal = pattern[:, 0] == pattern[:, 1]
    return halcone.Problem(
        np.where(diagonal, 0, -0.5 / np.sqrt(2)),
        sp.eye_array(len(pattern), format="csr")[diagonal],
        row_lower=1,
        row_upper=1,
        variable_cones=[halcone.Cone("sparse_semidefinite", 0, len(pattern))],
        variable_patterns=[pattern],
        objective_constant=nodes / 2,
        sense="maximize",
    )


@pytest.mark.parametrize("method", ["auto", "low-rank"])
def test_a_sparse_matrix_comes_back_as_a_factor(method, tmp_path):
    problem = ring_cut(9)
    solution = halcone.solve(problem, tolerance=1e-7, method=method)
    assert solution.primal_objective == pytest.approx(4.5 * (1 + np.cos(np.pi / 9)), rel=1e-6)
    (factor,) = solution.factors
    assert (factor @ factor.T)[0, 2] == pytest.approx(np.cos(2 * np.pi / 9), abs=1e-2)
    assert halcone.verify(problem, solution)
    assert not halcone.verify(problem, dataclasses.replace(solution, factors=()))

    halcone.write_problem(pickle.loads(pickle.dumps(problem)), tmp_path / "ring.cbf")
    halcone.write_solution(problem, solution, tmp_path / "ring.sol")
    read = halcone.read_problem(tmp_path / "ring.cbf", sparse_order=9)
    assert np.array_equal(read.variable_patterns[0], problem.variable_patterns[0])
    assert np.array_equal(halcone.read_solution(read, tmp_path / "ring.sol").factors[0], factor)


def test_what_cannot_take_a_sparse_matrix_says_so():
    problem = ring_cut(5)
    with pytest.raises(halcone.InvalidInput, match="one for each sparse cone"):
        dataclasses.replace(problem, variable_patterns=())
    with pytest.raises(halcone.InvalidInput, match="lower triangle"):
        dataclasses.replace(problem, variable_patterns=[problem.variable_patterns[0][:, ::-1]])
    with pytest.raises(halcone.InvalidInput, match="sparse semidefinite"):
        halcone.solve_batch(problem, objective=[problem.objective])


def test_a_sparse_model_from_cvxpy_takes_the_low_rank_method():
    cp = pytest.importorskip("cvxpy")
    import halcone.cvxpy

    nodes = 41
    matrix = cp.Variable((nodes, nodes), PSD=True)
    ring = sp.eye_array(nodes, k=1) + sp.eye_array(nodes, k=1 - nodes)
    model = cp.Problem(cp.Minimize(cp.sum(cp.multiply(ring, matrix))), [cp.diag(matrix) == 1])
    model.solve(solver=halcone.cvxpy.Halcone(), halcone_method="low-rank")
    assert model.value == pytest.approx(-nodes * np.cos(np.pi / nodes), rel=1e-5)
    assert model.solver_stats.extra_stats.method == "low-rank"
