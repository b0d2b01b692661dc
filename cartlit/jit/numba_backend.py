"""The back end that compiles with numba."""

import inspect
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Annotated, Any, get_args, get_origin

import numba
import numpy as np
from numba.extending import register_jitable, typeof_impl

from cartlit.exceptions import NumbaVersionWarning, warn
from cartlit.jit import numba_cache, sharing
from cartlit.jit.numba_snapshot import snapshot_function

TESTED_VERSIONS = ("0.66", "0.67", "0.68")  # each with its patch releases
USES_HOOKS = ".".join(numba.__version__.split(".")[:2]) in TESTED_VERSIONS
if USES_HOOKS:
    from cartlit.jit import numba_hooks
else:
    warn(
        f"cartlit is not tested with numba {numba.__version__}, so it compiles and "
        "fits several times more slowly. Install a tested version: "
        f"pip install 'numba=={TESTED_VERSIONS[-1]}.*'",
        NumbaVersionWarning,
    )

is_cached = numba_cache.is_cached
compiling_aside = sharing.compiling_aside


def add_kernel(
    function: Callable[..., Any],
    *,
    inlined: bool,
    allocates: bool,
    reorders: bool = False,
) -> None:
    """Let compiled code call `function`."""
    options: dict[str, Any] = {"error_model": "numpy", "forceinline": inlined}
    options["fastmath"] = {"reassoc"} if reorders else False
    if USES_HOOKS:
        numba_hooks.add_kernel(function, options, allocates)
    else:
        register_jitable(**options)(function)


def users_kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Return a dispatcher for `function` with the current values of its variables."""
    return _create_dispatcher(snapshot_function(function))


@lru_cache(maxsize=64)
def _create_dispatcher(snapshot: Callable[..., Any]) -> Callable[..., Any]:
    options: Any = {"error_model": "numpy", "forceinline": True}
    return numba.njit(**options)(snapshot)


def add_instruction(function: Callable[..., Any]) -> None:
    """Let compiled code call `function`, as the processor's own where possible."""
    if USES_HOOKS:
        numba_hooks.compile_as_instruction(function)
    else:
        add_kernel(function, inlined=True, allocates=False)


def _load(function: Callable[..., Any], *, by_address: bool) -> Any:
    """Load or compile `function`, for the types in its annotations."""
    private = numba_hooks.entry_options(by_address) if USES_HOOKS else {}
    if private and function.__closure__:  # around a user's code, which may allocate
        private["_nrt"] = True
    # Inlined into the wrapper that has the address, a formula costs one call, not two.
    options: Any = {"error_model": "numpy", "nogil": True, "forceinline": by_address}
    dispatcher: Any = numba.njit(**options, **private)(function)
    parameters = inspect.signature(function).parameters.values()
    signature = tuple(_numba_type(each.annotation) for each in parameters)
    numba_cache.load_or_compile(dispatcher, signature)
    dispatcher.disable_compile()
    return dispatcher


@cache
def _machine_code(function: Callable[..., Any]) -> Any:
    (result,) = _load(function, by_address=True).overloads.values()
    return numba.types.CompileResultWAP(result)


def address_of(function: Callable[..., Any]) -> int:
    """Return where compiled code can call a formula."""
    return _machine_code(function).address


def build(function: Callable[..., Any]) -> Callable[..., Any]:
    """Return the compiled form of an entry."""
    dispatcher = _load(function, by_address=False)
    # Checking the types of its arguments takes longer than growing a small tree.
    if USES_HOOKS and not vars(numba.config)["BOUNDSCHECK"]:
        return dispatcher.get_overload(dispatcher.signatures[0])

    def run(*arguments: Any) -> Any:
        try:
            return dispatcher(*arguments)
        except TypeError:  # arrays that came from another process may be read-only
            return dispatcher(*map(_writable, arguments))

    return run


def _writable(argument: Any) -> Any:
    if isinstance(argument, tuple):
        return type(argument)(*map(_writable, argument))
    if isinstance(argument, np.ndarray) and not argument.flags.writeable:
        return np.array(argument)
    return argument


def _numba_type(annotation: Any) -> Any:
    if get_origin(annotation) is Annotated:
        _, dtype, dimensions, *loose = get_args(annotation)
        return numba.types.Array(
            numba.from_dtype(np.dtype(dtype)),
            dimensions,
            "A" if loose else "C",
            readonly=bool(loose),
        )
    if get_origin(annotation) is Callable:
        parameters, result = get_args(annotation)
        signature = _numba_type(result)(*map(_numba_type, parameters))
        return numba.types.ExternalFunctionPointer(signature, address_of)
    if issubclass(annotation, tuple):
        return _tuple_type(annotation)
    return numba.typeof(annotation())


@cache
def _tuple_type(named: Any) -> Any:
    """Return a named tuple's type, and teach numba what it cannot tell from a value."""
    fields = [*map(_numba_type, named.__annotations__.values())]
    whole = numba.types.BaseTuple.from_types(fields, named)

    def loosened(value: Any, context: Any) -> Any:
        """Let an array of any layout fill a loose field, as it may an argument."""
        found = [*map(numba.typeof, value)]
        for place, field in enumerate(fields):
            if getattr(field, "layout", "") == "A":
                found[place] = found[place].copy(layout="A", readonly=True)
        return numba.types.BaseTuple.from_types(found, named)

    has_formulas = any(
        isinstance(f, numba.types.ExternalFunctionPointer) for f in fields
    )
    typeof_impl.register(named)((lambda *_: whole) if has_formulas else loosened)
    return whole
