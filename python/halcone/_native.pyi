from collections.abc import Callable, Sequence
from enum import Enum
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

_Vector: TypeAlias = NDArray[np.float64]
_Indices: TypeAlias = NDArray[np.int32]
Member: TypeAlias = tuple[int, Literal["lower", "upper", "cone"]]

# The package finds these members by name.
class ConeKind(Enum): ...  # type: ignore[misc]
class Sense(Enum): ...  # type: ignore[misc]
class Norm(Enum): ...  # type: ignore[misc]
class Criterion(Enum): ...  # type: ignore[misc]
class Method(Enum): ...  # type: ignore[misc]
class Device(Enum): ...  # type: ignore[misc]
class Products(Enum): ...  # type: ignore[misc]
class FileFormat(Enum): ...  # type: ignore[misc]
class Status(Enum): ...  # type: ignore[misc]

class SparseMatrix:
    rows: int
    columns: int
    column_starts: NDArray[np.int64]
    row_indices: NDArray[np.int32]
    values: _Vector

class Cone:
    kind: ConeKind
    start: int
    size: int
    weights: int
    def __init__(self, kind: ConeKind, start: int, size: int, weights: int, /) -> None: ...

class MatrixPattern:
    order: int
    rows: NDArray[np.int32]
    columns: NDArray[np.int32]

class MatrixFactor:
    order: int
    rank: int
    entries: _Vector

class Domain:
    patterns: Sequence[MatrixPattern]
    lower: _Vector
    upper: _Vector
    cones: Sequence[Cone]
    power_weights: Sequence[Sequence[float]]

class Problem:
    name: str
    sense: Sense
    objective: _Vector
    objective_constant: float
    quadratic: SparseMatrix
    constraints: SparseMatrix
    rows: Domain
    variables: Domain
    row_names: tuple[str, ...]
    column_names: tuple[str, ...]
    integers: NDArray[np.int32]
    def validate_structure(self) -> None: ...

class Figures:
    primal_objective: float
    dual_objective: float
    primal_residual: float
    dual_residual: float
    gap: float

class ComponentwiseFigures:
    primal_residual: float
    dual_residual: float
    gap: float
    objective_error: float

class Solution(Figures):
    criterion: Criterion
    method: Method
    factors: Sequence[MatrixFactor]
    componentwise: ComponentwiseFigures
    warnings: Sequence[str]
    status: Status
    primal: _Vector
    dual: _Vector
    reduced_costs: _Vector
    iterations: int
    device: str
    seconds: tuple[float, ...]
    largest_violation: float
    violated_row: int

class Basis:
    variables: NDArray[np.uint8]
    rows: NDArray[np.uint8]

class Verdict(Figures):
    accepted: bool
    componentwise: ComponentwiseFigures
    reason: str
    largest_violation: float
    violated_row: int
    warning: str

class Options: ...

class Monitor:
    history: _Vector
    warnings: list[str]
    def __init__(
        self, on_progress: Callable[..., bool] | None, log: Callable[[str], None] | None, main_thread: bool
    ) -> None: ...

class Solver:
    def __init__(self, taken: Problem, options: Options, /) -> None: ...
    problem: Problem
    def solve(self, monitor: Monitor, to_vertex: bool, /) -> tuple[Solution, Basis | None]: ...
    def add_rows(self, part: Problem, /) -> None: ...
    def add_columns(self, part: Problem, /) -> None: ...
    def remove_rows(self, rows: _Indices, /) -> None: ...
    def remove_columns(self, columns: _Indices, /) -> None: ...
    def update_coefficients(self, rows: _Indices, columns: _Indices, values: _Vector, /) -> None: ...
    def set_options(self, options: Options, /) -> None: ...
    def warm_start(self, primal: _Vector, dual: _Vector, /) -> None: ...
    def update_objective(self, objective: _Vector, /) -> None: ...
    def update_variable_bounds(self, lower: _Vector, upper: _Vector, /) -> None: ...
    def update_row_bounds(self, lower: _Vector, upper: _Vector, /) -> None: ...

class Site:
    def __init__(self, count: int, gpu: int, stream: int, /) -> None: ...

_Tables: TypeAlias = dict[str, object]
_Warnings: TypeAlias = dict[int, tuple[str, ...]]

class TableSolver:
    def __init__(self, taken: Problem, options: Options, /) -> None: ...
    def solve(
        self, site: Site, data: _Tables, answers: _Tables, monitor: Monitor, /
    ) -> tuple[_Vector, _Vector, dict[str, _Vector], str, _Warnings]: ...
    def differentiate(
        self,
        site: Site,
        reverse: bool,
        data: _Tables,
        given: _Tables,
        results: _Tables,
        statuses: NDArray[np.uint8],
        solved_on_gpu: bool,
        monitor: Monitor,
        /,
    ) -> tuple[_Vector, _Vector, str, _Warnings]: ...

def zeros_on_gpu(site: Site, length: int, /) -> object: ...
def solve_batch(
    problem: Problem, count: int, tables: dict[str, _Vector], options: Options, monitor: Monitor, /
) -> list[Solution]: ...
def verify(problem: Problem, solution: Solution, options: Options, /) -> Verdict: ...
def read_problem(path: bytes, format: FileFormat, sparse_order: int, monitor: Monitor, /) -> Problem: ...
def write_problem(problem: Problem, path: bytes, format: FileFormat, /) -> None: ...
def read_solution(problem: Problem, path: bytes, /) -> Solution: ...
def write_solution(problem: Problem, solution: Solution, path: bytes, /) -> None: ...
def write_basis(problem: Problem, basis: Basis, path: bytes, /) -> None: ...
def find_conflict(
    problem: Problem, solution: Solution, options: Options, irreducible: bool, monitor: Monitor, /
) -> tuple[list[Member], list[Member], bool, str]: ...
def survey_gpus() -> tuple[list[tuple[int, str, int, int, str]], str, list[str], str]: ...
def version() -> str: ...
