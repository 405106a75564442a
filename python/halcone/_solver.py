import threading
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any, NoReturn, Unpack

import numpy as np
import scipy.sparse as sp
from numpy.typing import ArrayLike

from . import _native
from ._arguments import MatrixLike, Vector, as_array, as_indices, as_vector
from ._errors import Error, InvalidInput
from ._options import Options, log, make_monitor, native_options, warn
from ._problem import Cone, Problem, as_bounds, native_problem
from ._solution import Solution, Verdict, load_solution, load_verdict, native_solution
from ._tables import DATA, count_scenarios, host_data


class Solver:
    """Solves one problem, again and again as its data change.

    While only costs and bounds change, the matrix stays on the device. Each solve starts from the last one's
    point. Threads that share a solver take turns; separate solvers run at once.
    """

    def __init__(self, problem: Problem, **options: Unpack[Options]) -> None:
        self._native = _native.Solver(native_problem(problem), native_options(options))
        self._problem = problem
        self._options = options
        self._lock = threading.RLock()
        _warn_of_integers(problem)

    def __reduce__(self) -> NoReturn:
        """A shallow copy would share the library's solver, and answer for a problem other than its own."""
        raise TypeError("a Solver cannot be copied or pickled, but its problem and solutions can")

    @property
    def problem(self) -> Problem:
        """The problem with all updates so far."""
        return self._problem

    def solve(self) -> Solution:
        """Reports an optimum or infeasibility only if `verify` accepts it.

        After Ctrl-C, or an exception in `on_progress`, the next call carries on from the best point.
        """
        with self._lock:
            monitor = make_monitor(self._options)
            solution, basis = self._native.solve(monitor, bool(self._options.get("crossover")))
        warn(monitor.warnings)
        return load_solution(solution, monitor.history, basis)

    def warm_start(self, primal: ArrayLike | None = None, dual: ArrayLike | None = None) -> None:
        """The next solve starts from this point. None stands for zeros.

        With neither vector, the next solve starts as a new solver's would.
        """
        rows, columns = self._problem.constraints.shape
        primal = np.empty(0) if primal is None else as_vector("primal", primal, columns)
        dual = np.empty(0) if dual is None else as_vector("dual", dual, rows)
        with self._lock:
            self._native.warm_start(primal, dual)

    def update_objective(self, objective: ArrayLike) -> None:
        """Replaces the linear costs."""
        costs = as_vector("objective", objective, self._problem.objective.size)
        self._update(self._native.update_objective, {"objective": costs})

    def update_variable_bounds(self, lower: ArrayLike | None = None, upper: ArrayLike | None = None) -> None:
        """None leaves a side as it is, and a single number sets it for every variable outside the cones."""
        self._update_bounds(self._native.update_variable_bounds, "variable", lower=lower, upper=upper)

    def update_row_bounds(self, lower: ArrayLike | None = None, upper: ArrayLike | None = None) -> None:
        """The same for rows, whose bounds are also the right-hand sides and the cones' apexes."""
        self._update_bounds(self._native.update_row_bounds, "row", lower=lower, upper=upper)

    def add_rows(
        self,
        constraints: "MatrixLike",
        *,
        lower: ArrayLike = -np.inf,
        upper: ArrayLike = np.inf,
        cones: Iterable[Cone] = (),
        names: Iterable[str] = (),
    ) -> None:
        """Appends these rows of A, which a vector gives one of. A cone's `start` counts from the first of them."""
        with self._lock:
            part = Problem(
                np.zeros(self._problem.objective.size),
                _two_dimensional(constraints, (1, -1)),
                row_lower=lower,
                row_upper=upper,
                row_cones=cones,
                row_names=names,
            )
            self._change_matrix(self._native.add_rows, native_problem(part))

    def add_columns(
        self,
        objective: ArrayLike,
        constraints: "MatrixLike | None" = None,
        *,
        lower: ArrayLike = -np.inf,
        upper: ArrayLike = np.inf,
        cones: Iterable[Cone] = (),
        names: Iterable[str] = (),
    ) -> None:
        """Appends variables with these costs and these columns of A, which a vector gives one of."""
        costs = as_vector("objective", np.atleast_1d(as_array("objective", objective)))
        with self._lock:
            empty = sp.csc_array((self._problem.row_lower.size, costs.size))
            part = Problem(
                costs,
                empty if constraints is None else _two_dimensional(constraints, (-1, 1)),
                variable_lower=lower,
                variable_upper=upper,
                variable_cones=cones,
                column_names=names,
            )
            self._change_matrix(self._native.add_columns, native_problem(part))

    def remove_rows(self, rows: ArrayLike) -> None:
        """The others keep their order, and are numbered afresh. A cone can only be removed whole."""
        with self._lock:
            self._change_matrix(self._native.remove_rows, as_indices("rows", rows, self._problem.row_lower.size))

    def remove_columns(self, columns: ArrayLike) -> None:
        """The same for variables."""
        with self._lock:
            indices = as_indices("columns", columns, self._problem.objective.size)
            self._change_matrix(self._native.remove_columns, indices)

    def update_coefficients(self, rows: ArrayLike, columns: ArrayLike, values: ArrayLike) -> None:
        """Sets A[rows[k], columns[k]] to values[k]. Any of the three may be a single number."""
        with self._lock:
            height, width = self._problem.constraints.shape
            parts = (
                as_indices("rows", rows, height),
                as_indices("columns", columns, width),
                as_vector("values", np.atleast_1d(as_array("values", values))),
            )
            sizes = [part.size for part in parts]
            if len(set(sizes) - {1}) > 1:
                raise InvalidInput(f"rows, columns and values must be of one length, not {sizes}")
            entries = [np.array(part) for part in np.broadcast_arrays(*parts)]
            self._change_matrix(self._native.update_coefficients, *entries)

    def set_options(self, **options: Unpack[Options]) -> None:
        """Changes these options and keeps the others."""
        with self._lock:
            merged = self._options | options
            self._native.set_options(native_options(merged))
            self._options = merged

    def _change_matrix(self, change: Callable[..., None], *arguments: object) -> None:
        try:
            change(*arguments)
        finally:  # A Ctrl-C during the change is raised once the library has made it.
            self._problem = Problem._from_native(self._native.problem)

    def _update_bounds(self, update: Callable[..., None], side: str, **given: ArrayLike | None) -> None:
        with self._lock:
            cones = getattr(self._problem, f"{side}_cones")
            fields = {
                f"{side}_{end}": as_bounds(end, value, getattr(self._problem, f"{side}_{end}"), cones)
                for end, value in given.items()
            }
            self._update(update, fields)

    def _update(self, update: Callable[..., None], fields: dict[str, Vector]) -> None:
        with self._lock:
            vectors, before = tuple(fields.values()), self._problem
            # This comes first, since a Ctrl-C during the update is raised once the library has made it.
            self._problem = before._with(**fields)
            try:
                update(*vectors)
            except (Error, MemoryError):
                self._problem = before
                raise


def _two_dimensional(matrix: Any, shape_of_a_vector: tuple[int, int]) -> Any:
    array: Any = matrix if sp.issparse(matrix) else as_array("constraints", matrix)
    return array.reshape(shape_of_a_vector) if array.ndim == 1 else array


def solve(problem: Problem, **options: Unpack[Options]) -> Solution:
    """Solves `problem` once."""
    return Solver(problem, **options).solve()


def solve_batch(
    problem: Problem,
    *,
    objective: ArrayLike | None = None,
    variable_lower: ArrayLike | None = None,
    variable_upper: ArrayLike | None = None,
    row_lower: ArrayLike | None = None,
    row_upper: ArrayLike | None = None,
    constraints: ArrayLike | None = None,
    quadratic: ArrayLike | None = None,
    primal_start: ArrayLike | None = None,
    dual_start: ArrayLike | None = None,
    **options: Unpack[Options],
) -> list[Solution]:
    """Solves many scenarios of `problem` together, and returns their solutions in order.

    Each array has a row for each scenario, or is one vector for them all. What is not given is the problem's.
    `constraints` and `quadratic` are values for the problem's patterns, in the order of `problem.constraints.data`
    and `problem.quadratic.data`. The time limit is for the whole batch, and there is no presolve.
    """
    native, settings = native_problem(problem), native_options(options)
    if options.get("crossover"):
        raise InvalidInput("a batch has no crossover")
    values = (objective, variable_lower, variable_upper, row_lower, row_upper, constraints, quadratic)
    starts = {"primal_start": primal_start, "dual_start": dual_start}
    arrays = host_data(problem, dict(zip(DATA, values, strict=True)) | starts)
    count = count_scenarios(arrays)
    if count is None:
        raise InvalidInput(
            "a batch needs an array with a row for each scenario, such as objective or row_lower"
        )
    tables = {name: np.atleast_2d(array) for name, array in arrays.items()}

    _warn_of_integers(problem)
    monitor = make_monitor(options)
    results = _native.solve_batch(native, count, tables, settings, monitor)
    solutions = [load_solution(result) for result in results]
    if options.get("verbose") and solutions:
        tally = ", ".join(f"{n} {status}" for status, n in Counter(s.status for s in solutions).items())
        log(f"\n{len(solutions)} scenarios in {solutions[0].seconds.total:.3f} seconds: {tally}\n")
    warn(monitor.warnings + _doubts_of(solutions, monitor.warnings))
    return solutions


def _doubts_of(solutions: list[Solution], said: list[str]) -> list[str]:
    """One warning for all the scenarios that have any of their own."""
    doubts = [(i, text) for i, s in enumerate(solutions) for text in s.warnings if text not in said]
    if not doubts:
        return []
    count, (first, text) = len({i for i, _ in doubts}), doubts[0]
    return [f"{count} of {len(solutions)} scenarios have warnings; scenario {first}: {text}"]


def verify(problem: Problem, solution: Solution, **options: Unpack[Options]) -> Verdict:
    """Checks a point against the tolerances and norm in `options`, or a ray, from the problem's data alone."""
    return load_verdict(
        _native.verify(native_problem(problem), native_solution(solution), native_options(options))
    )


def _warn_of_integers(problem: Problem) -> None:
    if problem.relaxed_integers:
        warn([f"{len(problem.relaxed_integers)} integer variables are relaxed to continuous ones"])
