# Generated from the chapter "Counts and lifetimes".
# Edit book/chapters/counts-and-lifetimes.ipynb, not this file.
"""Put lifetimes on a clock by which the overall rate of events is 1."""

import numpy as np

from cartlit.jit import Floats

__all__ = ["cumulative_hazard"]


def cumulative_hazard(time: Floats, event: Floats, weight: Floats) -> Floats:
    """Return the events that an average row would expect by each row's `time`."""
    ends = np.unique(time[(event * weight > 0) & (time > 0)])[:-1]
    ends = np.unique(np.r_[0.0, ends, time.max()])
    interval = ends.searchsorted(time)
    starts = np.r_[-1.0, ends[:-1]]
    part = (time - starts[interval]) / (ends - starts)[interval]
    events, leaving, partly = (
        np.bincount(interval, weight * each, len(ends)) for each in (event, 1, part)
    )
    staying = np.r_[leaving[:0:-1].cumsum()[::-1], 0.0]
    rises = events / (staying + partly)
    return np.r_[0.0, rises.cumsum()][interval] + part * rises[interval]
