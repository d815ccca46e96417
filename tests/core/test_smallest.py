import numba
import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from shrinkcli.core.smallest import mark_smallest


@numba.njit
def call(keys, count, marks):
    mark_smallest(keys, len(keys), count, marks)


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(st.floats(0) | st.sampled_from([0.0, 1.0, np.inf]), min_size=1), st.data())
def test_marks_what_a_stable_sort_puts_first(keys, data):
    count, marks = data.draw(st.integers(0, len(keys))), np.empty(len(keys))
    call(np.array(keys), count, marks)
    assert set(np.flatnonzero(marks)) == set(np.argsort(keys, kind="stable")[:count])
