"""Other statements of the same problem."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from cones import Array
from model import Domain, Model


def permuted(model: Model, random: Generator) -> Model:
    def shuffled(domain: Domain) -> list[int]:
        blocks = domain.blocks()
        return [i for k in random.permutation(len(blocks)) for i in blocks[k]]

    return model.take(shuffled(model.rows), shuffled(model.variables))


def rescaled(model: Model, random: Generator, decades: float) -> Model:
    """Each row and column is scaled by up to 10^±decades, in a way that keeps every cone's shape."""

    def factors(domain: Domain) -> Array:
        logs = random.uniform(-decades, decades, len(domain))
        for cone in domain.cones:
            first = logs[cone.start]
            logs[cone.span] = first
            if cone.kind == "QR":
                logs[cone.start : cone.start + 2] += np.array([1, -1]) * random.uniform(-decades, decades) / 4
        return np.power(10.0, logs)

    row, column = factors(model.rows), factors(model.variables)
    return replace(
        model,
        matrix=model.matrix * np.outer(row, column),
        rows=model.rows.scaled(row),
        variables=model.variables.scaled(1 / column),
        cost=model.cost * column,
        quadratic=model.quadratic * np.outer(column, column),
    )


def negated(model: Model) -> Model:
    """The opposite sense, and so the opposite optimal value."""
    return replace(
        model, cost=-model.cost, quadratic=-model.quadratic, constant=-model.constant, sign=-model.sign
    )


def dualised(model: Model) -> Model:
    """The dual of a problem with a linear objective."""
    model = for_cbf(model)
    lower, upper = model.rows.lower, model.rows.upper
    right_side = np.where(np.isfinite(lower), lower, np.where(np.isfinite(upper), upper, 0.0))
    return Model(
        matrix=-model.matrix.T,
        rows=model.variables.multipliers().shifted(-model.sign * model.cost),
        variables=model.rows.multipliers(),
        cost=model.sign * right_side,
        quadratic=np.zeros((len(right_side), len(right_side))),
        constant=model.constant,
        sign=-model.sign,
    )


def with_domain_as_rows(model: Model, columns: list[int]) -> Model:
    """Frees these variables, and adds a row for each that says what its bounds or its cone said."""
    variables = model.variables
    lower, upper = variables.lower.copy(), variables.upper.copy()
    lower[columns], upper[columns] = -np.inf, np.inf
    return replace(
        model,
        matrix=np.vstack([model.matrix, np.eye(len(variables))[columns]]),
        rows=model.rows + variables.take(columns),
        variables=Domain(lower, upper, [cone for cone in variables.cones if cone.start not in columns]),
    )


def with_slack_cones(model: Model) -> Model:
    """Each cone of rows becomes equations, and a cone of new variables with its apex at the origin."""
    conic = sorted(set(range(len(model.rows))) - set(model.rows.linear()))
    upper = model.rows.upper.copy()
    upper[conic] = model.rows.lower[conic]
    return replace(
        model,
        matrix=np.hstack([model.matrix, -np.eye(len(model.rows))[:, conic]]),
        rows=Domain(model.rows.lower, upper),
        variables=model.variables + model.rows.take(conic).recession(),
        cost=np.pad(model.cost, (0, len(conic))),
        quadratic=np.pad(model.quadratic, (0, len(conic))),
    )


def _shifted_blocks(domain: Domain, blocks: list[list[int]]) -> list[int]:
    origin = domain.recession()
    moved = (domain.lower != origin.lower) | (domain.upper != origin.upper)
    return [i for block in blocks if moved[block].any() for i in block]


def for_cbf(model: Model) -> Model:
    """What CBF can state: variables' domains at the origin, no ranged rows, and matrices last."""
    model = with_domain_as_rows(model, _shifted_blocks(model.variables, model.variables.blocks()))
    rows = model.rows
    ranged = np.isfinite(rows.lower) & np.isfinite(rows.upper) & (rows.lower != rows.upper)
    model = replace(
        model,
        matrix=np.vstack([model.matrix, model.matrix[ranged]]),
        rows=Domain(rows.lower, np.where(ranged, np.inf, rows.upper), rows.cones)
        + Domain(np.full(ranged.sum(), -np.inf), rows.upper[ranged]),
    )

    def matrices_last(domain: Domain) -> list[int]:
        starts = {cone.start for cone in domain.cones if cone.kind == "PSD"}
        return [i for block in sorted(domain.blocks(), key=lambda block: block[0] in starts) for i in block]

    return model.take(matrices_last(model.rows), matrices_last(model.variables))


def fits_mps(model: Model) -> bool:
    return all(cone.kind != "PSD" and len(cone.weights) in (0, 2) for cone in model.cones)


def for_mps(model: Model) -> Model:
    """What MPS can state: no free rows, and cones only as last rows that copy distinct variables."""

    def conic_blocks(domain: Domain) -> list[list[int]]:
        return [list(range(cone.start, cone.start + cone.size)) for cone in domain.cones]

    model = with_domain_as_rows(model, _shifted_blocks(model.variables, conic_blocks(model.variables)))
    model = with_slack_cones(model)
    model = with_domain_as_rows(model, [j for block in conic_blocks(model.variables) for j in block])
    bounded = np.flatnonzero(np.isfinite(model.rows.lower) | np.isfinite(model.rows.upper))
    return model.take(bounded.tolist(), list(range(len(model.variables))))
