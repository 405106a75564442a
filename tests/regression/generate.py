"""Seeded random problems, each built around a solution or a ray so that its answer is known."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from cones import Array, Cone
from model import Domain, Model, Outcome
from transform import negated, permuted, rescaled

MIXES = {
    "linear": [],
    "second-order": ["Q", "QR"],
    "exponential": ["EXP", "EXP*"],
    "power": ["POW", "POW*"],
    "semidefinite": ["PSD"],
    "mixed": ["Q", "QR", "EXP", "EXP*", "POW", "POW*", "PSD"],
}
KINDS = ["feasible", "degenerate", "infeasible", "unbounded"]


@dataclass(frozen=True)
class Case:
    model: Model
    truth: Outcome
    traits: tuple[str, ...]


def _cone(random: Generator, kind: str, two_weights: bool) -> Domain:
    weights: tuple[float, ...] = ()
    if kind.startswith("POW"):
        weights = tuple(random.integers(1, 10, 2 if two_weights else random.choice([2, 2, 3, 4])).tolist())
    smallest = {"Q": 1, "QR": 2, "POW": len(weights) + 1, "POW*": len(weights) + 1}
    if kind in smallest:
        size = smallest[kind] + int(random.choice([0, 1, 2, 2, 3, 7]))
    else:
        size = int(random.choice([1, 3, 6, 10, 15])) if kind == "PSD" else 3
    return replace(Domain.between(0, np.inf, size), cones=[Cone(kind, 0, size, weights)])


def _linear_domain(random: Generator, size: int) -> Domain:
    """One-sided, fixed, free and boxed entries, in proportions that differ from problem to problem."""
    shapes = np.array([(0, np.inf), (-np.inf, 0), (0, 0), (-np.inf, np.inf), (0, 2)])
    lower, upper = shapes[random.choice(5, size, p=random.dirichlet([3, 1, 1.5, 1.5, 1.5]))].T
    return Domain(lower, upper)


def _complementary_pair(random: Generator, domain: Domain, degenerate: bool = False) -> tuple[Array, Array]:
    """A point of the domain, and a multiplier that proves it optimal there."""
    v = 2 * random.normal(size=len(domain))
    point = domain.project(v)
    multiplier = point - v
    multiplier[np.abs(multiplier) < 1e-12] = 0
    for block in domain.blocks():
        if degenerate and random.random() < 0.4:
            multiplier[block] = 0
    return point, multiplier


def _entries(random: Generator, shape: int | tuple[int, int], whole: bool) -> Array:
    sizes = random.integers(1, 4, shape) if whole else random.uniform(0.2, 2, shape)
    return sizes * random.choice([-1.0, 1.0], shape)


def _add_structure(
    random: Generator, matrix: Array, domain: Domain, partners: list[int], whole: bool
) -> None:
    """Gives some rows the shapes that presolve looks for. Called on the transpose, it shapes columns."""
    for i in domain.linear():
        shape = random.choice(
            ["empty", "singleton", "doubleton", "parallel", "kept"], p=[0.03, 0.12, 0.12, 0.08, 0.65]
        )
        if shape == "parallel":
            matrix[i] = matrix[random.integers(len(matrix))] * random.choice([-2, -1, 0.5, 1, 3])
        elif shape != "kept":
            count = ["empty", "singleton", "doubleton"].index(shape)
            matrix[i] = 0
            matrix[i, random.integers(matrix.shape[1], size=count)] = _entries(random, count, whole)
    for cone in domain.cones:
        if cone.size <= len(partners) and random.random() < 0.5:
            matrix[cone.span] = 0
            scales = _entries(random, cone.size, whole) if random.random() < 0.5 else 1
            matrix[np.arange(len(matrix))[cone.span], random.permutation(partners)[: cone.size]] = scales


def _skeleton(random: Generator, kinds: list[str], quadratic: bool) -> tuple[Array, Domain, Domain]:
    largest = random.choice([4, 12, 30])
    domains = [_linear_domain(random, int(random.integers(1, largest + 1))) for _ in range(2)]
    for _ in range(random.integers(1, 5) if kinds else 0):
        domains[random.integers(2)] += _cone(random, str(random.choice(kinds)), two_weights=quadratic)
    rows, variables = domains
    shape, whole = (len(rows), len(variables)), bool(random.random() < 0.4)
    matrix = _entries(random, shape, whole) * (random.random(shape) < random.uniform(2.5, 6) / min(shape))
    if random.random() < 0.6:
        free = [
            j for j in variables.linear() if np.isinf(variables.lower[j]) and np.isinf(variables.upper[j])
        ]
        equations = [i for i in rows.linear() if rows.lower[i] == rows.upper[i]]
        _add_structure(random, matrix, rows, free, whole)
        _add_structure(random, matrix.T, variables, equations, whole)
    return matrix, rows, variables


def _ray(random: Generator, domain: Domain) -> Array:
    """A direction in a cone, often a sparse one; zero only if there is no other."""
    for _ in range(50):
        ray = domain.project(random.normal(size=len(domain)))
        density = random.choice([0.15, 0.5, 1])
        for block in domain.blocks():
            if random.random() > density or np.abs(ray[block]).max() < 0.1:
                ray[block] = 0
        if ray.any():
            break
    return ray


def _steer(random: Generator, matrix: Array, ray: Array, target: Array, rows: list[int]) -> None:
    """Changes one entry of each of these rows so that its product with the ray is the target's."""
    large = np.abs(ray) >= 0.3 * np.abs(ray).max()
    for i in rows:
        present = large & (matrix[i] != 0)
        j = random.choice(np.flatnonzero(present if present.any() else large))
        matrix[i, j] += (target[i] - matrix[i] @ ray) / ray[j]
    matrix[np.abs(matrix) < 1e-13] = 0


def _steer_into(random: Generator, matrix: Array, ray: Array, domain: Domain) -> Array:
    """Makes the product with the ray fall in `domain`, a cone, by changing only the rows that miss it."""
    product = matrix @ ray
    target = domain.project(product)
    _steer(random, matrix, ray, target, np.flatnonzero(np.abs(target - product) > 1e-14).tolist())
    return target


def _with_huge_bounds(model: Model) -> Model:
    """As modellers often write an infinite bound."""
    lower, upper, linear = (
        model.variables.lower.copy(),
        model.variables.upper.copy(),
        model.variables.linear(),
    )
    lower[linear], upper[linear] = lower[linear].clip(min=-1e9), upper[linear].clip(max=1e9)
    return replace(model, variables=Domain(lower, upper, model.variables.cones))


def generate(seed: int) -> Case:
    random = np.random.default_rng(seed)
    mix, kind = list(MIXES)[seed % len(MIXES)], KINDS[seed // len(MIXES) % len(KINDS)]
    quadratic = mix != "semidefinite" and random.random() < 0.3
    kinds = [name for name in MIXES[mix] if not (quadratic and name == "PSD")]  # no format holds both
    while True:
        matrix, rows, variables = _skeleton(random, kinds, quadratic)
        ray = _ray(random, rows.multipliers() if kind == "infeasible" else variables.recession())
        if ray.any():
            break

    size = len(variables)
    factor = np.diag(random.uniform(0.3, 2, size) * (random.random(size) < 0.6)) * quadratic
    if quadratic and random.random() < 0.6:
        factor = (random.normal(size=(size, size)) * (random.random((size, size)) < 2 / size))[
            : size // 2 + 1
        ]
    if kind == "infeasible":
        ray_costs = -_steer_into(random, matrix.T, -ray, variables.multipliers())
    elif kind == "unbounded":
        _steer_into(random, matrix, ray, rows.recession())
        _steer_into(random, factor, ray, Domain.between(0, 0, len(factor)))
    hessian = np.tril(factor.T @ factor)
    hessian += np.tril(hessian, -1).T

    # A solution makes both sides feasible. One side is then moved against the ray, which leaves the other.
    shift = np.zeros(size)
    for block in variables.blocks():
        shift[block] = random.integers(-3, 4, len(block)) * (random.random() < 0.3)
    variables = variables.shifted(shift)
    x, reduced_costs = _complementary_pair(random, variables, kind == "degenerate")
    slack, y = _complementary_pair(random, rows, kind == "degenerate")
    rows = rows.shifted(matrix @ x - slack)
    cost = matrix.T @ y + reduced_costs - hessian @ x
    model = Model(matrix, rows, variables, cost, hessian, float(random.integers(-5, 6)))
    truth = Outcome("optimal", model.objective(x))
    margin = random.uniform(0.1, 2) * np.linalg.norm(ray)
    if kind == "infeasible":
        value = rows.support_terms(ray).sum() + variables.support_terms(-ray_costs).sum()
        model = replace(model, rows=rows.shifted(ray * (margin - value) / (ray @ ray)))
        truth = Outcome("primal_infeasible")
    elif kind == "unbounded":
        model = replace(model, cost=cost - ray * (margin + cost @ ray) / (ray @ ray))
        truth = Outcome("dual_infeasible")

    badly_scaled = random.random() < 0.3
    if badly_scaled:
        model = rescaled(model, random, 2)
    if random.random() < 0.5:
        model = negated(model)
        truth = replace(truth, objective=None if truth.objective is None else -truth.objective)
    traits = (mix, kind) + ("quadratic",) * quadratic + ("badly scaled",) * badly_scaled
    model = permuted(model, random)
    if truth.status == "optimal" and random.random() < 0.1:
        model, traits = _with_huge_bounds(model), (*traits, "huge bounds")
    return Case(model, truth, traits)
