"""How nbval compares the notebooks with their stored outputs."""

from itertools import groupby
from typing import Any

import pytest


def pytest_collectstart(collector: pytest.Collector) -> None:
    # Figures are not stored. nbval passes over PNG by itself, but not SVG.
    if hasattr(collector, "skip_compare"):
        collector.skip_compare += ("image/svg+xml",)


def pytest_itemcollected(item: pytest.Item) -> None:
    # nbval runs cells without history, where a final semicolon silences nothing.
    if hasattr(item, "cell") and item.cell.source.rstrip().endswith(";"):
        item.cell.source += "\npass"


@pytest.hookimpl(tryfirst=True)  # so that `-k "not again"` can leave them out
def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    """After a chapter's last cell, run each cell again and expect the same output.

    They go backwards, so that each meets whatever the later cells have left behind.
    """
    extended = []
    for _, run in groupby(items, lambda item: item.parent):
        own = list(run)
        extended += own
        if own[0].path.match("chapters/*.ipynb"):
            extended += map(again, reversed(own))
    items[:] = extended


def again(item: Any) -> pytest.Item:
    same = {name: getattr(item, name) for name in ("cell_num", "cell", "options")}
    return type(item).from_parent(item.parent, name=f"{item.name} again", **same)
