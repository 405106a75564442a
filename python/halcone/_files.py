import os
from typing import Literal, TypeAlias

from . import _native
from ._arguments import as_choice, as_integer
from ._errors import InvalidInput
from ._options import make_monitor, warn
from ._problem import Problem, native_problem
from ._solution import Basis, Solution, load_solution, native_basis, native_solution

Path: TypeAlias = str | bytes | os.PathLike[str] | os.PathLike[bytes]
Format: TypeAlias = Literal["auto", "mps", "lp", "cbf", "sdpa"]


def read_problem(path: Path, *, format: Format = "auto", sparse_order: int = 20_000) -> Problem:
    """Reads a plain, gzip, bzip2, xz or zstd file, whose format by default follows from its extension.

    Semidefinite blocks of at least `sparse_order` become sparse cones.
    """
    monitor = make_monitor({})
    kind = as_choice("format", format, _native.FileFormat)
    native = _native.read_problem(_as_path(path), kind, as_integer("sparse_order", sparse_order), monitor)
    warn(monitor.warnings)
    return Problem._from_native(native)


def write_problem(problem: Problem, path: Path, *, format: Format = "auto") -> None:
    """Writes every value exactly, compressed if the path ends in .gz, .bz2, .xz or .zst."""
    _native.write_problem(
        native_problem(problem), _as_path(path), as_choice("format", format, _native.FileFormat)
    )


def read_solution(problem: Problem, path: Path) -> Solution:
    """Reads what `write_solution` or the `halcone` command wrote for this problem."""
    return load_solution(_native.read_solution(native_problem(problem), _as_path(path)))


def write_solution(problem: Problem, solution: Solution, path: Path) -> None:
    """Writes a file that `halcone check` and `halcone solve --warm-start` also take."""
    _native.write_solution(native_problem(problem), native_solution(solution), _as_path(path))


def write_basis(problem: Problem, basis: Basis, path: Path) -> None:
    """Writes the `basis` of a solve with `crossover=True` in the MPS basis format."""
    _native.write_basis(native_problem(problem), native_basis(basis), _as_path(path))


def _as_path(path: Path) -> bytes:
    encoded = os.fsencode(path)
    if b"\0" in encoded:
        raise InvalidInput(f"path {path!r} has a null character")
    return encoded
