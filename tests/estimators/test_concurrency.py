import _thread
import multiprocessing
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import pytest
from dask.distributed import Client, LocalCluster
from sklearn.model_selection import GridSearchCV

from cartlit import CARTRegressor
from cartlit.core.engine import tasks
from cartlit.estimators import fitting
from tests.core.samples import assert_same_tree, mixed_table

X, y = mixed_table(34_000)  # enough cells for threads to be used


def model(**parameters):
    return CARTRegressor(max_depth=7, categorical_features=[4, 5], **parameters)


def test_fits_in_several_threads_at_once():
    with ThreadPoolExecutor(4) as threads:
        fitted = list(threads.map(lambda n: model(n_jobs=n).fit(X, y), [1, 2, 2, 1]))
    for each in fitted:
        assert_same_tree(each, model().fit(X, y))


AFTER_MAIN_THREAD = """
import threading
import numpy as np
from cartlit import CARTForestRegressor, CARTRegressor

X = np.random.default_rng(0).random((60_000, 5))
y = X.sum(axis=1)

def predict_all(n_jobs):
    models = [
        CARTRegressor(max_depth=4, prune=None, n_jobs=n_jobs),
        CARTRegressor(max_depth=4, prune="min", cv=3, n_jobs=n_jobs),
        CARTForestRegressor(4, max_depth=4, n_jobs=n_jobs),
    ]
    return [model.fit(X, y).predict(X) for model in models]

def compare_predictions():
    threading.main_thread().join()
    print(np.allclose(predict_all(2), predict_all(1)))
    print(any(thread.name == "cartlit" for thread in threading.enumerate()))

if {is_pool_started}:
    predict_all(2)
threading.Thread(target=compare_predictions).start()
"""


@pytest.mark.parametrize("is_pool_started", [False, True])
def test_threads_fit_and_predict_after_the_main_thread_returns(is_pool_started):
    script = AFTER_MAIN_THREAD.format(is_pool_started=is_pool_started)
    process = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, timeout=600
    )
    assert process.stdout.split() == ["True", "True"], process.stderr


@pytest.mark.parametrize("method", ["fork", "spawn"])
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_fits_in_worker_processes(method):
    if method not in multiprocessing.get_all_start_methods():
        pytest.skip(f"this system cannot {method}")
    expected = model(n_jobs=2).fit(X, y)
    with multiprocessing.get_context(method).Pool(1) as workers:
        fitted = workers.apply_async(model(n_jobs=2).fit, (X, y)).get(120)
    assert_same_tree(fitted, expected)


def test_folds_in_processes_that_share_read_only_memory():
    with joblib.parallel_config("loky", max_nbytes=1):
        fitted = model(prune="1se", cv=3, n_jobs=2).fit(
            X, y, frequency=np.full(len(y), 2)
        )
    expected = model(prune="1se", cv=3).fit(X, y, frequency=np.full(len(y), 2))
    assert fitted.pruning_table().equals(expected.pruning_table())


@pytest.mark.parametrize("n_jobs", [None, 2])
@pytest.mark.parametrize(
    "backend", ["sequential", "threading", "loky", "multiprocessing"]
)
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_every_joblib_backend_cross_validates(backend, n_jobs):
    expected = CARTRegressor().fit(X[:500], y[:500]).pruning_table()
    with joblib.parallel_config(backend):
        table = CARTRegressor(n_jobs=n_jobs).fit(X[:500], y[:500]).pruning_table()
    assert "cv_risk" in table
    assert table.equals(expected)


@pytest.mark.parametrize(
    ("configured", "n_jobs", "is_threaded"),
    [({}, None, False), ({"n_jobs": 2}, None, True), ({"n_jobs": 2}, 1, False)],
)
def test_joblibs_n_jobs_is_the_default(configured, n_jobs, is_threaded, monkeypatch):
    threads = {"grow_piece": set(), "score_fold": set()}

    def note_threads(module, name):
        function = getattr(module, name)

        def noted(*arguments):
            threads[name].add(threading.current_thread())
            return function(*arguments)

        monkeypatch.setattr(module, name, noted)

    with joblib.parallel_config(**configured):
        note_threads(tasks, "grow_piece")
        model(n_jobs=n_jobs).fit(X, y)
        monkeypatch.undo()
        note_threads(fitting, "score_fold")
        model(n_jobs=n_jobs, prune="min", cv=2).fit(X, y)
    for used in threads.values():
        assert used
        assert (used != {threading.current_thread()}) == is_threaded


def test_folds_and_searches_on_a_dask_cluster():
    def work():
        search = GridSearchCV(model(), {"min_samples_leaf": [1, 50]}, cv=2, n_jobs=-1)
        scores = search.fit(X, y).cv_results_["mean_test_score"]
        return model(prune="1se", n_jobs=-1).fit(X, y).pruning_table(), scores

    with joblib.parallel_config("threading"):
        expected_table, expected_scores = work()
    cluster = LocalCluster(
        1, threads_per_worker=2, host="127.0.0.1", dashboard_address=None
    )
    with cluster, Client(cluster) as client, joblib.parallel_config("dask"):
        table, scores = work()
        done = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert sum(done.values()) > 2
    assert table.equals(expected_table)
    np.testing.assert_array_equal(scores, expected_scores)


@pytest.mark.parametrize(
    ("prune", "n_jobs"), [(None, 1), (None, 2), ("auto", 1), ("auto", 2)]
)
def test_an_interrupt_stops_the_work(prune, n_jobs, monkeypatch, request):
    """Counts the small tasks done after an interrupt, rather than timing them."""
    # A process started in the background ignores interrupts until told otherwise.
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, previous))
    grow_piece, done = tasks.grow_piece, []

    def slow_piece(problem, columns, opened, budget, *rest):
        if prune is None or len(columns.origin) < len(y):
            done.append(None)
            if len(done) == 5:
                _thread.interrupt_main()
            threading.Event().wait(0.02)
            budget = 0
        return grow_piece(problem, columns, opened, budget, *rest)

    monkeypatch.setattr(tasks, "grow_piece", slow_piece)
    unfitted = CARTRegressor(prune=prune, n_jobs=n_jobs)
    with pytest.raises(KeyboardInterrupt):
        unfitted.fit(X, y)
    n_done = len(done)
    threading.Event().wait(0.1)
    assert len(done) == n_done < 100  # of some 68,000 for one tree
    assert not hasattr(unfitted, "tree_")
