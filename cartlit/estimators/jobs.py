"""Grow many trees through joblib, with a progress bar and a way to stop."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future, wait
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

from joblib import Parallel, delayed
from joblib.parallel import ThreadingBackend, get_active_backend

from cartlit.core.engine.branch import GrownNodes
from cartlit.core.engine.threads import ThreadPool
from cartlit.estimators.parameters import count_threads, jobs_meant


@contextmanager
def progress(
    verbose: int, label: str, total: float, unit: str
) -> Iterator[Callable[[int], object]]:
    """Yield a function that moves a bar on, or without `verbose` does nothing."""
    if not verbose:
        yield lambda done: None
        return
    from tqdm import tqdm

    with tqdm(desc=label, total=total, unit=unit) as bar:
        yield bar.update
        bar.update(total - bar.n)


@dataclass
class _Brake:
    """Stops the trees that other threads are growing, which joblib leaves running."""

    is_on: bool = False

    def __call__(self, piece: GrownNodes) -> None:
        if self.is_on:
            raise CancelledError


@contextmanager
def in_jobs(
    work: Callable[..., Any], calls: Iterable[tuple], n_jobs: int | None
) -> Iterator[Iterable[Any]]:
    """Yield the results of `work(*call, watch)` in order. Leaving stops the rest."""
    brake, backend = _Brake(), get_active_backend(prefer="threads")[0]
    with ExitStack() as stack:
        if type(backend) is ThreadingBackend and count_threads(n_jobs) > 1:
            # joblib would look for each result only every 10 ms.
            threads = stack.enter_context(closing(ThreadPool(count_threads(n_jobs))))
            results = _ahead(
                threads,
                lambda call: work(*call, brake),
                calls,
                2 * count_threads(n_jobs),
            )
        else:
            # joblib forgets a configured `n_jobs` if threads are preferred.
            results = Parallel(
                jobs_meant(n_jobs),
                prefer="threads",
                return_as="generator" if backend.supports_return_generator else "list",
            )(delayed(work)(*call, brake) for call in calls)
        try:
            yield results
        finally:
            brake.is_on = True


def _ahead(
    threads: ThreadPool,
    work: Callable[[tuple], Any],
    calls: Iterable[tuple],
    most: int,
) -> Iterator[Any]:
    """Yield results in order, with no more than `most` calls made and waiting."""
    waiting: deque[Future] = deque()
    for call in calls:
        waiting.append(threads.submit(partial(work, call)))
        if len(waiting) == most:
            yield _result_of(waiting.popleft())
    while waiting:
        yield _result_of(waiting.popleft())


def _result_of(future: Future) -> Any:
    while not future.done():  # on Windows, Ctrl-C does not end an endless wait
        wait([future], timeout=0.02)
    return future.result()
