"""An estimator's reports and exports."""

from collections.abc import Mapping
from os import PathLike
from typing import Any

import pandas as pd

from cartlit.estimators.state import FittedState
from cartlit.export import dot, explain, reports, rules, saved, sql, text
from cartlit.tables.features import cell_reader


class ShippingMixin(FittedState):
    """Explains, exports and saves a fitted tree."""

    def split_table(self) -> pd.DataFrame:
        """Return a row per split: each node's primary, surrogates and competitors.

        `heuristic` marks a grouping of levels that is not proven to be the best.
        """
        return reports.split_table(self.fitted_)

    def importance_table(self) -> pd.DataFrame:
        """Return each column's splits and improvement, without and with surrogates."""
        return reports.importance_table(self.fitted_)

    def explain(self, X: Any) -> pd.DataFrame:
        """Return a line for each node that each row visits, with the row's own values.

        `column`, `value` and `test` give the node's split as the row met it, and `goes`
        its side. `decided_by` is "primary", "surrogate", "fallback", "stop" or "leaf".
        A surrogate that decided is in `surrogate`, `surrogate_value` and
        `surrogate_test`. `prediction` is the node's.
        """
        table = self._encode(X)
        labels = X.index if isinstance(X, pd.DataFrame) else pd.RangeIndex(len(table))
        cells = cell_reader(X, self.fitted_.schema, type(self).__name__)
        return explain.explain(self.fitted_, table, labels, cells)

    def to_text(self, max_depth: int | None = None) -> str:
        """Return the tree as an indented listing, down to `max_depth`."""
        return text.to_text(self.fitted_, max_depth)

    def to_rules(self) -> str:
        """Return a merged rule per leaf with its support, and where missing values go.

        A suffix such as "[plus 12 rows with income missing]" counts the training rows
        that reach the leaf without satisfying its conditions, through a surrogate or
        the default direction. They are included in the leaf's rows.
        """
        return rules.to_rules(self.fitted_)

    def to_dot(self) -> str:
        """Return the tree in Graphviz's DOT language."""
        return dot.to_dot(self.fitted_)

    def to_sql(
        self,
        dialect: str = "sqlite",
        *,
        types: Mapping[str, str | None] | None = None,
        probability_of: object = None,
        target: str | None = None,
        leaf_number: bool = False,
        short: bool = False,
        duration_unit: str | None = None,
    ) -> str:
        """Return one expression, to follow `SELECT`, that equals `predict` or fails.

        Parameters
        ----------
        dialect : {"sqlite", "duckdb", "postgresql"}
            SQLite must hold dates as ISO text.
        types : mapping, optional
            Each column's type in the table, as in `{"age": "INTEGER"}`. A column of
            the type that the model expects is then read without checks, which makes
            the expression a plain `CASE`, shorter and quicker. SQLite does not enforce
            types, so there the query fails on a value of another type.
        probability_of : class label, optional
            Give this class's probability rather than the prediction.
        target : str, optional
            Which of several targets to give; unnamed ones are "y0", "y1" and so on.
        leaf_number : bool
            Give the node in which the row ends, as `apply` does.
        short : bool
            Leave out the surrogates, and fail on a gap or an unseen level.
        duration_unit : {"s", "ms", "us", "ns"}, optional
            The unit of the numbers in which SQLite holds durations.
        """
        return sql.to_sql(
            self.fitted_,
            dialect,
            types=types,
            probability_of=probability_of,
            target=target,
            leaf_number=leaf_number,
            short=short,
            duration_unit=duration_unit,
        )

    def save(self, path: str | PathLike[str], grown: bool = False) -> None:
        """Write the model as JSON, atomically, for `cartlit.load` to read.

        The file has the tree in use and the pruning table, so a loaded model can be
        pruned further. `grown=True` adds the branches that were pruned away, and the
        levels of unused columns; a grown tree can reveal single training rows.

        A survival tree's file has no censoring times. Its curves need, and it keeps,
        every event time with its leaf and weight, and each leaf's censored weight
        between consecutive event times.
        """
        saved.save(self.fitted_, self.get_params(deep=False), path, grown)
