"""Each fit reads the current values of the variables in a custom criterion."""

from types import ModuleType

import joblib
import numpy as np
import pytest

from cartlit import CARTRegressor, Criterion, compile_engine
from cartlit.jit import users_kernel

X = np.arange(20.0)[:, None]
y = X[:, 0] ** 2
# The gain is largest when the left child has `expression` rows.
SOURCE = """
import numba, numpy as np
{setup}
def gain(left, left_weight, total, weight, constants):
    return 1 / (1 + abs(left_weight / weight * 20 - ({expression})))
"""
HELPER = "size = 5\n@numba.njit\ndef get_size(): return size\n"
RECURSIVE_HELPER = """
@numba.njit
def recurse(depth):
    if depth == 0:
        return get_size()
    return recurse(depth - 1)
"""
CLOSURE = """
def create_closure(size):
    def set_size(value):
        nonlocal size
        size = value
    return numba.njit(lambda: size), set_size
get_size, set_size = create_closure(5)
"""
MODULE = f"""
config = type(np)("config")
config.numba = numba
exec({HELPER!r}, vars(config))
"""


@pytest.fixture(scope="module", autouse=True)
def compile_first():
    compile_engine()


def create_module(setup, expression):
    module = ModuleType("__main__")  # as in a notebook
    exec(SOURCE.format(setup=setup, expression=expression), vars(module))
    return module


def count_left_rows(gain):
    model = CARTRegressor(criterion=Criterion(False, gain), max_depth=1, prune=None)
    return model.fit(X, y).tree_.nodes["count"][1]


@pytest.mark.parametrize(
    ("setup", "expression", "update"),
    [
        ("size = 5", "size", "size = 12"),
        ("sizes = np.array([5])", "sizes[0]", "sizes[0] = 12"),
        ("sizes = (np.array([5]), 0)", "sizes[0][0]", "sizes[0][0] = 12"),
        ("size = 5", "[size for _ in range(1)][0]", "size = 12"),
        (HELPER, "get_size()", "size = 12"),
        (HELPER, "get_size()", "get_size = numba.njit(lambda: 12)"),
        (HELPER + RECURSIVE_HELPER, "recurse(2)", "size = 12"),
        (CLOSURE, "get_size()", "set_size(12)"),
        (MODULE, "config.size", "config.size = 12"),
        (MODULE, "config.get_size()", "config.size = 12"),
        (
            "size = 5.5\n@numba.njit('int64()')\ndef get_size(): return size + 0.4",
            "get_size()",
            "size = 12.5",
        ),
    ],
    ids=[
        "global",
        "array",
        "tuple",
        "nested_code",
        "helper",
        "redefined_helper",
        "recursive_helper",
        "helper_closure",
        "module_attribute",
        "module_helper",
        "helper_signature",
    ],
)
def test_a_fit_reads_the_updated_variable(setup, expression, update):
    module = create_module(setup, expression)
    assert count_left_rows(module.gain) == 5
    exec(update, vars(module))
    assert count_left_rows(module.gain) == 12


def test_a_fit_reads_the_updated_closure_variable():
    def gain(left, left_weight, total, weight, constants):
        return 1 / (1 + abs(left_weight / weight * 20 - size))

    size = 5
    assert count_left_rows(gain) == 5
    size = 12
    assert count_left_rows(gain) == 12


def test_equal_values_reuse_the_compiled_function():
    module = create_module(HELPER + "offsets = np.zeros(1)", "get_size() + offsets[0]")
    first_kernel = users_kernel(module.gain)
    module.size = 12
    assert users_kernel(module.gain) is not first_kernel
    module.size, module.offsets = 5, np.zeros(1)
    assert users_kernel(module.gain) is first_kernel


def test_the_users_helper_is_not_modified():
    module = create_module(HELPER, "get_size()")
    assert module.get_size() == 5
    module.size = 12
    assert count_left_rows(module.gain) == 12
    assert module.get_size() == 5


def test_worker_processes_read_the_updated_variable():
    module = create_module(MODULE, "config.get_size()")
    criterion = Criterion(False, module.gain)
    model = CARTRegressor(criterion=criterion, max_depth=1, prune="min", cv=2)
    tables = []
    for module.config.size in (5, 12):
        tables.append(model.fit(X, y).pruning_table())
        with joblib.parallel_config("loky", n_jobs=2):
            assert model.fit(X, y).pruning_table().equals(tables[-1])
    assert not tables[0].equals(tables[1])
