"""Share the palette out among a model's classes, however many there are."""

from typing import NamedTuple

import numpy as np

from cartlit.display.palette import CLASS_COLOURS, OTHER_CLASSES
from cartlit.model.formats import format_label
from cartlit.model.outcomes import Classes


class Colouring(NamedTuple):
    """The entries of a legend, and the entry to which each class belongs."""

    names: list[str]
    colours: list[str]
    entries: np.ndarray

    def of(self, code: int) -> str:
        """Return the colour of one class."""
        return self.colours[self.entries[code]]


def colour_classes(outcome: Classes, leaves: list[int]) -> Colouring:
    """Colour every class, or if they are too many, those that `leaves` predict most."""
    n_classes = len(outcome.labels)
    chosen = np.arange(n_classes)
    if n_classes > len(CLASS_COLOURS):
        rows = np.zeros(n_classes)
        for forecast in outcome.forecasts(leaves):
            rows[forecast.code] += forecast.count
        ranked = np.lexsort((-outcome.counts_at([0])[0], -rows))
        chosen = np.sort(ranked[: len(CLASS_COLOURS) - 1])
    names = [format_label(label) for label in outcome.labels[chosen]]
    colours = list(CLASS_COLOURS[: len(chosen)])
    entries = np.full(n_classes, len(chosen))
    entries[chosen] = np.arange(len(chosen))
    if len(chosen) < n_classes:
        names.append(f"{n_classes - len(chosen):,} other classes")
        colours.append(OTHER_CLASSES)
    return Colouring(names, colours, entries)
