"""The CPU solvers that we compare with: HiGHS for linear programs, and Clarabel for everything."""

import clarabel
import highspy
import numpy as np
from scipy.sparse import csc_matrix

from cones import Array, Cone, rotate, triangle
from model import Model, Outcome
from transform import with_domain_as_rows


def solve_with_highs(model: Model) -> Outcome:
    highs = highspy.Highs()
    highs.silent()
    highs.setOptionValue("threads", 1)
    size, by_rows = len(model.variables), csc_matrix(model.matrix.T)
    highs.addVars(size, model.variables.lower, model.variables.upper)
    highs.changeColsCost(size, np.arange(size, dtype=np.int32), model.sign * model.cost)
    highs.addRows(
        len(model.rows),
        model.rows.lower,
        model.rows.upper,
        by_rows.nnz,
        by_rows.indptr,
        by_rows.indices,
        by_rows.data,
    )
    highs.run()
    status = highs.getModelStatus().name
    if status == "kOptimal":
        return Outcome("optimal", model.objective(np.array(highs.getSolution().col_value)))
    return Outcome({"kInfeasible": "primal_infeasible", "kUnbounded": "dual_infeasible"}.get(status, status))


def _in_clarabel(cone: Cone) -> tuple[object, Array]:
    """Clarabel's cone, and the linear map from ours onto it."""
    identity = np.eye(cone.size)
    match cone.kind:
        case "Q" | "QR":
            return clarabel.SecondOrderConeT(cone.size), identity if cone.kind == "Q" else rotate(identity)
        case "EXP":
            return clarabel.ExponentialConeT(), identity[::-1]
        case "EXP*":
            return clarabel.ExponentialConeT(), np.array([[0.0, -1, 1], [0, 0, -1], [1, 0, 0]])
        case "PSD":
            by_rows = sorted(range(cone.size), key=triangle(cone.order).__getitem__)
            return clarabel.PSDTriangleConeT(cone.order), identity[by_rows]
    exponents, heads = cone.exponents, len(cone.weights)
    if cone.kind == "POW*":
        identity[:heads] /= exponents[:, None]
    if cone.size == 3 and heads == 2:
        return clarabel.PowerConeT(exponents[0]), identity
    exponents[-1] = 1 - sum(exponents[:-1])
    return clarabel.GenPowerConeT(exponents.tolist(), cone.size - heads), identity


def solve_with_clarabel(model: Model) -> Outcome:
    model = with_domain_as_rows(model, list(range(len(model.variables))))
    lower, upper, linear = model.rows.lower, model.rows.upper, model.rows.linear()
    # Clarabel asks that b − Ax lie in its cones. Each part holds the rows of [A b].
    above, below = -np.column_stack([model.matrix, lower]), np.column_stack([model.matrix, upper])
    equations = [i for i in linear if lower[i] == upper[i]]
    parts = [below[equations]]
    parts += [
        side[[i for i in linear if lower[i] < upper[i] and np.isfinite(side[i, -1])]]
        for side in (above, below)
    ]
    cones = [clarabel.ZeroConeT(len(equations)), clarabel.NonnegativeConeT(len(parts[1]) + len(parts[2]))]
    for cone in model.rows.cones:
        theirs, onto = _in_clarabel(cone)
        cones.append(theirs)
        parts.append(onto @ above[cone.span])
    data = np.vstack(parts)

    settings = clarabel.DefaultSettings()
    settings.verbose = False
    settings.max_threads = 1
    hessian = csc_matrix(np.triu(model.sign * model.quadratic))
    solver = clarabel.DefaultSolver(
        hessian, model.sign * model.cost, csc_matrix(data[:, :-1]), data[:, -1], cones, settings
    )
    try:
        solution = solver.solve()
    except BaseException as error:  # a panic in Rust is no Exception, and its class cannot be imported
        if type(error).__name__ != "PanicException":
            raise
        return Outcome("panic")
    status = str(solution.status)
    if status == "Solved":
        return Outcome("optimal", model.objective(np.array(solution.x)))
    return Outcome(
        {"PrimalInfeasible": "primal_infeasible", "DualInfeasible": "dual_infeasible"}.get(status, status)
    )


def solve_with_peers(model: Model) -> dict[str, Outcome]:
    outcomes = {"Clarabel": solve_with_clarabel(model)}
    if not model.cones and not model.quadratic.any():
        outcomes["HiGHS"] = solve_with_highs(model)
    return outcomes
