"""Trains a model of returns on the portfolios that it leads to, and compares that with fitting it by least squares.

The returns depend on the features in a way that a linear model cannot follow. Least squares then spends the model
on the whole forecast, while the decision turns on only a part of it. This needs PyTorch, and uses a GPU if there is one.
"""

import numpy as np
import torch  # type: ignore[import-not-found, unused-ignore]

import halcone
from halcone.torch import Layer

ASSETS, FEATURES, DAYS = 12, 4, 128
device = "cuda" if torch.cuda.is_available() else "cpu"
rng = np.random.default_rng(0)

# Maximise μᵀx − ½xᵀΣx over long positions that add up to 1. The forecast μ is the layer's input.
loadings = 0.3 * rng.normal(size=(ASSETS, 3))
covariance = loadings @ loadings.T + 0.5 * np.eye(ASSETS)
problem = halcone.Problem(
    np.zeros(ASSETS),
    np.ones((1, ASSETS)),
    row_lower=1,
    row_upper=1,
    variable_lower=0,
    quadratic=-covariance,
    sense="maximize",
)
exposures = rng.normal(size=(FEATURES, ASSETS)) / FEATURES**0.5


def history(days: int) -> tuple[torch.Tensor, torch.Tensor]:
    """Each day's features and returns. Gains level off and losses do not, so a few crashes dominate the squared error."""
    features = rng.normal(size=(days, FEATURES))
    returns = 1 - np.exp(-1.5 * features @ exposures) + 0.1 * rng.normal(size=(days, ASSETS))
    return torch.tensor(np.c_[features, np.ones(days)], device=device), torch.tensor(returns, device=device)


def utility(holdings: torch.Tensor, returns: torch.Tensor) -> torch.Tensor:
    return ((returns - 0.5 * holdings @ risk) * holdings).sum(1).mean()


risk = torch.tensor(covariance, device=device)
features, returns = history(DAYS)
fitted = torch.linalg.lstsq(features, returns).solution

layer = Layer(problem)
weights = torch.zeros_like(fitted, requires_grad=True)
optimiser = torch.optim.Adam([weights], lr=0.02)
for _ in range(40):
    holdings, _ = layer(features @ weights)
    optimiser.zero_grad()
    (-utility(holdings, returns)).backward()
    optimiser.step()

features, returns = history(1000)
with torch.no_grad():
    best = utility(layer(returns)[0], returns)
    regret = {
        name: float(best - utility(layer(features @ model)[0], returns))
        for name, model in (("least squares", fitted), ("trained on decisions", weights))
    }
print("Utility lost on 1,000 new days, beside perfect foresight:")
for name, lost in regret.items():
    print(f"  {name:22}{lost:.3f}")
assert regret["trained on decisions"] < 0.75 * regret["least squares"]
