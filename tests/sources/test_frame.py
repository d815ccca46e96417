import dataclasses

import numpy as np
import pandas as pd
import pytest

from shrinkcli.common.errors import InputError
from shrinkcli.sources.datasets import TableFile
from shrinkcli.sources.tables.frame import held_table
from shrinkcli.sources.tables.table import read_table


@pytest.fixture
def frame():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "id": range(100, 140),
            "001": rng.normal(size=40),
            "rooms": pd.array(rng.integers(1, 6, 40), "Int64"),
            "city": rng.choice(["Oslo", "NA", "Köln", None], 40),
            "new": rng.random(40) < 0.5,
            "share": [f"{n}%" for n in rng.integers(1, 90, 40)],
            "sold": pd.date_range("2024-01-01", periods=40),
            "subject": np.arange(40) // 4,
            "price": rng.normal(size=40),
        }
    )
    frame.loc[3, "rooms"], frame.loc[5, "001"], frame.loc[7, "price"] = pd.NA, np.nan, -999
    return frame


def test_a_frame_gives_the_table_of_its_file(frame, tmp_path):
    frame.to_csv(tmp_path / "data.csv", index=False)
    before = frame.copy()
    held, saved = (
        dataclasses.asdict(read_table(source, "price", missing=[-999], groups="subject"))
        for source in (frame, tmp_path / "data.csv")
    )
    assert held["variables"] == ["001", "rooms", "city", "new", "share"] and len(held["y"]) == 37
    for table in held, saved:
        del table["lines"], table["coding"]["delimiter"], table["coding"]["decimal"]
        table["findings"] = [(note.kind, note.column) for note in table["findings"]]
    np.testing.assert_equal(held, saved)
    pd.testing.assert_frame_equal(frame, before)


@pytest.mark.parametrize("decimal", [None, ","])
def test_a_held_frame_is_saved_as_the_same_table(frame, tmp_path, decimal):
    frame = frame.astype({"subject": "category"}).set_index("sold").assign(secret="hidden")
    held, settings = held_table(frame, {"target": "price", "exclude": ["Secret"], "decimal": decimal})
    assert held.digest != held_table(frame.assign(new=True), settings)[0].digest
    held.write(held.value, tmp_path / held.name)
    tables = [TableFile(**settings | {"path": path}).load() for path in (held, tmp_path / held.name)]
    for key in "X", "y", "columns", "row_names":
        assert np.array_equal(getattr(tables[0], key), getattr(tables[1], key))
    assert "subject=9" in tables[1].columns and "hidden" not in (tmp_path / held.name).read_text(encoding="utf-8")


def test_the_index_names_the_rows(frame):
    assert read_table(frame.set_index("sold"), "price").row_names[:2] == ["2024-01-01", "2024-01-02"]
    assert read_table(frame.set_index(["subject", "id"]), "price").row_names[0] == "0 100"


def test_a_categorical_type_is_a_category(frame):
    table = read_table(frame[["rooms", "price"]].dropna().astype({"rooms": "category"}), "price")
    assert len(table.columns) == 4 and set(table.columns) < {f"rooms={n}" for n in range(1, 6)}


def test_columns_that_are_numbered():
    values = np.random.default_rng(0).normal(size=(9, 3)).astype(np.float32)
    table = read_table(pd.DataFrame(values), "2", decimal=",")
    assert table.columns == ["0", "1"] and np.array_equal(table.X, values[:, :2])


def test_another_librarys_frame_is_refused_by_name():
    foreign = type("DataFrame", (), {"__module__": "polars.dataframe.frame", "to_pandas": None})
    with pytest.raises(TypeError, match=r"polars\.DataFrame.*to_pandas"):
        read_table(foreign(), "price")


def test_refusals_name_the_row(frame):
    frame.loc[1, "001"] = np.inf
    with pytest.raises(InputError, match="the DataFrame, row 2: 'inf' in '001'"):
        read_table(frame, "price")
    with pytest.raises(InputError, match="mean 'price'"):
        read_table(frame, "prize")
    with pytest.raises(InputError, match="no rows"):
        read_table(frame[:0], "price")
