# Generated from the book's chapters. Edit those, not this file.
"""CART on plain arrays, as the book derives it.

Gini
    gini, entropy
Regression loss
    squared, absolute
Weights, priors and costs
    weights, costs
Twoing
    twoing, criterion
Categories
    orders
Counts and lifetimes
    poisson
Constraints
    bounds
Several targets
    vectors
A loss of your own
    cost_gini, registry
"""
