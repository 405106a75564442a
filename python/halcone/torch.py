"""Solves as differentiable layers of a PyTorch model: `Layer` for a Problem, and `CvxpyLayer` for CVXPY's."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray

try:
    import torch  # type: ignore[import-not-found, unused-ignore]
except ModuleNotFoundError as error:
    raise ModuleNotFoundError("halcone.torch needs PyTorch: pip install torch", name=error.name) from error

from ._batch_solver import BatchSolution, BatchSolver
from ._errors import Error
from ._options import Options, warn
from ._problem import Problem
from ._solution import Status
from ._tables import DATA

__all__ = ["CvxpyLayer", "Layer"]

_DEFAULT_TOLERANCE = 1e-6
_NO_POINT = {Status.PRIMAL_INFEASIBLE, Status.DUAL_INFEASIBLE, Status.NUMERICAL_ERROR}


class Layer(torch.nn.Module):  # type: ignore[misc, unused-ignore]
    """Maps a problem's data to its solution, for one scenario or for a batch.

    With `warm_start`, each call starts from the last one's solutions if it has as many scenarios. The options are
    `halcone.Options`, with a tolerance of 1e-6 by default. `solution` is the last call's BatchSolution.
    """

    def __init__(self, problem: Problem, *, warm_start: bool = True, **options: Unpack[Options]) -> None:
        super().__init__()
        if options.get("tolerance") is None:
            options["tolerance"] = _DEFAULT_TOLERANCE
        if type(problem).__module__.startswith("cvxpy"):
            raise TypeError("Layer takes a halcone.Problem; halcone.torch.CvxpyLayer takes one of CVXPY's")
        self._solver = BatchSolver(problem, **options)
        self._mirrors = torch.from_numpy(_find_mirrors(problem))
        self.warm_start = warm_start
        self.solution: BatchSolution | None = None

    def forward(
        self,
        objective: "torch.Tensor | None" = None,
        *,
        variable_lower: "torch.Tensor | None" = None,
        variable_upper: "torch.Tensor | None" = None,
        row_lower: "torch.Tensor | None" = None,
        row_upper: "torch.Tensor | None" = None,
        constraints: "torch.Tensor | None" = None,
        quadratic: "torch.Tensor | None" = None,
    ) -> "tuple[torch.Tensor, torch.Tensor]":
        """Returns the primal and the dual solution, of the tensors' type and on their device.

        The tensors are as for `BatchSolver.solve`, and what is not given is the problem's. Only the symmetric
        part of `quadratic` counts. The results have a row for each scenario if any tensor has. It raises Error if a
        scenario has no solution, and warns if one stops short.
        """
        values = (objective, variable_lower, variable_upper, row_lower, row_upper, constraints, quadratic)
        given = {name: value for name, value in zip(DATA, values, strict=True) if value is not None}
        for name, value in given.items():
            if not isinstance(value, torch.Tensor):
                raise TypeError(f"{name} must be a torch.Tensor, not {type(value).__name__}")
        if not given:
            raise TypeError(
                "a layer needs a tensor for at least one of the problem's data, such as objective"
            )
        if quadratic is not None and quadratic.shape[-1:] == self._mirrors.shape:
            # A product such as L·Lᵀ in single precision is not symmetric enough for the solver.
            self._mirrors = self._mirrors.to(quadratic.device)
            given["quadratic"] = (quadratic + quadratic.index_select(-1, self._mirrors)) / 2
        point = _Solve.apply(self, tuple(given), *given.values())
        dtype = reduce(torch.promote_types, (value.dtype for value in given.values()))
        batched = any(value.ndim == 2 for value in given.values())
        primal, dual = (
            (side if batched else side[0]).to(dtype if dtype.is_floating_point else side.dtype)
            for side in point
        )
        return primal, dual

    def _solve(self, data: "dict[str, torch.Tensor]") -> BatchSolution:
        count = next((len(value) for value in data.values() if value.ndim == 2), 1)
        device = next((value.device for value in data.values() if value.is_cuda), torch.device("cpu"))
        last, self.solution = self.solution, None
        starts = {}
        if (
            self.warm_start
            and last
            and len(last.status) == count
            and last.primal.device == device
            and not _NO_POINT & set(last.status)
        ):
            starts = {"primal_start": last.primal, "dual_start": last.dual}
        solution = self._solver.solve(**data, **starts)
        self.solution = solution
        tally = Counter(solution.status)
        for status in sorted(tally.keys() & _NO_POINT):
            raise Error(
                f"{tally[status]} of {count} scenarios ended as {status}; the first is {solution.status.index(status)}"
            )
        warn(
            [
                f"one or more scenarios ended as {status}, and not as optimal"
                for status in tally
                if status != Status.OPTIMAL
            ]
        )
        return solution


def _find_mirrors(problem: Problem) -> NDArray[np.int64]:
    """For each stored entry of Q, the place of its transpose, or its own if that is not stored."""
    if problem.quadratic is None or problem.quadratic.nnz == 0:
        return np.empty(0, np.int64)
    places: Any = problem.quadratic.copy()
    places.data = np.arange(1, places.nnz + 1)
    rows, columns = places.tocoo().coords
    mirrors = places[columns, rows]
    found: NDArray[np.int64] = np.asarray(np.where(mirrors > 0, mirrors, places.data) - 1, np.int64)
    return found


class _Solve(torch.autograd.Function):  # type: ignore[misc, unused-ignore]
    @staticmethod
    def forward(
        ctx: Any, layer: Layer, names: tuple[str, ...], *tensors: "torch.Tensor"
    ) -> "tuple[torch.Tensor, torch.Tensor]":
        solution = layer._solve(dict(zip(names, tensors, strict=True)))
        ctx.solver, ctx.names = layer._solver, names
        # The data are kept by autograd, which frees them after the backward pass and sees changes in place.
        ctx.solution = replace(solution, _data={})
        ctx.save_for_backward(*tensors)
        ctx.save_for_forward(*tensors)
        ctx.set_materialize_grads(False)
        return solution.primal.clone(), solution.dual.clone()

    @staticmethod
    @torch.autograd.function.once_differentiable  # type: ignore[untyped-decorator, unused-ignore]
    def backward(ctx: Any, primal: "torch.Tensor | None", dual: "torch.Tensor | None") -> tuple[Any, ...]:
        data = dict(zip(ctx.names, ctx.saved_tensors, strict=True))
        wanted = [name for name, needed in zip(data, ctx.needs_input_grad[2:], strict=True) if needed]
        found = ctx.solver.gradient(
            replace(ctx.solution, _data=data), primal=primal, dual=dual, fields=wanted
        )

        def of(name: str) -> "torch.Tensor":
            rows = getattr(found, name)
            return (rows if data[name].ndim == 2 else rows.sum(0)).to(data[name])  # type: ignore[no-any-return, unused-ignore]

        return None, None, *(of(name) if name in wanted else None for name in data)

    @staticmethod
    def jvp(
        ctx: Any, _layer: None, _names: None, *changes: "torch.Tensor | None"
    ) -> "tuple[torch.Tensor, torch.Tensor]":
        solution = replace(ctx.solution, _data=dict(zip(ctx.names, ctx.saved_tensors, strict=True)))
        found = ctx.solver.derivative(solution, **dict(zip(ctx.names, changes, strict=True)))
        return found.primal, found.dual


def CvxpyLayer(
    problem: Any,
    parameters: Sequence[Any],
    variables: Sequence[Any],
    *,
    gp: bool = False,
    warm_start: bool = True,
    **options: Unpack[Options],
) -> "torch.nn.Module":
    """cvxpylayers' layer of that name with Halcone as its solver, which leaves the parameters on their device.

    It maps a tensor for each of the CVXPY problem's `parameters` to the values of its `variables`.
    """
    from .cvxpylayers import make_layer

    return make_layer(problem, parameters, variables, gp, warm_start, options)  # type: ignore[no-any-return, unused-ignore]
