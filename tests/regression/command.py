"""Runs the halcone command on a file, and believes only what the independent check accepts."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cbf import fits_cbf, write_cbf
from check import Rejected, check_dual_ray, check_optimal, check_primal_ray
from cones import Array
from model import Model, Outcome
from mps import write_mps
from transform import fits_mps, for_cbf, for_mps, with_slack_cones

TOLERANCE = 1e-8
ITERATION_LIMIT = 100_000


def write(model: Model, stem: Path, prefer_mps: bool) -> tuple[Path, Model]:
    """Returns the file, and the model with the rows and columns that the file has."""
    if model.quadratic.any() or (prefer_mps and fits_mps(model)):
        path, model = stem.with_suffix(".mps"), for_mps(model)
        write_mps(model, path)
    else:
        path, model = stem.with_suffix(".cbf"), for_cbf(model)
        if not fits_cbf(model):
            model = for_cbf(with_slack_cones(model))
        write_cbf(model, path)
    return path, model


def _read_vector(lines: list[str], table: str) -> Array:
    """The first vector in one of a solution file's tables."""
    start = next(k for k, line in enumerate(lines) if line.startswith(f"{table} "))
    _, count, *headings = lines[start].split()
    return np.array(
        [float(line.split()[-len(headings)]) for line in lines[start + 1 : start + 1 + int(count)]]
    )


@dataclass(frozen=True)
class Halcone:
    program: Path
    folder: Path  # for the files that it reads and writes

    def _run(self, *arguments: object) -> str:
        command = [str(word) for word in (self.program, *arguments)]
        result = subprocess.run(command, capture_output=True, text=True, timeout=300, check=False)
        if result.returncode not in (0, 3) and '"numerical_error"' not in result.stdout:
            raise Rejected(f"{' '.join(command)} exits with {result.returncode}: {result.stderr.strip()}")
        return result.stdout

    def convert(self, source: Path, suffix: str) -> Path:
        target = self.folder / f"{source.stem}-converted{suffix}"
        self._run("convert", source, target)
        return target

    def solve(self, path: Path, model: Model | None, *flags: str) -> Outcome:
        """Raises Rejected if the answer fails on `model`, which is the file's problem where we have it."""
        saved = self.folder / f"{path.name}.solution"
        limits = f"--tol {TOLERANCE} --iteration-limit {ITERATION_LIMIT} --device cpu --threads 1".split()
        report = json.loads(
            self._run("solve", path, "--json", "--quiet", "--solution", saved, *limits, *flags)
        )
        status, lines = report["status"], saved.read_text().splitlines()
        if model and status == "optimal":
            check_optimal(
                model, _read_vector(lines, "columns"), _read_vector(lines, "rows"), report, TOLERANCE
            )
        elif model and status == "primal_infeasible":
            check_dual_ray(model, _read_vector(lines, "rows"))
        elif model and status == "dual_infeasible":
            check_primal_ray(model, _read_vector(lines, "columns"))
        return Outcome(status, report["primal_objective"] if status == "optimal" else None)
