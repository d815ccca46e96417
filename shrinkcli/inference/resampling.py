"""How rows depend on each other, and the folds, halves and transformation that allow for it."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from shrinkcli.common.seeds import stream
from shrinkcli.inference.statistics import within_levels


@dataclass(frozen=True)
class Resampling:
    """A *unit* goes whole into a fold or a half. It is a row, a stretch of neighbouring rows, or a group."""

    dependence: Literal["none", "neighbours", "groups"]
    unit_of: np.ndarray  # for each row, from 0

    @classmethod
    def of_rows(cls, count: int) -> Self:
        return cls("none", np.arange(count))

    @classmethod
    def of_stretches(cls, count: int) -> Self:
        return cls("neighbours", np.arange(count) * max(8, round(count ** (1 / 3))) // count)

    @property
    def units(self) -> int:
        return int(self.unit_of.max()) + 1

    def half(self, seed: int, number: int) -> np.ndarray:
        """A mask of rows. Halves 0 and 1 are complementary, and so are 2 and 3."""
        order = np.random.default_rng(stream(seed, number // 2, "subsample")).permutation(self.units)
        return np.asarray(order[self.unit_of] % 2 == number % 2)

    def folds(self, seed: int, repeat: int, count: int, rows: np.ndarray | None = None) -> list[np.ndarray]:
        """The test masks of one cross-validation, of all rows or of some. There are fewer if the groups are fewer."""
        rng = np.random.default_rng(stream(seed, repeat, "folds"))
        unit_of = np.unique(self.unit_of if rows is None else self.unit_of[rows], return_inverse=True)[1]
        size, units = len(unit_of), unit_of.max() + 1
        if self.dependence == "neighbours":  # one stretch each, since scattered ones could be interpolated
            fold_of = (np.arange(size) + (rng.integers(size) if repeat else 0)) % size * count // size
        else:
            fold_of = rng.permutation(units)[unit_of] % count
        return [fold_of == fold for fold in np.unique(fold_of)]

    def correlation(self, residuals: np.ndarray, weights: np.ndarray) -> float:
        """Of the errors of neighbouring rows, or of two rows in one unit."""
        errors, sizes = residuals * np.sqrt(weights), np.bincount(self.unit_of)
        squares = errors @ errors + 1e-300
        if self.dependence == "neighbours":
            found = 1 - np.diff(errors) ** 2 @ np.minimum(weights[1:], weights[:-1]) / 2 / squares
        else:
            pairs = max(sizes @ (sizes - 1), 1)
            found = (np.sum(np.bincount(self.unit_of, errors) ** 2) / squares - 1) * len(errors) / pairs
        return float(np.clip(found, 0, 0.99))

    def whitened(self, values: np.ndarray, weights: np.ndarray, correlation: float) -> tuple[np.ndarray, np.ndarray]:
        """The values with that correlation undone, and the weights of the new rows.

        Neighbours follow an AR(1) process (Prais and Winsten's transformation). The rows of a unit share a random
        effect (Fuller and Battese's).
        """
        if self.dependence == "neighbours":
            white = np.vstack([np.sqrt(1 - correlation**2) * values[:1], values[1:] - correlation * values[:-1]])
            return white, np.minimum(weights, np.append(1, weights[:-1]))
        within, sizes = within_levels(values, self.unit_of, weights), np.bincount(self.unit_of, weights)[self.unit_of]
        return within + (values - within) / np.sqrt(1 + sizes * correlation / (1 - correlation))[:, None], weights
