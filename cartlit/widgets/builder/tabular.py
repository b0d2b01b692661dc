"""The builder's state as users meet it, with their tables and estimators."""

import copy
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from cartlit.core.sides import LEFT
from cartlit.core.tree.nodes import Tree
from cartlit.estimators.fitting import fit_model
from cartlit.estimators.parameters import draw_seed
from cartlit.model.wording import condition
from cartlit.widgets.builder.choices import root_choices
from cartlit.widgets.builder.holding import HELD_OUT, encode_held_out, hold_out
from cartlit.widgets.builder.judging import Judge
from cartlit.widgets.builder.opening import (
    call_that_grows,
    choose_shrinkage,
    open_start,
    own_estimator,
)
from cartlit.widgets.builder.script import opening_code
from cartlit.widgets.builder.state import Opening, TreeState


class BuilderState(TreeState):
    """Grow a tree by hand, or edit a fitted one, one method call at a time.

    Nodes are numbered in preorder from 0, as in the picture, so an edit renumbers
    those after it. An action that cannot be taken raises `RefusedError`.

    Parameters
    ----------
    X, y : table and target
        Anything that `fit` takes.
    estimator : CARTClassifier or CARTRegressor, optional
        Gives the criterion, priors, costs, limits and shrinkage, and is not changed.
        Its pruning is not used. By default it is `start`; without that, a regressor if
        `y` holds fractions, over 20 different numbers or mostly different ones, and
        otherwise a classifier.
    start : fitted CARTClassifier or CARTRegressor, optional
        The tree to begin with, which is not changed. Its splits are kept, and so is its
        shrinkage unless `estimator` gives a number. All else is counted afresh from
        the training rows.
    sample_weight, frequency : array-like, optional
        As in `fit`.
    held_out : "auto", float, (X, y) or None, default "auto"
        The share of each class to keep out of the tree and judge it by, or other rows
        to judge it by. With None the tree grows from every row. "auto" is 0.25, or None
        with a `start`, which has seen the rows.
    random_state : int, default 0
        Chooses the held-out share.
    """

    def __init__(
        self,
        X: Any,
        y: Any,
        estimator: Any = None,
        *,
        start: Any = None,
        sample_weight: Any = None,
        frequency: Any = None,
        held_out: Any = "auto",
        random_state: Any = 0,
    ) -> None:
        self.estimator = own_estimator(y, estimator, start)
        seed = draw_seed(random_state)
        if isinstance(held_out, str) and held_out == "auto":
            held_out = HELD_OUT if start is None else None
        is_given = isinstance(held_out, tuple | list) and len(held_out) == 2
        share = None if is_given else held_out
        if chooses_shrinkage := self.estimator.shrinkage == "cv":
            self.estimator.shrinkage = None  # "cv" would change the pruning risk
        training, held = hold_out(
            self.estimator, X, y, sample_weight, frequency, share, seed
        )
        if chooses_shrinkage:
            self.estimator.shrinkage = choose_shrinkage(
                estimator, X, y, sample_weight, training
            )
        self._index = X.index if isinstance(X, pd.DataFrame) else None
        root = root_choices(training)
        self.training = root.training
        tree, remark, call = root.stump(max_depth=0), "", None
        if is_given:
            held = encode_held_out(self._as_model(tree), *held_out)
        fit = partial(fit_model, self.estimator)
        judge = Judge(fit, self.training, held, self._as_model(tree).fitted_.outcome)
        if start is not None:
            tree, remark = open_start(root, start.fitted_)
            call = call_that_grows(tree, judge)
        code = opening_code(
            type(self).__name__,
            None if estimator is None and start is None else self.estimator,
            {
                "start": start is not None and not call,
                "sample_weight": sample_weight is not None,
                "frequency": frequency is not None,
            },
            held_out,
            seed,
        )
        super().__init__(root, judge, Opening(code, tree, call or "", remark))

    @property
    def model(self) -> Any:
        """The tree so far, as an ordinary fitted estimator of its own."""
        return self._as_model(copy.deepcopy(self.fitted.tree))

    def ranked_splits(self, node: int | None = None) -> pd.DataFrame:
        """Return each column's best split at a node, and the impurity it removes."""
        choices, names = self.choices(node), self.training.schema.names
        rows = [
            (names[each.column], choices.words(each), choices.per_weight(each.gain))
            for each in choices.offered
        ]
        return pd.DataFrame(rows, columns=["column", "left", "gain"])

    def rows(self, node: int | None = None, limit: int | None = None) -> pd.DataFrame:
        """Return a node's training rows with their targets, or the first `limit`."""
        rows, columns = self.sample(node, limit)
        index = self.row_labels(rows)
        names = [*self.training.schema.names, self.training.target.name]
        named = zip(names, columns, strict=True)
        return pd.concat([pd.Series(each, index, name=n) for n, each in named], axis=1)

    def row_labels(self, rows: np.ndarray) -> pd.Index:
        return pd.Index(rows) if self._index is None else self._index[rows]

    def surrogates(self, node: int | None = None) -> pd.DataFrame:
        """Return the splits that stand in for a node's own when a row has a gap."""
        rows = [
            (condition(each, LEFT), each.agreement, each.association)
            for each in self.fitted.node(self._node(node)).surrogates
        ]
        return pd.DataFrame(rows, columns=["left", "agreement", "association"])

    def errors(self) -> pd.DataFrame:
        """Return this tree's errors beside those of CART's pruned tree of its size.

        Pruning skips some sizes, and CART's tree is then the next smaller one.
        """
        return self._error_table(*self.standings()).set_axis(["yours", "CART"])

    def pruning_table(self) -> pd.DataFrame:
        """Return CART's subtrees, marking the one-standard-error choice.

        The first call cross-validates on the training rows.
        """
        judge = self.judge
        table = self._error_table(judge.cart.sequence.n_leaves, judge.cart_errors)
        return table.assign(one_se=table.index == judge.one_se_step)

    def _as_model(self, tree: Tree) -> Any:
        model = copy.copy(self.estimator)
        shrinkage = float(model.shrinkage or 0)
        model._fitted = replace(self.training.fitted(tree), shrinkage=shrinkage)
        return model

    def _error_table(self, n_leaves: Any, errors: np.ndarray) -> pd.DataFrame:
        table = {"n_leaves": n_leaves, "training": errors[:, 0]}
        if self.judge.held_out is not None:
            table["held_out"] = errors[:, 1]
        return pd.DataFrame(table)
