import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Self

import numpy as np
import scipy.sparse as sp
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arguments import (
    Matrix,
    MatrixLike,
    Vector,
    as_array,
    as_choice,
    as_integer,
    as_matrix,
    as_number,
    as_vector,
    flattened,
    read_only,
)
from ._errors import InvalidInput
from ._patterns import Pattern, as_patterns, load_pattern, native_pattern

_INFINITE_FROM = 1e20

ConeKind = Literal[
    "second_order",
    "rotated_second_order",
    "exponential",
    "dual_exponential",
    "power",
    "dual_power",
    "semidefinite",
    "sparse_semidefinite",
]


class Cone(NamedTuple):
    """A cone over `size` consecutive rows or variables, from `start`.

    A power cone or its dual has `weights`, whose shares of their sum are its exponents.
    """

    kind: ConeKind
    start: int
    size: int
    weights: Sequence[float] = ()


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Problem:
    """Minimise or maximise ½ xᵀQx + cᵀx + c₀, with bounds and cones on Ax and on x.

    `objective` is c, `constraints` is A, and `quadratic` is Q, with both triangles. Outside a cone an entry v
    of Ax or x has lower ≤ v ≤ upper; by default it is free. A cone K asks that v − lower ∈ K on its entries,
    where lower is 0 by default and upper must be infinite. A single number bounds every entry outside the cones.
    A bound of magnitude 1e20 or more is infinite. Each sparse semidefinite cone, from the first to the last, has
    one of `row_patterns` or `variable_patterns`.

    A problem keeps read-only copies of its arguments. `dataclasses.replace` makes a changed one.
    """

    objective: Vector
    constraints: Matrix
    row_lower: Vector
    row_upper: Vector
    row_cones: tuple[Cone, ...]
    variable_lower: Vector
    variable_upper: Vector
    variable_cones: tuple[Cone, ...]
    quadratic: "Matrix | None"
    objective_constant: float
    sense: Literal["minimize", "maximize"]
    name: str
    row_names: tuple[str, ...]
    column_names: tuple[str, ...]
    relaxed_integers: tuple[int, ...]
    row_patterns: tuple[Pattern, ...] = ()
    variable_patterns: tuple[Pattern, ...] = ()

    def __init__(
        self,
        objective: ArrayLike,
        constraints: "MatrixLike | None" = None,
        *,
        row_lower: ArrayLike = -np.inf,
        row_upper: ArrayLike = np.inf,
        row_cones: Iterable[Cone] = (),
        variable_lower: ArrayLike = -np.inf,
        variable_upper: ArrayLike = np.inf,
        variable_cones: Iterable[Cone] = (),
        quadratic: "MatrixLike | None" = None,
        objective_constant: float = 0.0,
        sense: Literal["minimize", "maximize"] = "minimize",
        name: str = "",
        row_names: Iterable[str] = (),
        column_names: Iterable[str] = (),
        relaxed_integers: Iterable[int] = (),
        row_patterns: Iterable[ArrayLike] = (),
        variable_patterns: Iterable[ArrayLike] = (),
    ) -> None:
        costs = as_vector("objective", objective)
        columns = costs.size
        matrix = as_matrix(
            "constraints", np.empty((0, columns)) if constraints is None else constraints, columns
        )
        rows = matrix.shape[0]
        if quadratic is not None:
            quadratic = as_matrix("quadratic", quadratic, columns)
            if quadratic.shape != (columns, columns):
                raise InvalidInput(f"quadratic must be square, but has shape {quadratic.shape}")
        if not isinstance(name, str):
            raise InvalidInput(f"name must be a string, not {name!r}")
        integers = {as_integer("each of relaxed_integers", j, most=columns - 1) for j in relaxed_integers}
        self._assign(
            objective=costs,
            constraints=matrix,
            **_as_domain("row", rows, row_lower, row_upper, row_cones, row_patterns),
            **_as_domain("variable", columns, variable_lower, variable_upper, variable_cones, variable_patterns),
            quadratic=quadratic,
            objective_constant=as_number("objective_constant", objective_constant),
            sense=as_choice("sense", sense, _native.Sense).name,
            name=name,
            row_names=_as_names("row_names", row_names, rows),
            column_names=_as_names("column_names", column_names, columns),
            relaxed_integers=tuple(sorted(integers)),
        )
        self._to_native().validate_structure()

    def __repr__(self) -> str:
        rows, columns = self.constraints.shape
        cones = len(self.row_cones) + len(self.variable_cones)
        title = f" {self.name!r}" if self.name else ""
        return f"<Problem{title}: {rows} rows, {columns} columns, {self.constraints.nnz} nonzeros, {cones} cones>"

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._assign(**state)

    def _assign(self, **fields: Any) -> Self:
        for value in fields.values():
            if isinstance(value, sp.csc_array):
                for array in (value.data, value.indices, value.indptr):
                    read_only(array)
            elif isinstance(value, np.ndarray):
                read_only(value)
        for pattern in (*fields.get("row_patterns", ()), *fields.get("variable_patterns", ())):
            read_only(pattern)
        self.__dict__.update(fields)
        return self

    def _with(self, **fields: Vector) -> "Problem":
        """Shares the other fields, and checks nothing."""
        changed = object.__new__(Problem)
        changed.__dict__.update(self.__dict__)
        return changed._assign(**fields)

    def _to_native(self) -> _native.Problem:
        native = _native.Problem()
        native.name = self.name
        native.sense = _native.Sense[self.sense]
        native.objective = self.objective
        native.objective_constant = self.objective_constant
        _store_matrix(native.constraints, self.constraints)
        if self.quadratic is not None:
            _store_matrix(native.quadratic, self.quadratic)
        _store_domain(native.rows, self.row_lower, self.row_upper, self.row_cones)
        _store_domain(native.variables, self.variable_lower, self.variable_upper, self.variable_cones)
        native.rows.patterns = [native_pattern(pattern) for pattern in self.row_patterns]
        native.variables.patterns = [native_pattern(pattern) for pattern in self.variable_patterns]
        native.row_names = self.row_names
        native.column_names = self.column_names
        native.integers = np.array(self.relaxed_integers, np.int32)
        return native

    @staticmethod
    def _from_native(native: _native.Problem) -> "Problem":
        return object.__new__(Problem)._assign(
            objective=native.objective,
            constraints=_load_matrix(native.constraints),
            **_load_domain("row", native.rows),
            **_load_domain("variable", native.variables),
            quadratic=_load_matrix(native.quadratic) if native.quadratic.columns else None,
            objective_constant=native.objective_constant,
            sense=native.sense.name,
            name=native.name,
            row_names=native.row_names,
            column_names=native.column_names,
            relaxed_integers=tuple(native.integers.tolist()),
        )


def native_problem(problem: Problem) -> _native.Problem:
    if not isinstance(problem, Problem):
        raise TypeError(f"problem must be a halcone.Problem, not {type(problem).__name__}")
    return problem._to_native()


def as_bounds(name: str, value: ArrayLike | None, current: Vector, cones: Sequence[Cone]) -> Vector:
    """None keeps the `current` bounds, and a single number replaces those outside the cones."""
    if value is None:
        return current
    array = as_array(name, value, infinite=True)
    if array.ndim > 0:
        return with_huge_as_infinite(name, flattened(name, array, current.size), cones)
    array = with_huge_as_infinite(name, array, ())
    inside = _in_cones(cones, current.size)
    if np.isfinite(array) and inside.all() and (current != array).any():
        raise InvalidInput(
            f"{name} is one number, which bounds only the entries outside the cones, and there are none"
        )
    return np.where(inside, current, array)


def with_huge_as_infinite(name: str, bounds: Vector, cones: Sequence[Cone]) -> Vector:
    """Files and other solvers write an infinite bound as a huge number. A cone's apex is no bound."""
    huge = np.abs(bounds) >= _INFINITE_FROM
    if cones and name.endswith("lower"):
        huge &= ~_in_cones(cones, bounds.shape[-1])
    return np.where(huge, np.copysign(np.inf, bounds), bounds)


def _in_cones(cones: Sequence[Cone], size: int) -> NDArray[np.bool_]:
    mask = np.zeros(size, bool)
    for cone in cones:
        mask[cone.start : cone.start + cone.size] = True
    return mask


def _as_domain(
    side: str, size: int, lower: ArrayLike, upper: ArrayLike, given: Iterable[Cone], patterns: Iterable[ArrayLike]
) -> dict[str, Any]:
    if isinstance(given, Cone) or not isinstance(given, Iterable):
        raise InvalidInput(f"{side}_cones must be a list of halcone.Cone, not {given!r}")
    cones = [_as_cone(f"{side}_cones[{i}]", cone, size) for i, cone in enumerate(given)]
    order = sorted(range(len(cones)), key=lambda i: cones[i].start)
    for i, j in itertools.pairwise(order):
        if cones[i].start + cones[i].size > cones[j].start:
            raise InvalidInput(f"{side}_cones[{i}] and {side}_cones[{j}] overlap")
    cones = [cones[i] for i in order]
    lowest = np.where(_in_cones(cones, size), 0.0, -np.inf)
    sparse_cones = sum(cone.kind == "sparse_semidefinite" for cone in cones)
    return {
        f"{side}_patterns": as_patterns(f"{side}_patterns", patterns, sparse_cones),
        f"{side}_lower": as_bounds(f"{side}_lower", lower, lowest, cones),
        f"{side}_upper": as_bounds(f"{side}_upper", upper, np.full(size, np.inf), cones),
        f"{side}_cones": tuple(cones),
    }


def _as_cone(name: str, cone: Cone, length: int) -> Cone:
    if not isinstance(cone, Cone):
        raise InvalidInput(f"{name} must be a halcone.Cone, not {cone!r}")
    as_choice(f"the kind of {name}", cone.kind, _native.ConeKind)
    start = as_integer(f"the start of {name}", cone.start)
    size = as_integer(f"the size of {name}", cone.size, least=1)
    if start + size > length:
        raise InvalidInput(f"{name} ends at {start + size}, but there are only {length} entries")
    if cone.kind not in ("power", "dual_power"):
        if cone.weights is not None and (not isinstance(cone.weights, (tuple, list)) or cone.weights):
            raise InvalidInput(f"{name} has weights, which only a power cone or its dual takes")
        return Cone(cone.kind, start, size)
    weights = tuple(as_vector(f"{name}.weights", cone.weights).tolist())
    if not weights or min(weights) <= 0:
        raise InvalidInput(f"{name} needs positive weights, not {weights}")
    return Cone(cone.kind, start, size, weights)


def _as_names(name: str, given: Iterable[str], size: int) -> tuple[str, ...]:
    in_order = isinstance(given, Iterable) and not isinstance(given, (str, set, frozenset))
    names = tuple(given) if in_order else None
    if names is None or len(names) not in (0, size) or not all(isinstance(text, str) for text in names):
        raise InvalidInput(f"{name} must be a list of {size} strings")
    return names


def _store_matrix(native: _native.SparseMatrix, matrix: Matrix) -> None:
    native.rows, native.columns = matrix.shape
    native.column_starts = matrix.indptr.astype(np.int64, copy=False)
    native.row_indices = matrix.indices.astype(np.int32, copy=False)
    native.values = matrix.data


def _load_matrix(native: _native.SparseMatrix) -> Matrix:
    values, starts = native.values, native.column_starts
    # SciPy would widen the row indices to match 64-bit starts.
    narrowed = starts.astype(np.int32) if values.size <= np.iinfo(np.int32).max else starts
    return sp.csc_array((values, native.row_indices, narrowed), shape=(native.rows, native.columns))


def _store_domain(native: _native.Domain, lower: Vector, upper: Vector, cones: Sequence[Cone]) -> None:
    kinds = dict(_native.ConeKind.__members__)
    lists: dict[Sequence[float], int] = {}
    native.lower = lower
    native.upper = upper
    patterns = itertools.count()

    def index_of(cone: Cone) -> int:
        if cone.kind == "sparse_semidefinite":
            return next(patterns)
        return lists.setdefault(cone.weights, len(lists)) if cone.weights else -1

    native.cones = [_native.Cone(kinds[cone.kind], cone.start, cone.size, index_of(cone)) for cone in cones]
    native.power_weights = list(lists)


def _load_domain(side: str, native: _native.Domain) -> dict[str, Any]:
    kinds: dict[_native.ConeKind, Any] = {kind: kind.name for kind in _native.ConeKind}
    lists = [tuple(weights) for weights in native.power_weights]
    stored = native.patterns
    cones, patterns = [], []
    for cone in native.cones:
        kind = kinds[cone.kind]
        if kind == "sparse_semidefinite":
            patterns.append(load_pattern(stored[cone.weights]))
        cones.append(Cone(kind, cone.start, cone.size, lists[cone.weights] if kind.endswith("power") else ()))
    return {
        f"{side}_lower": native.lower,
        f"{side}_upper": native.upper,
        f"{side}_cones": tuple(cones),
        f"{side}_patterns": tuple(patterns),
    }
