import tracemalloc

import numpy as np
import pytest

from shrinkcli.common.errors import InputError
from shrinkcli.sources.tables.stream import open_columns


@pytest.fixture
def opened(tmp_path):
    def opened(text, *names, **options):
        (tmp_path / "log.csv").write_text(text)
        return open_columns(tmp_path / "log.csv", names, **options)

    return opened


@pytest.mark.parametrize("names", [(), ("output",)])
@pytest.mark.parametrize("marks", [",.", ";,", "\t.", "\t,", " ."])
def test_named_columns_below_a_title(opened, marks, names):
    text = "time,input,output\n0.001,1,0.5\n0.002,-2,0.25\n".translate(str.maketrans(",.", marks))
    columns = opened("Bench run\n" + text, *names)
    assert columns.names == ["time", "input", "output"]
    indices = [columns.index("Output"), columns.index("time")]
    assert np.vstack(list(columns.batches(indices))).tolist() == [[0.5, 0.001], [0.25, 0.002]]


def test_names_that_are_not_there(opened):
    with pytest.raises(InputError, match=r"--input.*'imput'.*'input'"):
        opened("time,input\n0.1,1\n0.2,3\n", "imput").index("imput", "--input")
    with pytest.raises(InputError, match="no header"):
        opened("0.1,1\n0.2,3\n", "input").index("input")


def test_a_row_of_units_below_the_header(opened):
    for names in (), ("input",):
        columns = opened("time,input\ns,V\n0.1,1\n0.2,3\n", *names)
        assert next(columns.batches([1])).tolist() == [[1], [3]]


def test_a_setting_is_no_sample_and_a_damaged_row_is_no_title(opened):
    assert next(opened("Device,Scope\nRate,8000\n0.1,1\n0.2,3\n").batches([1])).tolist() == [[1], [3]]
    with pytest.raises(InputError, match="line 2, column 1: 'oops'"):
        next(opened("a,b,c\noops,1,2\n0.1,1,5\n0.2,3,4\n").batches([0]))


def test_memory_does_not_grow_with_the_file(opened):
    peaks = []
    for rows in 10_000, 40_000:
        columns = opened("a,b\n" + "0.125,-0.5\n" * rows, encoding="utf-8")
        tracemalloc.start()
        assert sum(batch.sum() for batch in columns.batches([0, 1])) == -0.375 * rows
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.3 * peaks[0]
