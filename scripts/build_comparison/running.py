"""Runs one build's solves, and reads their results."""

import json
import math
import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

MODULE_WORKER = Path(__file__).with_name("module_worker.py")

# Open MPI's settings for more ranks than cores, in a container.
LAUNCHER_ENVIRONMENT = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_btl_vader_single_copy_mechanism": "none",
}


class RunFailed(Exception):
    """A build ended without a result."""


@dataclass(frozen=True)
class Result:
    """The outcome of one solve."""

    status: str
    iterations: int
    vectors: dict[str, list[float]]
    iterate_seconds: float = 0.0


@dataclass(frozen=True)
class Build:
    """A build folder, and the settings that all of its solves share."""

    program: Path
    flags: list[str]
    options: dict[str, Any]
    """The same settings, as keywords for the Python module."""

    @property
    def module_folder(self) -> Path:
        return self.program.parent / "python"

    def has_module(self) -> bool:
        return any(self.module_folder.glob("halcone/_native*.so"))

    def has_mpi(self) -> bool:
        cache = self.program.parent / "CMakeCache.txt"
        return cache.is_file() and "HALCONE_MPI:BOOL=ON" in cache.read_text()


@dataclass(frozen=True)
class Case:
    """Solves that each build runs in an empty folder of its own."""

    name: str
    run: Callable[[Build, Path], list[Result]]


def execute(
    command: Sequence[str | Path], environment: dict[str, str] | None = None, codes: Sequence[int] = (0,)
) -> str:
    """Returns the command's standard output, which must not be empty if its exit code is other than 0."""
    done = subprocess.run(
        command,
        env=os.environ | (environment or {}),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        check=False,
    )
    if done.returncode not in codes or (done.returncode != 0 and not done.stdout):
        reason = " ".join(done.stderr.strip().splitlines()[-2:])
        raise RunFailed(f"{command[0]} exited with {done.returncode}: {reason}")
    return done.stdout


def read_vectors(path: Path) -> dict[str, list[float]]:
    """Reads the tables of a solution file, and ignores its header."""
    vectors: dict[str, list[float]] = {}
    table: list[list[float]] = []
    with path.open("rb") as lines:
        for line in lines:
            if line.startswith(b" "):
                # A name may hold spaces, so the values are counted from the right.
                for vector, word in zip(table, reversed(line.split()), strict=False):
                    vector.append(math.nan if word == b"none" else float(word))
            elif line.startswith((b"columns ", b"rows ")):
                table = [vectors.setdefault(name.decode(), []) for name in reversed(line.split()[2:])]
            else:
                table = []
    return vectors


def solve(
    problem: Path, flags: Sequence[str], build: Build, folder: Path, launcher: Sequence[str] = ()
) -> list[Result]:
    solution = folder / "last.sol"
    # The case's flags replace the build's, since the command refuses a flag that is given twice.
    shared = [flag for flag in build.flags if flag.split("=")[0] not in {own.split("=")[0] for own in flags}]
    command = [*launcher, str(build.program), "solve", str(problem), "--json", "--quiet", *shared, *flags]
    environment = LAUNCHER_ENVIRONMENT if launcher else {}
    report = json.loads(execute([*command, f"--solution={solution}"], environment, codes=(0, 3, 4)))
    if launcher and report["ranks"] != int(launcher[-1]):
        raise RunFailed(f"{build.program} ran on {report['ranks']} ranks, not {launcher[-1]}")
    seconds = report["seconds"]["iterate"] or 0.0
    return [Result(report["status"], report["iterations"], read_vectors(solution), seconds)]


def stop_and_resume(
    problem: Path, flags: Sequence[str], build: Build, folder: Path, launcher: Sequence[str] = ()
) -> list[Result]:
    state = folder / "state"
    first = solve(problem, [*flags, "--iteration-limit=32", f"--checkpoint={state}"], build, folder, launcher)
    return first + solve(problem, [*flags, f"--resume={state}"], build, folder, launcher)


def stop_and_warm_start(problem: Path, flags: Sequence[str], build: Build, folder: Path) -> list[Result]:
    first = solve(problem, [*flags, "--iteration-limit=96"], build, folder)
    start = (folder / "last.sol").rename(folder / "start.sol")
    return first + solve(problem, [*flags, f"--warm-start={start}"], build, folder)


def use_module(task: str, problems: Sequence[Path], build: Build, _folder: Path) -> list[Result]:
    environment = {"PYTHONPATH": str(build.module_folder), "OPENBLAS_NUM_THREADS": "1"}
    worker = [sys.executable, "-B", str(MODULE_WORKER), task, json.dumps(build.options)]
    return [Result(*fields) for fields in json.loads(execute([*worker, *problems], environment))]
