"""Tasks are all done once, by threads that are kept, and an error stops them."""

import os
import threading
import weakref
from contextlib import closing
from functools import partial

import numpy as np
import pytest

from cartlit.core.engine.threads import ThreadPool, in_threads, work_through


@pytest.mark.parametrize("n_threads", [1, 2, 5])
@pytest.mark.parametrize("n_tasks", [0, 1, 40])
def test_results_come_in_order_even_from_nested_jobs(n_tasks, n_threads):
    def total(n):
        return sum(in_threads(abs, range(n), n_threads))

    expected = [n * (n - 1) // 2 for n in range(n_tasks)]
    assert in_threads(total, range(n_tasks), n_threads) == expected


@pytest.mark.parametrize("n_threads", [1, 2, 5])
def test_tasks_that_tasks_return_are_done_once(n_threads):
    done = []

    def visit(node, is_idle):
        done.append(node)
        return [2 * node, 2 * node + 1] if node < 256 else []

    work_through(visit, [1], n_threads)
    assert sorted(done) == list(range(1, 512))


@pytest.mark.parametrize(("n_tasks", "n_threads"), [(1, 1), (1, 2), (2, 2)])
def test_the_flag_says_whether_a_thread_is_idle(n_tasks, n_threads):
    flags, together = [], threading.Barrier(n_tasks, timeout=30)

    def look(task, is_idle):
        flags.append(is_idle[0])
        together.wait()
        return []

    work_through(look, list(range(n_tasks)), n_threads)
    assert flags == [n_tasks < n_threads] * n_tasks


@pytest.mark.parametrize("in_caller", [True, False])
def test_an_error_in_any_thread_is_raised_and_ends_the_job(in_caller):
    caller, together = threading.current_thread(), threading.Barrier(2, timeout=30)

    def endless(task, is_idle):
        if task == "first":
            together.wait()
        if (threading.current_thread() is caller) == in_caller:
            raise KeyError(task)
        return ["later"]

    with pytest.raises(KeyError, match="first"):
        work_through(endless, ["first", "first"], 2)


def test_the_first_tasks_error_is_raised_though_a_later_one_fails_sooner():
    later_failed = threading.Event()

    def fail(task):
        if task == 0:
            later_failed.wait(30)
        later_failed.set()
        raise KeyError(task)

    with pytest.raises(KeyError, match="0"):
        in_threads(fail, range(9), 2)


def test_many_jobs_keep_no_more_threads_than_cores():
    for _ in range(5_000):
        in_threads(abs, [1, 2], 2)
    kept = [each for each in threading.enumerate() if each.name.startswith("cartlit")]
    assert 0 < len(kept) <= os.cpu_count()


def test_a_pool_skips_cancelled_jobs_and_finishes_the_rest_on_close():
    release, results = threading.Event(), []
    with closing(ThreadPool(1)) as pool:
        pool.submit(partial(release.wait, 30))
        futures = [pool.submit(partial(results.append, index)) for index in range(3)]
        assert futures[1].cancel()
        release.set()
    assert results == [0, 2]
    assert [thread.is_alive() for thread in pool.threads] == [False]


def test_an_idle_thread_releases_its_last_job():
    array, is_released = np.zeros(3), threading.Event()
    weakref.finalize(array, is_released.set)
    with closing(ThreadPool(1)) as pool:
        assert pool.submit(array.sum).result() == 0
        del array
        assert is_released.wait(30)
