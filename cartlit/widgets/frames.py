"""Sliders over pictures that Python has already drawn, so they need no kernel."""

import io
import itertools
import math
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from html import escape
from importlib.resources import files
from numbers import Integral, Real
from typing import Any

import matplotlib.pyplot as plt
import orjson
from matplotlib.figure import Figure

from cartlit.display.style import SVG_SETTINGS, describe

__all__ = ["Explorer", "explorer"]

MAX_FRAMES = 400


@dataclass(frozen=True)
class Slider:
    """One control: its name, the text of each position, and where it starts."""

    name: str
    labels: list[str]
    start: int

    def html(self) -> str:
        labels = escape(orjson.dumps(self.labels).decode())
        width = max(map(len, self.labels))
        return (
            f"<label><span>{escape(self.name)}</span>"
            f'<input type="range" min="0" max="{len(self.labels) - 1}" '
            f'value="{self.start}" aria-label="{escape(self.name)}" '
            f'aria-valuetext="{escape(self.labels[self.start])}" autocomplete="off" '
            f'data-labels="{labels}"><output style="width: {width + 1}ch">'
            f"{escape(self.labels[self.start])}</output></label>"
        )


@dataclass(frozen=True, repr=False)
class Explorer:
    """Sliders and one frame of markup for each setting, the last slider fastest."""

    sliders: list[Slider]
    frames: list[str]

    def __repr__(self) -> str:
        return f"<Explorer of {', '.join(slider.name for slider in self.sliders)}>"

    def _repr_html_(self) -> str:
        style, script = (
            files("cartlit.widgets").joinpath(name).read_text(encoding="utf-8")
            for name in ("frames.css", "frames.js")
        )
        start = 0
        for slider in self.sliders:
            start = start * len(slider.labels) + slider.start
        return (
            f"<cartlit-explorer><style>{style}</style>"
            + "".join(slider.html() for slider in self.sliders)
            + f'<div class="frame">{self.frames[start]}</div>'
            + "".join(f"<template>{frame}</template>" for frame in self.frames)
            + f"</cartlit-explorer><script>{script}</script>"
        )


def explorer(
    draw: Callable[..., Any],
    controls: Mapping[str, Iterable[Any]],
    *,
    start: Mapping[str, Any] | None = None,
) -> Explorer:
    """Draw a frame for every setting of one or two sliders.

    Parameters
    ----------
    draw : callable
        Takes one value per control, in order. Returns a matplotlib figure, a string
        of SVG or HTML (shown as it is, so escape any text in it), or a list of these.
    controls : mapping
        Each slider's name and its values. Give the values as a mapping
        ``{label: value}`` to choose the text shown beside the slider.
    start : mapping, optional
        The value (or label) at which a slider starts; by default its first.
    """
    if not 1 <= len(controls) <= 2:
        raise ValueError(f"An explorer has one or two controls, not {len(controls)}.")
    start = start or {}
    if unknown := start.keys() - controls.keys():
        raise ValueError(f"start names {sorted(unknown)}, which are not controls.")

    sliders, settings = [], []
    for name, given in controls.items():
        keys = list(given)
        if len(keys) < 2:
            raise ValueError(f"The control {name!r} needs at least two values.")
        labels = label_values(keys)
        position = find(name, start[name], keys) if name in start else 0
        sliders.append(Slider(name, labels, position))
        settings.append(list(given.values()) if isinstance(given, Mapping) else keys)

    if (count := math.prod(map(len, settings))) > MAX_FRAMES:
        raise ValueError(f"{count} frames are too many: the limit is {MAX_FRAMES}.")
    frames = [markup(draw(*values)) for values in itertools.product(*settings)]
    return Explorer(sliders, frames)


def is_fraction(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, Integral)


def label_values(values: list[Any]) -> list[str]:
    """Write the values with enough digits to tell them apart."""
    for digits in (4, 8, 17):
        labels = [f"{v:.{digits}g}" if is_fraction(v) else str(v) for v in values]
        if len(set(labels)) == len(labels):
            break
    return labels


def find(name: str, wanted: Any, values: list[Any]) -> int:
    """Return the position of `wanted`, forgiving the rounding of a float."""
    for position, value in enumerate(values):
        if math.isclose(value, wanted) if is_fraction(value) else value == wanted:
            return position
    raise ValueError(f"The control {name!r} cannot start at {wanted!r}: no such value.")


def markup(picture: Any) -> str:
    """Return what `draw` gave as HTML."""
    if isinstance(picture, str):
        return picture
    if isinstance(picture, list | tuple):
        return "".join(map(markup, picture))
    if isinstance(picture, Figure):
        return figure_svg(picture)
    raise TypeError(
        "draw must return a matplotlib figure or a string of SVG or HTML, "
        f"not {type(picture).__name__}."
    )


def figure_svg(figure: Figure) -> str:
    """Return the figure as compact inline SVG, and close it."""
    buffer = io.StringIO()
    with plt.rc_context(SVG_SETTINGS):
        figure.savefig(buffer, format="svg", metadata={"Title": describe(figure)})
    plt.close(figure)
    svg = buffer.getvalue()
    svg = svg[svg.index("<svg") :]
    # Inline, the style sheet would reach the whole page; frames.css has its rule.
    svg = re.sub(r"<(metadata|style)\b.*?</\1>", "", svg, flags=re.DOTALL)
    svg = re.sub(r'<g id="[a-zA-Z.\d]+_\d+"', "<g", svg)
    # A hundredth of a point is finer than any screen.
    svg = re.sub(
        r' (?:d|x|y)="[^"]*"', lambda m: re.sub(r"(\.\d\d)\d+", r"\1", m[0]), svg
    )
    return re.sub(r">\s*\n\s*<", "><", svg)
