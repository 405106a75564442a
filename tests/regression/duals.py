"""Linear programs with one optimal dual, on which Halcone's and HiGHS's must agree."""

from pathlib import Path

import highspy
import numpy as np

from check import Rejected
from command import Halcone
from model import Domain, Model


def _around(random: np.random.Generator, centre: np.ndarray, kinds: list[str]) -> Domain:
    kind = random.choice(kinds, len(centre))
    below, above = random.uniform(0.1, 1, (2, len(centre))) * (kind != "equal")
    return Domain(
        np.where(kind == "upper", -np.inf, centre - below), np.where(kind == "lower", np.inf, centre + above)
    )


def generic_lp(seed: int) -> Model:
    """Feasible and bounded. Its data are continuous, so no vertex is degenerate; short rows occupy presolve."""
    random = np.random.default_rng(seed)
    rows, columns = 8, 12
    matrix = random.normal(size=(rows, columns)) * (random.random((rows, columns)) < 0.3)
    matrix[np.arange(rows), np.arange(rows)] = random.uniform(1, 2, rows)
    matrix[0, 1:] = 0
    point = random.normal(size=columns)
    return Model(
        matrix,
        _around(random, matrix @ point, ["lower", "upper", "both", "equal"]),
        _around(random, point, ["both"]),
        random.normal(size=columns),
        np.zeros((columns, columns)),
        sign=1 if seed % 2 == 0 else -1,
    )


def compare_duals(halcone: Halcone, path: Path) -> None:
    """Both solvers read the same file, which gives the sense. Raises Rejected if they differ."""
    highs = highspy.Highs()
    highs.silent()
    highs.readModel(str(path))
    highs.run()
    theirs = highs.getSolution()
    for table, name, expected in (
        ("rows", "dual", theirs.row_dual),
        ("columns", "reduced_cost", theirs.col_dual),
    ):
        ours = halcone.saved_vector(path, table, name)
        if not np.any(expected) or not np.allclose(ours, expected, rtol=1e-4, atol=1e-4):
            raise Rejected(f"the {name} is {ours}, and HiGHS's is {np.array(expected)}")
