"""Simulated tables whose true variables are known. Each design takes a random generator and gives a `Drawn`."""

from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.signal import lfilter

STRONG = [3.0, 1.5, 2.0]


class Drawn(NamedTuple):
    frame: pd.DataFrame  # the target is y
    true: set
    options: dict = {}  # noqa: RUF012  # for shrinkcli.select


def autoregressive(rng, shape, pole, axis):
    return lfilter([np.sqrt(1 - pole**2)], [1, -pole], rng.standard_normal(shape), axis=axis)


def drawn(rng, X, errors, effects=STRONG):
    places = rng.choice(X.shape[1], len(effects), replace=False)
    frame = pd.DataFrame(X).add_prefix("x")
    y = X[:, places] @ (np.array(effects) * rng.choice([-1, 1], len(effects))) + errors
    return Drawn(frame.assign(y=y), {f"x{place}" for place in places})


def plain(rng, rows=100, columns=20, effects=STRONG, pole=0.5, freedom=None):
    errors = rng.standard_t(freedom, rows) if freedom else rng.standard_normal(rows)
    return drawn(rng, autoregressive(rng, (rows, columns + 20), pole, 1)[:, 20:], errors, effects)


def outliers(rng, share=0.1, shift=20.0, scatter=0.0, moved=0.0, first=False, **sizes):
    """Bad leverage points have their columns scattered, or all moved one way."""
    table = plain(rng, **sizes)
    rows, columns = table.frame.shape
    bad = (np.arange(rows) if first else rng.permutation(rows))[: round(share * rows)]
    table.frame.iloc[bad, -1] += shift
    table.frame.iloc[bad, :-1] += moved + scatter * rng.standard_normal((len(bad), columns - 1))
    return table


def with_category(rng, levels=40, spread=0.0, rows=300, design=plain, **sizes):
    frame, true, _ = design(rng, rows=rows, **{"columns": 5} | sizes)
    level = rng.integers(levels, size=rows)
    frame = frame.assign(y=frame["y"] + spread * rng.standard_normal(levels)[level], kind=[f"k{k}k" for k in level])
    return Drawn(frame, true | ({"kind"} if spread else set()))


def series(rng, rows=200, columns=7, effects=(), pole=1.0, drift=0.0, dated=False):
    """Random walks, or with a pole below 1 stationary series. Only the columns drift, or the date would matter."""
    steps = rng.standard_normal((rows, columns + 1)) + drift * np.append(0, rng.standard_normal(columns))
    walks = lfilter([1], [1, -pole], steps, axis=0)
    table = drawn(rng, walks[:, 1:], walks[:, 0], effects)
    return table._replace(frame=table.frame.assign(day=np.arange(rows))) if dated else table


def repeated(rng, subjects=30, visits=10, columns=6, effects=(), within=0.0, noise=0.5, label=None, told=False):
    """Columns and errors that belong mostly to the subject. `label` names a column that tells the subjects apart."""
    subject = np.repeat(np.arange(subjects), visits)
    X = rng.standard_normal((subjects, columns))[subject] + within * rng.standard_normal((len(subject), columns))
    errors = rng.standard_normal(subjects)[subject] + noise * rng.standard_normal(len(subject))
    frame, true, _ = drawn(rng, X, errors, effects)
    if label:
        frame[label] = [f"s{own}s" for own in subject]
    return Drawn(frame.sample(frac=1, random_state=rng), true, {"groups": label}) if told else Drawn(frame, true)


def in_order(rng, by, design=plain, **sizes):
    """Sorted by these columns, of which "true" stands for one that has an effect."""
    frame, true, _ = design(rng, **sizes)
    return Drawn(frame.sort_values([max(true) if key == "true" else key for key in by], ignore_index=True), true)


def twins(rng, rows=100, columns=12, closeness=0.98, effects=(1, 1, 1, 1)):
    """Each of the first four columns has a close twin that has no effect."""
    X = rng.standard_normal((rows, columns))
    X[:, 4:8] = closeness * X[:, :4] + np.sqrt(1 - closeness**2) * X[:, 4:8]
    y = X[:, : len(effects)] @ np.array(effects, float) + rng.standard_normal(rows)
    return Drawn(pd.DataFrame(X).add_prefix("x").assign(y=y), {f"x{place}" for place in range(len(effects))})


def uneven(rng, rows=100, columns=10, skewed=True, effects=()):
    """Log-normal columns with noise in proportion to their sum, or normal ones with noise that grows with the first."""
    X = rng.standard_normal((rows, columns))
    X, spread = (np.exp(X), np.exp(X).mean(axis=1)) if skewed else (X, np.exp(X[:, 0] / 2))
    return drawn(rng, X, spread / np.median(spread) * rng.standard_normal(rows), effects)


def appended(rng, times=4, **sizes):
    frame, true, _ = plain(rng, **sizes)
    return Drawn(pd.concat([frame] * times, ignore_index=True), true)


def price_index(rng, rows=120, columns=5, wander=True):
    """A target that rises at every row, beside unrelated trends."""
    noise = rng.standard_normal((rows, columns))
    X = np.arange(rows)[:, None] * rng.uniform(0.1, 0.5, columns) + (noise.cumsum(axis=0) if wander else 3 * noise)
    return Drawn(pd.DataFrame(X).add_prefix("x").assign(y=100 * np.cumprod(1 + rng.uniform(0.001, 0.01, rows))), set())


# The method was developed on these designs, with seeds below 3000.
DESIGNS = {
    "clean, 50 × 20": partial(plain, rows=50),
    "pure noise, 100 × 20": partial(plain, effects=[]),
    "pure noise, 60 × 500": partial(plain, rows=60, columns=500, effects=[]),
    "10 % outliers in y, 100 × 20": outliers,
    "10 % scattered leverage points, 100 × 20": partial(outliers, scatter=5),
    "10 % clustered leverage points, 100 × 20": partial(outliers, moved=8, scatter=0.3, first=True),
    "a far cluster in noise, 75 × 3": partial(outliers, shift=17, moved=20, rows=75, columns=3, effects=[]),
    "wide, 100 × 1000": partial(plain, columns=1000),
    "wide, 60 × 500": partial(plain, rows=60, columns=500),
    "wide with 10 % outliers in y, 100 × 1000": partial(outliers, columns=1000),
    "40 levels with no effect, 300 rows": with_category,
    "40 levels with an effect, 300 rows": partial(with_category, spread=1.5),
    "random walks, 200 × 7": series,
    "random walks and a date, 60 × 7": partial(series, rows=60, dated=True),
    "random walks with effects, 200 × 7": partial(series, effects=STRONG),
    "30 subjects × 10 rows, unlabelled": repeated,
    "30 subjects × 10 rows, columns that vary a little": partial(repeated, within=0.3),
    "30 subjects × 10 rows with effects, unlabelled": partial(repeated, effects=STRONG, within=0.3),
    "30 subjects × 10 rows, shuffled, with --groups": partial(repeated, label="who", told=True),
    "sorted by the target, 100 × 20": partial(in_order, by=["y"]),
    "sorted by a category, then the target": partial(
        in_order, by=["kind", "y"], design=with_category, levels=5, spread=2
    ),
    "wide with eight effects and outliers, 200 × 5000": partial(
        outliers, rows=200, columns=5000, effects=[3, 2, 1.5, 2.5] * 2
    ),
    "t₃ errors, 80 × 40": partial(plain, rows=80, columns=40, freedom=3),
    "columns correlated at 0.8, 150 × 30": partial(plain, rows=150, columns=30, pole=0.8),
    "eight effects of 1, 300 × 60": partial(plain, rows=300, columns=60, effects=[1] * 8),
    "pure t₂ noise, 40 × 5": partial(plain, rows=40, columns=5, effects=[], freedom=2),
    "20 % outliers in y, 200 × 30": partial(outliers, share=0.2, shift=-12, rows=200, columns=30),
    "5 % outliers in y, 120 × 600": partial(outliers, share=0.05, shift=50, rows=120, columns=600),
    "15 % leverage points, 200 × 10": partial(
        outliers, share=0.15, shift=-30, moved=4, scatter=1, rows=200, columns=10
    ),
    "leverage points in noise, 75 × 3": partial(outliers, share=0.13, moved=10, rows=75, columns=3, effects=[]),
    "5 % leverage points, 120 × 300": partial(outliers, share=0.05, scatter=4, rows=120, columns=300),
    "25 levels with no effect, outliers, 200 rows": partial(with_category, levels=25, rows=200, design=outliers),
    "300 levels with an effect, 1200 rows": partial(with_category, levels=300, rows=1200, spread=1.5),
    "drifting columns and a date, 90 × 4": partial(series, rows=90, columns=4, drift=0.3, dated=True),
    "random walks, 1000 × 15": partial(series, rows=1000, columns=15),
    "AR(0.8) series, 150 × 12": partial(series, rows=150, columns=12, pole=0.8),
    "AR(0.8) series with effects, 150 × 12": partial(series, rows=150, columns=12, pole=0.8, effects=[1.5, 1, 2]),
    "15 subjects × 25 rows, unlabelled": partial(repeated, subjects=15, visits=25, columns=8, within=0.1),
    "20 subjects × 18 rows, columns that vary, unlabelled": partial(repeated, subjects=20, visits=18, within=0.4),
    "80 subjects × 4 rows, unlabelled": partial(repeated, subjects=80, visits=4, columns=15, noise=0.3),
    "40 subjects × 6 rows with effects, labelled": partial(
        repeated, subjects=40, visits=6, effects=STRONG, label="farm"
    ),
    "sorted by a true variable, 120 × 15": partial(in_order, by=["true"], rows=120, columns=15),
    "sorted by 20 levels with an effect": partial(in_order, by=["kind"], design=with_category, levels=20, spread=1.5),
    "clean, 30 × 10": partial(plain, rows=30, columns=10),
    "13 % outliers in y, 60 × 15": partial(outliers, share=0.13, rows=60, columns=15),
    "25 subjects × 12 rows, 15 columns, unlabelled": partial(repeated, subjects=25, visits=12, columns=15),
    "twins at 0.98, 100 × 12": twins,
    "twins at 0.95, 200 × 12": partial(twins, rows=200, closeness=0.95),
    "twins at 0.95, 100 × 300": partial(twins, columns=300, closeness=0.95),
    "twins in noise, 100 × 12": partial(twins, effects=()),
    "uneven spread, 100 × 10": partial(uneven, skewed=False),
    "uneven spread and skewed columns, 100 × 4": partial(uneven, columns=4),
    "uneven spread and skewed columns, 100 × 10": uneven,
    "uneven spread and skewed columns, 300 × 10": partial(uneven, rows=300),
    "uneven spread and skewed columns with effects, 100 × 10": partial(uneven, effects=STRONG),
    "noise appended four times, 50 × 20": partial(appended, rows=50, effects=[]),
    "a price index beside drifting walks, 120 × 5": price_index,
    "a price index beside noisy trends, 120 × 5": partial(price_index, wander=False),
}
