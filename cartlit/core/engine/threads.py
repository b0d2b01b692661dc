# Generated from the chapter "Growing at scale".
# Edit book/chapters/growing-at-scale.ipynb, not this file.
"""Share work among threads."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from functools import cache
from queue import SimpleQueue
from threading import Lock, Thread
from typing import TypeVar

import numpy as np

from cartlit.jit import Bytes

__all__ = [
    "SMALL_JOB",
    "R",
    "T",
    "ThreadPool",
    "get_thread_pool",
    "in_threads",
    "run_job",
    "work_through",
]

T = TypeVar("T")
R = TypeVar("R")
SMALL_JOB = 20_000  # entries; waking a thread would take longer


def run_job(job: Callable[[], object], future: Future) -> None:
    """Store the result or exception of `job` in `future`, unless that is cancelled."""
    if future.set_running_or_notify_cancel():
        try:
            future.set_result(job())
        except BaseException as error:
            future.set_exception(error)


class ThreadPool:
    """Up to `max_threads` daemon threads, each started when it is first needed."""

    def __init__(self, max_threads: int) -> None:
        self.max_threads = max_threads
        self.threads: list[Thread] = []
        self.queue: SimpleQueue[tuple | None] = SimpleQueue()
        self.pending: set[Future] = set()
        self.lock = Lock()  # several callers may submit at once

    def submit(self, job: Callable[[], R]) -> Future[R]:
        """Queue `job`, and start a thread if all the others are busy."""
        future: Future[R] = Future()
        self.pending.add(future)
        future.add_done_callback(self.pending.discard)
        with self.lock:
            if len(self.threads) < min(len(self.pending), self.max_threads):
                thread = Thread(target=self.run_jobs, name="cartlit", daemon=True)
                thread.start()
                self.threads.append(thread)
        self.queue.put((job, future))
        return future

    def run_jobs(self) -> None:
        """Run the queued jobs until `close` is called."""
        while item := self.queue.get():
            run_job(*item)
            del item  # an idle thread must not keep the job's arrays alive
        self.queue.put(None)  # stops the next thread

    def close(self) -> None:
        """Wait for the queued jobs, and stop the threads."""
        self.queue.put(None)
        for thread in self.threads:
            thread.join()


@cache
def get_thread_pool(process_id: int) -> ThreadPool:
    """Return the shared pool. A forked process inherits no threads, so has its own."""
    return ThreadPool(os.cpu_count() or 1)


def work_through(
    work: Callable[[T, Bytes], Iterable[T]], tasks: list[T], n_threads: int
) -> None:
    """Do `tasks`, and those that `work` returns. On an error, start no more of them.

    `work` is also given a flag, which is 1 while some thread has nothing to do.
    """
    is_idle = np.full(1, len(tasks) < n_threads, np.int8)
    waiting: SimpleQueue[T | None] = SimpleQueue()
    unfinished: list[T] = []  # one for each task that waits or is in hand
    stops: list[bool] = []

    def add(more: Iterable[T]) -> None:
        for task in more:
            unfinished.append(task)
            waiting.put(task)

    def serve() -> None:
        try:
            while unfinished and (task := waiting.get()) is not None and not stops:
                add(work(task, is_idle))
                unfinished.pop()
                is_idle[0] = len(unfinished) < n_threads
        finally:
            stops.append(True)
            waiting.put(None)  # wakes the next thread, which stops too

    add(tasks)
    helpers = []
    try:
        for _ in range(n_threads - 1):
            helpers.append(get_thread_pool(os.getpid()).submit(serve))
        serve()
    finally:
        stops.append(True)
        started = [helper for helper in helpers if not helper.cancel()]
        errors = [helper.exception() for helper in started]  # waits for each
    for error in filter(None, errors):
        raise error


def in_threads(work: Callable[[T], R], tasks: Iterable[T], n_threads: int) -> list[R]:
    """Return the result of `work` for each task."""
    listed, results = list(tasks), {}
    errors: dict[int, Exception] = {}
    if n_threads == 1 or len(listed) < 2:
        return [work(task) for task in listed]

    def keep(number: int, is_idle: Bytes) -> list[int]:
        try:
            if number <= min(errors, default=number):
                results[number] = work(listed[number])
        except Exception as error:
            errors[number] = error
        return []

    work_through(keep, list(range(len(listed))), min(n_threads, len(listed)))
    if errors:
        raise errors[min(errors)]
    return [results[number] for number in range(len(listed))]
