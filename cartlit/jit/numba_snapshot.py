"""Copy a user's function together with the current values of its variables.

numba compiles global and closure variables as constants, and never reads them again.
So a function is compiled from a snapshot, which is reused until a value changes.
"""

import hashlib
import sys
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from numbers import Number
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
from numba.extending import is_jitted

# numba recognises these modules by identity, so they are not copied.
_LIBRARY_MODULES = {"numba", "numpy", *sys.stdlib_module_names}
# Unless set, these are inherited from the caller. A recursive helper that is called
# both from Python and from a formula then fails to link.
_HELPER_OPTIONS: dict[str, Any] = {"error_model": "numpy", "forceinline": False}


def snapshot_function(function: Callable[..., Any]) -> Callable[..., Any]:
    """Return a copy of `function`: the same copy while its variables are unchanged."""
    snapshot = _Snapshot()
    snapshot.function = snapshot.copy_function(function)
    return _finalize_snapshot(snapshot)


@lru_cache(maxsize=64)
def _finalize_snapshot(snapshot: "_Snapshot") -> Callable[..., Any]:
    for helper, signatures in snapshot.explicit_signatures:
        for signature in signatures:
            helper.compile(signature)
        helper.disable_compile()
    return snapshot.function


def _collect_names(code: CodeType) -> set[str]:
    """Return the global and attribute names in `code` and in its nested functions."""
    nested = [each for each in code.co_consts if isinstance(each, CodeType)]
    return set(code.co_names).union(*map(_collect_names, nested))


@dataclass
class _Snapshot:
    """Copies a function and the values that it reads. Equality compares `key`."""

    key: list[Any] = field(default_factory=list)
    function: Any = field(default=None, compare=False)
    copies: dict[Hashable, Any] = field(default_factory=dict, compare=False)
    explicit_signatures: list[tuple] = field(default_factory=list, compare=False)

    def __hash__(self) -> int:
        return hash(tuple(self.key))

    def copy_function(self, function: Any) -> Any:
        """Copy a Python function or a numba dispatcher, which may be recursive."""
        self.key.append(function)
        if function in self.copies:
            return self.copies[function]
        source = getattr(function, "py_func", function)
        code, scope = source.__code__, {"__name__": source.__module__}
        cells = tuple(CellType() for _ in code.co_freevars)
        names = tuple(sorted(_collect_names(code)))
        defaults = self.copy_value(source.__defaults__, names)
        copy: Any = FunctionType(code, scope, None, defaults, cells)
        copy.__kwdefaults__ = source.__kwdefaults__
        if is_jitted(function):
            options = _HELPER_OPTIONS | function.targetoptions
            copy = numba.jit(locals=function.locals, **options)(copy)
            if not getattr(function, "_can_compile", True):
                self.explicit_signatures.append((copy, function.nopython_signatures))
        self.copies[function] = copy
        self.key.append(code)
        for name in names:
            if name in source.__globals__:
                scope[name] = self.copy_value(source.__globals__[name], names)
        for cell, original in zip(cells, source.__closure__ or ()):
            with suppress(ValueError):  # the variable is unbound
                cell.cell_contents = self.copy_value(original.cell_contents, names)
        return copy

    def copy_value(self, value: Any, names: tuple[str, ...]) -> Any:
        """Copy a value. Of a module, copy only the attributes in `names`."""
        if is_jitted(value):
            return self.copy_function(value)
        if isinstance(value, ModuleType):
            return self.copy_module(value, names)
        if isinstance(value, tuple):
            self.key.append((type(value), len(value)))
            items = [self.copy_value(item, names) for item in value]
            return getattr(value, "_make", tuple)(items)
        if isinstance(value, np.ndarray | np.generic):
            digest = hashlib.sha256(value.tobytes()).digest()
            self.key.append((type(value), value.dtype, value.shape, digest))
            return value.copy()
        is_literal = isinstance(value, Number | str | bytes)
        self.key.append((type(value), repr(value) if is_literal else id(value)))
        return value

    def copy_module(self, module: ModuleType, names: tuple[str, ...]) -> ModuleType:
        """Copy the attributes of a user's module that are in `names`."""
        self.key.append(module)
        if module.__name__.partition(".")[0] in _LIBRARY_MODULES:
            return module
        if (module, names) not in self.copies:
            # Under its own name, a worker process would import the module instead.
            copy = self.copies[module, names] = ModuleType(f"<{module.__name__}>")
            for name in names:
                if hasattr(module, name):
                    setattr(copy, name, self.copy_value(getattr(module, name), names))
        return self.copies[module, names]
