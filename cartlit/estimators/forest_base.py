"""What the two forests share."""

from collections.abc import Iterator, Sequence
from os import PathLike
from typing import Any, Self

import numpy as np
import pandas as pd

from cartlit.estimators.bagging import fit_forest
from cartlit.estimators.parameters import count_threads
from cartlit.estimators.reasons import ReasonsMixin
from cartlit.estimators.state import Estimator
from cartlit.estimators.training import prepare
from cartlit.export import saved_forest
from cartlit.model.fitted import Fitted
from cartlit.model.forest import FittedForest
from cartlit.tables import encode_table

_FEW_STEPS = 2**17  # rows times trees; up to here, one thread finishes first


class Members(Sequence[Any]):
    """A forest's trees. Each is unpacked when it is asked for."""

    def __init__(self, forest: "BaseForest") -> None:
        self._fitted, self._tree = forest.fitted_, forest._new_tree()

    def __len__(self) -> int:
        return len(self._fitted.details)

    def __getitem__(self, index: Any) -> Any:
        numbers = range(len(self))[index]
        if isinstance(numbers, range):
            return [self[number] for number in numbers]
        model = self._tree._unpruned_clone()
        model._fitted = self._fitted.member(numbers)
        return model

    def __repr__(self) -> str:
        return f"<{len(self):,} trees>"


class BaseForest(Estimator[FittedForest], ReasonsMixin):
    """Many unpruned trees, each on its own draw of the rows."""

    _tree_class: Any
    # What `prepare` asks of any estimator, and a forest leaves no choice in.
    prune = ccp_alpha = shrinkage = None
    prune_risk, max_competitors = "auto", 0

    def _new_tree(self) -> Any:
        """Return an unfitted tree with this forest's parameters."""
        own, tree = self.get_params(False), self._tree_class(prune=None)
        return tree.set_params(
            **{k: own[k] for k in tree.get_params(False) if k in own}
        )

    def _fit(self, X: Any, y: Any, *per_row: Any) -> Self:
        self._fitted = fit_forest(self, prepare(self, X, y, *per_row))
        return self

    def _threads_for(self, n_rows: int) -> int:
        n_steps = n_rows * len(self.fitted_.details)
        return count_threads(self.n_jobs) if n_steps > _FEW_STEPS else 1

    def _encode(self, X: Any) -> np.ndarray:
        fitted, name = self.fitted_, type(self).__name__
        return encode_table(
            X, fitted.schema, name, fitted.used_columns, allow_empty=True
        )

    def _values(self, X: Any) -> np.ndarray:
        table = self._encode(X)
        return self._fitted.values(table, self._threads_for(len(table)))

    def _members(self) -> Iterator[Fitted]:
        return map(self.fitted_.member, range(len(self.fitted_.details)))

    @property
    def estimators_(self) -> Members:
        """The trees, as ordinary fitted estimators that draw and explain themselves."""
        return Members(self)

    def apply(self, X: Any) -> np.ndarray:
        """Return the node in which each row ends in each tree (the columns)."""
        table = self._encode(X)
        return np.column_stack([tree.end_nodes(table) for tree in self._members()])

    @property
    def oob_score_(self) -> float:
        """`score` on the training rows, each predicted by the trees that lacked it."""
        return self._out_of_bag(self.fitted_.oob_score)

    def _out_of_bag(self, found: Any) -> Any:
        if found is None:
            raise AttributeError(
                "Out-of-bag figures need a fit with oob_score=True, and a saved forest "
                "keeps only the score."
            )
        return found

    @property
    def feature_importances_(self) -> np.ndarray:
        """Each column's share of the trees' gains, which favours many-valued ones."""
        gains = self.fitted_.gains
        return gains / gains.sum() if gains.any() else gains.copy()

    def importance_table(self) -> pd.DataFrame:
        """Return each column's mean improvement in a tree, `primary`.

        After a fit with `oob_importance=True`, `shuffled` is the rise in a tree's Brier
        score or squared error on its out-of-bag rows when the column is shuffled, and
        `shuffled_se` is the standard error of that mean over the trees.
        """
        fitted, table = self.fitted_, {"primary": self.fitted_.gains}
        if (rises := fitted.shuffled) is not None:
            table["shuffled"] = rises.mean(axis=0)
            table["shuffled_se"] = rises.std(axis=0) / np.sqrt(max(len(rises) - 1, 1))
        found = pd.DataFrame(table, pd.Index(fitted.schema.names, name="column"))
        order = "primary" if rises is None else "shuffled"
        return found.sort_values(order, ascending=False, kind="stable")

    def save(self, path: str | PathLike[str]) -> None:
        """Write the forest as JSON, atomically, for `cartlit.load` to read.

        Its trees are not pruned, so the file can reveal single training rows.
        """
        saved_forest.save(self.fitted_, self.get_params(deep=False), path)
