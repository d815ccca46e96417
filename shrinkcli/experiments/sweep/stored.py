"""Gives the points of a stored sweep back to a run as finished work, so that it computes only the others."""

import json
from typing import Any

import numpy as np
import pandas as pd

from shrinkcli.experiments.sweep.running import Record, checkpoint_name
from shrinkcli.runner.checkpoints import Checkpoints


def keep_all_but(
    count: int, summary: dict[str, Any], tables: dict[str, pd.DataFrame], checkpoints: Checkpoints
) -> None:
    """The points that are left to compute are evenly spaced, from the first to the last."""
    total = len(summary["points"])
    rerun = set(np.linspace(0, total - 1, count).round().astype(int).tolist())
    settings = {key for point in summary["points"] for key in point}
    rows = dict(list(tables["sweep"].drop(columns=list(settings)).groupby("point")))
    curves = dict(list(tables["curves"].groupby("point"))) if "curves" in tables else {}
    for index in set(range(total)) - rerun:
        own_curves = curves[index + 1].groupby("method", sort=False, observed=True) if index + 1 in curves else []
        record: Record = {
            "claims": [{"says": claim["says"]} | claim["points"][index] for claim in summary["claims"]],
            "rows": [_row(row) for row in rows[index + 1].drop(columns="point").to_dict("records")],
            "failures": [failure for failure in summary["failures"] if failure["point"] == index + 1],
            "curves": {name: own.drop(columns=["point", "method"]).to_dict("list") for name, own in own_curves},
        }
        checkpoints.save_data(checkpoint_name(index), record)


def _row(row: dict[Any, Any]) -> dict[str, Any]:
    selected = row.pop("selected", None)
    return row | ({"selected": json.loads(selected)} if isinstance(selected, str) else {})
