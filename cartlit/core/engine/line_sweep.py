# Generated from the chapter "Count, do not sort".
# Edit book/chapters/counting.ipynb, not this file.
"""Find the best cut of one counted column in one pass over its lines."""

from cartlit.core.engine.screens import Sweep, judge_cut, set_stretch
from cartlit.core.search.sums import COUNT, SUMS, WEIGHT, is_allowed
from cartlit.core.ties import beats
from cartlit.jit import Matrix, inlined_kernel, kernel

__all__ = ["sweep_lines", "sweep_width"]


@inlined_kernel
def sweep_width(
    lines: Matrix, n_low_gaps: int, sweep: Sweep, bar: float, width: int
) -> tuple[int, float]:
    """Do as `best_cut`, behind the screen. The last `n_low_gaps` lines go first."""
    search, best, n_values = sweep.search, 0, len(lines) - n_low_gaps
    left, total = search.left[:width], search.total[:width]
    count = weight = first_sum = 0.0
    for position in range(len(lines)):  # in one loop, so that the additions overlap
        count += lines[position, COUNT]
        weight += lines[position, WEIGHT]
        first_sum += lines[position, SUMS]
    total[COUNT], total[WEIGHT], total[SUMS] = count, weight, first_sum
    for k in range(SUMS + 1, width):
        overall = 0.0
        for position in range(len(lines)):
            overall += lines[position, k]
        total[k] = overall
    for k in range(COUNT, width):
        left[k] = lines[-1, k] * n_low_gaps
    set_stretch(sweep)
    count, weight, whole = left[COUNT], left[WEIGHT], total[WEIGHT]
    per_weight, first_sum = 1 / whole, left[SUMS]
    for passed in range(n_values - 1):
        count += lines[passed, COUNT]
        weight += lines[passed, WEIGHT]
        first_sum += lines[passed, SUMS]
        share = weight * per_weight
        squares = sweep.stretch[0] * (first_sum - share * total[SUMS]) ** 2
        for k in range(SUMS + 1, width):
            left[k] += lines[passed, k]
            squares += sweep.stretch[k - SUMS] * (left[k] - share * total[k]) ** 2
        if squares < max(bar, 0.0) * share * (whole - weight):
            continue
        left[COUNT], left[WEIGHT], left[SUMS] = count, weight, first_sum
        if is_allowed(search, search.limits):
            merit = judge_cut(weight, sweep, bar)
            if beats(merit, bar, search.loss):
                best, bar = passed + 1, merit
    return best, bar


@kernel
def sweep_lines(
    lines: Matrix, n_low_gaps: int, sweep: Sweep, bar: float
) -> tuple[int, float]:
    """Return the lines below the best allowed cut and its merit, or `(0, bar)`."""
    if len(lines) < 2:
        return 0, bar
    if lines.shape[1] == SUMS + 1:
        return sweep_width(lines, n_low_gaps, sweep, bar, SUMS + 1)
    if lines.shape[1] == SUMS + 2:
        return sweep_width(lines, n_low_gaps, sweep, bar, SUMS + 2)
    return sweep_width(lines, n_low_gaps, sweep, bar, lines.shape[1])
