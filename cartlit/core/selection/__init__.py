# Generated from the book's chapters. Edit those, not this file.
"""CART on plain arrays, as the book derives it.

Pruning
    risk, pruning
Choosing the size
    validation, folds, leaf_size
Shrinkage
    shrinkage
Duplicate rows
    duplicates, observations
Constraints
    settling
Pruning in one pass
    links, held_out
"""
