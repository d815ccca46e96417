"""What a selection learns by fitting again: paths, held-out error, and how stable each choice is."""

from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from shrinkcli.experiments.evidence import HELD_OUT, Subject
from shrinkcli.experiments.execution.runner import Runner
from shrinkcli.experiments.kinds.selection.fitting import Fit, Fitter
from shrinkcli.experiments.kinds.selection.outliers import OutlierRule
from shrinkcli.experiments.monte_carlo import stream
from shrinkcli.regression import ShrinkageRegressor

_SUBSAMPLES_PER_CHUNK = 10
_MOST_PATHS = 16


@dataclass(frozen=True)
class Refits:
    runner: Runner
    fitter: Fitter
    fits: dict[Subject, Fit]
    regressors: dict[Subject, Any]

    def paths(self, rows: str) -> list[pd.DataFrame]:
        """Coefficients per standard deviation, of the columns that matter most along the paths."""
        fits = [
            fit
            for subject, fit in self.fits.items()
            if subject[1] == rows and isinstance(self.regressors[subject], ShrinkageRegressor)
        ]
        paths = list(self.runner.map("Paths", self.fitter.path, fits))
        names, spread = self.fitter.table.columns, self.fitter.table.X.std(axis=0)
        weight = sum((np.abs(path.coefs).mean(axis=0) * spread for path in paths), np.zeros(len(spread)))
        shown = np.sort(np.argsort(-weight, kind="stable")[:_MOST_PATHS])
        return [
            pd.DataFrame(
                {"method": fit.name, "variable": names[j], "alpha": path.alphas, "effect": path.coefs[:, j] * spread[j]}
            )
            for (fit, path), j in product(zip(fits, paths, strict=True), shown)
        ]

    def cross_validate(self, folds: int, repeats: int, outliers: OutlierRule) -> pd.DataFrame:
        """Outliers are found in the training rows alone, and all methods meet the same untouched test rows."""
        tests = []
        for repeat in range(repeats):
            rng = np.random.default_rng(stream(self.fitter.seed, repeat, "folds"))
            fold_of_row = rng.permutation(len(self.fitter.table.y)) % folds
            tests += [fold_of_row == fold for fold in range(folds)]
        training = {"all": [~test for test in tests]}
        if any(rows == "clean" for _, rows in self.fits):
            rules = [(outliers, train) for train in training["all"]]
            training["clean"] = list(self.runner.map("Outliers in folds", self.fitter.without_outliers, rules))
        tasks = [
            (fit._replace(rows=train), test)
            for (_, rows), fit in self.fits.items()
            for train, test in zip(training[rows], tests, strict=True)
        ]
        scores = self.runner.tally("Held-out error", self.fitter.score, tasks).joined_rows()
        places = product(self.fits, range(1, repeats + 1), range(1, folds + 1))
        labels = [(*subject, repeat, fold) for subject, repeat, fold in places]
        return pd.DataFrame(labels, columns=["method", "rows", "repeat", "fold"]).join(
            pd.DataFrame(scores, columns=HELD_OUT)
        )

    def stability(self, subsamples: int) -> pd.DataFrame:
        numbers = range(subsamples)
        tasks = [
            (slot, fit, self.regressors[subject], numbers[first : first + _SUBSAMPLES_PER_CHUNK])
            for slot, (subject, fit) in enumerate(self.fits.items())
            for first in numbers[::_SUBSAMPLES_PER_CHUNK]
        ]
        counts = self.runner.tally("Subsamples", self.fitter.count_selections, tasks).sums
        variables = self.fitter.table.variables
        return pd.concat(
            pd.DataFrame({"method": name, "rows": rows, "variable": variables, "share": counts[str(slot)] / subsamples})
            for slot, (name, rows) in enumerate(self.fits)
        )
