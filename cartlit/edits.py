"""Make the library use the definitions that a reader edits in a chapter's notebook.

A tangled cell defines its names in the notebook, and the library has its own copies.
After each cell, any definition that differs from the library's takes its place there.
"""

import ast
import inspect
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import cache
from importlib import import_module
from pathlib import Path
from types import FunctionType
from typing import Any
from unittest.mock import patch

import numpy as np

from cartlit.jit.schedule import ScheduledEntry

__all__ = ["follow_edits"]


def defined_names(statement: ast.stmt) -> list[str]:
    """Return the names that a `def`, a `class` or an assignment defines."""
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return [statement.name]
    if isinstance(statement, ast.Assign | ast.AnnAssign):
        targets = getattr(statement, "targets", None) or [vars(statement)["target"]]
        names = [n for t in targets for n in ast.walk(t) if isinstance(n, ast.Name)]
        return [name.id for name in names if isinstance(name.ctx, ast.Store)]
    return []


def _definitions(source: str) -> dict[str, str]:
    """Return each definition by name, in a form blind to layout and comments."""
    body = ast.parse(source).body
    return {name: ast.dump(each) for each in body for name in defined_names(each)}


@cache
def _compiled_names() -> set[str]:
    """Return the core's decorated functions, and every name that they mention."""
    files = Path(__file__).parent.glob("core/**/*.py")
    marked = [
        each
        for file in files
        for each in ast.parse(file.read_bytes()).body
        if isinstance(each, ast.FunctionDef) and each.decorator_list
    ]
    nodes = (node for function in marked for node in ast.walk(function))
    mentioned = {node.id for node in nodes if isinstance(node, ast.Name)}
    return mentioned | {function.name for function in marked}


@contextmanager
def _redirected(function: FunctionType, target: Any) -> Iterator[None]:
    """Make `function` call `target`, which reaches the tables that hold it too."""
    own, alias = function.__code__, f"_edited_{function.__name__}"
    function.__globals__[alias] = target
    function.__code__ = eval(f"lambda *args, **named: {alias}(*args, **named)").__code__
    try:
        yield
    finally:
        function.__code__ = own
        del function.__globals__[alias]


@contextmanager
def _rebound(name: str, old: Any, new: Any) -> Iterator[None]:
    """Replace a constant or a class in every module that has imported it."""

    def swap(before: Any, after: Any) -> None:
        for path, module in list(sys.modules.items()):
            if path.startswith("cartlit.") and vars(module).get(name, swap) is before:
                setattr(module, name, after)

    swap(old, new)
    try:
        yield
    finally:
        swap(new, old)


def _ends_by_routing(tree: Any, signposts: Any, table: np.ndarray) -> np.ndarray:
    """Return the node in which each row ends, asking `route` at every step."""
    # Imported late, since the tangler must load this module whatever state core is in.
    from cartlit.core.sides import LEFT, NO_SIDE
    from cartlit.core.tree.routing import route_at

    ends = np.zeros(len(table), np.int64)
    for case, row in enumerate(table):
        while (node := tree.nodes[ends[case]])["n_splits"]:
            side, _ = route_at(row, node, tree.splits, tree.levels)
            if side == NO_SIDE:
                break
            ends[case] = ends[case] + 1 if side == LEFT else node["right"]
    return ends


def _short_cuts_broken_by(module: str) -> Iterator[AbstractContextManager[Any]]:
    """Yield a way round each of the engine's tricks that assumes the book's module."""
    if module.startswith("cartlit.core.criteria."):
        yield patch.dict("cartlit.core.engine.screens.SCREENS", clear=True)
        rows = import_module("cartlit.core.engine.rows")
        yield _redirected(rows.is_squared_error, lambda criterion: False)
    if module == "cartlit.core.tree.splits":
        prediction = import_module("cartlit.core.engine.prediction")
        yield _redirected(prediction.end_nodes, _ends_by_routing)


class _Follower:
    """Runs after each cell, and keeps the library in step with the notebook."""

    def __init__(self, shell: Any, modules: tuple[str, ...]) -> None:
        self.shell, self.changes = shell, ExitStack()
        self.edits: dict[str, Any] = {}
        self.written: dict[str, str] = {}
        self.homes: dict[str, Any] = {}
        for name in modules:
            module = import_module(f"cartlit.core.{name}")
            found = _definitions(inspect.getsource(module))
            self.written |= found
            self.homes |= dict.fromkeys(found, module)

    def __call__(self, result: Any) -> None:
        if result is None or not result.success:
            return
        found = _definitions(self.shell.transform_cell(result.info.raw_cell))
        names = [name for name in found if name in self.written]
        edited = [name for name in names if found[name] != self.written[name]]
        restored = [name for name in names if name in self.edits and name not in edited]
        if edited or restored:
            self.edits |= {name: self.shell.user_ns[name] for name in edited}
            self.edits = {k: v for k, v in self.edits.items() if k not in restored}
            self.apply()

    def apply(self) -> None:
        self.changes.close()
        if not self.edits:
            print("cartlit is back to the book's definitions.")
            return
        change = self.changes.enter_context
        suspends = not _compiled_names().isdisjoint(self.edits)
        change(patch.object(ScheduledEntry, "is_suspended", suspends))
        for name, new in self.edits.items():
            home = self.homes[name]
            old = getattr(home, name)
            if isinstance(old, FunctionType):
                change(_redirected(inspect.unwrap(old), new))
            else:
                change(_rebound(name, old, new))
        for module in {self.homes[name].__name__ for name in self.edits}:
            for way_round in _short_cuts_broken_by(module):
                change(way_round)
        caveat = ", and so runs uncompiled" if suspends else ""
        print(
            f"cartlit now uses your {', '.join(self.edits)}{caveat}. "
            "Run the cells below to see what changes."
        )


def follow_edits(*modules: str) -> None:
    """In a notebook, let the library use any edit to these modules of the core.

    Calling it again drops the edits, so that Run All always starts from the book's.
    """
    from IPython import get_ipython

    shell: Any = get_ipython()
    for callback in list(shell.events.callbacks["post_run_cell"]):
        if isinstance(callback, _Follower):
            shell.events.unregister("post_run_cell", callback)
            if callback.edits:
                callback.edits.clear()
                callback.apply()
    shell.events.register("post_run_cell", _Follower(shell, modules))
