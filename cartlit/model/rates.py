"""What a tree of counts or of lifetimes predicts."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from cartlit.core.lifetimes.curves import kaplan_meier
from cartlit.core.ties import TIE
from cartlit.core.tree.editing import moved_tallies
from cartlit.core.tree.nodes import TALLY, Tallies
from cartlit.model.forecasts import NumberForecast
from cartlit.model.formats import count_rows, format_number
from cartlit.model.measures import Measure, rate_interval
from cartlit.model.outcomes import Numbered, Numbers, Outcome
from cartlit.model.samples import Sample


def _count_events(events: float) -> str:
    return f"{_amount(events)} event{'' if round(events, 6) == 1 else 's'}"


def _amount(x: float) -> str:
    return f"{x:,.0f}" if 100 <= x < 1e15 else format_number(x)


@dataclass
class RateForecast(NumberForecast):
    """A rate or a relative risk, with the phrases that give its `grounds`."""

    grounds: list[str]

    @property
    def text(self) -> str:
        return format_number(float(f"{self.value:.3g}"))

    @property
    def evidence(self) -> list[str]:
        return [count_rows(self.count), *self.grounds]

    @property
    def details(self) -> str:
        return ", ".join(self.evidence)

    @property
    def support(self) -> str:
        return self.details


@dataclass(frozen=True, eq=False)
class Rates(Numbers):
    """Events per unit of exposure. A node's weight is its exposure."""

    draws_targets = False  # a count and a rate share no scale
    captions = Outcome.captions
    weight_name: ClassVar[str] = "exposure"

    def events_at(self, nodes: Numbered) -> np.ndarray:
        """Return the events in some nodes."""
        return self.tree.nodes["value"][nodes] * self._exposures[nodes]

    @cached_property
    def _exposures(self) -> np.ndarray:
        return np.where(self.is_empty, 0.0, self.tree.nodes["weight"])

    def measure(self, event: object, target: object) -> Measure:
        return super().measure(event, target)._replace(interval=rate_interval)

    def judged_columns(self, sample: Sample) -> dict[str, Any]:
        events = sample.totals(sample.weight * sample.target)[:, 0].round(9)
        own = {"new_events": events, f"new_{self.weight_name}": sample.weights}
        return own | super().judged_columns(sample)

    def _last_grounds(self, nodes: Numbered) -> list[str]:
        return [f"exposure {_amount(x)}" for x in self._exposures[nodes]]

    def forecasts(self, nodes: Numbered) -> Iterator[RateForecast]:
        for count, rate, events, last in zip(
            self.tree.nodes["count"][nodes].tolist(),
            self.predictions[nodes].tolist(),
            self.events_at(nodes).tolist(),
            self._last_grounds(nodes),
        ):
            grounds = [_count_events(events), last]
            yield RateForecast(count, 0, rate, 0.0, 0.0, False, grounds)

    def _own_columns(self) -> dict[str, Any]:
        return {self.weight_name: self._exposures}

    def node_columns(self) -> dict[str, Any]:
        events = self.events_at(np.arange(len(self.tree.nodes))).round(9)
        return {"events": events} | self._own_columns() | super().node_columns()

    @property
    def notes(self) -> list[str]:
        extra = "Predictions are shrunk by one prior event, so that none is 0."
        return [extra, *super().notes]


def tally_lifetimes(
    ends: np.ndarray, lifetimes: np.ndarray
) -> tuple[np.ndarray, Tallies]:
    """Return 0 and the event times, and the weight by node and 2 x time index + event.

    `lifetimes` has each row's time, event and weight. A censoring time is rounded down
    to one of the returned times, which changes no risk set and so no curve.
    """
    time, event, weight = lifetimes.T
    times = np.union1d([0.0], time[event > 0])
    indices = times.searchsorted(time, "right") - 1
    tallies = np.zeros(len(ends), TALLY)
    tallies["node"], tallies["class"] = ends, 2 * indices + event
    tallies["weight"] = weight
    return times, moved_tallies(tallies, np.arange(ends.max() + 1, dtype=np.int64))


@dataclass(frozen=True, eq=False)
class Lifetimes(Rates):
    """A relative risk and a Kaplan-Meier curve at each node, from `tally_lifetimes`."""

    times: np.ndarray
    weight_name = "expected_events"

    def curve_at(self, node: int) -> tuple[np.ndarray, np.ndarray]:
        """Return a node's times, from 0, and the share that lasts past each."""
        while self.is_empty[node]:
            node = self.tree.nodes["parent"][node]
        tallies, end = self.tree.tallies, self.tree.nodes["end"][node]
        own = tallies[slice(*tallies["node"].searchsorted([node, end]))]
        place, event = np.divmod(own["class"], 2)
        times, shares = kaplan_meier(self.times[place], event, own["weight"])
        return np.r_[0.0, times], np.r_[1.0, shares]

    def survival_at(self, nodes: np.ndarray, times: np.ndarray) -> np.ndarray:
        """Return, for each of `nodes`, the share that lasts past each of `times`."""
        different, places = np.unique(nodes, return_inverse=True)
        shares = np.empty((len(different), len(times)))
        for row, (steps, curve) in zip(shares, map(self.curve_at, different)):
            row[:] = curve[steps.searchsorted(times, "right") - 1]
        return shares[places]

    def medians_at(self, nodes: Numbered) -> list[float]:
        """Return the first time by which half have had the event, or else NaN."""
        curves = map(self.curve_at, nodes)
        return [np.r_[t[shares <= 0.5 + TIE], np.nan][0] for t, shares in curves]

    def _last_grounds(self, nodes: Numbered) -> list[str]:
        return [
            "median not reached" if np.isnan(median) else f"median {_amount(median)}"
            for median in self.medians_at(nodes)
        ]

    def _own_columns(self) -> dict[str, Any]:
        medians = self.medians_at(range(len(self.tree.nodes)))
        return super()._own_columns() | {"median_time": medians}
