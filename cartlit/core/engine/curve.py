# Generated from the chapter "Growing at scale".
# Edit book/chapters/growing-at-scale.ipynb, not this file.
"""The gain of every cut of one column, for drawing."""

import numpy as np

from cartlit.core.criteria.criterion import Criterion
from cartlit.core.criteria.weights import Targets
from cartlit.core.engine.branch import new_sweep
from cartlit.core.engine.columns import Columns
from cartlit.core.engine.medians import absolute_gains
from cartlit.core.engine.memory import NODE_SUMS, SCORES, Memory, new_memory
from cartlit.core.engine.rows import add_entries, gather_rows
from cartlit.core.engine.screens import Screen
from cartlit.core.limits import Limits
from cartlit.core.problem import Problem
from cartlit.core.search.sums import SUMS, add_line, merit_in_hand
from cartlit.jit import Floats, Ints, compiled

__all__ = ["fill_curve", "gain_curve"]


@compiled
def fill_curve(
    column: Ints,
    origin: Ints,
    targets: Targets,
    criterion: Criterion,
    screen: Screen,
    memory: Memory,
    gains: Floats,
) -> None:
    """Set `gains[k]` to the gain of cutting `column`, of the rows `origin`, after k."""
    running = memory.running
    rows = gather_rows(
        origin, targets, criterion, memory.by_row, running[NODE_SUMS, SUMS:], False
    )
    if not criterion.has_sums:
        absolute_gains(column, rows, memory.medians.links, gains)
        return
    search = new_sweep(rows, criterion, screen, Limits(1.0, 0.0), running, False).search
    add_entries(column, rows, rows.target, search.total)
    search.left[:] = running[SCORES][:] = 0.0
    for position in range(1, len(column)):
        add_entries(column[position - 1 : position], rows, rows.target, running[SCORES])
        add_line(search.left, running[SCORES], 1.0)
        gains[position] = merit_in_hand(search)


def gain_curve(
    problem: Problem, columns: Columns, column: Ints, memory: Memory | None = None
) -> Floats:
    """Return the gain of cutting after 0, 1, 2... entries, in the order given."""
    gains, origin = np.zeros(len(column) + 1), columns.origin
    if len(column) > 1:
        memory = memory or new_memory(problem, columns, len(origin))
        fill_curve(
            column, origin, problem.targets, problem.criterion, Screen(), memory, gains
        )
    return np.maximum(gains, 0)
