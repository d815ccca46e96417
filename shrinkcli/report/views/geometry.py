"""Figs. 1 to 3 of the adaptive-filter paper."""

from collections.abc import Iterator

import numpy as np
from matplotlib.figure import Figure

from shrinkcli.report.style import COLOURS, Plot, legend, look, panels
from shrinkcli.report.table import TextTable
from shrinkcli.results.data import ResultData

_ANGLES = np.linspace(0, 2 * np.pi, 721)
_CIRCLE = np.array([np.cos(_ANGLES), np.sin(_ANGLES)]).round(12)


def notes(result: ResultData) -> Iterator[str]:
    yield "These are illustrations, not evidence. The marked points come from the filters' own solvers."


def tables(result: ResultData) -> Iterator[TextTable]:
    rows = [[name, *(f"{value:.3f}" for value in own.values())] for name, own in result.summary["methods"].items()]
    yield TextTable("Solutions", ["Method", "w₁", "w₂", "‖w‖₁", "‖w‖₂²", "Excess squared error"], rows)


def plots(result: ResultData) -> Iterator[Plot]:
    ridge, lasso = result.config["ridge_bound"], result.config["lasso_bound"]
    caption = "Contours of equal error around least squares, and where they first meet the set {}."
    figure = _solution_figure(result, "ridge", f"w₁² + w₂² ≤ {ridge:g}", np.sqrt(ridge) * _ball(2))
    yield Plot("ridge", caption.format("of ridge regression"), figure)
    figure = _solution_figure(result, "lasso", f"|w₁| + |w₂| ≤ {lasso:g}", lasso * _ball(1))
    yield Plot("lasso", caption.format("of the LASSO, whose corners lie on the axes"), figure)

    figure, (axes,) = panels()
    for index, gamma in enumerate(result.config["gammas"]):
        axes.plot(*_ball(gamma), gid=f"γ = {gamma:g}", **look(index, marker=""))
    axes.set(xlabel="w₁", ylabel="w₂", aspect="equal", xticks=[-1, 0, 1], yticks=[-1, 0, 1])
    legend(figure, axes)
    yield Plot("gamma_balls", "The boundaries of Σ|wᵢ|^γ ≤ 1. For γ ≤ 1 they have corners on the axes.", figure)


def _ball(gamma: float) -> np.ndarray:
    return np.asarray(np.sign(_CIRCLE) * np.abs(_CIRCLE) ** (2 / gamma))


def _solution_figure(result: ResultData, method: str, constraint: str, boundary: np.ndarray) -> Figure:
    centre, solution = (result.summary["methods"][name] for name in ("least_squares", method))
    r = result.config["correlation"]
    ellipse = np.linalg.solve(np.linalg.cholesky([[1, r], [r, 1]]).T, _CIRCLE) * np.sqrt(solution["excess_error"])
    figure, (axes,) = panels(height=4)
    axes.fill(*boundary, color=COLOURS[4], alpha=0.3, linewidth=0)
    axes.plot(*boundary, color=COLOURS[2], gid=constraint)
    for share in (1 / 3, 2 / 3, 1):
        x, y = share * ellipse
        axes.plot(centre["w1"] + x, centre["w2"] + y, "--", color="#666666", gid="Equal error" if share == 1 else None)
    for point, name, marker, colour in [
        (centre, "Least squares", "o", COLOURS[0]),
        (solution, method, "D", COLOURS[3]),
    ]:
        place = f"{name.capitalize()} ({point['w1']:.2f}, {point['w2']:.2f})"
        axes.plot(point["w1"], point["w2"], marker, color=colour, markersize=6, gid=place)
    axes.axhline(color="#999999", linewidth=0.6, zorder=1)
    axes.axvline(color="#999999", linewidth=0.6, zorder=1)
    axes.set(xlabel="w₁", ylabel="w₂", aspect="equal")
    legend(figure, axes)
    return figure
