"""What a tree of several numeric targets predicts."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from cartlit.core.criteria.squared import squared_error
from cartlit.model.forecasts import Forecast
from cartlit.model.formats import count_rows, format_estimate
from cartlit.model.measures import Measure
from cartlit.model.outcomes import Numbered, Outcome
from cartlit.model.samples import Sample
from cartlit.model.values import list_some


@dataclass
class VectorForecast(Forecast):
    """A number for each target, and the same as `texts`, such as "price = 12"."""

    values: np.ndarray
    texts: list[str]

    @property
    def text(self) -> str:
        return ", ".join(self.texts)

    @property
    def details(self) -> str:
        return count_rows(self.count)


@dataclass(frozen=True, eq=False)
class Vectors(Outcome):
    """The mean of each of the targets `names`, at each node."""

    names: tuple[str, ...]
    draws_targets = False

    @cached_property
    def predictions(self) -> np.ndarray:
        return self._values(np.arange(len(self.tree.nodes)))

    def predictions_of(self, target: object) -> np.ndarray:
        if target not in self.names:
            raise ValueError(
                "This tree predicts several targets, and here there is room for one. "
                f"Give target= one of {list_some(list(self.names), 10)}."
            )
        return self.predictions[:, self.names.index(str(target))]

    def measure(self, event: object, target: object) -> Measure:
        measure, k = super().measure(event, target), self.names.index(str(target))
        return measure._replace(
            name=f"prediction({target})", observed=lambda y: y[:, k]
        )

    def judged_columns(self, sample: Sample) -> dict[str, Any]:
        means = {
            f"new_mean({name})": x for name, x in zip(self.names, sample.means().T)
        }
        return means | self._loss_columns(sample, squared_error)

    def prediction_columns(self, nodes: Numbered) -> dict[str, Any]:
        columns = zip(self.names, self.predictions[nodes].T)
        return {f"prediction({name})": values for name, values in columns}

    def forecasts(self, nodes: Numbered) -> Iterator[VectorForecast]:
        spreads = np.ptp(self.predictions, axis=0).tolist()
        counts = self.tree.nodes["count"][nodes].tolist()
        for count, values in zip(counts, self.predictions[nodes]):
            estimates = map(format_estimate, values.tolist(), spreads)
            texts = [f"{name} = {text}" for name, text in zip(self.names, estimates)]
            yield VectorForecast(count, 0, values, texts)

    @property
    def risk_name(self) -> str:
        return "mean squared error"

    @property
    def error_name(self) -> str:
        return self.risk_name
