#!/usr/bin/env python3
"""Times a forward and a backward pass through Halcone, and through whichever of diffcp and Moreau are installed.

`batch` has many small second-order problems, whose tensors stay on the device. `single` has one generated problem.
"""

import argparse
import importlib
import statistics
import subprocess
import tempfile
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import scipy.sparse as sp

import halcone

Passes: TypeAlias = tuple[Callable[[], object], Callable[[], Any]]
"""A forward pass, and the backward pass after it, which gives the loss's gradient in the costs."""


@dataclass
class Portfolios:
    """Maximise returnsᵀx over x ≥ 0 with Σx = 1 and ‖(Fx, Dx)‖ ≤ a limit, for dense factors F and a diagonal D."""

    problem: halcone.Problem
    costs: Any
    values: Any
    """Each scenario's values of the matrix, or None if they share the problem's."""
    loss: Any

    @staticmethod
    def make(scenarios: int, assets: int, own_matrices: bool) -> "Portfolios":
        rng = np.random.default_rng(0)
        factors = assets // 10
        risks = np.vstack([rng.normal(size=(factors, assets)), np.diag(rng.uniform(1, 2, assets))])
        matrix = sp.csc_array(np.vstack([np.ones(assets), np.zeros(assets), risks]))
        problem = halcone.Problem(
            -rng.uniform(size=assets),
            matrix,
            row_lower=np.r_[1, -3 / np.sqrt(assets), np.zeros(len(risks))],
            row_upper=np.r_[1, np.full(1 + len(risks), np.inf)],
            row_cones=[halcone.Cone("second_order", 1, 1 + len(risks))],
            variable_lower=0,
        )
        values = matrix.data * rng.uniform(0.8, 1.2, (scenarios, matrix.nnz)) if own_matrices else None
        return Portfolios(
            problem, -rng.uniform(size=(scenarios, assets)), values, rng.normal(size=(scenarios, assets))
        )

    def standard_form(self) -> tuple[Any, Any, Any]:
        """A by rows, its values for each scenario, and b, for b − Ax in the zero, nonnegative and second-order cones."""
        given = self.problem.constraints
        assets = given.shape[1]
        places: Any = sp.csr_array(
            sp.csc_array((np.arange(1.0, given.nnz + 1), given.indices, given.indptr), given.shape)
        )
        pattern: Any = sp.csr_array(
            sp.vstack([places[:1], (given.nnz + 1) * sp.eye_array(assets), places[1:]])
        )
        values = np.atleast_2d(given.data if self.values is None else self.values)
        values = -np.pad(values, ((0, 0), (0, 1)), constant_values=1)[:, pattern.data.astype(int) - 1]
        return pattern, np.ascontiguousarray(values), -np.insert(self.problem.row_lower, 1, np.zeros(assets))


def halcone_passes(batch: Portfolios, tolerance: float, device: Any) -> Passes:
    torch = importlib.import_module("torch")
    layer = halcone.torch.Layer(batch.problem, warm_start=False, tolerance=tolerance, device=device)
    arrays = {"objective": batch.costs} | ({} if batch.values is None else {"constraints": batch.values})
    data = {name: torch.tensor(array, device=device, requires_grad=True) for name, array in arrays.items()}
    loss, solved = torch.tensor(batch.loss, device=device), []

    def forward() -> None:
        solved.append(layer(**data)[0])
        assert layer.solution is not None and set(layer.solution.status) == {"optimal"}

    return forward, lambda: torch.autograd.grad(solved.pop(), list(data.values()), loss)[0]


def diffcp_passes(batch: Portfolios, tolerance: float) -> Passes:
    diffcp = importlib.import_module("diffcp")
    pattern, values, b = batch.standard_form()
    count, assets = batch.costs.shape
    matrices = [
        sp.csr_matrix((values[k % len(values)], pattern.indices, pattern.indptr), pattern.shape).tocsc()
        for k in range(count)
    ]
    cones = [{"z": 1, "l": assets, "q": [b.size - 1 - assets]}] * count
    zeros, adjoints = [np.zeros(b.size)] * count, []

    def forward() -> None:
        adjoints.append(
            diffcp.solve_and_derivative_batch(matrices, [b] * count, batch.costs, cones, eps=tolerance)[-1]
        )

    return forward, lambda: adjoints.pop()(batch.loss, zeros, zeros)[2]


def moreau_passes(batch: Portfolios, tolerance: float, device: str) -> Passes:
    """It goes through Moreau's own layer, so on a GPU its tensors stay there too."""
    torch, moreau, layers = map(importlib.import_module, ("torch", "moreau", "moreau.torch"))
    pattern, values, b = batch.standard_form()
    count, assets = batch.costs.shape
    accuracy = moreau.IPMSettings(tol_gap_abs=tolerance, tol_gap_rel=tolerance, tol_feas=tolerance)
    indices: Any = (np.zeros(assets + 1), [], pattern.indptr, pattern.indices)
    solver = layers.Solver(
        assets,
        b.size,
        *(torch.tensor(part, dtype=torch.long) for part in indices),
        moreau.Cones(num_zero_cones=1, num_nonneg_cones=assets, so_cone_dims=[b.size - 1 - assets]),
        moreau.Settings(device=device, batch_size=count, enable_grad=True, ipm_settings=accuracy),
    )
    own = batch.values is not None
    costs = torch.tensor(batch.costs, device=device, requires_grad=True)
    matrix = torch.tensor(values if own else values[0], device=device, requires_grad=own)
    empty, offsets, loss = (
        torch.tensor(array, device=device)
        for array in (np.empty((count, 0) if own else 0), np.tile(b, (count, 1)), batch.loss)
    )
    solved = []
    return (
        lambda: solved.append(solver.solve(empty, matrix, costs, offsets).x),
        lambda: torch.autograd.grad(solved.pop(), [costs, matrix] if own else [costs], loss)[0],
    )


def time_passes(passes: Passes) -> tuple[float, float, Any]:
    """The medians of three runs after a first, or that first if it takes over five seconds. Times are in ms."""
    runs: list[tuple[float, float]] = []
    while len(runs) < 4 and not (runs and sum(runs[0]) > 5000):
        start = time.perf_counter()
        passes[0]()
        middle = time.perf_counter()
        result = passes[1]()
        if getattr(result, "is_cuda", False):
            importlib.import_module("torch").cuda.synchronize()
        runs.append((1e3 * (middle - start), 1e3 * (time.perf_counter() - middle)))
    forward, backward = map(statistics.median, zip(*(runs[1:] or runs), strict=True))
    return forward, backward, result.cpu() if hasattr(result, "cpu") else result


def compare_batches(arguments: argparse.Namespace) -> None:
    batch = Portfolios.make(arguments.scenarios, arguments.assets, arguments.own_matrices)
    exact = np.asarray(time_passes(halcone_passes(batch, 1e-9, arguments.device))[2])
    makers: dict[str, Callable[[], Passes]] = {
        "halcone": lambda: halcone_passes(batch, arguments.tol, arguments.device),
        "halcone-cpu": lambda: halcone_passes(batch, arguments.tol, "cpu"),
        "moreau-cpu": lambda: moreau_passes(batch, arguments.tol, "cpu"),
        "moreau-cuda": lambda: moreau_passes(batch, arguments.tol, "cuda"),
        "diffcp": lambda: diffcp_passes(batch, arguments.tol),
    }
    print("solver        forward, ms  backward, ms  ratio  median error of the gradient")
    ours = None
    for name in ("halcone", *arguments.peers):
        try:
            forward, backward, found = time_passes(makers[name]())
        except (ImportError, RuntimeError) as error:
            print(f"{name:12}  not run: {error}")
            continue
        ours = ours or forward + backward
        errors = np.linalg.norm(np.asarray(found) - exact, axis=1) / np.linalg.norm(exact, axis=1)
        print(
            f"{name:12}{forward:13.1f}{backward:14.1f}{(forward + backward) / ours:7.1f}  {np.median(errors):.1e}",
            flush=True,
        )


def time_single(case: str, options: halcone.Options) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = f"{folder}/problem.{'mps' if case.startswith('lasso') else 'cbf'}"
        subprocess.run(["halcone", "generate", *case.split(":"), path], check=True, capture_output=True)
        problem = halcone.read_problem(path)
    loss = np.random.default_rng(0).normal(size=problem.objective.size)
    solutions: list[halcone.Solution] = []
    forward, backward, found = time_passes(
        (
            lambda: solutions.append(halcone.solve(problem, **options)),
            lambda: halcone.gradient(problem, solutions[-1], primal=loss, **options),
        )
    )
    print(
        f"{case:20}{problem.constraints.nnz:10}{forward:11.1f}{solutions[-1].iterations:7}{backward:14.1f}{found.iterations:7}"
        f"{backward / forward:7.2f}{found.residual:10.0e}  {solutions[-1].status}",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tol", type=float, default=1e-6)
    parser.add_argument("--device", choices=("cpu", "cuda"), default="cuda")
    suites = parser.add_subparsers(dest="suite", required=True)
    batch = suites.add_parser("batch")
    batch.add_argument("--scenarios", type=int, default=4096)
    batch.add_argument("--assets", type=int, default=100)
    batch.add_argument("--own-matrices", action="store_true")
    peers = ("halcone-cpu", "moreau-cpu", "moreau-cuda", "diffcp")
    batch.add_argument("--peers", nargs="*", choices=peers, default=peers)
    suites.add_parser("single").add_argument("cases", nargs="+", metavar="FAMILY:SIZE")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    if arguments.suite == "batch":
        compare_batches(arguments)
        return
    print("problem               nonzeros  solve, ms  steps  gradient, ms  steps  ratio  residual")
    for case in arguments.cases:
        time_single(case, {"tolerance": arguments.tol, "device": arguments.device})


if __name__ == "__main__":
    main()
