"""Run by an environment that has only the installed package, with a problem and the command's solution to it."""

import importlib.metadata
import sys
from pathlib import Path

import halcone

folder = Path(halcone.__file__).parent
assert folder.is_relative_to(sys.prefix), folder
assert (folder / "py.typed").exists() and (folder / "_native.pyi").exists()
assert halcone.__version__ == importlib.metadata.version("halcone")

problem = halcone.read_problem(sys.argv[1])
solution = halcone.solve(problem)
assert solution.status == "optimal"
assert solution.primal_objective == halcone.read_solution(problem, sys.argv[2]).primal_objective
print(f"Halcone {halcone.__version__} in {folder}: {solution.status}")
