"""A forest together with the names that make it readable."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cartlit.core.engine.threads import in_threads
from cartlit.core.forest.averaging import Forest, mean_prediction, routes_at
from cartlit.core.forest.packing import Details, unpacked
from cartlit.core.selection.risk import Risk
from cartlit.model.fitted import Fitted
from cartlit.model.schema import Schema
from cartlit.model.target import Target

# Enough rows to repay fetching a tree, and few enough for an interrupt to be prompt.
_CHUNK_ROWS = 2**16


@dataclass(frozen=True, eq=False)
class FittedForest:
    """All that a forest's fit learns.

    `gains` has each column's mean improvement in a tree. If they were asked for,
    `shuffled` has each tree's rise in loss for each column, and `oob_values` each
    training row's out-of-bag prediction.
    """

    schema: Schema
    target: Target
    risk: Risk
    forest: Forest
    details: list[Details]
    gains: np.ndarray
    shuffled: np.ndarray | None = None
    oob_score: float | None = None
    oob_values: np.ndarray | None = None

    @cached_property
    def used_columns(self) -> np.ndarray:
        """The indices of the columns in any tree's primary or surrogate splits."""
        columns = [details.fields["splits.column"] for details in self.details]
        return np.unique(np.concatenate(columns)).astype(np.int64)

    def member(self, number: int) -> Fitted:
        """Return one of the trees."""
        tree = unpacked(routes_at(self.forest, number), self.details[number])
        return Fitted(self.schema, self.target, self.risk, tree)

    def values(self, table: np.ndarray, n_threads: int = 1) -> np.ndarray:
        """Return the mean of the trees' probabilities or numbers, for encoded rows."""
        has_levels = bool(self.schema.n_levels.any())

        def predict(chunk: np.ndarray) -> np.ndarray:
            rows = np.asarray(chunk, np.float64, "C")
            return mean_prediction(self.forest, rows, has_levels)

        if n_threads == 1 and len(table) <= _CHUNK_ROWS:
            return predict(table)
        n_chunks = n_threads * -(-len(table) // (n_threads * _CHUNK_ROWS))
        chunks = np.array_split(table, n_chunks)
        return np.concatenate(in_threads(predict, chunks, n_threads))
