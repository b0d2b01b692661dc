"""The one place that knows numba.

A `kernel` is an ordinary Python function that compiled code may also call. A function
marked `compiled` is an entry to the engine, which Python calls: it is compiled once,
for the one signature that its annotations spell out, and kept on disk. A `formula` is
a kernel that is handed to the engine as a value, so that one engine serves every loss.
"""

from cartlit.jit.decorators import (
    add_pair,
    allocating_kernel,
    compile_formula,
    compiled,
    formula,
    inlined_kernel,
    kernel,
    prefetch,
    summing_kernel,
    users_kernel,
)
from cartlit.jit.schedule import compile_engine, expect_job
from cartlit.jit.sorting import stable_order
from cartlit.jit.types import (
    Bytes,
    Cube,
    Floats,
    IntMatrix,
    Ints,
    Matrix,
    Table,
    signed,
    unsigned,
)

__all__ = [
    "Bytes",
    "Cube",
    "Floats",
    "IntMatrix",
    "Ints",
    "Matrix",
    "Table",
    "add_pair",
    "allocating_kernel",
    "compile_engine",
    "compile_formula",
    "compiled",
    "expect_job",
    "formula",
    "inlined_kernel",
    "kernel",
    "prefetch",
    "signed",
    "stable_order",
    "summing_kernel",
    "unsigned",
    "users_kernel",
]
