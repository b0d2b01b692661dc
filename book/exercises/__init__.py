"""The exercises that a reader writes in the page, where there is only numpy.

Each is a module whose docstring sets the task, in Markdown. It has:

- `FUNCTION`, the name of what the reader writes, a `STARTER` and a `solution`;
- `cases()`, which yields arguments with what the chapter's code gives for them;
- `TABLE`, one of those in `tables.py`;
- `grow(answer, training)`, the tree that the answer makes, and its `CAPTION`.
"""

BY_CHAPTER = {
    "gini": "gini",
    "regression-loss": "best_cut",
    "twoing": "twoing",
    "surrogates": "association",
    "missing-values": "routing",
    "pruning": "weakest_link",
}
