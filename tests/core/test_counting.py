"""A column gives the same tree whether it is counted or sorted, and is never spoilt."""

import copy

import numpy as np
import pytest

from cartlit.core.criteria.vectors import as_places
from cartlit.core.engine.columns import prepare_columns
from cartlit.core.engine.counting import find_bins
from cartlit.core.engine.growing import grow_tree
from cartlit.core.engine.sorting import order_of, ranks_of
from tests.core.problems import (
    POLICIES,
    SUMMED,
    assert_equal_trees,
    random_problem,
    random_table,
)

N_ROWS = 3_000  # so that over 2,000 have some weight


def assert_counting_changes_nothing(problem, frequency=None):
    counted = prepare_columns(problem, counts=True)
    in_order = prepare_columns(problem, counts=False)
    assert len(counted.bins.counted) > 0 == len(in_order.bins.counted)
    tree = grow_tree(problem, counted, frequency)
    assert len(tree.nodes) > 1
    assert_equal_trees(tree, grow_tree(problem, in_order, frequency))


@pytest.mark.parametrize("missing", POLICIES)
@pytest.mark.parametrize("criterion", SUMMED)
def test_counted_and_sorted_columns_give_one_tree(criterion, missing):
    rng = np.random.default_rng(list(f"{criterion} {missing}".encode()))
    for _ in range(4):
        X, y = random_table(rng, N_ROWS)
        problem = random_problem(rng, criterion, X, y, missing=missing)
        assert_counting_changes_nothing(problem)
    as_a_fold = problem.targets.copies * rng.integers(3, size=N_ROWS)
    assert_counting_changes_nothing(problem, as_a_fold * (problem.targets.weight > 0))


@pytest.mark.parametrize("missing", POLICIES)
@pytest.mark.parametrize("first_huge", [0, 1])  # sums are measured from the first row
def test_a_few_huge_targets_do_not_blur_the_rest(missing, first_huge):
    rng = np.random.default_rng([first_huge, *missing.encode()])
    for _ in range(4):
        X, y = random_table(rng, N_ROWS)
        y[first_huge::700] = 1e9
        assert_counting_changes_nothing(
            random_problem(rng, "squared_error", X, y, missing=missing)
        )


@pytest.mark.parametrize("max_depth", [1, 2, None])
@pytest.mark.parametrize("counts", [True, False])
@pytest.mark.parametrize("criterion", ["gini", "squared_error", "absolute_error"])
def test_growing_leaves_the_columns_unspoilt(criterion, counts, max_depth):
    rng = np.random.default_rng(0)
    X, y = random_table(rng, N_ROWS)
    problem = random_problem(rng, criterion, X, y, max_depth=max_depth)
    columns = prepare_columns(problem, counts=counts)
    before = copy.deepcopy(columns)
    first = grow_tree(problem, columns)
    grow_tree(problem, columns, (np.arange(N_ROWS) % 3) * 1.0)
    np.testing.assert_equal(tuple(columns), tuple(before))
    assert_equal_trees(grow_tree(problem, columns), first)


@pytest.mark.parametrize("missing", POLICIES)
@pytest.mark.parametrize("huge", [None, 0, 1])
def test_several_targets_are_counted_to_the_same_tree(missing, huge):
    rng = np.random.default_rng(list(f"{huge} {missing}".encode()))
    for _ in range(3):
        X, y = random_table(rng, N_ROWS)
        problem = random_problem(rng, "squared_error", X, y, missing=missing)
        several = np.column_stack([y, 1e4 + rng.normal(size=N_ROWS), y * y])
        if huge is not None:
            several[huge::700, 1] = 1e9
        places, criterion = as_places(several)
        targets = problem.targets._replace(target=places, altered=np.ones(3))
        assert_counting_changes_nothing(
            problem._replace(targets=targets, criterion=criterion)
        )


@pytest.mark.parametrize("n_threads", [1, 3])
def test_bins_are_the_values_of_the_used_rows_however_they_are_spelt(n_threads):
    rng = np.random.default_rng(0)
    table = rng.choice([-np.inf, -0.0, 0.0, 2.5, np.nan, -np.nan], (N_ROWS, 3))
    table[:, 1], used = rng.random(N_ROWS), rng.random(N_ROWS) < 0.9
    table[~used] = rng.random(((~used).sum(), 3))
    bins = find_bins(table, used.view(np.int8), 10, n_threads)
    assert bins.counted.tolist() == [0, 2]
    assert str(bins.values.tolist()) == str([-np.inf, 0.0, 2.5, np.nan] * 2)
    np.testing.assert_array_equal(bins.values[bins.codes[used, :2]], table[used, ::2])


@pytest.mark.parametrize(("most_values", "counted"), [(4, []), (5, [0])])
@pytest.mark.parametrize("n_threads", [1, 2])
def test_threads_do_not_change_which_columns_are_counted(
    n_threads, most_values, counted
):
    table = np.array([[0.0, 1, 2, 3, -0.0, 1, 2, 3]]).T
    bins = find_bins(table, np.ones(8, np.int8), most_values, n_threads)
    assert bins.counted.tolist() == counted


@pytest.mark.parametrize("size", [0, 1, N_ROWS])
def test_one_column_is_ordered_and_ranked_as_numpy_does(size):
    rng = np.random.default_rng(0)
    crowded = 1 + rng.integers(99, size=size) * 2.0**-52
    for values in (rng.integers(-9, 9, size), rng.normal(size=size), crowded):
        assert np.array_equal(order_of(values), values.argsort(kind="stable"))
        assert np.array_equal(ranks_of(values), np.unique_inverse(values)[1])
