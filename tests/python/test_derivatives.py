import pickle

import numpy as np
import pytest
import scipy.sparse as sp
from differences import DATA, central_differences, every_cone, random_change, values_of, with_values

import halcone

pytestmark = pytest.mark.filterwarnings("error")


def test_both_modes_agree_with_central_differences(device):
    problem = every_cone()
    solution = halcone.solve(problem, tolerance=1e-10, device=device)
    change = random_change(problem)
    expected = central_differences(problem, change)
    forward = halcone.derivative(problem, solution, **change)
    assert np.linalg.norm(np.r_[forward.primal, forward.dual] - expected) < 1e-4 * np.linalg.norm(expected)

    loss = np.cos(np.arange(expected.size))
    columns = solution.primal.size
    reverse = halcone.gradient(problem, solution, primal=loss[:columns], dual=loss[columns:], tolerance=1e-8)
    assert sum(values_of(reverse, name) @ change[name] for name in DATA) == pytest.approx(
        loss @ expected, rel=1e-4
    )
    assert (reverse.device, reverse.warnings) == (device, ())
    assert reverse.residual < 1e-7
    assert abs(reverse.quadratic - reverse.quadratic.T).max() < 1e-12


def test_a_matrixs_change_may_be_a_matrix_within_the_pattern():
    problem = every_cone()
    solution = halcone.solve(problem)
    by_values = halcone.derivative(problem, solution, constraints=problem.constraints.data)
    for change in (problem.constraints.tocsr(), problem.constraints.toarray()):
        assert (halcone.derivative(problem, solution, constraints=change).primal == by_values.primal).all()
    with pytest.raises(halcone.InvalidInput, match="outside the problem's pattern"):
        halcone.derivative(problem, solution, constraints=np.ones(problem.constraints.shape))


def test_gradients_agree_with_diffcps(device):
    diffcp = pytest.importorskip("diffcp")
    rng = np.random.default_rng(3)
    cones = {"z": 2, "l": 6, "q": [4, 5], "s": [3], "ep": 2}
    rows, columns = 29, 12
    blocks = diffcp.cones.parse_cone_dict(cones)
    outside = rng.normal(size=rows)
    dual = diffcp.cones.pi(outside, blocks, dual=True)
    matrix = sp.csc_matrix(rng.normal(size=(rows, columns)))
    b, c = matrix @ rng.normal(size=columns) + dual - outside, -matrix.T @ dual
    *_, adjoint = diffcp.solve_and_derivative(matrix, b, c, cones, eps=1e-11, mode="dense")
    loss, dual_loss = rng.normal(size=columns), rng.normal(size=rows)
    of_matrix, of_b, of_c = adjoint(loss, dual_loss, np.zeros(rows))

    # diffcp asks that b − Ax ∈ K, and has an exponential cone's entries in the opposite order.
    order = np.r_[:23, 25:22:-1, 28:25:-1]
    shapes = [
        ("second_order", 8, 4),
        ("second_order", 12, 5),
        ("semidefinite", 17, 6),
        ("exponential", 23, 3),
        ("exponential", 26, 3),
    ]
    problem = halcone.Problem(
        c,
        -matrix[order],
        row_lower=-b[order],
        row_upper=np.r_[-b[:2], np.full(rows - 2, np.inf)],
        row_cones=[halcone.Cone(*shape) for shape in shapes],
    )
    solution = halcone.solve(problem, tolerance=1e-10, method="pdhg", device=device)
    found = halcone.gradient(problem, solution, primal=loss, dual=dual_loss[order])
    for ours, theirs in (
        (found.objective, of_c),
        (-(found.row_lower + found.row_upper), of_b[order]),
        (-found.constraints.toarray(), of_matrix.toarray()[order]),
    ):
        assert np.linalg.norm(ours - theirs) < 1e-4 * np.linalg.norm(theirs)


def test_a_batch_with_its_own_matrices_has_each_scenarios_gradient(device):
    problem = every_cone()
    change = random_change(problem)
    data = {
        name: values_of(problem, name) + np.outer([0, 0.1, 0.2], change[name])
        for name in ("objective", "constraints", "quadratic")
    }
    loss = np.ones(problem.objective.size)
    solutions = halcone.solve_batch(problem, **data, tolerance=1e-9, device=device)
    gradients = halcone.gradient_batch(problem, solutions, primal=loss, **data, tolerance=1e-9)
    alone = with_values(problem, **{name: rows[2] for name, rows in data.items()})
    expected = halcone.gradient(alone, halcone.solve(alone, tolerance=1e-10, method="pdhg"), primal=loss)
    assert halcone.verify(alone, solutions[2], tolerance=1e-9)

    solver = pickle.loads(pickle.dumps(halcone.BatchSolver(problem, tolerance=1e-9, device=device)))
    tables = solver.solve(**data)
    assert (tables.status, tables.device) == (("optimal",) * 3, device)
    assert (tables.primal[2] == solutions[2].primal).all()
    rows = solver.gradient(tables, primal=loss)
    for name in DATA:
        assert values_of(gradients[2], name) == pytest.approx(values_of(expected, name), abs=1e-4)
        assert (getattr(rows, name)[2] == values_of(gradients[2], name)).all()
    assert solver.derivative(tables, objective=loss).primal == pytest.approx(rows.objective, abs=1e-6)
    assert solver.gradient(tables, primal=loss, fields=["objective"]).constraints is None


@pytest.mark.parametrize("name", ["cupy", "jax.numpy"])
def test_arrays_on_the_gpu_stay_there(name, monkeypatch):
    monkeypatch.setenv("JAX_ENABLE_X64", "1")
    monkeypatch.setenv("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    library = pytest.importorskip(name)
    if not any(gpu.usable for gpu in halcone.survey_gpus().gpus):
        pytest.skip("no usable GPU")
    problem = every_cone()
    costs = np.outer([1, 1.1], problem.objective)
    solver = halcone.BatchSolver(problem, tolerance=1e-9)
    on_host = solver.gradient(solver.solve(objective=costs), primal=problem.objective)
    solution = solver.solve(objective=library.asarray(costs.T).T, row_lower=problem.row_lower)
    found = solver.gradient(solution, primal=problem.objective)
    assert type(found.constraints) is type(solution.primal) is type(library.asarray(costs))
    assert float(abs(found.constraints - library.asarray(on_host.constraints)).max()) < 1e-4
    with pytest.raises(halcone.InvalidInput, match="BatchSolver takes"):
        halcone.solve_batch(problem, objective=library.asarray(costs))


def test_what_is_not_differentiable_gets_a_warning():
    kinked = halcone.Problem([0.0, -1.0], quadratic=np.eye(2), variable_lower=0)
    with pytest.warns(UserWarning, match="one-sided"):
        halcone.gradient(kinked, halcone.solve(kinked), primal=[1, 1])
    solver = halcone.BatchSolver(kinked)
    solution = solver.solve(objective=[-1, -1], variable_upper=[[2, 1e20], [-1, 2]])
    assert solution.status == ("optimal", "primal_infeasible")
    assert np.isnan(solution.primal[1]).all()
    with pytest.warns(UserWarning, match="no solution to differentiate"):
        found = solver.gradient(solution, primal=[1, 1])
    assert found.objective == pytest.approx(np.array([[-1, -1], [0, 0]]))
    assert list(found.warnings) == [1]


def test_bad_arguments_are_named():
    problem = every_cone()
    solution = halcone.solve(problem)
    solver = halcone.BatchSolver(problem)
    tables = solver.solve(objective=np.tile(problem.objective, (2, 1)))
    unbounded = halcone.Problem([1.0])
    for call, words in (
        (lambda: halcone.gradient(problem, solution, primal=[1]), "primal must be a vector of 36"),
        (lambda: halcone.gradient(problem, solution, dual=solution.dual * np.nan), r"dual\[0\] is nan"),
        (lambda: halcone.gradient(unbounded, solution), "solution.primal must be"),
        (lambda: halcone.gradient(unbounded, halcone.solve(unbounded)), "no solution to differentiate"),
        (
            lambda: halcone.gradient_batch(problem, [solution], objective=tables.primal),
            "2 rows, but there are 1",
        ),
        (lambda: solver.solve(constraints=problem.constraints.toarray()), "values of the pattern"),
        (
            lambda: solver.solve(quadratic=-problem.quadratic.data),
            "scenario 0: the quadratic objective is not convex",
        ),
        (lambda: solver.gradient(tables, fields=["costs"]), "fields must be among"),
        (lambda: halcone.BatchSolver(unbounded).gradient(tables), "primal must have shape"),
    ):
        with pytest.raises(halcone.InvalidInput, match=words):
            call()
