from dataclasses import dataclass, field
from enum import StrEnum, auto
from math import nan
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arguments import Vector, as_choice, as_doubles, as_integer, flattened
from ._errors import Error, InvalidInput

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Status(StrEnum):
    """How a solve ended. Each member equals its name in lower case, such as "optimal"."""

    OPTIMAL = auto()
    PRIMAL_INFEASIBLE = auto()
    DUAL_INFEASIBLE = auto()
    TIME_LIMIT = auto()
    ITERATION_LIMIT = auto()
    INTERRUPTED = auto()
    NUMERICAL_ERROR = auto()
    STALLED = auto()


@dataclass(frozen=True)
class Progress:
    """A solve at one of its checks. The last five are NaN in a batch, and during set-up and polishing."""

    iterations: int
    seconds: float
    primal_objective: float
    dual_objective: float
    primal_residual: float
    dual_residual: float
    gap: float


@dataclass(frozen=True)
class Seconds:
    """Wall-clock time by phase."""

    presolve: float = 0.0
    setup: float = 0.0
    iterate: float = 0.0
    total: float = 0.0
    validate: float = 0.0
    """Checking a new problem's data, which its first solve reports."""
    verify: float = 0.0
    """Postsolving and testing points and rays, whether or not they pass."""


@dataclass(frozen=True, eq=False)
class Basis:
    """Each entry is "basic", or "lower" or "upper" for the bound that it is at, or "zero" if it is free."""

    variables: NDArray[np.str_]
    rows: NDArray[np.str_]


BASIS_STATUSES = np.array(["lower", "basic", "upper", "zero"])
_FIGURES = ("primal_objective", "dual_objective", "primal_residual", "dual_residual", "gap")
_COMPONENTWISE = {
    "componentwise_primal_residual": "primal_residual",
    "componentwise_dual_residual": "dual_residual",
    "componentwise_gap": "gap",
    "objective_error": "objective_error",
}
_FIELDS = ("iterations", "seconds", *_FIGURES)
_RECORD = np.dtype([(name, np.int64 if name == "iterations" else np.float64) for name in _FIELDS])


@dataclass(frozen=True, kw_only=True, eq=False)
class Solution:
    """The result of a solve, in the problem's own sense: reduced_costs = Qx + c − Aᵀ·dual.

    Under PRIMAL_INFEASIBLE `dual` is a ray that proves it, and `primal` is empty. Under DUAL_INFEASIBLE `primal`
    is an improving ray, and `dual` is empty. Under a limit the vectors are the best iterate. A figure that does
    not exist is NaN. `history` has a record, with the fields of Progress, for up to 1,024 evenly spaced checks.
    `objective_error` estimates the primal objective's distance from the optimum, and `warnings` holds any
    reasons to doubt the answer. `method` is the one that gave it, or "auto" if it was read from a file.
    `violated_row` is the index of the row with the `largest_violation`. `basis` is that of a vertex from crossover.
    `factors` has a matrix R for each sparse semidefinite cone, whose whole matrix is R @ R.T.
    """

    status: Status
    primal_objective: float = nan
    dual_objective: float = nan
    primal_residual: float = nan
    dual_residual: float = nan
    gap: float = nan
    iterations: int = 0
    device: str = ""
    seconds: Seconds = field(default=Seconds(), repr=False)
    primal: Vector
    dual: Vector = field(repr=False)
    reduced_costs: Vector = field(default_factory=lambda: np.empty(0), repr=False)
    history: NDArray[np.void] = field(default_factory=lambda: np.empty(0, _RECORD), repr=False)
    criterion: str = field(default="componentwise", repr=False)
    componentwise_primal_residual: float = field(default=nan, repr=False)
    componentwise_dual_residual: float = field(default=nan, repr=False)
    componentwise_gap: float = field(default=nan, repr=False)
    objective_error: float = nan
    warnings: tuple[str, ...] = ()
    method: str = field(default="auto", repr=False)
    largest_violation: float = field(default=nan, repr=False)
    violated_row: int | None = field(default=None, repr=False)
    basis: Basis | None = field(default=None, repr=False)
    factors: tuple[Vector, ...] = field(default=(), repr=False)

    def plot(self, axes: "Axes | None" = None) -> "Axes":
        """Draws the residuals and the gap against iterations, on a new figure unless given `axes`."""
        if self.history.size == 0 and np.isnan(self.gap):
            raise Error("this solution has neither a history nor residuals to plot")
        if axes is None:
            try:
                from matplotlib import pyplot
            except ImportError as error:
                raise ImportError(
                    "a plot needs Matplotlib: pip install matplotlib", name="matplotlib"
                ) from error
            axes = pyplot.subplots()[1]
        for name in ("primal_residual", "dual_residual", "gap"):
            # An exact zero has no place on a logarithmic scale.
            figures = np.maximum(np.append(self.history[name], getattr(self, name)), 1e-17)
            iterations = np.append(self.history["iterations"], self.iterations)
            axes.semilogy(iterations, figures, label=name.replace("_", " "), marker="o", markevery=[-1])
        axes.set(xlabel="iterations", ylabel="relative error", title=str(self.status).replace("_", " "))
        axes.legend()
        return axes


@dataclass(frozen=True, kw_only=True)
class Verdict:
    """What `verify` found, with recomputed figures. It is true if the solution is accepted."""

    accepted: bool
    reason: str
    primal_objective: float
    dual_objective: float
    primal_residual: float
    dual_residual: float
    gap: float
    largest_violation: float
    violated_row: int | None
    warning: str
    componentwise_primal_residual: float = nan
    componentwise_dual_residual: float = nan
    componentwise_gap: float = nan
    objective_error: float = nan

    def __bool__(self) -> bool:
        return self.accepted


def native_solution(solution: Solution) -> _native.Solution:
    if not isinstance(solution, Solution):
        raise TypeError(f"solution must be a halcone.Solution, not {type(solution).__name__}")
    native = _native.Solution()
    native.status = as_choice("solution.status", solution.status, _native.Status)
    native.iterations = as_integer("solution.iterations", solution.iterations, most=2**63 - 1)
    native.device = solution.device
    native.criterion = as_choice("solution.criterion", solution.criterion, _native.Criterion)
    native.warnings = solution.warnings
    for name, native_name in _COMPONENTWISE.items():
        setattr(native.componentwise, native_name, getattr(solution, name))
    for name in _FIGURES:
        setattr(native, name, getattr(solution, name))
    for name in ("primal", "dual", "reduced_costs"):
        # A NaN is for `verify` to reject, and a file to record.
        setattr(native, name, flattened(name, as_doubles(f"solution.{name}", getattr(solution, name)), None))
    native.factors = [_native_factor(as_doubles("solution.factors", factor)) for factor in solution.factors]
    return native


def _native_factor(factor: Vector) -> _native.MatrixFactor:
    if factor.ndim != 2:
        raise InvalidInput("each of solution.factors must be a matrix")
    native = _native.MatrixFactor()
    native.order, native.rank = factor.shape
    native.entries = factor.ravel()
    return native


def native_basis(basis: Basis) -> _native.Basis:
    if not isinstance(basis, Basis):
        raise TypeError(f"basis must be a halcone.Basis, not {type(basis).__name__}")
    native = _native.Basis()
    for side in ("variables", "rows"):
        matches = np.asarray(getattr(basis, side), np.str_).reshape(-1, 1) == BASIS_STATUSES
        if not matches.any(axis=1).all():
            raise InvalidInput(f"each of basis.{side} must be one of {', '.join(BASIS_STATUSES)}")
        setattr(native, side, matches.argmax(axis=1).astype(np.uint8))
    return native


def _figures_of(native: _native.Solution | _native.Verdict) -> dict[str, Any]:
    componentwise = {name: getattr(native.componentwise, own) for name, own in _COMPONENTWISE.items()}
    return {name: getattr(native, name) for name in _FIGURES} | componentwise


def load_solution(
    native: _native.Solution, history: Vector | None = None, basis: _native.Basis | None = None
) -> Solution:
    records = np.empty(0, _RECORD)
    if history is not None:
        records = history.view([(name, np.float64) for name in _FIELDS]).astype(_RECORD)
    return Solution(
        status=Status(native.status.name),
        **_figures_of(native),
        iterations=native.iterations,
        device=native.device,
        seconds=Seconds(*native.seconds),
        primal=native.primal,
        dual=native.dual,
        reduced_costs=native.reduced_costs,
        history=records,
        criterion=native.criterion.name,
        method=native.method.name,
        warnings=tuple(native.warnings),
        largest_violation=native.largest_violation,
        violated_row=native.violated_row if native.violated_row >= 0 else None,
        basis=Basis(BASIS_STATUSES[basis.variables], BASIS_STATUSES[basis.rows]) if basis else None,
        factors=tuple(factor.entries.reshape(factor.order, factor.rank) for factor in native.factors),
    )


def load_verdict(native: _native.Verdict) -> Verdict:
    return Verdict(
        accepted=native.accepted,
        reason=native.reason,
        **_figures_of(native),
        largest_violation=native.largest_violation,
        violated_row=native.violated_row if native.violated_row >= 0 else None,
        warning=native.warning,
    )
