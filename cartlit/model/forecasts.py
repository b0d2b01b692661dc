"""What one node predicts, and on what evidence, in words."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from cartlit.model.formats import (
    count_rows,
    format_estimate,
    format_label,
    format_number,
    format_rate,
)


def caption(text: str, support: str) -> str:
    """Return a prediction with its support, as listings give it."""
    return f"{text} ({support})"


def name_probability(label: object) -> str:
    """Return the name of a class's probability, such as "p(bad)"."""
    return f"p({format_label(label)})"


@dataclass
class Forecast(ABC):
    """A node's rows, and the position of its class, which is 0 if there are none."""

    count: float
    code: int

    @property
    @abstractmethod
    def text(self) -> str:
        """The prediction."""

    @property
    @abstractmethod
    def details(self) -> str:
        """The node's rows, and how their targets differ."""

    @property
    def tally(self) -> str:
        """The rows that bear the prediction out."""
        return count_rows(self.count)

    @property
    def evidence(self) -> list[str]:
        """The phrases that a card has under a number."""
        return [self.tally]

    @property
    def support(self) -> str:
        """The rows, and how sure the prediction is."""
        return count_rows(self.count)

    def __str__(self) -> str:
        return caption(self.text, self.support)


@dataclass
class NumberForecast(Forecast):
    """A number, and the `spread` of the node's targets. `scale` is the root's.

    Both are 0 unless the loss `has_spread`, by being in the target's units.
    """

    value: float
    spread: float
    scale: float
    has_spread: bool

    @property
    def text(self) -> str:
        return format_estimate(self.value, self.scale)

    @property
    def details(self) -> str:
        spread = f", spread {format_number(self.spread)}" if self.has_spread else ""
        return count_rows(self.count) + spread


@dataclass
class ClassForecast(Forecast):
    """A class, and the node's rows of each of the `classes`.

    `probability` is that of the class at index `reported_class`: the same one in every
    node if there are two, and otherwise the predicted one.
    """

    reported_class: int
    probability: float
    counts: np.ndarray
    classes: np.ndarray
    is_weighted: bool

    @property
    def text(self) -> str:
        return format_label(self.classes[self.code])

    @property
    def details(self) -> str:
        counts, commonest = self.counts, np.argsort(-self.counts, kind="stable")[:5]
        return count_rows(self.count) + "".join(
            f", {counts[k]:,.0f} {self.classes[k]}" for k in commonest if counts[k]
        )

    @property
    def tally(self) -> str:
        return f"{self.counts[self.code]:,.0f} of {count_rows(self.count)}"

    @property
    def support(self) -> str:
        rows, label = count_rows(self.count), self.classes[self.reported_class]
        probability = f"{name_probability(label)} = {format_rate(self.probability)}"
        if not self.is_weighted:
            return f"{rows}, {probability}"
        count = self.counts[self.reported_class]
        verb = "is" if count == 1 else "are"
        unweighted = f"{count:,.0f} of {rows} {verb} {format_label(label)}"
        return f"{unweighted}, weighted {probability}"
