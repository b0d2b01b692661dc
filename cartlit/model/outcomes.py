"""What a tree predicts: classes or numbers. All that tells the two apart is here."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat
from numbers import Real
from typing import Any, ClassVar

import numpy as np

from cartlit.core.criteria.costs import least_cost_class
from cartlit.core.criteria.squared import weighted_mean
from cartlit.core.selection.risk import BRIER, LOG_LOSS, MISTAKES, Risk, class_losses
from cartlit.core.selection.shrinkage import node_values
from cartlit.core.tree.nodes import MOST_CELLS, Tree, class_totals, node_blocks
from cartlit.model.forecasts import (
    ClassForecast,
    Forecast,
    NumberForecast,
    caption,
    name_probability,
)
from cartlit.model.formats import (
    count_rows,
    format_estimate,
    format_label,
    format_number,
    format_percent,
)
from cartlit.model.losses import Loss, row_losses_of
from cartlit.model.measures import Measure, mean_interval, share_interval
from cartlit.model.samples import Sample, ratio
from cartlit.model.values import list_some, plain

Numbered = Sequence[int] | np.ndarray


@dataclass(frozen=True, eq=False)
class Outcome(ABC):
    """The values in use at a tree's nodes, so after shrinkage, and the words for them.

    A *risk* is the mean loss that subtrees are judged by. An *error* is the plain
    measure that a reader would use, and `as_error` gets it from the mean `error_risk`.
    """

    tree: Tree
    risk: Risk
    shrinkage: float
    draws_targets: ClassVar[bool] = True  # whether a picture can show rows' own targets

    @property
    @abstractmethod
    def predictions(self) -> np.ndarray:
        """Each node's prediction."""

    @abstractmethod
    def forecasts(self, nodes: Numbered) -> Iterator[Forecast]:
        """Yield what some different nodes predict, sparing the others."""

    def captions(self, nodes: Numbered) -> Iterator[str]:
        """Yield some different nodes' forecasts as text."""
        return map(str, self.forecasts(nodes))

    def predictions_of(self, target: object) -> np.ndarray:
        """Return each node's prediction of one `target`: None unless it has several."""
        if target is not None:
            raise ValueError("target= chooses among several, and this tree has one.")
        return self.predictions

    def prediction_columns(self, nodes: Numbered) -> dict[str, Any]:
        """Return some nodes' predictions, as the columns of a table."""
        return {"prediction": self.predictions[nodes]}

    def probabilities_of(self, label: object) -> np.ndarray:
        """Return each node's probability of one class."""
        raise ValueError("probability_of needs a classifier; this tree has no classes.")

    def measure(self, event: object, target: object) -> Measure:
        """Return what to rank leaves by: a class's probability, or a prediction."""
        if event is not None:
            raise ValueError("event= needs a classifier; this tree has no classes.")
        return Measure(
            "prediction", self.predictions_of(target), np.asarray, mean_interval
        )

    @abstractmethod
    def judged_columns(self, sample: Sample) -> dict[str, Any]:
        """Return what a table of nodes says of other rows, with the training loss."""

    def _loss_columns(self, sample: Sample, row_losses: Callable) -> dict[str, Any]:
        nodes = self.tree.nodes
        new = ratio(sample.losses(row_losses, self.predictions), sample.weights)
        return {"loss": nodes["loss"] / nodes["weight"], "new_loss": new}

    @cached_property
    def is_empty(self) -> np.ndarray:
        """Whether each node got no rows when the tree was refitted."""
        return self.tree.nodes["count"] == 0

    @property
    @abstractmethod
    def risk_name(self) -> str:
        """What the risk is called."""

    @property
    @abstractmethod
    def error_name(self) -> str:
        """What the error is called."""

    @property
    def error_risk(self) -> Risk:
        """The loss behind the error."""
        return self.risk

    def as_error(self, mean_losses: np.ndarray) -> np.ndarray:
        """Return mean losses as errors."""
        return mean_losses

    def format_error(self, error: float) -> str:
        """Return an error as text."""
        return format_number(error)

    def decode(self, target: np.ndarray) -> np.ndarray:
        """Return encoded targets in the user's terms."""
        return target

    def weights_of(self, target: np.ndarray) -> np.ndarray:
        """Return the weights that make new rows count as the training rows did."""
        return np.ones(len(target))

    @property
    def is_weighted(self) -> bool:
        """Whether predictions may disagree with counts of rows, through weights."""
        return False

    def node_weights(self) -> np.ndarray:
        """Return each node's weight, which priors change and costs do not."""
        return self.tree.nodes["weight"]

    def node_columns(self) -> dict[str, Any]:
        """Return what a table of nodes has to add to their predictions."""
        columns: dict[str, Any] = (
            {"inherited": self.is_empty} if self.is_empty.any() else {}
        )
        return columns | ({"shrinkage": self.shrinkage} if self.shrinkage else {})

    @property
    def notes(self) -> list[str]:
        """Why a node's prediction may not be what its own rows suggest."""
        shrunk = (
            "Predictions are shrunk towards those of the nodes above "
            f"(shrinkage = {format_number(self.shrinkage)})."
        )
        inherited = "A node with 0 rows takes the value of the nearest above with any."
        return [shrunk] * bool(self.shrinkage) + [inherited] * bool(self.is_empty.any())

    def _values(self, nodes: Numbered) -> np.ndarray:
        with np.errstate(divide="ignore"):  # below an empty node, no step is taken
            return node_values(self.tree, np.asarray(nodes, np.int64), self.shrinkage)


@dataclass(frozen=True, eq=False)
class Numbers(Outcome):
    """A number at each node."""

    loss: Loss

    @cached_property
    def predictions(self) -> np.ndarray:
        return self._values(np.arange(len(self.tree.nodes))).ravel()

    def _spreads(self, nodes: Numbered) -> list[float]:
        records = self.tree.nodes
        losses = np.maximum(records["loss"][nodes], 0) / records["weight"][nodes]
        return (self.as_error(losses) * bool(self.loss.spread)).tolist()

    def forecasts(self, nodes: Numbered) -> Iterator[NumberForecast]:
        counts, (scale,) = self.tree.nodes["count"][nodes].tolist(), self._spreads([0])
        values = self.predictions[nodes].tolist()
        for count, value, spread in zip(counts, values, self._spreads(nodes)):
            yield NumberForecast(count, 0, value, spread, scale, bool(self.loss.spread))

    def captions(self, nodes: Numbered) -> Iterator[str]:
        values, (scale,) = self.predictions[nodes].tolist(), self._spreads([0])
        rows = map(count_rows, self.tree.nodes["count"][nodes].tolist())
        return map(caption, map(format_estimate, values, repeat(scale)), rows)

    def judged_columns(self, sample: Sample) -> dict[str, Any]:
        criterion = self.loss.criterion
        if criterion is None:  # a user's own loss is no part of a fitted model
            return {"new_mean": sample.means()[:, 0]}
        if criterion.leaf_value is weighted_mean:
            centres = sample.means()[:, 0]
        else:
            centres = sample.centres(criterion.leaf_value)
        losses = self._loss_columns(sample, row_losses_of(criterion.row_loss))
        return {f"new_{self.loss.centre}": centres} | losses

    @property
    def risk_name(self) -> str:
        return self.loss.risk

    @property
    def error_name(self) -> str:
        return self.loss.error

    def as_error(self, mean_losses: np.ndarray) -> np.ndarray:
        return self.loss.as_error(mean_losses)


@dataclass(frozen=True, eq=False)
class Classes(Outcome):
    """A probability for each class at each node, worked out a block at a time."""

    labels: np.ndarray
    given_event: int | None = None

    def _by_blocks(self, read: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        blocks = node_blocks(self.tree)
        return np.concatenate([read(self._values(block)) for block in blocks])

    def _cheapest(self, shares: np.ndarray) -> np.ndarray:
        return least_cost_class(shares, self.risk.costs)

    @cached_property
    def codes(self) -> np.ndarray:
        """Each node's cheapest class, as a position in `labels`."""
        return self._by_blocks(self._cheapest)

    @cached_property
    def predictions(self) -> np.ndarray:
        return self.labels[self.codes]

    @cached_property
    def _probabilities(self) -> np.ndarray:
        return self._values(np.arange(len(self.tree.nodes)))

    def probabilities_at(self, nodes: np.ndarray) -> np.ndarray:
        """Return the probabilities in these nodes, which use priors and never costs."""
        if len(self.tree.nodes) * len(self.labels) <= MOST_CELLS:
            return self._probabilities.take(nodes, axis=0)
        different, places = np.unique(nodes, return_inverse=True)
        return self._values(different).take(places, axis=0)

    def _code_of(self, label: object, argument: str) -> int:
        labels = [plain(each) for each in self.labels]
        if plain(label) not in labels:
            raise ValueError(
                f"Unknown class {label!r} in {argument}. "
                f"The classes are {list_some(labels, 10)}."
            )
        return labels.index(plain(label))

    def probabilities_of(self, label: object) -> np.ndarray:
        code = self._code_of(label, "probability_of")
        return self._by_blocks(lambda shares: shares[:, code].copy())

    @cached_property
    def event(self) -> int | None:
        """The position of the class whose rate is shown, if there are just two.

        It is the greater of two numbers or truth values, and otherwise the rarer class.
        """
        if len(self.labels) != 2 or self.given_event is not None:
            return self.given_event
        if isinstance(plain(self.labels[0]), Real):
            return int(self.labels.argmax())
        first, second = self.counts_at([0])[0]
        return int(second <= first)

    def measure(self, event: object, target: object) -> Measure:
        self.predictions_of(target)  # refuses any
        code = self.event if event is None else self._code_of(event, "event")
        if code is None:
            labels = list_some([plain(each) for each in self.labels], 10)
            raise ValueError(f"Give event= the class to rank by, one of {labels}.")
        label = self.labels[code]
        name, shares = name_probability(label), self.probabilities_of(label)
        unweighted = None
        if self.is_weighted:
            counts = [
                self.counts_at(block)[:, code].copy()
                for block in node_blocks(self.tree)
            ]
            unweighted = ratio(np.concatenate(counts), self.tree.nodes["count"])
        return Measure(
            name, shares, lambda codes: codes == code, share_interval, unweighted
        )

    def judged_columns(self, sample: Sample) -> dict[str, Any]:
        classes = sample.target.astype(np.int64), len(self.labels)
        counts = sample.totals(np.ones(len(sample.ends)), *classes).astype(np.int64)
        shares = ratio(sample.totals(sample.weight, *classes), sample.weights[:, None])
        columns = {}
        for code, name in enumerate(map(format_label, self.labels)):
            columns[f"new_rows({name})"] = counts[:, code]
            columns[f"new_p({name})"] = shares[:, code]
        costs = class_losses(self._probabilities, self.error_risk)
        own = self.tree.class_weights
        return columns | {
            "loss": (own * costs).sum(axis=1) / own.sum(axis=1),
            "new_loss": (shares * costs).sum(axis=1),
        }

    def counts_at(self, nodes: Numbered) -> np.ndarray:
        """Return the rows of each class in some different nodes."""
        return class_totals(self.tree, np.asarray(nodes, np.int64), counts=True)

    def forecasts(self, nodes: Numbered) -> Iterator[ClassForecast]:
        size = MOST_CELLS // len(self.labels)
        for first in range(0, len(nodes), size):
            block = nodes[first : first + size]
            shares, sizes = self._values(block), self.tree.nodes["count"][block]
            codes, counts = self._cheapest(shares).tolist(), self.counts_at(block)
            for count, code, own, rows in zip(sizes.tolist(), codes, shares, counts):
                reported = code if self.event is None else self.event
                yield ClassForecast(
                    count,
                    code,
                    reported,
                    own[reported],
                    rows,
                    self.labels,
                    self.is_weighted,
                )

    @property
    def risk_name(self) -> str:
        mistakes = "error rate" if self.risk.costs is None else "expected cost"
        names = {MISTAKES: mistakes, BRIER: "Brier score", LOG_LOSS: "log loss"}
        return names[self.risk.kind]

    @property
    def error_name(self) -> str:
        return "error rate" if self.risk.costs is None else "mean cost"

    @property
    def error_risk(self) -> Risk:
        return Risk(MISTAKES, self.risk.costs)

    def format_error(self, error: float) -> str:
        return (format_percent if self.risk.costs is None else format_number)(error)

    def decode(self, target: np.ndarray) -> np.ndarray:
        return self.labels[target.astype(np.int64)]

    def weights_of(self, target: np.ndarray) -> np.ndarray:
        (weights,) = class_totals(self.tree, np.zeros(1, np.int64))
        per_row = weights / np.maximum(self.counts_at([0])[0], 1)
        return per_row[target.astype(np.int64)]

    @cached_property
    def is_weighted(self) -> bool:
        weights, counts = self.tree.tallies["weight"], self.tree.tallies["count"]
        weights = weights * (counts > 0)  # an empty leaf has a trace
        return not np.allclose(weights / weights.sum(), counts / counts.sum(), atol=0)

    def node_weights(self) -> np.ndarray:
        return self.tree.class_weights.sum(axis=1)

    def node_columns(self) -> dict[str, Any]:
        nodes = np.arange(len(self.tree.nodes))
        counts, shares = self.counts_at(nodes), self._values(nodes)
        columns: dict[str, Any] = {}
        for code, name in enumerate(map(format_label, self.labels)):
            columns[f"rows({name})"] = counts[:, code].astype(np.int64)
            columns[f"p({name})"] = shares[:, code]
        if self.is_weighted:
            columns["reweighted"] = "weight_share, impurity, prediction, p"
        elif self.risk.costs is not None:
            columns["reweighted"] = "impurity, prediction"
        return columns | super().node_columns()

    @property
    def notes(self) -> list[str]:
        weighted = (
            "Counts are of rows; classes and probabilities are weighted, by "
            "sample_weight, class_weight or priors."
        )
        cheapest = "A node's class is its cheapest, which may not be its likeliest."
        has_costs = self.risk.costs is not None
        return [weighted] * self.is_weighted + [cheapest] * has_costs + super().notes
