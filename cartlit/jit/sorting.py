"""A merge sort for compiled code."""

import numpy as np

from cartlit.jit.decorators import allocating_kernel


@allocating_kernel
def stable_order(keys: np.ndarray) -> np.ndarray:
    """Do as a stable `np.argsort`, which takes numba several seconds to compile."""
    order, merged, width = np.arange(len(keys)), np.arange(len(keys)), 1
    while width < len(keys):
        for start in range(0, len(keys), 2 * width):
            middle, end = (
                min(start + width, len(keys)),
                min(start + 2 * width, len(keys)),
            )
            low, high = start, middle
            for place in range(start, end):
                if high == end or (
                    low < middle and keys[order[low]] <= keys[order[high]]
                ):
                    merged[place], low = order[low], low + 1
                else:
                    merged[place], high = order[high], high + 1
        order, merged, width = merged, order, 2 * width
    return order
