"""Writes and reads CBF, and reads SDPA. Matrices are packed, after the scalar variables and rows."""

import re
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from cones import Array, Cone, triangle
from model import Domain, Model

LINEAR = {"F": (-np.inf, np.inf), "L+": (0.0, np.inf), "L-": (-np.inf, 0.0), "L=": (0.0, 0.0)}

# By whether the row, and the variable, is an entry of a matrix; None stands for the objective or the constant.
SECTIONS = {
    (None, True): "OBJFCOORD",
    (None, False): "OBJACOORD",
    (False, True): "FCOORD",
    (False, False): "ACOORD",
    (False, None): "BCOORD",
    (True, False): "HCOORD",
    (True, None): "DCOORD",
}

# The index of a scalar or of a matrix, the position in that matrix, and the factor by which it is packed.
Address = tuple[int, tuple[int, ...], float]


def _addresses(domain: Domain) -> list[Address]:
    matrices = [cone for cone in domain.cones if cone.kind == "PSD"]
    scalars: list[Address] = [(i, (), 1.0) for i in range(matrices[0].start if matrices else len(domain))]
    return scalars + [(k, (i, j), f) for k, cone in enumerate(matrices) for i, j, f in triangle(cone.order)]


def _coordinates(model: Model) -> dict[tuple[str, tuple[int, ...]], tuple[int, int, float]]:
    """For each section and its indices, the place in [A b; c 0] and the factor by which a value is packed."""
    places = {}
    rows: list[Address | None] = [*_addresses(model.rows), None]
    columns: list[Address | None] = [*_addresses(model.variables), None]
    for i, row in enumerate(rows):
        for j, column in enumerate(columns):
            section = SECTIONS.get(
                (None if row is None else bool(row[1]), None if column is None else bool(column[1]))
            )
            if section:
                parts = [part for part in (row, column) if part]
                indices = tuple(part[0] for part in parts) + tuple(k for part in parts for k in part[1])
                places[section, indices] = (i, j, max(part[2] for part in parts))
    return places


def fits_cbf(model: Model) -> bool:
    """No section gives a matrix variable's part in a matrix inequality."""
    rows, columns = (
        [cone for cone in side.cones if cone.kind == "PSD"] for side in (model.rows, model.variables)
    )
    return not any(model.matrix[row.span, column.span].any() for row in rows for column in columns)


def write_cbf(model: Model, path: Path) -> None:
    """The model is one from `for_cbf`."""
    lines = ["VER", "3"]
    for kind in ("POW", "POW*"):
        if table := [cone.weights for cone in model.cones if cone.kind == kind]:
            lines += [f"{kind}CONES", f"{len(table)} {sum(map(len, table))}"]
            lines += [str(number) for weights in table for number in (len(weights), *weights)]
    lines += ["OBJSENSE", "MIN" if model.sign > 0 else "MAX"]

    def block_line(domain: Domain, start: int) -> str:
        origin = domain.recession()
        for cone in domain.cones:
            if cone.start == start:
                same_kind = [other.weights for other in model.cones if other.kind == cone.kind]
                return f"@{same_kind.index(cone.weights)}:" * bool(cone.weights) + f"{cone.kind} {cone.size}"
        return next(
            f"{name} 1" for name, ends in LINEAR.items() if ends == (origin.lower[start], origin.upper[start])
        )

    for keyword, domain in (("VAR", model.variables), ("CON", model.rows)):
        if orders := [str(cone.order) for cone in domain.cones if cone.kind == "PSD"]:
            lines += [f"PSD{keyword}", str(len(orders)), *orders]
        blocks = domain.blocks()[: len(domain.blocks()) - len(orders)]
        lines += [keyword, f"{sum(map(len, blocks))} {len(blocks)}"]
        lines += [block_line(domain, block[0]) for block in blocks]

    lower, upper = model.rows.lower, model.rows.upper
    shift = -np.where(np.isfinite(lower), lower, np.where(np.isfinite(upper), upper, 0.0))
    data = np.block([[model.matrix, shift[:, None]], [model.cost, 0]])
    records = defaultdict(list)
    for (section, indices), (i, j, factor) in _coordinates(model).items():
        if data[i, j]:
            records[section].append(" ".join(map(str, (*indices, data[i, j] / factor))))
    for section, texts in records.items():
        lines += [section, str(len(texts)), *texts]
    path.write_text("\n".join([*lines, "OBJBCOORD", str(model.constant), ""]))


def _block(kind: str, size: int, weights: tuple[float, ...] = ()) -> Domain:
    if kind in LINEAR:
        return Domain.between(*LINEAR[kind], size)
    return replace(Domain.between(0, np.inf, size), cones=[Cone(kind, 0, size, weights)])


def _matrix_block(order: int) -> Domain:
    return _block("PSD", order * (order + 1) // 2)


def _blank(rows: Domain, variables: Domain) -> Model:
    size = len(variables)
    return Model(np.zeros((len(rows), size)), rows, variables, np.zeros(size), np.zeros((size, size)))


def _filled(model: Model, records: list[tuple[str, tuple[int, ...], float]]) -> Model:
    data: Array = np.zeros((len(model.rows) + 1, len(model.variables) + 1))
    places = _coordinates(model)
    for section, indices, value in records:
        if section[-6] in "FHD":
            indices = (*indices[:-2], max(indices[-2:]), min(indices[-2:]))
        i, j, factor = places[section, indices]
        data[i, j] = value * factor
    return replace(model, matrix=data[:-1, :-1], cost=data[-1, :-1], rows=model.rows.shifted(-data[:-1, -1]))


def read_cbf(path: Path) -> Model:
    items: dict[str, list[list[str]]] = defaultdict(list)
    for line in path.read_text().splitlines():
        if re.fullmatch(r"[A-Z*]+", line.strip()) and line.strip() not in ("MIN", "MAX"):
            item = items[line.strip()]
        elif line.strip() and not line.startswith("#"):
            item.append(line.split())

    def weights(table: str, index: int) -> tuple[float, ...]:
        numbers = iter(float(line[0]) for line in items[table][1:])
        return [tuple(next(numbers) for _ in range(int(count))) for count in numbers][index]

    def domain(keyword: str) -> Domain:
        result = Domain.between(0, 0, 0)
        for name, size in items[keyword][1:]:
            index, _, kind = name.lstrip("@").rpartition(":")
            result += _block(kind, int(size), weights(f"{kind}CONES", int(index)) if index else ())
        return sum((_matrix_block(int(line[0])) for line in items[f"PSD{keyword}"][1:]), result)

    records = [
        (section, tuple(map(int, line[:-1])), float(line[-1]))
        for section in SECTIONS.values()
        for line in items[section][1:]
    ]
    return replace(
        _filled(_blank(domain("CON"), domain("VAR")), records),
        constant=sum(float(line[0]) for line in items["OBJBCOORD"]),
        sign=-1 if items["OBJSENSE"] == [["MAX"]] else 1,
    )


def read_sdpa(path: Path) -> Model:
    """A file without diagonal blocks."""
    lines = [
        re.sub(r"[{}(),]", " ", line).split()
        for line in path.read_text().splitlines()
        if line[:1] not in '"*'
    ]
    size, blocks = int(lines[0][0]), int(lines[1][0])
    rows = sum((_matrix_block(int(order)) for order in lines[2][:blocks]), Domain.between(0, 0, 0))
    records: list[tuple[str, tuple[int, ...], float]] = [
        ("OBJACOORD", (j,), float(cost)) for j, cost in enumerate(lines[3][:size])
    ]
    for *indices, value in lines[4:]:
        variable, block, i, j = (int(index) - 1 for index in indices)
        if variable < 0:
            records.append(("DCOORD", (block, i, j), -float(value)))
        else:
            records.append(("HCOORD", (block, variable, i, j), float(value)))
    return _filled(_blank(rows, _block("F", size)), records)
