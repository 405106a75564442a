"""Halcone as a solver for cvxpylayers under PyTorch: `CvxpyLayer(problem, parameters, variables, solver=Halcone())`."""

from collections.abc import Mapping, Sequence
from typing import Any, Unpack

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

try:
    import torch  # type: ignore[import-not-found, unused-ignore]
    from cvxpylayers.interfaces import SolverInterface  # type: ignore[import-not-found, unused-ignore]
    from cvxpylayers.torch import CvxpyLayer  # type: ignore[import-not-found, unused-ignore]
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "halcone.cvxpylayers needs cvxpylayers and PyTorch: pip install cvxpylayers torch", name=error.name
    ) from error

from ._errors import Error
from ._options import Options, native_options
from ._problem import Problem
from .cvxpy import _cones
from .torch import Layer

__all__ = ["Halcone"]


class Halcone(SolverInterface):  # type: ignore[misc]
    """The solver of one layer. Its keywords are those of `halcone.torch.Layer`, and a call's `solver_args` add to them."""

    canon_solver = "SCS"
    supports_quad_obj = True

    def __init__(self, *, warm_start: bool = True, **options: Unpack[Options]) -> None:
        native_options(options)
        self._warm_start = warm_start
        self._options: dict[str, Any] = dict(options)
        self._form: _ConicForm | None = None
        self._layer: Layer | None = None
        self._layer_options: dict[str, Any] = {}

    def setup(self, ctx: Any) -> None:
        if self._form is not None:
            raise Error("this solver already belongs to a layer; make a new Halcone() for each")
        self._form = _ConicForm(ctx)

    def solve_torch_batch(
        self, P: Any, q: Any, A: Any, dims: Any, solver_args: Mapping[str, Any], needs_grad: bool
    ) -> tuple[Any, Any, Any]:
        """The state is a graph of its own, from CVXPY's arrays to the solution."""
        if self._form is None:
            raise Error("this solver has not been given to a layer")
        options = self._options | dict(solver_args)
        with torch.set_grad_enabled(needs_grad):
            leaves = [
                None if values is None else values.detach().requires_grad_(needs_grad) for values in (P, q, A)
            ]
            data = self._form.data(*leaves)
            if self._layer is None or options != self._layer_options:
                self._layer = Layer(self._form.problem(data), warm_start=self._warm_start, **options)
                self._layer_options = options
            primal, dual = self._layer(**data)
            dual = self._form.in_other_order(dual)
        return primal.detach(), dual.detach(), (leaves, primal, dual)

    def derivative_torch_batch(self, dprimal: Any, ddual: Any, saved_state: Any) -> tuple[Any, ...]:
        leaves, primal, dual = saved_state
        used = [leaf for leaf in leaves if leaf is not None]
        found = torch.autograd.grad(
            (primal, dual), used, (dprimal, ddual), retain_graph=True, materialize_grads=True
        )
        return (None,) * (len(leaves) - len(used)) + tuple(found)


class _ConicForm:
    """Where Halcone's data are among CVXPY's, for ½xᵀPx + qᵀx subject to Ax + b ∈ K.

    A matrix that no parameter touches is the problem's own, so that the scenarios share it.
    """

    def __init__(self, ctx: Any) -> None:
        dims = ctx.cone_dims
        self._cones = _cones(dims)
        self._equalities = dims.zero
        self._variables = ctx.q.shape[0] - 1

        # CVXPY's pattern has b as its last column. An exponential cone's entries come in the opposite order to ours.
        indices, starts, (height, _) = ctx.reduced_A.problem_data_index or (
            [],
            [0] * (self._variables + 2),
            (0, 0),
        )
        order = np.arange(height)
        for cone in self._cones:
            if cone.kind == "exponential":
                order[[cone.start, cone.start + 2]] = cone.start + 2, cone.start
        places = _numbered(order[indices], starts, (height, self._variables + 1))
        self._constraints = places[:, : self._variables]
        sources = self._constraints.data - 1
        self._constraints.data, self._constraints_vary = _constant_part(ctx.reduced_A.reduced_mat, sources)
        self._indices = {"order": order, "constraints": sources, "offsets": places[:, [-1]].toarray().ravel()}

        self._quadratic = None
        self._quadratic_varies = False
        if ctx.reduced_P.problem_data_index is not None:
            places = _numbered(*ctx.reduced_P.problem_data_index)
            self._quadratic = sp.csc_array(places + places.T)
            self._quadratic.sort_indices()
            rows, columns = self._quadratic.tocoo().coords
            self._indices |= {"quadratic": places[rows, columns], "mirrors": places[columns, rows]}
            constants, self._quadratic_varies = _constant_part(
                ctx.reduced_P.reduced_mat, np.arange(places.nnz)
            )
            padded = np.append(0, constants)
            self._quadratic.data = (padded[self._indices["quadratic"]] + padded[self._indices["mirrors"]]) / 2
        self._placed: dict[Any, Any] = {}

    def data(self, P: Any, q: Any, A: Any) -> dict[str, Any]:
        lower = -self._gather(A, "offsets")
        data = {"objective": q[:, :-1], "row_lower": lower}
        if self._equalities:
            data["row_upper"] = torch.cat(
                (lower[:, : self._equalities], torch.full_like(lower[:, self._equalities :], np.inf)), 1
            )
        if self._constraints_vary:
            data["constraints"] = A.index_select(1, self._index("constraints", A.device))
        if self._quadratic_varies:
            data["quadratic"] = (self._gather(P, "quadratic") + self._gather(P, "mirrors")) / 2
        return data

    def problem(self, data: Mapping[str, Any]) -> Problem:
        """The first scenario, whose sizes tell the solver what to expect of the others."""
        first = {name: values[0].detach().double().cpu().numpy() for name, values in data.items()}
        for name, matrix in (("constraints", self._constraints), ("quadratic", self._quadratic)):
            if matrix is not None:
                first[name] = sp.csc_array(
                    (first.get(name, matrix.data), matrix.indices, matrix.indptr), matrix.shape
                )
        return Problem(**first, row_cones=self._cones)

    def in_other_order(self, dual: Any) -> Any:
        return dual.index_select(1, self._index("order", dual.device))

    def _gather(self, values: Any, name: str) -> Any:
        """These places count from 1, with 0 for an entry that CVXPY does not store."""
        return torch.nn.functional.pad(values, (1, 0)).index_select(1, self._index(name, values.device))

    def _index(self, name: str, device: Any) -> Any:
        if (name, device) not in self._placed:
            self._placed[name, device] = torch.as_tensor(self._indices[name], dtype=torch.long, device=device)
        return self._placed[name, device]


def _numbered(indices: Any, starts: Any, shape: tuple[int, int]) -> Any:
    """A pattern by columns, whose values are the entries' places, counted from 1."""
    places = sp.csc_array(
        (np.arange(1, len(indices) + 1), np.array(indices, np.int64), np.array(starts)), shape
    )
    places.sort_indices()
    return places


def _constant_part(of_parameters: Any, entries: NDArray[np.intp]) -> tuple[Any, bool]:
    """`of_parameters` maps the parameters, and then a 1, to the entries. Also says whether any parameter counts."""
    if entries.size == 0:
        return np.empty(0), False
    chosen: Any = sp.csr_array(of_parameters)[entries]
    return chosen[:, [-1]].toarray().ravel(), bool(chosen[:, :-1].count_nonzero())


class _WithoutCopies:
    """Stands in for a solver, because a layer copies its parameters to the host for every SolverInterface."""

    def __init__(self, solver: Halcone) -> None:
        self.solve_torch_batch = solver.solve_torch_batch
        self.derivative_torch_batch = solver.derivative_torch_batch


def make_layer(
    problem: Any,
    parameters: Sequence[Any],
    variables: Sequence[Any],
    gp: bool,
    warm_start: bool,
    options: Options,
) -> Any:
    """For `halcone.torch.CvxpyLayer`."""
    solver = Halcone(warm_start=warm_start, **options)
    layer = CvxpyLayer(problem, list(parameters), list(variables), solver=solver, gp=gp)
    layer.ctx.solver = _WithoutCopies(solver)
    return layer
