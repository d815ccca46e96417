"""What a selection learns by fitting again: paths, held-out error, and how often each variable is selected."""

from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from shrinkcli.claims.evidence import HELD_OUT, Measure, Subject
from shrinkcli.common.failures import Failure
from shrinkcli.common.seeds import stream
from shrinkcli.experiments.selection.fitting import FitTask, Fitter
from shrinkcli.experiments.selection.outliers import OutlierRule
from shrinkcli.results.digits import rounded
from shrinkcli.runner.checkpoints import Tally
from shrinkcli.runner.runner import Runner

_MOST_PATHS = 16
_Rows = tuple[np.ndarray, str]  # a mask, and what a message calls it


class FoldScores(NamedTuple):
    values: np.ndarray  # folds × HELD_OUT; NaN for a fold in which the method failed
    overlap: float
    residuals: np.ndarray  # of every row, when it was first held out; NaN where the method failed

    def measures(self) -> dict[str, Measure]:
        finished = self.values[~np.isnan(self.values[:, -1])]
        return {name: Measure.mean_of(own, self.overlap) for name, own in zip(HELD_OUT, finished.T.copy(), strict=True)}

    def mean(self, metric: str) -> float:
        """It is rounded, so that methods with the same fits tie, and infinite if the method failed in a fold."""
        return float(np.nan_to_num(rounded(self.values[:, HELD_OUT.index(metric)].mean()), nan=np.inf))

    def minus(self, other: "FoldScores", metric: str) -> Measure:
        """The difference, paired fold by fold."""
        own, theirs = (scores.values[:, HELD_OUT.index(metric)] for scores in (self, other))
        differences = np.where(np.isclose(own, theirs, 1e-9, 0), 0.0, own - theirs)[~np.isnan(own - theirs)]
        mean = Measure.mean_of(differences).value
        return Measure(mean, differences - mean, self.overlap)


@dataclass
class Refits:
    runner: Runner
    fitter: Fitter
    outliers: OutlierRule
    failures: list[Failure]  # those of the refits are added
    folds: int
    repeats: int

    def __post_init__(self) -> None:
        fitter, rows = self.fitter, len(self.fitter.data.y)
        self._tests = {
            (repeat + 1, fold): test
            for repeat in range(self.repeats)
            for fold, test in enumerate(fitter.resampling.folds(fitter.seed, repeat, self.folds), 1)
        }
        self.folds = len(self._tests) // self.repeats if self.repeats else self.folds
        order = np.random.default_rng(stream(fitter.seed, 0, "sample")).permutation(rows)
        self.sample = order < fitter.data.enough_rows

    def paths(self, tasks: list[FitTask]) -> list[pd.DataFrame]:
        """Coefficients per standard deviation, of the columns that matter most along the paths."""
        table, columns = self.fitter.data.table, self.fitter.data.columns_of()
        tasks = [task._replace(rows=task.rows & self.sample) for task in tasks if task.is_built_in and len(columns)]
        found = dict(zip([task.name for task in tasks], self.runner.map("Paths", self.fitter.path, tasks), strict=True))
        self.failures += [path for path in found.values() if isinstance(path, Failure)]
        paths = {name: path for name, path in found.items() if not isinstance(path, Failure)}
        spread = table.X.std(axis=0)[columns]
        sizes = [np.abs(path.coefs).mean(axis=0) * spread for path in paths.values()]
        weight = sum((own / (own.max() or 1.0) for own in sizes), np.zeros(len(spread)))  # each method has one vote
        shown = np.sort(np.argsort(-weight, kind="stable")[:_MOST_PATHS])
        return [
            pd.DataFrame(
                {
                    "method": name,
                    "variable": np.repeat([table.columns[column] for column in columns[shown]], len(path.alphas)),
                    "alpha": np.tile(path.alphas, len(shown)),
                    "effect": (path.coefs[:, shown] * spread[shown]).T.ravel(),
                }
            )
            for name, path in paths.items()
        ]

    def cross_validate(self, tasks: dict[Subject, FitTask]) -> tuple[dict[Subject, FoldScores], pd.DataFrame]:
        """Outliers are found in the training rows alone, and all methods meet the same untouched test rows."""
        places = [f"fold {fold}" + f" of repeat {repeat}" * (self.repeats > 1) for repeat, fold in self._tests]
        training = self._training("folds", tasks, [~test for test in self._tests.values()], places)
        chunks = [
            (str(slot) if repeat == 1 else "", task, test)
            for slot, own in enumerate(training)
            for task, ((repeat, _), test) in zip(own, self._tests.items(), strict=True)
        ]
        tally = self.runner.tally("Held-out error", partial(_score, self.fitter), chunks)
        self.failures += tally.failures
        values = tally.joined_rows()
        scores = {
            subject: FoldScores(own, 1 / (self.folds - 1), tally.sums[str(slot)])
            for slot, (subject, own) in enumerate(zip(tasks, np.split(values, len(tasks)), strict=True))
        }
        labels = [(*subject, *place) for subject, place in product(tasks, self._tests)]
        table = pd.DataFrame(labels, columns=["method", "rows", "repeat", "fold"])
        return scores, table.join(pd.DataFrame(values, columns=HELD_OUT))

    def baseline(self) -> FoldScores:
        """The intercept alone: the training rows' median, or their mean for the mean squared error."""
        y, rows = self.fitter.data.y, []
        for test in self._tests.values():
            rows.append(_metrics(y[test] - np.median(y[~test]), 0))
            rows[-1][2] = np.mean((y[test] - y[~test].mean()) ** 2)
        return FoldScores(np.array(rows), 1 / (self.folds - 1), y - np.median(y))

    def shares(self, tasks: dict[Subject, FitTask], halves: int) -> pd.DataFrame:
        """The share of the halves on which each variable is selected. All methods get the same halves."""
        masks = [self.fitter.resampling.half(self.fitter.seed, number) for number in range(halves)]
        training = self._training("halves", tasks, masks, [f"half {number + 1}" for number in range(halves)])
        chunks = [(str(slot), task) for slot, own in enumerate(training) for task in own]
        tally = self.runner.tally("Halves", partial(_select, self.fitter), chunks)
        self.failures += tally.failures
        variables = self.fitter.data.table.variables
        return pd.concat(
            pd.DataFrame({"method": name, "rows": rows, "variable": variables, "share": tally.sums[str(slot)] / halves})
            for slot, (name, rows) in enumerate(tasks)
        )

    def _training(
        self, stage: str, tasks: dict[Subject, FitTask], masks: list[np.ndarray], places: list[str]
    ) -> list[list[FitTask]]:
        """Each task on each of these sets of rows, less the set's own outliers if the task is on clean rows."""
        sets = {"all": [(mask & self.sample, place) for mask, place in zip(masks, places, strict=True)], "clean": []}
        if any(rows == "clean" for _, rows in tasks):
            work = partial(_without_outliers, self.fitter, self.outliers)
            for clean, failures in self.runner.map(f"Outliers in {stage}", work, sets["all"]):
                sets["clean"].append(clean)
                self.failures += failures
        return [[FitTask(task.name, task.method, *own) for own in sets[rows]] for (_, rows), task in tasks.items()]


def _metrics(residuals: np.ndarray, size: int) -> list[float]:
    return [float(np.median(residuals**2)), float(np.mean(np.abs(residuals))), float(np.mean(residuals**2)), size]


def _without_outliers(fitter: Fitter, rule: OutlierRule, chunk: _Rows) -> tuple[_Rows, list[Failure]]:
    (rows, place), failures = chunk, list[Failure]()
    resistant, clean = fitter.resistant(rows, place, failures) if rule.rule == "lts" else None, rows.copy()
    clean[rows] = ~rule.screen(fitter.data, rows, resistant)[1]
    return (clean, place), failures


def _score(fitter: Fitter, chunk: tuple[str, FitTask, np.ndarray]) -> Tally:
    slot, task, test = chunk
    if isinstance(model := fitter.fit(task), Failure):
        return Tally({slot: np.where(test, np.nan, 0)}, [np.full((1, len(HELD_OUT)), np.nan)], [model])
    residuals = np.where(test, fitter.data.y - model.fitted, 0)
    return Tally({slot: residuals}, [np.array([_metrics(residuals[test], model.selected.sum())])])


def _select(fitter: Fitter, chunk: tuple[str, FitTask]) -> Tally:
    slot, task = chunk
    if isinstance(model := fitter.fit(task), Failure):
        return Tally({slot: np.zeros(len(fitter.data.is_kept))}, failures=[model])
    return Tally({slot: 1.0 * model.selected})
