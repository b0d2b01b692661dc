# Generated from the book's chapters. Edit those, not this file.
"""CART on plain arrays, as the book derives it.

Sorting once
    entries, partition, rows, sorting
Screens
    screens, sweep
Count, do not sort
    counting, histograms, line_sweep, columns, hashing, merging
Medians
    medians
Searching a node
    node, memory, candidates, search, discounts
Placing the rows
    mimics, placing
Growing at scale
    branch, tasks, threads, growing, curve
Predicting
    prediction
"""
