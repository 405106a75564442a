"""First-order conic optimization on GPUs and CPUs.

State a `Problem` or read one with `read_problem`, then `solve` it. A `Solver` solves it again as its data
change, and `solve_batch` solves many scenarios at once. `linprog` is SciPy's function of that name. The modules
`cvxpy`, `linopy`, `pulp` and `pyomo` make Halcone a solver for those packages.

`gradient` and `derivative` differentiate a solution. A `BatchSolver` solves and differentiates batches whose arrays
may be on a GPU, and the module `torch` makes that a layer of a PyTorch model.
"""

import importlib as _importlib
import typing as _typing

from . import _native
from ._batch_solver import BatchDerivatives, BatchSolution, BatchSolver
from ._conflict import Conflict, ConflictMember, find_conflict
from ._derivative import Derivative, Gradient, derivative, gradient, gradient_batch
from ._errors import DeviceError, Error, FileError, InvalidInput
from ._files import read_problem, read_solution, write_basis, write_problem, write_solution
from ._gpus import Gpu, GpuSurvey, survey_gpus
from ._linprog import linprog
from ._options import Options
from ._problem import Cone, Problem
from ._solution import Basis, Progress, Seconds, Solution, Status, Verdict
from ._solver import Solver, solve, solve_batch, verify

__all__ = [
    "Basis",
    "BatchDerivatives",
    "BatchSolution",
    "BatchSolver",
    "Cone",
    "Conflict",
    "ConflictMember",
    "Derivative",
    "DeviceError",
    "Error",
    "FileError",
    "Gpu",
    "GpuSurvey",
    "Gradient",
    "InvalidInput",
    "Options",
    "Problem",
    "Progress",
    "Seconds",
    "Solution",
    "Solver",
    "Status",
    "Verdict",
    "derivative",
    "find_conflict",
    "gradient",
    "gradient_batch",
    "linprog",
    "read_problem",
    "read_solution",
    "solve",
    "solve_batch",
    "survey_gpus",
    "verify",
    "write_basis",
    "write_problem",
    "write_solution",
]
__version__: str = _native.version()

# Pickles and tracebacks name the public module, so they outlast any private one.
for _name in __all__:
    globals()[_name].__module__ = __name__

if _typing.TYPE_CHECKING:
    from . import cvxpy as cvxpy
    from . import cvxpylayers as cvxpylayers
    from . import linopy as linopy
    from . import pulp as pulp
    from . import pyomo as pyomo
    from . import torch as torch
else:

    def __getattr__(name: str) -> object:
        """Imports a modelling package, which is optional and slow to load, only when its module is first used."""
        if name in ("cvxpy", "cvxpylayers", "linopy", "pulp", "pyomo", "torch"):
            return _importlib.import_module(f".{name}", __name__)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
