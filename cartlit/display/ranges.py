"""The stretch of numbers that an axis covers."""

import numpy as np

Range = tuple[float, float]

FENCE = 2  # a tail starts this many interquartile ranges beyond its quartile
MAX_OUTLIER_FRACTION = 0.05  # on each side; more rows are a group of their own
OUTLIER_DISTANCE = 1.25  # from the range of the other rows, in lengths of that range


def finite_range(*parts: np.ndarray) -> Range:
    """Return the least and the greatest finite value, moved apart if they are equal."""
    values = np.concatenate(parts, dtype=np.float64)
    values = values[np.isfinite(values)]
    low, high = (values.min(), values.max()) if len(values) else (0.0, 0.0)
    margin = 0.0 if low < high else max(0.5, abs(low) / 1e6)
    return float(low - margin), float(high + margin)


def bulk_range(values: np.ndarray, cut: float | None = None) -> Range:
    """Return a range without the thin tails that would squeeze other values together.

    It reaches a little past `cut`, so that both sides show.
    """
    values = np.sort(values[np.isfinite(values)])
    cuts = np.array([] if cut is None else [cut])
    if not len(values):
        return finite_range(cuts)
    # One value, often 0, may fill the middle half and hide the spread of the others.
    others = values[values != values[len(values) // 2]]
    quartiles = [
        float(each[round(share * (len(each) - 1))])
        for each in (values, others)
        for share in (0.25, 0.75)
        if len(each)
    ]
    first, third = min(quartiles), max(quartiles)
    reach = FENCE * (third - first)
    bulk = values[(first - reach <= values) & (values <= third + reach)]
    low, high = float(bulk[0]), float(bulk[-1])
    if cut is not None:
        room = (max(high, cut) - min(low, cut)) / 10
        low = max(min(low, cut - room), float(values[0]))
        high = min(max(high, cut + room), float(values[-1]))
    return finite_range(np.array([low, high]), cuts)


def compute_robust_range(values: np.ndarray, *predictions: np.ndarray) -> Range:
    """Return the range of `values` and `predictions`, less any far outliers."""
    values = values[np.isfinite(values)]
    full = finite_range(values, *predictions)
    if not len(values):
        return full
    lower = np.quantile(values, MAX_OUTLIER_FRACTION, method="higher")
    upper = np.quantile(values, 1 - MAX_OUTLIER_FRACTION, method="lower")
    low, high = finite_range(np.array([*bulk_range(values), lower, upper]))
    reach = OUTLIER_DISTANCE * (high - low)
    ends = np.concatenate([(low, high), full, *predictions])
    is_near = (low - reach <= ends) & (ends <= high + reach)
    return finite_range(np.clip(ends[is_near], *full))


def add_margin(span: Range, ratio: float) -> Range:
    """Return `span`, extended at each end by `ratio` times its length."""
    margin = (span[1] - span[0]) * ratio
    return span[0] - margin, span[1] + margin


def repeat_by_count(values: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Return a sample in which each node's values occur in proportion to its rows."""
    repeats = np.ceil(1000 * counts / max(counts.sum(), 1)).astype(np.int64)
    return np.repeat(values, repeats, axis=0).ravel()


def get_tail_signs(values: np.ndarray, span: Range) -> tuple[str, str]:
    """Return the prefix for each end's label: "≤ " or "≥ " if values lie beyond it."""
    return "≤ " * bool((values < span[0]).any()), "≥ " * bool((values > span[1]).any())


def compute_ticks(end: float) -> np.ndarray:
    """Return two to four multiples of a round step, from 0 to at most `end`."""
    steps = 10 ** np.floor(np.log10(end)) * np.array([0.5, 1, 2, 5])
    step = steps[end / steps < 4][0]
    return step * np.arange(end // step + 1)


def fraction(values: np.ndarray | float, span: Range) -> np.ndarray:
    """Return how far along `span` values lie, from 0 to 1."""
    low, high = span
    scale = max(abs(low), abs(high))  # the difference itself may overflow
    within = np.clip(values, low, high) / scale
    return (within - low / scale) / (high / scale - low / scale)
