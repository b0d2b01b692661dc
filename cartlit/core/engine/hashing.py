# Generated from the chapter "Count, do not sort".
# Edit book/chapters/counting.ipynb, not this file.
"""Hash rows by their feature values, independently of row order and column order."""

import numpy as np

from cartlit.core.engine.columns import Columns
from cartlit.core.engine.counting import MIXER
from cartlit.core.engine.entries import rank_of, row_of
from cartlit.jit import Ints, compiled, signed, unsigned

__all__ = ["hash_rows", "mix_bits", "multiply_ranks"]


@compiled
def multiply_ranks(
    columns: Columns, factors: Ints, weights: Ints, row_sums: Ints, column_sums: Ints
) -> None:
    """Add R @ `factors` to `row_sums`, and `weights` @ R to `column_sums`."""
    for j, storage_index in enumerate(columns.places):
        if storage_index >= 0:
            rank, previous, total = signed(0), signed(-1), signed(0)
            for packed in columns.entries[storage_index]:
                # The stored ranks of categories and missing values are not consecutive.
                rank, previous = rank + (rank_of(packed) != previous), rank_of(packed)
                row_sums[row_of(packed)] += rank * factors[j]
                total += rank * weights[row_of(packed)]
            column_sums[j] += total
    bins = columns.bins
    for row, sample_index in enumerate(columns.origin):
        total = signed(0)
        for k, j in enumerate(bins.counted):
            rank = signed(bins.codes[unsigned(sample_index), k]) - bins.starts[k] + 1
            total += rank * factors[unsigned(j)]
            column_sums[unsigned(j)] += rank * weights[row]
        row_sums[row] += total


def mix_bits(values: Ints) -> Ints:
    """Return a pseudo-random 64-bit integer for each of `values`."""
    mixed = values.astype(np.int64) + 1
    for _ in range(2):
        mixed = (mixed ^ mixed >> 32) * MIXER
    return mixed ^ mixed >> 32


def hash_rows(columns: Columns, features: Ints, labels: Ints, frequency: Ints) -> Ints:
    """Return a key for each row of `columns.origin`, from the columns in `features`.

    `labels` and `frequency` only determine which factor each column gets.
    """
    factors, zeros = np.zeros(len(columns.places), np.int64), np.zeros_like(labels)

    def multiply(weights: Ints) -> tuple[Ints, Ints]:
        keys, signatures = zeros.copy(), np.zeros_like(factors)
        multiply_ranks(columns, factors, weights, keys, signatures)
        return keys, signatures[features]

    signatures = multiply(frequency * mix_bits(labels))[1]
    if len(np.unique(signatures)) < len(features):
        factors[features] = mix_bits(signatures)
        signatures = multiply(frequency * mix_bits(labels + multiply(zeros)[0]))[1]
    in_order = features[signatures.argsort(kind="stable")]
    factors[in_order] = mix_bits(np.arange(len(features)))
    return multiply(zeros)[0]
