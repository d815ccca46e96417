"""The filters' definitions in plain NumPy. They share no code with the package."""

import numpy as np


def normal_equations(X, d, delta=1e-2, forgetting=1.0):
    """Yield the textbook R(k) and p(k) for each sample. Forgetting never pauses."""
    taps = X.shape[1]
    R, p = delta * np.eye(taps), np.zeros(taps)
    for x, desired in zip(X, d, strict=True):
        R, p = forgetting * R + np.outer(x.conj(), x), forgetting * p + desired * x.conj()
        yield R, p


def lasso_violation(R, p, w, level=None):
    """How far w is from the lasso's optimality conditions, relative to p. Without a level, the best one."""
    gradient = p - R @ w
    if level is None:
        level = np.abs(gradient).max()
    misfit = np.where(w != 0, np.abs(gradient - level * np.sign(w)), np.abs(gradient) - level)
    return misfit.max() / max(np.abs(p).max(), 1e-300)


def table_one(X, d, fraction, delta=1e-2, forgetting=1.0, every=1):
    """Table I as printed, but for the sign of its correction. Return w(k) for the samples [::every]."""
    taps = X.shape[1]
    P, w_rls, history = np.eye(taps) / delta, np.zeros(taps), []
    for sample, (x, desired) in enumerate(zip(X, d, strict=True)):
        k = P @ x
        kappa = k / (forgetting + x @ k)
        P = (P - np.outer(k, k) / (forgetting + x @ k)) / forgetting
        w_rls = w_rls + (desired - w_rls @ x) * kappa
        if sample % every:
            continue
        t, zero = fraction * np.abs(w_rls).sum(), 1e-12 * np.abs(w_rls).max()
        w, C = w_rls, np.empty((taps, 0))
        while np.abs(w).sum() > t * (1 + 1e-12) and C.shape[1] < taps:
            C = np.column_stack([C, np.sign(w)])
            PC = P @ C
            try:
                w = w_rls + PC @ np.linalg.solve(C.T @ PC, t - C.T @ w_rls)
            except np.linalg.LinAlgError:
                break
            w[np.abs(w) <= zero] = 0
        history.append(w)
    return np.array(history)
