from itertools import pairwise

from shrinkcli.report.intervals import intervals_figure
from shrinkcli.report.style import house_style


def test_the_labels_of_large_errors_do_not_overlap():
    errors = {"mean_squared_error": 89_000, "mean_squared_error_ci": (29_000, 149_000)}
    with house_style():
        figure = intervals_figure({"Adaptive LAD": errors}, ["mean_squared_error"] * 2)
        figure.draw_without_rendering()
        boxes = [label.get_window_extent() for label in figure.axes[0].get_xticklabels()]
    assert len(boxes) >= 3
    assert all(left.x1 + 2 < right.x0 for left, right in pairwise(boxes))
