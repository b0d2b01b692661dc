# Generated from the book's chapters. Edit those, not this file.
"""CART on plain arrays, as the book derives it.

One sweep
    sums
Categories
    ordering, subsets, luck
Surrogates
    surrogates, honest
Many levels, many classes
    guess
Counts and lifetimes
    events
"""
