import threading
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arguments import Vector
from ._errors import InvalidInput
from ._options import Options, make_monitor, native_options, warn
from ._problem import Problem, as_bounds, native_problem
from ._solution import Status
from ._tables import DATA, POINT, Array, Place, check_shape, count_scenarios, length_of

_STATUSES = {status.value: Status(status.name) for status in _native.Status}
_CODES = {status: code for code, status in _STATUSES.items()}


@dataclass(frozen=True, kw_only=True, eq=False)
class BatchSolution:
    """The results of `BatchSolver.solve`, with a row or an entry for each scenario.

    `primal` and `dual` are arrays of the kind that was given, on the same device. A scenario that is infeasible or
    unbounded has NaN there. The rest is as in a Solution, and on the host. `warnings` has the scenarios that have any.
    """

    status: tuple[Status, ...] = field(repr=False)
    primal: Array
    dual: Array = field(repr=False)
    primal_objective: Vector
    dual_objective: Vector = field(repr=False)
    primal_residual: Vector = field(repr=False)
    dual_residual: Vector = field(repr=False)
    gap: Vector = field(repr=False)
    iterations: NDArray[np.int64] = field(repr=False)
    device: str
    warnings: Mapping[int, tuple[str, ...]] = field(repr=False)
    _data: Mapping[str, Array] = field(repr=False)


@dataclass(frozen=True, kw_only=True, eq=False)
class BatchDerivatives:
    """The results of `BatchSolver.gradient` or `BatchSolver.derivative`, with a row or an entry for each scenario.

    A gradient has the data's fields, and a derivative has `primal` and `dual`. The others are None. The rest is as in
    a Gradient, and on the host.
    """

    objective: Array = None
    variable_lower: Array = None
    variable_upper: Array = None
    row_lower: Array = None
    row_upper: Array = None
    constraints: Array = None
    quadratic: Array = None
    primal: Array = None
    dual: Array = None
    residual: Vector
    iterations: NDArray[np.int64]
    device: str
    warnings: Mapping[int, tuple[str, ...]]


class BatchSolver:
    """Solves and differentiates one batch after another of a problem's scenarios, wherever their arrays are.

    Each array has a row for each scenario, or is one vector for them all. `constraints` and `quadratic` are values for
    the problem's patterns, in the order of `problem.constraints.data` and `problem.quadratic.data`. If any array is
    on a GPU, the work is done there on its library's current stream, and has ended when the call returns.
    """

    def __init__(self, problem: Problem, **options: Unpack[Options]) -> None:
        self._native = _native.TableSolver(native_problem(problem), native_options(options))
        if options.get("crossover"):
            raise InvalidInput("a batch has no crossover")
        self._problem = problem
        self._options = options
        self._lock = threading.RLock()

    def __reduce__(self) -> tuple[Any, ...]:
        """It remembers nothing but memory that it can reuse, so a copy starts afresh."""
        return _rebuilt, (self._problem, self._options)

    @property
    def problem(self) -> Problem:
        return self._problem

    def solve(
        self,
        *,
        objective: Array = None,
        variable_lower: Array = None,
        variable_upper: Array = None,
        row_lower: Array = None,
        row_upper: Array = None,
        constraints: Array = None,
        quadratic: Array = None,
        primal_start: Array = None,
        dual_start: Array = None,
    ) -> BatchSolution:
        """As `solve_batch`. If every array is one vector, there is one scenario.

        The solution may refer to the data, so do not change them in place before it is differentiated.
        """
        values = (objective, variable_lower, variable_upper, row_lower, row_upper, constraints, quadratic)
        given = dict(zip(DATA, values, strict=True)) | {
            "primal_start": primal_start,
            "dual_start": dual_start,
        }
        for name, value in given.items():
            if name.endswith(("lower", "upper")) and np.isscalar(value):
                cones = getattr(self._problem, f"{name.partition('_')[0]}_cones")
                given[name] = as_bounds(name, value, getattr(self._problem, name), cones)
        place = Place(given)
        arrays = self._take(place, given)
        count = count_scenarios(arrays)
        count = 1 if count is None else count
        point = {name: place.empty(count, length_of(name, self._problem)) for name in POINT}
        tables = place.lend({name.removesuffix("_start"): array for name, array in arrays.items()})
        with self._lock:
            monitor = make_monitor(self._options)
            codes, iterations, figures, device, doubts = self._native.solve(
                place.site(count), tables, place.lend(point), monitor
            )
        warn([*monitor.warnings, *distinct_warnings(doubts, monitor.warnings)])
        return BatchSolution(
            status=tuple(map(_STATUSES.__getitem__, codes.tolist())),
            primal=place.finished(point["primal"]),
            dual=place.finished(point["dual"]),
            **figures,
            iterations=iterations.astype(np.int64),
            device=device,
            warnings=doubts,
            _data={name: array for name, array in arrays.items() if name in DATA},
        )

    def gradient(
        self,
        solution: BatchSolution,
        *,
        primal: Array = None,
        dual: Array = None,
        fields: Iterable[str] = DATA,
    ) -> BatchDerivatives:
        """As `halcone.gradient`, for the data that `fields` names. One vector for all gets a row for each."""
        wanted = [fields] if isinstance(fields, str) else list(fields)
        if not set(wanted) <= set(DATA):
            raise InvalidInput(f"fields must be among {', '.join(DATA)}, not {wanted}")
        return self._at_solution(solution, {"primal": primal, "dual": dual}, wanted)

    def derivative(
        self,
        solution: BatchSolution,
        *,
        objective: Array = None,
        variable_lower: Array = None,
        variable_upper: Array = None,
        row_lower: Array = None,
        row_upper: Array = None,
        constraints: Array = None,
        quadratic: Array = None,
    ) -> BatchDerivatives:
        """As `halcone.derivative`. The arrays are the changes of the data."""
        values = (objective, variable_lower, variable_upper, row_lower, row_upper, constraints, quadratic)
        return self._at_solution(solution, dict(zip(DATA, values, strict=True)), POINT)

    def _at_solution(
        self, solution: BatchSolution, given: dict[str, Array], wanted: Iterable[str]
    ) -> BatchDerivatives:
        if not isinstance(solution, BatchSolution):
            raise TypeError(f"solution must be a halcone.BatchSolution, not {type(solution).__name__}")
        data = {"primal": solution.primal, "dual": solution.dual, **solution._data}
        result = self._differentiate(data, solution.status, solution.device, given, wanted)
        warn(distinct_warnings(result.warnings))
        return result

    def _differentiate(
        self,
        data: dict[str, Array],
        statuses: tuple[Status, ...],
        solved_on: str,
        given: dict[str, Array],
        wanted: Iterable[str],
    ) -> BatchDerivatives:
        """`data` has the solutions too. The mode is reverse if `given` is for a point."""
        place, count = (
            Place(data | {f"the given {name}": value for name, value in given.items()}),
            len(statuses),
        )
        data, sources = self._take(place, data), self._take(place, given)
        for name, array in (*data.items(), *sources.items()):
            if array.ndim == 2 and array.shape[0] != count:
                raise InvalidInput(f"{name} has {array.shape[0]} rows, but there are {count} solutions")
        results = {name: place.empty(count, length_of(name, self._problem)) for name in wanted}
        codes = np.fromiter(map(_CODES.__getitem__, statuses), np.uint8, count)
        with self._lock:
            residual, iterations, device, doubts = self._native.differentiate(
                place.site(count),
                "primal" in given,
                place.lend(data),
                place.lend(sources),
                place.lend(results),
                codes,
                solved_on == "cuda",
                make_monitor(self._options | {"verbose": False}),
            )
        return BatchDerivatives(
            **{name: place.finished(table) for name, table in results.items()},
            residual=residual,
            iterations=iterations.astype(np.int64),
            device=device,
            warnings=doubts,
        )

    def _take(self, place: Place, given: Mapping[str, Array]) -> dict[str, Array]:
        arrays = {name: place.take(name, value) for name, value in given.items() if value is not None}
        for name, array in arrays.items():
            check_shape(name, tuple(array.shape), self._problem)
        return arrays


def _rebuilt(problem: Problem, options: Options) -> BatchSolver:
    return BatchSolver(problem, **options)


def distinct_warnings(doubts: Mapping[int, tuple[str, ...]], said: Iterable[str] = ()) -> list[str]:
    """They name no scenario, so Python shows each once in a loop of batches."""
    texts = dict.fromkeys(text for own in doubts.values() for text in own)
    return [f"in one or more scenarios, {text}" for text in texts if text not in said]
