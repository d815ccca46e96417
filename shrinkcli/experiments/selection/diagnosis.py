"""What the rows that lie far from the resistant fit really are. The rules and their limits are our own."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy.special import bdtrc

from shrinkcli.common.failures import Failure
from shrinkcli.config.settings import Choice
from shrinkcli.experiments.selection.fitting import FitTask, Fitter
from shrinkcli.experiments.selection.outliers import ResistantFit, resistant_fit
from shrinkcli.inference.confirmation import FAR
from shrinkcli.inference.data import Data, label_text, row_labels, with_log_target
from shrinkcli.inference.statistics import ranks
from shrinkcli.regression import HuberLasso, Lasso
from shrinkcli.regression.sparse_lts import CUTOFF
from shrinkcli.regression.spreads import MAD_TO_SIGMA

_MOST_DISTINCT = 10  # a column of numbers with so few values may mark subgroups
_FLATTENED = 0.75  # a robust fit that explains less than this share of the lasso's clings to the usual value


class Diagnosis(NamedTuple):
    far_outliers: np.ndarray  # the rows that lie far from the fit, and that no pattern explains
    pattern: dict[str, Any] | None = None  # its "kind" is "binary", "lopsided", "skewed" or "subgroup"

    @property
    def needs_lasso(self) -> bool:
        """Whether the robust methods would take ordinary values of the target for outliers."""
        return self.pattern is not None and self.pattern["kind"] in ("binary", "lopsided")


def diagnose(fitter: Fitter, resistant: ResistantFit, may_take_log: bool) -> Diagnosis:
    far = np.abs(resistant.residuals) > FAR
    if pattern := {"kind": "binary"} if len(np.unique(fitter.data.y)) == 2 else _lopsided(fitter):
        return Diagnosis(np.zeros_like(far), pattern)
    far &= _far_from_usual_value(fitter.data.y)
    if may_take_log and (skewed := _skewed(fitter, resistant, far)):
        return skewed
    return _subgroup(fitter.data, resistant, far) or Diagnosis(far)


def is_misled(
    fitter: Fitter, far_outliers: np.ndarray, leverage: np.ndarray, resistant: ResistantFit, task: FitTask
) -> bool:
    """Whether the leverage points move the method's slopes by more than chance would, judged on the ordinary rows."""
    whole = fitter.relaxed_fit(task._replace(rows=~far_outliers | leverage))
    cleaned = fitter.relaxed_fit(task._replace(rows=~far_outliers))
    if isinstance(whole, Failure) or isinstance(cleaned, Failure):
        return False
    moved = (whole.fitted - cleaned.fitted)[~far_outliers]
    # One variable at the edge of being selected moves the fit by about the price that extended BIC puts on it.
    price = np.log(len(leverage)) + 2 * np.log(len(whole.coef))
    return bool(np.sum(((moved - moved.mean()) / resistant.scale) ** 2) > price + np.count_nonzero(cleaned.coef))


def _lopsided(fitter: Fitter) -> dict[str, Any] | None:
    """A target with one usual value, which the robust methods take for the whole story."""
    value, share = _usual_value(fitter.data.y)
    if not 0.5 <= share < 1:
        return None
    if share < 0.75:
        methods = Choice[Any]("huber", HuberLasso, {"adaptive": True}), Choice[Any]("lasso", Lasso, {})
        robust, plain = (_explained(fitter, method) for method in methods)
        if robust >= _FLATTENED * plain:
            return None
    return {"kind": "lopsided", "share": share, "value": value}


def _explained(fitter: Fitter, method: Choice[Any]) -> float:
    """How much a fit to all rows lowers the variance of the ordinary ones. It is 0 for one that outliers have bent."""
    model, y = fitter.fit(FitTask(method.name, method, fitter.data.all_rows())), fitter.data.y
    if isinstance(model, Failure) or not model.selected.any():
        return 0.0
    ordinary = ~_far_from_usual_value(y)
    return max(float(y[ordinary].var() - (y - model.fitted)[ordinary].var()), 0.0)


def _usual_value(y: np.ndarray) -> tuple[float, float]:
    """The commonest value, and its share of the rows."""
    values, counts = np.unique(y, return_counts=True)
    return float(values[counts.argmax()]), float(counts.max() / len(y))


def _far_from_usual_value(y: np.ndarray) -> np.ndarray:
    """A trimmed fit can settle on a value that half the rows share. The other rows are then judged by each other."""
    value, share = _usual_value(y)
    distances = np.abs(y - value)
    if not 0.5 <= share < 1:
        return np.ones(len(y), dtype=bool)
    return np.asarray(distances > FAR * MAD_TO_SIGMA * np.median(distances[distances > 0]))


def _skewed(fitter: Fitter, resistant: ResistantFit, far: np.ndarray) -> Diagnosis | None:
    """A long upper tail that a logarithm takes away, together with the growth of the spread or most of the outliers."""
    data, y = fitter.data, fitter.data.y
    low, middle, high = np.quantile(y, [0.1, 0.5, 0.9])
    flagged = np.abs(resistant.residuals) > CUTOFF
    if y.min() <= 0 or high - middle < 1.2 * (middle - low) or bdtrc(flagged.sum() - 1, len(y), 0.025) > 0.05:
        return None
    logged = resistant_fit(replace(fitter, data=replace(data, table=with_log_target(data.table))), data.all_rows())
    still_far = np.abs(logged.residuals) > FAR
    before, after = _growth_of_spread(resistant), _growth_of_spread(logged)
    evens_out = before > 3 / np.sqrt(len(y)) and abs(after) < 0.7 * before
    # Box and Cox's likelihood compares the scales in y's own unit.
    fits_as_well = logged.scale * np.exp(np.log(y[~still_far]).mean()) < 1.1 * resistant.scale
    if logged.failures or not (evens_out or (fits_as_well and far.sum() >= max(3, 3 * still_far.sum()))):
        return None
    pattern = {"kind": "skewed", "flagged_after_log": int(np.sum(np.abs(logged.residuals) > CUTOFF))}
    return Diagnosis(far & still_far, pattern)


def _growth_of_spread(resistant: ResistantFit) -> float:
    """Spearman's correlation between the fitted value and the size of the residual."""
    fitted, sizes = ranks(resistant.model.fitted), ranks(np.abs(resistant.residuals))
    return float(fitted @ sizes / (np.linalg.norm(fitted) * np.linalg.norm(sizes) or 1.0))


def _subgroup(data: Data, resistant: ResistantFit, far: np.ndarray) -> Diagnosis | None:
    """The level with the most far rows, if it holds most of them or if nearly all of its own rows are flagged."""
    if far.sum() < 3:
        return None
    table, flagged = data.table, np.abs(resistant.residuals) > CUTOFF
    candidates: list[tuple[str, np.ndarray]] = [("", table.groups)] if table.groups is not None else []
    for variable, coding in enumerate(table.coding["variables"]):
        values = row_labels(table, variable)
        if coding["kind"] == "category" or len(np.unique(values[:200])) <= _MOST_DISTINCT:
            candidates.append((coding["name"], values))
    best, least_p = None, 1e-3 / max(len(candidates), 1)
    for name, labels in candidates:
        levels, counts = np.unique(labels[far], return_counts=True)
        members = labels == (level := levels[counts.argmax()])
        p_value = bdtrc(counts.max() - 1, far.sum(), members.mean()) / members.mean()
        least_flagged = 1 / 3 if counts.max() >= 0.7 * far.sum() else 0.9
        if flagged[members].mean() >= least_flagged and p_value < least_p:
            pattern = {
                "kind": "subgroup",
                "variable": name,
                "level": label_text(level),
                "rows": int(members.sum()),
                "flagged": int(flagged[members].sum()),
            }
            best, least_p = Diagnosis(far & ~members, pattern), p_value
    return best
