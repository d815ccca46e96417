"""Data sets that the regression tests share."""

import json
from importlib.resources import files
from pathlib import Path

import numpy as np
from hypothesis import settings

from shrinkcli.regression import HuberLasso, LADLasso, Lasso, MTELasso, SparseLTS

REFERENCE = json.loads((Path(__file__).parents[1] / "data/boston_reference.json").read_text())
EFFECTS = np.array([3, 1.5, 2, -2, 1, -1, 2.5, 1.2])
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=60)


def default_methods():
    return [
        Lasso(),
        LADLasso(),
        LADLasso(adaptive=True),
        HuberLasso(adaptive=True),
        SparseLTS(),
        MTELasso(adaptive=True),
    ]


def boston():
    table = np.loadtxt(str(files("shrinkcli.sources") / "data/boston.csv"), delimiter=",", skiprows=1)
    return table[:, :-1], table[:, -1]


def simulated(n, p, seed=0, shifted=0.1):
    """AR(0.5) columns, 8 of which matter, and a share of y shifted by 20. Returns X, y and the true β."""
    random, coef = np.random.default_rng(seed), np.zeros(p)
    X = random.normal(size=(n, p))
    for j in range(1, p):
        X[:, j] = 0.5 * X[:, j - 1] + np.sqrt(0.75) * X[:, j]
    coef[np.arange(8) * (p // 8)] = EFFECTS
    y = X @ coef + random.normal(size=n)
    y[: int(shifted * n)] += 20
    return X, y, coef


def awkward(seed):
    """A small table, often with dummies, rare levels, copied or dependent columns, ties or an exact fit."""
    random = np.random.default_rng(seed)
    n, p = random.choice([1, 2, 3, 5, 9, 20, 45]), random.choice([1, 2, 4, 7, 25])
    kinds = [random.normal(size=(n, p)), random.integers(-2, 3, (n, p)), random.random((n, p)) < 0.5]
    kinds.append(random.random((n, p)) < 0.07)
    X = np.choose(random.integers(4, size=random.choice([1, p])), np.array(kinds, float))
    if random.random() < 0.3:
        X[:, -1] = 1 - 2 * X[:, 0]
    if p > 3 and random.random() < 0.3:
        X[:, :3] = np.eye(3)[random.integers(3, size=n)]
    y = 2 * X[:, 0] - X[:, p // 2] + random.choice([0, 0.3, 2]) * random.normal(size=n)
    y += 20 * (random.random(n) < random.choice([0, 0.1]))
    return X, [y, y.round(), y.clip(0), 1.0 * (y > 0)][random.integers(4)]


def selected(model):
    return set(np.flatnonzero(model.coef_).tolist())
