"""Folds and halves that keep together the rows which depend on each other."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from shrinkcli.common.seeds import stream
from shrinkcli.inference.statistics import level_means


@dataclass(frozen=True)
class Resampling:
    """A *unit* goes whole into a fold or a half. It is a row, a block of neighbouring rows, or a group."""

    dependence: Literal["none", "neighbours", "groups"]
    unit_of: np.ndarray  # for each row, from 0

    @classmethod
    def of_rows(cls, count: int) -> Self:
        return cls("none", np.arange(count))

    @classmethod
    def of_blocks(cls, count: int) -> Self:
        """There are 20 to 40 blocks, or fewer where they would have under 3 rows each."""
        blocks = 2 * min(max(count // 24, 10), 20, count // 6)
        return cls("neighbours", np.arange(count) * blocks // count)

    @classmethod
    def of_groups(cls, labels: np.ndarray) -> Self:
        return cls("groups", np.unique(labels, return_inverse=True)[1])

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
        if self.dependence == "neighbours":  # one stretch each, since scattered blocks could be interpolated
            fold_of = (np.arange(size) + (rng.integers(size) if repeat else 0)) % size * count // size
        else:
            fold_of = rng.permutation(units)[unit_of] % count
        return [fold_of == fold for fold in np.unique(fold_of)]

    def whitened(self, values: np.ndarray, rows: np.ndarray, correlation: float) -> tuple[np.ndarray, float]:
        """Undo a correlation between the errors of these rows, and give the log-determinant of its matrix.

        Neighbours follow an AR(1) process (Prais and Winsten's transformation). The rows of a group share a random
        effect (Fuller and Battese's).
        """
        if self.dependence == "groups":
            group_of = self.unit_of[rows]
            sizes = np.bincount(group_of)[group_of]
            inflation = 1 + sizes * correlation / (1 - correlation)
            taken = (1 - inflation**-0.5)[:, np.newaxis] * level_means(values, group_of)
            return values - taken, float(np.sum(np.log(inflation) / sizes))
        carried = np.append(0.0, correlation ** np.diff(rows))[:, np.newaxis]
        innovation = np.sqrt(1 - carried**2)
        return (values - carried * np.roll(values, 1, axis=0)) / innovation, 2 * float(np.log(innovation).sum())

    def clusters(self, rows: np.ndarray) -> np.ndarray:
        """Between about 8 and 20 sets of these rows, for a jackknife. Few groups are cut into stretches."""
        unit_of = np.unique(self.unit_of[rows], return_inverse=True)[1]
        if unit_of.max() >= 7:
            return np.asarray(unit_of % 20)
        return np.asarray(np.argsort(np.argsort(unit_of, kind="stable")) * min(8, len(rows)) // len(rows))
