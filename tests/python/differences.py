"""A differentiable problem with every cone, and central differences of its solution."""

from dataclasses import replace

import numpy as np
import scipy.sparse as sp

import halcone

DATA = ("objective", "variable_lower", "variable_upper", "row_lower", "row_upper", "constraints", "quadratic")


def every_cone(seed=0):
    """It is strictly convex, and has more variables than rows, so its solution and its dual are unique."""
    rng = np.random.default_rng(seed)
    shapes = [("second_order", 4), ("rotated_second_order", 3), ("exponential", 3), ("dual_exponential", 3)]
    shapes += [("power", 4, (1, 2)), ("dual_power", 3, (1, 3)), ("semidefinite", 6)]
    starts = np.cumsum([2] + [shape[1] for shape in shapes])
    rows, columns = starts[-1], starts[-1] + 8
    mask = (rng.random((rows, columns)) < 0.2) | np.eye(rows, columns, 8, bool)
    factor = rng.normal(size=(3, columns)) * (rng.random((3, columns)) < 0.2)
    lower = rng.normal(size=rows)
    return halcone.Problem(
        3 * rng.normal(size=columns),
        rng.normal(size=mask.shape) * mask,
        row_lower=lower,
        row_upper=np.r_[lower[:2] + 0.1, np.full(rows - 2, np.inf)],
        row_cones=[
            halcone.Cone(kind, start, *rest) for (kind, *rest), start in zip(shapes, starts, strict=False)
        ],
        variable_lower=np.r_[np.full(4, -0.2), np.full(columns - 4, -np.inf)],
        variable_upper=np.r_[np.full(4, 0.2), np.full(columns - 4, np.inf)],
        quadratic=np.eye(columns) + factor.T @ factor,
    )


def values_of(holder, name):
    value = getattr(holder, name)
    return value.data if sp.issparse(value) else value


def with_values(problem, **data):
    for name in {"constraints", "quadratic"} & data.keys():
        pattern = getattr(problem, name)
        data[name] = sp.csc_array((data[name], pattern.indices, pattern.indptr), pattern.shape)
    return replace(problem, **data)


def random_change(problem, seed=1):
    rng = np.random.default_rng(seed)
    change = {name: rng.normal(size=values_of(problem, name).size) for name in DATA}
    return change | {"quadratic": 0.1 * np.sin(np.add(*problem.quadratic.tocoo().coords))}


def central_differences(problem, change, step=1e-5):
    def solve_at(length):
        moved = {name: values_of(problem, name) + length * values for name, values in change.items()}
        solution = halcone.solve(with_values(problem, **moved), tolerance=1e-12, method="pdhg", device="cpu")
        assert solution.status == "optimal"
        return np.r_[solution.primal, solution.dual]

    return (solve_at(step) - solve_at(-step)) / (2 * step)
