"""Projections onto the cones, in NumPy alone, for checking answers."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
ROOT2 = math.sqrt(2)
DUAL_KIND = {"EXP": "EXP*", "EXP*": "EXP", "POW": "POW*", "POW*": "POW"}


@dataclass(frozen=True)
class Cone:
    kind: str  # as in CBF: Q, QR, EXP, EXP*, POW or POW*; or PSD
    start: int
    size: int
    weights: tuple[float, ...] = ()

    @property
    def span(self) -> slice:
        return slice(self.start, self.start + self.size)

    @property
    def exponents(self) -> Array:
        return np.array(self.weights) / sum(self.weights)

    @property
    def order(self) -> int:
        return math.isqrt(2 * self.size)

    def dual(self) -> "Cone":
        return replace(self, kind=DUAL_KIND.get(self.kind, self.kind))

    def project(self, v: Array) -> Array:
        scale = float(np.abs(v).max())
        if scale == 0:
            return v.copy()
        if self.kind.endswith("*"):
            return v + self.dual().project(-v)
        unit = v / scale
        match self.kind:
            case "Q":
                return scale * _second_order(unit)
            case "QR":
                return scale * rotate(_second_order(rotate(unit)))
            case "EXP":
                return scale * _exponential(unit)
            case "POW":
                return scale * _power(unit, self.exponents)
        return scale * _semidefinite(unit, self.order)


def triangle(order: int) -> list[tuple[int, int, float]]:
    """Row, column and factor of each packed entry of a symmetric matrix."""
    return [(i, j, 1.0 if i == j else ROOT2) for j in range(order) for i in range(j, order)]


def rotate(v: Array) -> Array:
    """Maps the rotated cone to the second-order cone, and back."""
    return np.concatenate([[(v[0] + v[1]) / ROOT2, (v[0] - v[1]) / ROOT2], v[2:]])


def _second_order(v: Array) -> Array:
    radius = float(np.linalg.norm(v[1:]))
    axis = v[1:] / radius if radius else v[1:]
    outer, inner = max(v[0] + radius, 0.0), max(v[0] - radius, 0.0)
    return np.concatenate([[outer + inner], (outer - inner) * axis]) / 2


def _semidefinite(v: Array, order: int) -> Array:
    matrix = np.zeros((order, order))
    for value, (i, j, factor) in zip(v, triangle(order), strict=True):
        matrix[i, j] = value / factor
    values, vectors = np.linalg.eigh(matrix)
    matrix = (vectors * values.clip(min=0)) @ vectors.T
    return np.array([matrix[i, j] * factor for i, j, factor in triangle(order)])


def _last_true(holds: Callable[[float], bool], low: float, high: float) -> float:
    for _ in range(70):
        middle = (low + high) / 2
        low, high = (middle, high) if holds(middle) else (low, middle)
    return low


def _exponential(v: Array) -> Array:
    """The nearest of three points in the cone: above v, on the flat face, and on the best boundary ray."""
    t, s, r = map(float, v)
    candidates = [np.array([max(t, 0.0), 0.0, min(r, 0.0)])]
    if s > 0 and r < 50 * s:
        candidates.append(np.array([max(t, s * math.exp(r / s)), s, r]))

    def before_root(u: float) -> bool:
        """The side on which v lies of the plane through a boundary ray and its normal."""
        p = math.sinh(u)
        up, middle, down = math.exp(p - abs(p)), math.exp(-abs(p)), math.exp(-p - abs(p))
        return ((p - 1) * r + s) * up - (r - p * s) * down < (p * p - p + 1) * t * middle

    low = max(math.asinh(1 - s / r), -40.0) if r > 0 else -40.0
    high = min(math.asinh(r / s), 40.0) if s > 0 else 40.0
    slope = math.sinh(_last_true(before_root, min(low, 40.0), max(high, -40.0)))
    ray = np.array([math.exp(min(slope, 0)), *(math.exp(-max(slope, 0)) * np.array([1, slope]))])
    candidates.append(ray * max(ray @ v, 0) / (ray @ ray))
    # This form of the difference between two squared distances stays accurate when they are nearly equal.
    return reduce(lambda p, q: p if (p - q) @ ((p - v) + (q - v)) <= 0 else q, candidates)


def _power(v: Array, exponents: Array) -> Array:
    """Searches for the share of the tail that is kept, on a scale that is fine near both 0 and 1."""
    head, tail = v[: len(exponents)], v[len(exponents) :]
    radius = float(np.linalg.norm(tail))
    if radius <= np.prod(head.clip(min=0) ** exponents):
        return np.concatenate([head.clip(min=0), tail])

    def kept(u: float) -> float:
        return 1 / (1 + math.exp(-u))

    def lifted(u: float) -> list[float]:
        pushes = [a * radius**2 * kept(u) * kept(-u) for a in exponents.tolist()]
        roots = [
            (p, push, math.sqrt(p * p + 4 * push)) for p, push in zip(head.tolist(), pushes, strict=True)
        ]
        return [(p + root) / 2 if p >= 0 else 2 * push / (root - p) for p, push, root in roots]

    def inside(u: float) -> bool:
        return math.prod(map(math.pow, lifted(u), exponents)) >= radius * kept(u)

    best = _last_true(inside, -200.0, 200.0)
    return np.concatenate([lifted(best), kept(best) * tail])
