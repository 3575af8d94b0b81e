"""A chain's draws read back the same across the seams between chunks."""

import numpy as np
import psutil
import pytest

from sim.draws.store import Store
from tests.support.runs import sampled

DIM, LENGTH = 1000, 400
ROWS = np.arange(LENGTH * DIM, dtype=float).reshape(LENGTH, DIM)


def filled(store, put):
    length = 0
    while length < LENGTH:
        room = store.room(length, min(length + 57, LENGTH))
        put(room, ROWS[length : length + len(room)])
        length += len(room)
    return store


@pytest.fixture(scope="module")
def store():
    return filled(Store(130, DIM), np.copyto)


@pytest.mark.parametrize(
    ("start", "stop"), [(0, 400), (129, 131), (130, 260), (50, 395), (390, 400), (7, 7), (400, 400)]
)
def test_any_range_reads_as_a_slice_would(store, start, stop):
    np.testing.assert_array_equal(store.read(start, stop, slice(None)), ROWS[start:stop])
    np.testing.assert_array_equal(store.read(start, stop, 3), ROWS[start:stop, 3])
    records = Store(130, dtype=[("moved", "?"), ("energy", "f8")])
    filled(records, lambda room, rows: np.copyto(room["energy"], rows[:, 0]))
    np.testing.assert_array_equal(records.read(start, stop, "energy"), ROWS[start:stop, 0])


def test_a_reader_cannot_change_the_store(store):
    store.read(0, 5, slice(None))[:] = -1
    np.testing.assert_array_equal(store.read(0, 5, slice(None)), ROWS[:5])


@pytest.mark.parametrize(("start", "stop", "rows"), [(0, 10, 5), (3, 999, 2), (500, 600, 0)])
def test_rows_that_are_still_being_written_are_not_read(start, stop, rows):
    run = sampled(5, target="normal", warmup=0, chains=1)
    run.each_chain[0].reported.room(5, 10)[:] = 1.0
    assert run.positions(0, start, stop).shape == (rows, 2)
    assert run.statistic("energy", start, stop).shape == (1, rows)


def test_a_dropped_store_gives_its_memory_back_though_smaller_blocks_live_on():
    def resident():
        return psutil.Process().memory_info().rss

    np.ones(2**20)  # once a large block is freed, the C allocator keeps those of a chunk's size
    store, survivors = Store(2**16, 2), []
    for chunk in range(100):
        store.room(chunk * 2**16, (chunk + 1) * 2**16)[:] = 1.0
        survivors.append(bytes(100_000))
    full = resident()
    del store
    assert full - resident() > 90 * 2**20
