"""How a Solution depends on its problem's data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np
import scipy.sparse as sp
from numpy.typing import ArrayLike

from ._arguments import Matrix, MatrixLike, Vector, as_array, as_choice, as_matrix, as_vector
from ._batch_solver import BatchDerivatives, BatchSolver, distinct_warnings
from ._errors import InvalidInput
from ._options import Options, warn
from ._problem import Problem
from ._solution import Solution, Status
from ._tables import DATA, POINT, host_data, length_of

_CERTIFICATES = (Status.PRIMAL_INFEASIBLE, Status.DUAL_INFEASIBLE)


@dataclass(frozen=True, kw_only=True, eq=False)
class _Report:
    residual: float
    iterations: int
    device: str
    warnings: tuple[str, ...]


@dataclass(frozen=True, kw_only=True, eq=False)
class Gradient(_Report):
    """A loss's gradient in each of a problem's data. The matrices have the problem's patterns.

    A bound that does not hold the solution gets 0. Of two equal bounds, the one that the multiplier presses on gets
    the gradient for moving both. `residual` is that of the linear equations, relative to their right-hand side, and
    `iterations` counts those of MINRES. `warnings` holds any reasons to doubt the result.
    """

    objective: Vector
    variable_lower: Vector
    variable_upper: Vector
    row_lower: Vector
    row_upper: Vector
    constraints: Matrix
    quadratic: "Matrix | None"


@dataclass(frozen=True, kw_only=True, eq=False)
class Derivative(_Report):
    """The rate at which a solution changes along a change of the data. The rest is as in a Gradient."""

    primal: Vector
    dual: Vector


def gradient(
    problem: Problem,
    solution: Solution,
    *,
    primal: ArrayLike | None = None,
    dual: ArrayLike | None = None,
    **options: Unpack[Options],
) -> Gradient:
    """Reverse mode: from a loss's gradient in `solution.primal` and `solution.dual`, its gradient in the data.

    It is only as accurate as the solution. It warns where it finds that the solution is not differentiable.
    """
    found = _of_one(problem, solution, {"primal": primal, "dual": dual}, options)
    return _as_gradient(problem, found, 0)


def derivative(
    problem: Problem,
    solution: Solution,
    *,
    objective: ArrayLike | None = None,
    variable_lower: ArrayLike | None = None,
    variable_upper: ArrayLike | None = None,
    row_lower: ArrayLike | None = None,
    row_upper: ArrayLike | None = None,
    constraints: "MatrixLike | None" = None,
    quadratic: "MatrixLike | None" = None,
    **options: Unpack[Options],
) -> Derivative:
    """Forward mode: the rate at which the solution changes as the data move along these changes.

    A matrix's change is a matrix within the problem's pattern, or a vector of values for that pattern.
    """
    values = (objective, variable_lower, variable_upper, row_lower, row_upper, constraints, quadratic)
    return _as_derivative(_of_one(problem, solution, dict(zip(DATA, values, strict=True)), options), 0)


def gradient_batch(
    problem: Problem,
    solutions: Sequence[Solution],
    *,
    primal: ArrayLike | None = None,
    dual: ArrayLike | None = None,
    objective: ArrayLike | None = None,
    variable_lower: ArrayLike | None = None,
    variable_upper: ArrayLike | None = None,
    row_lower: ArrayLike | None = None,
    row_upper: ArrayLike | None = None,
    constraints: ArrayLike | None = None,
    quadratic: ArrayLike | None = None,
    **options: Unpack[Options],
) -> list[Gradient]:
    """`gradient` for the results of `solve_batch`, which must be given the same data as that was.

    `primal` and `dual` have a row for each scenario, or are one vector for them all. A scenario that is infeasible or
    unbounded gets zeros and a warning.
    """
    solver = BatchSolver(problem, **options)
    values = (objective, variable_lower, variable_upper, row_lower, row_upper, constraints, quadratic)
    data = host_data(problem, dict(zip(DATA, values, strict=True)))
    given = dict.fromkeys(POINT) | host_data(problem, {"primal": primal, "dual": dual})
    found = _differentiate(solver, list(solutions), data, given)
    warn(distinct_warnings(found.warnings))
    return [_as_gradient(problem, found, k) for k in range(len(found.residual))]


def _of_one(
    problem: Problem, solution: Solution, given: dict[str, Any], options: Options
) -> BatchDerivatives:
    solver = BatchSolver(problem, **options)
    if isinstance(solution, Solution) and solution.status in _CERTIFICATES:
        raise InvalidInput(f"there is no solution to differentiate: the status is {solution.status}")
    vectors = {
        name: None if value is None else _as_row(name, value, problem) for name, value in given.items()
    }
    found = _differentiate(solver, [solution], {}, vectors)
    warn(list(found.warnings.get(0, ())))
    return found


def _as_row(name: str, value: Any, problem: Problem) -> Vector:
    if name not in ("constraints", "quadratic") or not (
        sp.issparse(value) or as_array(name, value).ndim == 2
    ):
        return as_vector(name, value, length_of(name, problem))
    columns = problem.objective.size
    pattern = getattr(problem, name)
    pattern = sp.csc_array((columns, columns)) if pattern is None else pattern
    change = as_matrix(name, value, columns)
    if change.shape != pattern.shape:
        raise InvalidInput(f"{name} must have shape {pattern.shape}, not {change.shape}")
    values = np.asarray(change[*pattern.tocoo().coords]).ravel() if pattern.nnz else np.empty(0)
    if np.count_nonzero(values) != change.count_nonzero():
        raise InvalidInput(
            f"{name} has entries outside the problem's pattern; store zeros there in the problem's matrix"
        )
    return values


def _differentiate(
    solver: BatchSolver, solutions: list[Solution], data: Mapping[str, Vector], given: dict[str, Any]
) -> BatchDerivatives:
    point = {name: np.full((len(solutions), length_of(name, solver.problem)), np.nan) for name in POINT}
    for k, solution in enumerate(solutions):
        if not isinstance(solution, Solution):
            raise TypeError(f"solution must be a halcone.Solution, not {type(solution).__name__}")
        for name, table in point.items() if solution.status not in _CERTIFICATES else ():
            table[k] = as_vector(f"solution.{name}", getattr(solution, name), table.shape[1])
    statuses = tuple(
        as_choice("solution.status", str(solution.status).upper(), Status) for solution in solutions
    )
    solved_on = solutions[0].device if solutions else "cpu"
    return solver._differentiate(
        {**point, **data}, statuses, solved_on, given, DATA if "primal" in given else POINT
    )


def _report(found: BatchDerivatives, k: int) -> dict[str, Any]:
    return {
        "residual": float(found.residual[k]),
        "iterations": int(found.iterations[k]),
        "device": found.device,
        "warnings": found.warnings.get(k, ()),
    }


def _as_derivative(found: BatchDerivatives, k: int) -> Derivative:
    return Derivative(primal=found.primal[k], dual=found.dual[k], **_report(found, k))


def _as_gradient(problem: Problem, found: BatchDerivatives, k: int) -> Gradient:
    fields = {name: getattr(found, name)[k] for name in DATA}
    for name in ("constraints", "quadratic"):
        pattern = getattr(problem, name)
        fields[name] = (
            None
            if pattern is None
            else sp.csc_array(
                (fields[name], pattern.indices.copy(), pattern.indptr.copy()), shape=pattern.shape
            )
        )
    return Gradient(**fields, **_report(found, k))
