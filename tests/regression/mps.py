"""Writes MPS, and reads it through HiGHS."""

from pathlib import Path

import highspy
import numpy as np
from scipy.sparse import csc_array

from model import Domain, Model

CONE_TYPES = {"Q": "QUAD", "QR": "RQUAD", "EXP": "PEXP", "EXP*": "DEXP", "POW": "PPOW", "POW*": "DPOW"}


def write_mps(model: Model, path: Path) -> None:
    """The model is one from `for_mps`."""
    rows = [(i, model.rows.lower[i], model.rows.upper[i]) for i in model.rows.linear()]
    lines = ["NAME random", "OBJSENSE", " MIN" if model.sign > 0 else " MAX", "ROWS", " N cost"]
    lines += [
        f" {'E' if lower == upper else 'L' if np.isinf(lower) else 'G'} r{i}" for i, lower, upper in rows
    ]
    lines.append("COLUMNS")
    for j, cost in enumerate(model.cost):
        lines.append(f" x{j} cost {cost}")
        lines += [f" x{j} r{i} {model.matrix[i, j]}" for i in np.flatnonzero(model.matrix[: len(rows), j])]
    lines += ["RHS", f" set cost {-model.constant}"]
    lines += [f" set r{i} {upper if np.isinf(lower) else lower}" for i, lower, upper in rows]
    lines.append("RANGES")
    lines += [f" set r{i} {upper - lower}" for i, lower, upper in rows if 0 < upper - lower < np.inf]
    lines.append("BOUNDS")
    for j, (lower, upper) in enumerate(zip(model.variables.lower, model.variables.upper, strict=True)):
        lines.append(f" MI set x{j}" if np.isinf(lower) else f" LO set x{j} {lower}")
        lines.append(f" PL set x{j}" if np.isinf(upper) else f" UP set x{j} {upper}")
    if model.quadratic.any():
        lines.append("QUADOBJ")
        lines += [f" x{i} x{j} {model.quadratic[i, j]}" for i, j in np.argwhere(np.triu(model.quadratic))]
    for k, cone in enumerate(model.rows.cones):
        lines.append(f"CSECTION k{k} {cone.exponents[0] if cone.weights else 0.0} {CONE_TYPES[cone.kind]}")
        lines += [f" x{j}" for _, j in np.argwhere(model.matrix[cone.span])]
    path.write_text("\n".join([*lines, "ENDATA", ""]))


def read_mps(path: Path) -> Model:
    """A linear or quadratic program, in a file whose name ends in .mps."""
    highs = highspy.Highs()
    highs.silent()
    if highs.readModel(str(path)) == highspy.HighsStatus.kError:
        raise ValueError(f"HiGHS cannot read {path}")
    model = highs.getModel()
    lp, hessian, size = model.lp_, model.hessian_, model.lp_.num_col_
    entries = lp.a_matrix_
    quadratic = np.zeros((size, size))
    if hessian.dim_:
        lower = csc_array((hessian.value_, hessian.index_, hessian.start_), (size, size)).toarray()
        quadratic = np.tril(lower) + np.tril(lower, -1).T
    return Model(
        csc_array((entries.value_, entries.index_, entries.start_), (lp.num_row_, size)).toarray(),
        Domain(np.array(lp.row_lower_), np.array(lp.row_upper_)),
        Domain(np.array(lp.col_lower_), np.array(lp.col_upper_)),
        np.array(lp.col_cost_),
        quadratic,
        lp.offset_,
        -1 if lp.sense_ == highspy.ObjSense.kMaximize else 1,
    )
