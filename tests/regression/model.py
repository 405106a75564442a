"""A problem in dense arrays: optimise ½xᵀQx + cᵀx + c₀ with Ax and x in their domains."""

from dataclasses import dataclass, field, replace

import numpy as np

from cones import Array, Cone


@dataclass(frozen=True)
class Domain:
    """Bounds, except that on a cone's entries v − lower lies in the cone and upper is infinite."""

    lower: Array
    upper: Array
    cones: list[Cone] = field(default_factory=list)

    @staticmethod
    def between(lower: float, upper: float, size: int) -> "Domain":
        return Domain(np.full(size, float(lower)), np.full(size, float(upper)))

    def __len__(self) -> int:
        return len(self.lower)

    def __add__(self, other: "Domain") -> "Domain":
        moved = [replace(cone, start=cone.start + len(self)) for cone in other.cones]
        return Domain(
            np.append(self.lower, other.lower), np.append(self.upper, other.upper), self.cones + moved
        )

    def linear(self) -> list[int]:
        conic = {i for cone in self.cones for i in range(cone.start, cone.start + cone.size)}
        return [i for i in range(len(self)) if i not in conic]

    def blocks(self) -> list[list[int]]:
        """The entries that must stay together, in order."""
        cones = [list(range(cone.start, cone.start + cone.size)) for cone in self.cones]
        return sorted([[i] for i in self.linear()] + cones)

    def take(self, order: list[int]) -> "Domain":
        """These entries, among which a cone is whole or absent."""
        cones = [replace(cone, start=order.index(cone.start)) for cone in self.cones if cone.start in order]
        return Domain(self.lower[order], self.upper[order], sorted(cones, key=lambda cone: cone.start))

    def shifted(self, shift: Array) -> "Domain":
        return Domain(self.lower + shift, self.upper + shift, self.cones)

    def scaled(self, factors: Array) -> "Domain":
        return Domain(self.lower * factors, self.upper * factors, self.cones)

    def recession(self) -> "Domain":
        lower, upper = (np.where(np.isinf(side), side, 0.0) for side in (self.lower, self.upper))
        return Domain(lower, upper, self.cones)

    def multipliers(self) -> "Domain":
        lower = np.where(np.isinf(self.upper), 0.0, -np.inf)
        return Domain(
            lower, np.where(np.isinf(self.lower), 0.0, np.inf), [cone.dual() for cone in self.cones]
        )

    def project(self, v: Array) -> Array:
        nearest = np.clip(v, self.lower, self.upper)
        for cone in self.cones:
            apex = self.lower[cone.span]
            nearest[cone.span] = apex + cone.project(v[cone.span] - apex)
        return nearest

    def support_terms(self, multipliers: Array) -> Array:
        """The terms of the least value of multipliersᵀv over the domain."""
        bound = np.where(multipliers > 0, self.lower, np.where(multipliers < 0, self.upper, 0.0))
        for cone in self.cones:
            bound[cone.span] = self.lower[cone.span]
        return bound * multipliers


@dataclass(frozen=True)
class Model:
    matrix: Array
    rows: Domain
    variables: Domain
    cost: Array
    quadratic: Array
    constant: float = 0.0
    sign: int = 1  # −1 maximises

    @property
    def cones(self) -> list[Cone]:
        return self.rows.cones + self.variables.cones

    def objective(self, x: Array) -> float:
        return float(x @ self.quadratic @ x / 2 + self.cost @ x + self.constant)

    def take(self, rows: list[int], columns: list[int]) -> "Model":
        return replace(
            self,
            matrix=self.matrix[rows][:, columns],
            rows=self.rows.take(rows),
            variables=self.variables.take(columns),
            cost=self.cost[columns],
            quadratic=self.quadratic[columns][:, columns],
        )


@dataclass(frozen=True)
class Outcome:
    """What a solver says of a problem, or what its construction guarantees."""

    status: str
    objective: float | None = None

    @property
    def decided(self) -> bool:
        return self.status in ("optimal", "primal_infeasible", "dual_infeasible")

    def agrees_with(self, other: "Outcome") -> bool:
        if self.status != other.status or self.objective is None or other.objective is None:
            return self.status == other.status
        return abs(self.objective - other.objective) <= 1e-5 * (1 + abs(other.objective))
