# Generated from the book's chapters. Edit those, not this file.
"""CART on plain arrays, as the book derives it.

A forest
    bagging, shuffling, packing, averaging
"""
