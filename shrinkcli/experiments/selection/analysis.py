"""One run of a selection, from the first fit to the conclusion."""

from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from shrinkcli.claims.evidence import Evidence, Measure, Subject
from shrinkcli.common.failures import Failure, attempt
from shrinkcli.config.settings import Choice
from shrinkcli.experiments.base import Outcome
from shrinkcli.experiments.selection import model as chosen
from shrinkcli.experiments.selection.fitting import ALL_ROWS, FitTask, Fitter
from shrinkcli.experiments.selection.refits import FoldScores, Refits
from shrinkcli.experiments.selection.tables import coefficients_table, columns_table, selection_table
from shrinkcli.inference.correlation import correlated_groups, correlation
from shrinkcli.inference.data import Data, Model
from shrinkcli.inference.dependence import resampling_of
from shrinkcli.inference.effects import effects
from shrinkcli.inference.misfit import curved_variables, target_pattern
from shrinkcli.inference.resampling import Resampling
from shrinkcli.inference.resistant import robust_distances
from shrinkcli.inference.robust_fit import RobustFit, robust_fit
from shrinkcli.regression import Lasso
from shrinkcli.runner.runner import Runner

if TYPE_CHECKING:
    from shrinkcli.experiments.selection.experiment import Selection


class Analysis:
    """Each step adds to the summary, the tables and the evidence."""

    def __init__(self, settings: "Selection", data: Data, runner: Runner) -> None:
        self._settings, self._data, self._runner = settings, data, runner
        self._evidence = Evidence(correlation=partial(correlation, data.table))
        self._fitter = Fitter(data, settings.seed, Resampling.of_rows(len(data.y)))
        self._tasks: dict[Subject, FitTask] = {}
        self._models: dict[Subject, Model] = {}  # of the fits that did not fail
        self._tables: dict[str, pd.DataFrame] = {}
        self._summary: dict[str, Any] = {
            "target": data.table.target,
            "row_count": len(data.y),
            "variables": data.table.variables,
            "notes": data.table.notes,
            "correlated": correlated_groups(data, settings.correlated),
        }

    def run(self) -> Outcome:
        settings, data, details = self._settings, self._data, self._runner.details
        concludes, halves, failures = settings.concludes and details, settings.halves * details, self._evidence.failures
        resamples, resistant = concludes or settings.repeats or halves, None
        if resamples or settings.outliers.rule == "lts":
            resistant = self._fitter.resistant(data.all_rows(), ALL_ROWS, failures)
        robust = self._examine_rows(resistant) if resamples and resistant else None
        row_sets = {"all": (data.all_rows(), ALL_ROWS), "clean": (~self._screen(resistant), "the fit without outliers")}
        subjects = [(name, rows) for rows in row_sets for name in settings.methods if rows in settings.rows]
        self._fit({own: FitTask(own[0], settings.method_on(*own), *row_sets[own[1]]) for own in subjects})
        methods, first_rows = dict(self._tasks), [own for own in subjects if own[1] == settings.rows[0]]
        if concludes and robust:
            self._add_tuned_lasso()

        refits = Refits(self._runner, self._fitter, settings.outliers, failures, settings.folds, settings.repeats)
        if settings.paths and details and (paths := refits.paths([methods[own] for own in first_rows])):
            self._tables["paths"] = pd.concat(paths)
        scores: dict[Subject, FoldScores] = {}
        if settings.repeats:
            scores, self._tables["folds"] = refits.cross_validate(self._tasks)
        if halves:
            usual = min(first_rows, key=lambda own: (own not in self._models, chosen.preference(data, methods[own])))
            resampled = methods if settings.all_shares or not concludes else {usual: methods[usual]}
            self._summary["halves"], self._tables["stability"] = halves, refits.shares(resampled, halves)
        if not refits.sample.all():
            self._summary["sampled_rows"] = int(refits.sample.sum())
        model = self._conclude(robust, scores) if concludes and robust else None
        if scores:
            self._compare(refits, scores, model)

        self._evidence.published = {subject: cell.selected for subject, cell in settings.published_cells.items()}
        self._summary["fits"] = fits = [self._record(subject, scores.get(subject)) for subject in subjects]
        if details:
            self._tables["selection"] = selection_table(fits, settings.published_cells)
            self._tables["coefficients"] = coefficients_table(fits)
        return Outcome(self._summary, self._tables, self._evidence)

    def _examine_rows(self, resistant: Model) -> RobustFit | None:
        """Fit the robust model, whose residuals show whether the rows depend on each other."""
        data, found = self._data, attempt("The robust model", ALL_ROWS, robust_fit, self._data, resistant)
        self._evidence.failures += [found] if isinstance(found, Failure) else []
        robust = None if isinstance(found, Failure) else found
        resampling = resampling_of(data, robust, self._settings.dependence)
        self._fitter = Fitter(data, self._settings.seed, resampling)
        self._summary["dependence"] = {"kind": resampling.dependence, "units": resampling.units}
        return robust

    def _screen(self, resistant: Model | None) -> np.ndarray:
        data, table = self._data, self._data.table
        scores, flagged, cutoff = self._settings.outliers.screen(data, data.all_rows(), resistant)
        self._summary["outliers"] = table.row_numbers[flagged].tolist()
        self._summary |= {"outlier_lines": table.lines[flagged].tolist(), "outlier_cutoff": cutoff}
        columns = {"row": table.row_numbers, "line": table.lines, "score": scores, "outlier": flagged.astype(int)}
        self._tables["outliers"] = rows = pd.DataFrame(columns)
        if resistant:
            in_own_unit = np.exp if self._settings.log else np.asarray
            if table.row_names:
                rows["name"] = table.row_names
            with np.errstate(over="ignore"):
                rows["observed"], rows["fitted"] = in_own_unit(data.y), in_own_unit(resistant.fitted)
            rows["residual"] = (data.y - resistant.fitted) / resistant.scale
        return flagged

    def _fit(self, tasks: dict[Subject, FitTask]) -> None:
        self._tasks |= tasks
        for subject, model in zip(tasks, self._runner.map("Fits", self._fitter.fit, [*tasks.values()]), strict=True):
            if isinstance(model, Failure):
                self._evidence.failures.append(model)
            else:
                self._models[subject] = model

    def _add_tuned_lasso(self) -> None:
        """It is a candidate for the model wherever a lasso runs, and where no method gives a model."""
        data, methods, name = self._data, self._settings.methods, "lasso_cv"
        while name in methods:
            name += "_default"
        has_lasso = self._settings.repeats and any(method.cls is Lasso for method in methods.values())
        if has_lasso or not any(chosen.can_predict(data, model) for model in self._models.values()):
            self._fit({(name, "all"): FitTask(name, Choice("lasso", Lasso, {"alpha": "cv"}), data.all_rows())})

    def _conclude(self, robust: RobustFit, scores: dict[Subject, FoldScores]) -> FoldScores | None:
        """Add the effects and the model, and return the model's held-out errors."""
        data, settings, resampling = self._data, self._settings, self._fitter.resampling
        found, self._tables["effects"] = effects(data, robust, resampling)
        self._summary["conclusion"] = found = found | {"curved": curved_variables(data, robust, resampling)}
        self._summary["outlier_pattern"] = target_pattern(data, robust, settings.log)
        self._tables["columns"] = columns_table(data.table, settings.log)
        selected = np.any([data.is_kept, *(model.selected for model in self._models.values())], axis=0)
        if distances := robust_distances(data, np.arange(len(data.y)), selected if selected.any() else data.is_single):
            self._tables["outliers"]["distance"] = distances.values
            self._summary["leverage"] = {"distance_cutoff": distances.cutoff, "distance_in": distances.variables}

        def rank(subject: Subject) -> tuple[Any, ...]:
            task, variables = self._tasks[subject], set(data.names(self._models[subject].selected))
            is_unidentified = task.is_built_in and any(variables.issuperset(own) for own in found["inseparable"])
            error = scores[subject].mean(chosen.metric_for(data)) if scores else 0.0
            return not variables.issuperset(found["kept"]), is_unidentified, error, chosen.preference(data, task)

        if not (candidates := [own for own, model in self._models.items() if chosen.can_predict(data, model)]):
            return None
        best = min(candidates, key=rank)
        record = chosen.model_record(data, self._models[best], scores.get(best), settings.data.name == "file")
        found |= {"method": best[0], "rows": best[1], "model": record}
        terms = [*record["coef"].items(), ("(intercept)", record["intercept"])]
        self._tables["model"] = pd.DataFrame(terms, columns=["Variable", "Coefficient"])
        return scores.get(best)

    def _compare(self, refits: Refits, scores: dict[Subject, FoldScores], model: FoldScores | None) -> None:
        baseline, metric = refits.baseline(), chosen.metric_for(self._data)
        compared = partial(chosen.comparison, metric, baseline=baseline, model=model)
        self._summary["baseline"] = Evidence(measures={("", "all"): baseline.measures()}).summary_of("")
        self._summary["held_out"] = {
            "folds": refits.folds,
            "metric": metric,
            "baseline": compared(baseline),
            "model": model and compared(model),
            "methods": [{"method": name, "rows": rows} | compared(own) for (name, rows), own in scores.items()],
        }

    def _record(self, subject: Subject, scores: FoldScores | None) -> dict[str, Any]:
        """Describe a fit for the summary, and add it to the evidence."""
        data, evidence, model = self._data, self._evidence, self._models.get(subject)
        record: dict[str, Any] = {"alpha": None, "selected": [], "coef": {}, "intercept": None, "fit_failed": True}
        error = size = np.nan
        if model:
            error = float(np.median((data.y - model.fitted)[self._tasks[subject].rows] ** 2))
            size = int(model.selected.sum())
            coef = {data.table.columns[column]: model.coef[column] for column in np.flatnonzero(model.coef)}
            record = {"alpha": model.alpha, "selected": data.names(model.selected), "coef": coef}
            record["intercept"] = model.intercept
        evidence.selected[subject] = record["selected"]
        evidence.measures[subject] = {"median_squared_error": Measure(error), "size": Measure(size)}
        evidence.measures[subject] |= scores.measures() if scores else {}
        return {"method": subject[0], "rows": subject[1]} | record | evidence.summary_of(*subject)
