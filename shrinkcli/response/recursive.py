"""A model with poles (ARX), for a system that rings for longer than the recording can determine taps.

    d[t] + a₁·d[t−1] + … + aₙ·d[t−n] = b₀·x[t−first] + … + bₙ·x[t−first−n] + c + noise

It is linear in a and b, and does not depend on the state that the system started in. The order and the first lag
minimise the criterion that trims the taps. The covariance is by the delta method, and errs on the large side.
"""

import numpy as np
from scipy.fft import irfft, rfft

from shrinkcli.response.fit import MOST_ERROR, RELATED, Fit
from shrinkcli.response.length import NEGATIVE_LAG_COST, TAP_COST
from shrinkcli.response.model import LEAST_POWER, ROWS_PER_ORDER, Model
from shrinkcli.response.pair import MAX_TAPS
from shrinkcli.response.path_change import with_path_change
from shrinkcli.response.signals import Floats, padded_slice

_MOST_ORDER, MOST_ROWS = 32, 8192
_DIED_OUT = 1e-3  # of the slowest mode's amplitude


def or_with_poles(fit: Fit) -> Fit:
    """Taps know nothing of ringing that the noise's filter has taken. A recursive model that predicts it shows that."""
    if not (recursive := with_poles(fit)):
        return fit
    pair = fit.pair
    rows = np.clip(pair.excerpt(), *fit.model.known_rows(pair)).tolist()
    if np.var(recursive.model.residual(pair, *rows)) < np.var(fit.model.residual(pair, *rows)):
        # Its noise opens a gap too, and so does damping.
        chance = 2 * recursive.errors["imprecise"] + min(
            recursive.errors["too_long"], pair.energy(fit.model.weights) / 2
        )
        gap = pair.energy(recursive.model.minus(fit.model)) - chance
        fit = fit.with_errors(too_long=max(gap, fit.errors["too_long"]))
    mendable = fit.shares["imprecise"] + fit.shares["too_long"]
    return with_path_change(recursive) if mendable > max(recursive.error, MOST_ERROR * RELATED) else fit


def with_poles(rival: Fit, first: int | None = None) -> Fit | None:
    """None if it is far worse than the rival. A response that does not die out is damped, and is then all error."""
    noise, freedom = rival.noise, rival.freedom + rival.noise.order
    pair, (start, stop) = noise.pair, noise.pair.excerpt(MOST_ROWS)
    most = min(_MOST_ORDER, (stop - start) // ROWS_PER_ORDER)
    firsts = range(pair.delay - most, pair.delay + 1) if first is None else range(first, first + 1)
    start, stop, lags = start + most, stop - most, range(firsts[0], firsts[-1] + most + 1)
    sources = [(pair.d, range(most + 1)), (pair.x, lags)]
    table = np.array([signal.read(start - lag, stop - lag) for signal, own in sources for lag in own])
    weights = noise.weights(start, stop)
    gram = (stop - start) * (np.cov(table, aweights=weights, ddof=0) + LEAST_POWER * np.eye(len(table)))
    _, first, used, variance = min(_best_order(gram, most, one, one - firsts[0], stop - start) for one in firsts)
    power = np.average(noise.innovations(start, stop) ** 2, weights=weights)
    missed = pair.rows * np.log(variance / (power + LEAST_POWER)) - freedom
    if missed > TAP_COST * (freedom + len(used)):
        return None
    coefficients = np.linalg.solve(gram[np.ix_(used, used)], gram[used, 0])
    radius = np.abs(np.roots(np.r_[1, -coefficients[1::2]])).max(initial=_DIED_OUT)
    dies_out = radius < _DIED_OUT ** (1 / MAX_TAPS)
    taps = min(len(used) + int(np.log(_DIED_OUT) / np.log(radius)), MAX_TAPS) if dies_out else MOST_ROWS
    if not dies_out:
        coefficients *= (_DIED_OUT ** (1 / taps) / radius) ** (np.arange(1, len(used) + 1) // 2)
    size = 2 ** (2 * taps).bit_length()
    poles = 1 / rfft(np.r_[1, -coefficients[1::2]], size)
    response = rfft(coefficients[::2], size) * poles
    factor = np.linalg.inv(np.linalg.cholesky(gram[np.ix_(used, used)]))
    changes = ((rfft(row[::2], size) + response * rfft(np.r_[0, row[1::2]], size)) * poles for row in factor)
    covariance = irfft(variance * sum(np.abs(change) ** 2 for change in changes))[: size // 2]
    # Whatever state the system started in, it rings like some mixture of the first shifts of 1/A.
    model, ringing, rows = Model(first, irfft(response)[:taps]), irfft(poles), min(pair.rows, taps + most)
    shifts = np.array([np.ones(rows), *(padded_slice(ringing, -shift, rows - shift) for shift in range(most + 1))])
    mixture = np.linalg.lstsq(shifts.T, model.residual(pair, pair.overlap[0], pair.overlap[0] + rows))[0]
    # What the rival explains and this model does not is error too, which its own covariance cannot know.
    errors = {
        "imprecise": pair.expected_energy(covariance) + max(missed, 0) * rival.errors["imprecise"] / rival.freedom
    }
    errors["too_long"] = 0.0 if dies_out else pair.energy(model.weights)
    model = model._replace(transient=mixture[1:] @ shifts[1:])
    return Fit(rival.extent, model, noise, covariance, len(used), errors, method="ARX")


def _best_order(gram: Floats, most: int, first: int, shift: int, rows: int) -> tuple[float, int, list[int], float]:
    """The criterion, the first lag, the columns used and the noise's variance.

    With the two signals' lags in turn and the output last, one Cholesky factor gives the errors of all orders.
    """
    columns = np.roll(np.c_[np.arange(most + 1), np.arange(most + 1) + most + 1 + shift].ravel(), -1)
    errors = np.cumsum(np.linalg.cholesky(gram[np.ix_(columns, columns)])[-1, :0:-1] ** 2)[::-1]
    counts = np.arange(1, len(columns))
    scores = rows * (np.log(errors) + TAP_COST * counts / (rows - counts)) + NEGATIVE_LAG_COST * (first < 0)
    best = scores.argmin()
    return scores[best], first, columns[: best + 1].tolist(), errors[best] / (rows - counts[best])
