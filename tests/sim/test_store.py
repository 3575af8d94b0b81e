"""A chain's draws read back the same across the seams between chunks."""

import numpy as np
import pytest

from sim.store import Store

DIM, LENGTH = 1000, 400  # so wide that a chunk holds 130 rows
ROWS = np.arange(LENGTH * DIM, dtype=float).reshape(LENGTH, DIM)


@pytest.fixture(scope="module")
def store():
    store = Store(DIM)
    while store.length < LENGTH:
        positions, draws = store.room(min(store.length + 57, LENGTH))
        positions[:] = ROWS[store.length : store.length + len(positions)]
        draws["energy"] = positions[:, 0]
        store.length += len(positions)
    return store


@pytest.mark.parametrize(
    ("start", "stop"), [(0, 400), (129, 131), (130, 260), (50, 395), (390, 999), (7, 7), (500, 600)]
)
def test_any_range_reads_as_a_slice_would(store, start, stop):
    np.testing.assert_array_equal(store.positions(start, stop), ROWS[start:stop])
    np.testing.assert_array_equal(store.positions(start, stop, 3), ROWS[start:stop, 3])
    np.testing.assert_array_equal(store.statistic("energy", start, stop), ROWS[start:stop, 0])


def test_a_reader_cannot_change_the_store(store):
    store.positions(0, 5)[:] = -1
    np.testing.assert_array_equal(store.positions(0, 5), ROWS[:5])


def test_rows_that_are_still_being_written_are_not_read():
    store = Store(2)
    store.room(10)[0][:] = 1.0
    assert store.positions(0, 10).shape == (0, 2)
