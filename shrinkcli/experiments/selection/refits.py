"""What a selection learns by fitting again: paths, held-out error, and how stable each choice is."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import product

import numpy as np
import pandas as pd

from shrinkcli.claims.evidence import HELD_OUT, Measure, Subject
from shrinkcli.common.failures import Failure
from shrinkcli.experiments.selection.fitting import FitTask, Fitter, is_built_in
from shrinkcli.experiments.selection.outliers import OutlierRule, resistant_fit
from shrinkcli.inference.data import Model
from shrinkcli.runner.checkpoints import Tally
from shrinkcli.runner.runner import Runner

# The mean absolute error on the held-out rows without the far outliers, so that bending to those gains a fit nothing.
INLIER_ERROR = "held_out_inlier_error"
FOLD_METRICS = [*HELD_OUT, INLIER_ERROR]

_MOST_PATHS = 16
_HALVES_PER_CHUNK = 2


@dataclass(frozen=True)
class FoldScores:
    """One model's metrics in each fold. A fold in which it failed has NaN."""

    values: np.ndarray  # folds × FOLD_METRICS
    overlap: float

    def measures(self) -> dict[str, Measure]:
        finished = self.values[~np.isnan(self.values[:, len(HELD_OUT) - 1])]
        return {
            name: Measure.mean_of(own, self.overlap) for name, own in zip(FOLD_METRICS, finished.T.copy(), strict=True)
        }

    @property
    def error(self) -> float:
        return self.measures()[INLIER_ERROR].value

    def minus(self, other: "FoldScores") -> Measure:
        """The difference in inlier error, paired fold by fold."""
        differences = self.values[:, -1] - other.values[:, -1]
        differences = differences[~np.isnan(differences)]
        differences[np.abs(differences) < 1e-9 * self.error] = 0.0  # the same model, but for round-off
        mean = Measure.mean_of(differences).value
        return Measure(mean, differences - mean, self.overlap)


@dataclass
class Refits:
    runner: Runner
    fitter: Fitter
    outliers: OutlierRule
    failures: list[Failure]
    """Those of the refits are added."""
    far_outliers: np.ndarray
    folds: int
    repeats: int
    _tests: dict[tuple[int, int], np.ndarray] = field(init=False)
    _refit_scores: dict[str, FoldScores] = field(init=False, default_factory=dict)

    def __post_init__(self) -> None:
        self._tests = {
            (repeat + 1, fold): test
            for repeat in range(self.repeats)
            for fold, test in enumerate(self.fitter.resampling.folds(self.fitter.seed, repeat, self.folds), 1)
        }
        self.folds = len(self._tests) // self.repeats if self.repeats else self.folds

    def paths(self, tasks: Sequence[FitTask]) -> list[pd.DataFrame]:
        """Coefficients per standard deviation, of the columns that matter most along the paths."""
        table, columns = self.fitter.data.table, self.fitter.data.columns_of()
        tasks = [task for task in tasks if is_built_in(task.method) and len(columns)]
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

    def cross_validate(self, tasks: dict[Subject, FitTask]) -> dict[Subject, FoldScores]:
        """Outliers are found in the training rows alone, and all methods meet the same untouched test rows."""
        training = {"all": [~test for test in self._tests.values()]}
        if any(rows == "clean" for _, rows in tasks):
            work = partial(_without_outliers, self.fitter, self.outliers)
            cleaned = list(
                self.runner.map("Outliers in folds", work, list(zip(training["all"], self._places(), strict=True)))
            )
            training["clean"] = [rows for rows, _ in cleaned]
            self.failures += [failure for _, failures in cleaned for failure in failures]
        plans = [(task, training[rows]) for (_, rows), task in tasks.items()]
        return dict(zip(tasks, self._scores("Held-out error", self.fitter.fit, plans), strict=True))

    def cross_validate_refit(self, task: FitTask) -> FoldScores:
        """Of the conclusion's model: selected, tested and refitted in each fold."""
        if task.name not in self._refit_scores:
            plan = task, [~test for test in self._tests.values()]
            # A stage's name is also that of its checkpoint, so no two may share one.
            stage = "Held-out error of " + ("another model" if self._refit_scores else "the model")
            self._refit_scores[task.name] = self._scores(stage, self.fitter.select_and_refit, [plan])[0]
        return self._refit_scores[task.name]

    def baseline(self) -> FoldScores:
        """The intercept alone: the training rows' median, or their mean for the mean squared error."""
        y, rows = self.fitter.data.y, []
        for test in self._tests.values():
            rows.append(_metrics(y[test] - np.median(y[~test]), self.far_outliers[test], 0))
            rows[-1][2] = np.mean((y[test] - y[~test].mean()) ** 2)
        return FoldScores(np.array(rows), 1 / (self.folds - 1))

    def folds_table(self, scores: dict[Subject, FoldScores]) -> pd.DataFrame:
        labels = [(*subject, *place) for subject, place in product(scores, self._tests)]
        values = np.vstack([own.values for own in scores.values()])
        return pd.DataFrame(labels, columns=["method", "rows", "repeat", "fold"]).join(
            pd.DataFrame(values, columns=FOLD_METRICS)
        )

    def shares(self, tasks: dict[Subject, FitTask], halves: int) -> dict[Subject, np.ndarray]:
        """The share of the halves on which each variable is selected and confirmed. All methods get the same halves."""
        chunks = [
            (str(slot), task, self.outliers if rows == "clean" else None, range(halves)[first:][:_HALVES_PER_CHUNK])
            for slot, ((_, rows), task) in enumerate(tasks.items())
            for first in range(0, halves, _HALVES_PER_CHUNK)
        ]
        tally = self.runner.tally("Halves", partial(_count_selections, self.fitter), chunks)
        self.failures += tally.failures
        # A half that failed selects nothing, which keeps the bound on false selections.
        return {subject: tally.sums[str(slot)] / halves for slot, subject in enumerate(tasks)}

    def _places(self) -> list[str]:
        return [f"fold {fold}" + f" of repeat {repeat}" * (self.repeats > 1) for repeat, fold in self._tests]

    def _scores(
        self, stage: str, fit: Callable[[FitTask], Model | Failure], plans: list[tuple[FitTask, list[np.ndarray]]]
    ) -> list[FoldScores]:
        chunks = [
            (task._replace(rows=rows, place=place), test)
            for task, training in plans
            for rows, test, place in zip(training, self._tests.values(), self._places(), strict=True)
        ]
        tally = self.runner.tally(stage, partial(_score, fit, self.fitter.data.y, self.far_outliers), chunks)
        self.failures += tally.failures
        return [FoldScores(own, 1 / (self.folds - 1)) for own in np.split(tally.joined_rows(), len(plans))]


def _metrics(residuals: np.ndarray, far_outliers: np.ndarray, size: int) -> list[float]:
    errors = np.abs(residuals)
    inlier_error = errors[~far_outliers].mean() if not far_outliers.all() else np.nan
    return [float(np.median(errors**2)), errors.mean(), float(np.mean(errors**2)), size, inlier_error]


def _score(
    fit: Callable[[FitTask], Model | Failure],
    y: np.ndarray,
    far_outliers: np.ndarray,
    chunk: tuple[FitTask, np.ndarray],
) -> Tally:
    task, test = chunk
    if isinstance(model := fit(task), Failure):
        return Tally(rows=[np.full((1, len(FOLD_METRICS)), np.nan)], failures=[model])
    return Tally(rows=[np.array([_metrics((y - model.fitted)[test], far_outliers[test], model.selected.sum())])])


def _without_outliers(
    fitter: Fitter, rule: OutlierRule, chunk: tuple[np.ndarray, str]
) -> tuple[np.ndarray, list[Failure]]:
    rows, place = chunk
    resistant, kept = resistant_fit(fitter, rows, place) if rule.rule == "lts" else None, rows.copy()
    kept[rows] = ~rule.screen(fitter, rows, resistant).flagged
    return kept, resistant.failures if resistant else []


def _count_selections(fitter: Fitter, chunk: tuple[str, FitTask, OutlierRule | None, range]) -> Tally:
    slot, task, rule, numbers = chunk
    tally = Tally({slot: np.zeros(len(fitter.data.is_kept))})
    for number in numbers:
        rows, place = fitter.resampling.half(fitter.seed, number), f"half {number + 1}"
        if rule:
            rows, failures = _without_outliers(fitter, rule, (rows, place))
            tally.failures += failures
        if isinstance(selected := fitter.select(task._replace(rows=rows, place=place), search=True), Failure):
            tally.failures.append(selected)
        else:
            tally.sums[slot] += selected
    return tally
