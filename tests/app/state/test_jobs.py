import ctypes
import os
import threading

import pytest

from app.state.jobs import Jobs
from samplers.errors import InputError


@pytest.fixture
def heard():
    return []


@pytest.fixture
def jobs(heard):
    jobs = Jobs(heard.append)
    yield jobs
    jobs.close()


def drain(jobs):
    while jobs.busy():
        jobs.wait()


def test_only_the_newest_job_of_a_name_is_delivered(jobs, heard):
    gate = threading.Event()
    for number in range(3):
        jobs.submit("grid", lambda _, number=number: gate.wait() and number, heard.append)
    gate.set()
    drain(jobs)
    assert heard == [2]


def test_work_runs_on_another_thread_and_is_delivered_on_this_one(jobs, heard):
    here = threading.current_thread
    jobs.submit("grid", lambda _: here(), lambda worker: heard.extend([worker, here()]))
    drain(jobs)
    assert [each is here() for each in heard] == [False, True]


def test_the_products_errors_are_reported_and_others_are_raised(jobs, heard):
    def refuse(_):
        raise InputError("too large")

    jobs.submit("grid", refuse)
    drain(jobs)
    assert [*map(str, heard)] == ["too large"]
    jobs.submit("grid", lambda _: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        drain(jobs)


def test_closing_cancels_work_but_lets_an_export_finish(jobs, heard):
    cancelled = threading.Event()

    def spin(job):
        while not job.cancelled:
            cancelled.wait(0.001)
        cancelled.set()

    jobs.submit("export a.csv", lambda job: cancelled.wait() and heard.append(job.cancelled))
    jobs.submit("study", spin)
    jobs.close()
    assert heard == [False]


def test_a_job_runs_at_the_windows_priority_so_a_busy_machine_cannot_starve_it():
    def priority(_=None):
        if os.name != "nt":
            return os.nice(0)
        this_thread = ctypes.c_void_p(-2)
        return ctypes.windll.kernel32.GetThreadPriority(this_thread)

    jobs, found = Jobs(print), []
    jobs.submit("priority", priority, found.append)
    jobs.wait()
    jobs.close()
    assert found == [priority()]
