"""One run of a selection, from the first fit to the conclusion."""

from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from shrinkcli.claims.evidence import Evidence, Measure, Subject
from shrinkcli.common.failures import Failure
from shrinkcli.config.settings import Choice
from shrinkcli.experiments.base import Outcome
from shrinkcli.experiments.selection.conclusion import (
    MODEL_SHARE,
    Candidates,
    Followed,
    comparison,
    firm_and_possible,
    model_record,
)
from shrinkcli.experiments.selection.diagnosis import Diagnosis, diagnose, is_misled
from shrinkcli.experiments.selection.fitting import ALL_ROWS, FitTask, Fitter
from shrinkcli.experiments.selection.outliers import DEFAULT_LTS, ResistantFit, resistant_fit
from shrinkcli.experiments.selection.refits import FoldScores, Refits
from shrinkcli.experiments.selection.tables import coefficients_table, selection_table
from shrinkcli.inference.correlation import correlation, correlations
from shrinkcli.inference.curvature import curved_variables
from shrinkcli.inference.data import MOST_LEVELS, Data, Model
from shrinkcli.inference.dependence import neighbours_depend, unlabelled_groups
from shrinkcli.inference.leverage import bad_leverage, robust_distances
from shrinkcli.inference.resampling import Resampling
from shrinkcli.regression import SparseLTS
from shrinkcli.runner.runner import Runner

if TYPE_CHECKING:
    from shrinkcli.experiments.selection.experiment import Selection


class Analysis:
    """Each step adds to the summary, the tables and the evidence."""

    def __init__(self, settings: "Selection", data: Data, runner: Runner) -> None:
        self._settings, self._data, self._runner = settings, data, runner
        self._concludes = settings.concludes and runner.details
        self._halves = settings.halves if runner.details else 0
        self._evidence = Evidence(correlation=partial(correlation, data.table))
        self._summary: dict[str, Any] = {}
        self._tables: dict[str, pd.DataFrame] = {}
        self._tasks: dict[Subject, FitTask] = {}
        self._records: dict[Subject, dict[str, Any]] = {}
        self._selected_by_any = np.zeros_like(data.is_kept)

        groups, count = data.table.groups, len(data.y)
        resampling = Resampling.of_rows(count) if groups is None else Resampling.of_groups(groups)
        self._fitter = Fitter(data, settings.seed, resampling)
        self._resistant: ResistantFit | None = None
        self._diagnosis = Diagnosis(np.zeros(count, dtype=bool))

    def run(self) -> Outcome:
        settings, runner = self._settings, self._runner
        resamples = self._concludes or settings.repeats or self._halves
        if resamples or settings.outliers.rule == "lts":
            self._examine_rows()
        self._fit_methods()
        misled = self._misled_by_leverage() if self._concludes else []

        failures, far_outliers = self._evidence.failures, self._diagnosis.far_outliers
        refits = Refits(
            runner, self._fitter, settings.outliers, failures, far_outliers, settings.folds, settings.repeats
        )
        first_rows = [task for (_, rows), task in self._tasks.items() if rows == settings.rows[0]]
        if settings.paths and runner.details and (paths := refits.paths(first_rows)):
            self._tables["paths"] = pd.concat(paths)
        scores = refits.cross_validate(self._tasks) if settings.repeats else {}

        followed = self._follow(refits, misled, scores) if self._concludes and self._candidates().tasks else None
        shares = self._stability(refits, followed)
        model_scores = self._conclude(refits, followed, shares.get((followed.name, "all"))) if followed else None
        if scores:
            self._compare(refits, scores, model_scores)
        if resamples:
            resampling = self._fitter.resampling
            self._summary["dependence"] = {"kind": resampling.dependence, "units": resampling.units}
        self._summary["fits"] = [own | self._evidence.summary_of(*subject) for subject, own in self._records.items()]
        if runner.details:
            self._tables["selection"] = selection_table(self._summary["fits"], settings.published_cells)
            self._tables["coefficients"] = coefficients_table(self._summary["fits"])
        return Outcome(self._summary, self._tables, self._evidence)

    def _examine_rows(self) -> None:
        """Find the outliers and what explains them, and whether the other rows depend on each other."""
        settings, data = self._settings, self._data
        self._resistant = resistant = resistant_fit(self._fitter, data.all_rows())
        self._evidence.failures += resistant.failures
        self._diagnosis = diagnose(self._fitter, resistant, may_take_log=not settings.log)
        if data.table.groups is not None or settings.dependence == "none":
            return
        if settings.dependence == "neighbours" or neighbours_depend(
            data, resistant.residuals, ~self._diagnosis.far_outliers
        ):
            groups = unlabelled_groups(data) if settings.dependence == "auto" else None
            resampling = Resampling.of_blocks(len(data.y)) if groups is None else Resampling.of_groups(groups)
            self._fitter = Fitter(data, settings.seed, resampling)

    def _fit_methods(self) -> None:
        settings, data, table = self._settings, self._data, self._data.table
        screening = settings.outliers.screen(self._fitter, data.all_rows(), self._resistant)
        row_sets = {"all": (data.all_rows(), ALL_ROWS), "clean": (~screening.flagged, "the fit without outliers")}
        self._fit(
            {
                (name, rows): FitTask(name, settings.method_on(name, rows), *row_sets[rows])
                for rows in row_sets
                for name in settings.methods
                if rows in settings.rows
            }
        )
        self._evidence.published = {subject: cell.selected for subject, cell in settings.published_cells.items()}
        groups, copies = correlations(data, settings.correlated)
        self._summary |= {
            "target": table.target,
            "row_count": len(table.y),
            "variables": table.variables,
            "notes": table.notes + _notes_on(data, copies),
            "outliers": table.row_numbers[screening.flagged].tolist(),
            "outlier_lines": table.lines[screening.flagged].tolist(),
            "outlier_cutoff": screening.cutoff,
            "correlated": groups,
        }
        columns = {"row": table.row_numbers, "line": table.lines, "score": screening.scores}
        self._tables["outliers"] = rows = pd.DataFrame(columns | {"outlier": screening.flagged.astype(int)})
        if self._resistant:
            self._summary["far_outliers"] = int(self._diagnosis.far_outliers.sum())
            self._summary["outlier_pattern"] = self._diagnosis.pattern
            in_own_unit = np.exp if settings.log else np.asarray
            if table.row_names:
                rows["name"] = table.row_names
            with np.errstate(over="ignore"):
                rows["observed"], rows["fitted"] = in_own_unit(data.y), in_own_unit(self._resistant.model.fitted)
            rows["residual"] = self._resistant.residuals

    def _fit(self, tasks: dict[Subject, FitTask]) -> None:
        self._tasks |= tasks
        models = self._runner.map("Fits", self._fitter.fit, list(tasks.values()))
        for (subject, task), model in zip(tasks.items(), models, strict=True):
            self._records[subject] = {"method": subject[0], "rows": subject[1]} | self._record(subject, task, model)

    def _record(self, subject: Subject, task: FitTask, model: Model | Failure) -> dict[str, Any]:
        """Describe a fit for the summary, and add it to the evidence."""
        data, evidence = self._data, self._evidence
        if isinstance(model, Failure):
            evidence.failures.append(model)
            evidence.selected[subject] = []
            evidence.measures[subject] = {"median_squared_error": Measure(np.nan), "size": Measure(np.nan)}
            return {"alpha": None, "selected": [], "coef": {}, "intercept": None, "fit_failed": True}
        self._selected_by_any |= model.selected
        error = float(np.median((data.y - model.fitted)[task.rows] ** 2))
        evidence.selected[subject] = selected = data.names(model.selected)
        evidence.measures[subject] = {"median_squared_error": Measure(error), "size": Measure(len(selected))}
        return {
            "alpha": model.alpha,
            "selected": selected,
            "coef": {data.table.columns[column]: model.coef[column] for column in np.flatnonzero(model.coef)},
            "intercept": model.intercept,
            "median_squared_error": error,
        }

    def _candidates(self) -> Candidates:
        failed = {name for (name, _), record in self._records.items() if record.get("fit_failed")}
        methods: dict[str, Choice[Any]] = {}
        for task in self._tasks.values():
            if task.name not in failed:
                methods.setdefault(task.name, task.method)
        return Candidates.among([FitTask(name, method, self._data.all_rows()) for name, method in methods.items()])

    def _misled_by_leverage(self) -> list[str]:
        """The methods that bad leverage points mislead. Sparse LTS joins them if the conclusion needs it."""
        assert self._resistant
        distances = robust_distances(
            self._data, self._data.all_rows(), self._selected_by_any | self._resistant.model.selected
        )
        misled, far_outliers = [], self._diagnosis.far_outliers
        if distances:
            leverage = bad_leverage(far_outliers, distances)
            exposed = [task for task in self._candidates().tasks if leverage.any() and task.method.cls is not SparseLTS]
            work = partial(is_misled, self._fitter, far_outliers, leverage, self._resistant)
            moved = list(self._runner.map("Leverage points", work, exposed))
            misled = [task.name for task, is_moved in zip(exposed, moved, strict=True) if is_moved]
            self._tables["outliers"]["distance"] = distances.values
            self._summary["leverage"] = {
                "rows": self._data.table.row_numbers[leverage].tolist(),
                "misled": misled,
                "distance_cutoff": distances.cutoff,
                "distance_in": distances.variables,
            }
        if (misled or not self._candidates().tasks) and not self._candidates().lts():
            name = "lts"
            while name in self._settings.methods:
                name += "_default"
            self._fit({(name, "all"): FitTask(name, DEFAULT_LTS, self._data.all_rows())})
        return misled

    def _follow(self, refits: Refits, misled: list[str], scores: dict[Subject, FoldScores]) -> Followed:
        row_set = "all" if "all" in self._settings.rows else "clean"
        by_name = {name: errors for (name, rows), errors in scores.items() if rows == row_set}
        # Sparse LTS shrinks far more than the adaptive methods, so its claim rests on the model that it would give.
        if misled and scores and (lts := self._candidates().lts()):
            by_name[lts] = refits.cross_validate_refit(self._task_of(lts))
        return self._candidates().follow(self._diagnosis, misled, by_name)

    def _task_of(self, name: str) -> FitTask:
        return next(task for task in self._candidates().tasks if task.name == name)

    def _stability(self, refits: Refits, followed: Followed | None) -> dict[Subject, np.ndarray]:
        tasks = dict(self._tasks) if self._settings.all_shares or not followed else {}
        if followed:
            tasks[followed.name, "all"] = self._task_of(followed.name)
        if not self._halves:
            return {}
        shares = refits.shares(tasks, self._halves)
        self._summary["halves"] = self._halves
        self._tables["stability"] = pd.concat(
            pd.DataFrame({"method": name, "rows": rows, "variable": self._data.table.variables, "share": own})
            for (name, rows), own in shares.items()
        )
        return shares

    def _conclude(self, refits: Refits, followed: Followed, shares: np.ndarray | None) -> FoldScores | None:
        """Add the conclusion, and return its model's held-out errors."""
        task = self._task_of(followed.name)
        confirmed = self._fitter.select(task)
        if isinstance(confirmed, Failure):
            self._evidence.failures.append(confirmed)
            return None
        model = self._fitter.refit(task, confirmed if shares is None else confirmed | (shares >= MODEL_SHARE))
        if isinstance(model, Failure):
            self._evidence.failures.append(model._replace(place="the refit without a penalty"))
            return None
        # The mean of a target that is mostly one value always bends towards it.
        curved = [] if self._diagnosis.needs_lasso else curved_variables(self._data, self._fitter.resampling, model)
        self._summary["conclusion"] = firm_and_possible(self._data, shares, confirmed, self._halves) | {
            "method": followed.name,
            "reason": followed.reason,
            "curved": curved,
            "model": model_record(self._data, model, all_digits=self._settings.data.name == "file"),
        }
        return refits.cross_validate_refit(task) if self._settings.repeats else None

    def _compare(self, refits: Refits, scores: dict[Subject, FoldScores], model: FoldScores | None) -> None:
        baseline = refits.baseline()
        self._tables["folds"] = refits.folds_table(scores)
        for subject, own in scores.items():
            self._evidence.measures[subject] |= own.measures()
        alone = Evidence(measures={("", "all"): baseline.measures()})
        self._summary["baseline"] = alone.summary_of("")
        self._summary["held_out"] = {
            "folds": refits.folds,
            "baseline": comparison(baseline, baseline, model),
            "model": model and comparison(model, baseline, model),
            "methods": [
                {"method": name, "rows": rows} | comparison(own, baseline, model)
                for (name, rows), own in scores.items()
            ],
        }


def _notes_on(data: Data, copies: list[tuple[str, str]]) -> list[str]:
    notes = [
        f"{name!r} has more than {MOST_LEVELS} levels, so every method tests it as a whole and not level by level."
        for name in data.names(data.is_large)
    ]
    if copies:
        pairs = "; ".join(f"{first!r} and {second!r}" for first, second in copies[:5]) + "; ..." * (len(copies) > 5)
        notes.append(
            f"Some columns are copies of each other, or nearly so: {pairs}. The methods may drop the second as a copy. "
            "If the difference between the two matters, add it to the table as a column."
        )
    return notes
