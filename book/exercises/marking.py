"""Run a reader's answer, compare it with the chapter's, and draw the tree it makes."""

import io
import linecache
import math
import pickle
import traceback
from collections.abc import Iterator
from contextlib import redirect_stderr, redirect_stdout
from copy import deepcopy
from html import escape
from importlib import import_module
from importlib.resources import files
from numbers import Real
from typing import Any

import numpy as np

from cartlit.display.svg import draw_tree
from cartlit.model.formats import count_leaves
from cartlit.model.training import Training
from cartlit.widgets.builder.judging import training_loss
from exercises.growing import Answer

FILE = "your code"
MOST_PRINTED = 2000  # characters


class Marker:
    """Marks one exercise. By default its table is the one that the site carries."""

    def __init__(self, name: str, tables: dict[str, Training] | None = None) -> None:
        self.exercise = import_module(f"exercises.{name}")
        if tables is None:
            tables = pickle.loads((files("exercises") / "tables.pickle").read_bytes())
        self.training = tables[self.exercise.TABLE]

    def report(self, code: str) -> str:
        """Return the verdict on some code, its tree and what it printed, as HTML."""
        parts, printed = [], io.StringIO()
        with redirect_stdout(printed), redirect_stderr(printed):
            try:
                for part in self._mark(code):
                    parts.append(part)
            except BaseException as error:  # even `exit()` must leave Python running
                parts = [part for part in parts if "verdict right" not in part]
                parts += _verdict("Your code stopped with an error."), _trace(error)
        if text := printed.getvalue():
            more = "…" * (len(text) > MOST_PRINTED)
            parts.append(f"<p>It printed:</p>{_pre(text[:MOST_PRINTED] + more)}")
        return "".join(parts)

    def _mark(self, code: str) -> Iterator[str]:
        answer = self._defined_by(code)
        yield self._compare(answer)
        fitted = self.training.fitted(self.exercise.grow(answer, self.training))
        outcome = fitted.outcome
        error = outcome.format_error(*outcome.as_error(np.r_[training_loss(fitted)]))
        yield (
            f"<p>{self.exercise.CAPTION} has {count_leaves(fitted.node(0).n_leaves)}. "
            f"Its {outcome.error_name} on these rows is {error}.</p>"
            f"{draw_tree(fitted)._repr_html_()}"
        )

    def _defined_by(self, code: str) -> Answer:
        """Return the reader's function, made to give a number and to change nothing."""
        name, scope = self.exercise.FUNCTION, dict[str, Any](np=np)
        linecache.cache[FILE] = len(code), None, code.splitlines(keepends=True), FILE
        exec(compile(code, FILE, "exec"), scope)
        if not callable(scope.get(name)):
            raise NameError(f"There is no function called {name}.")

        def answer(*arguments: Any) -> float:
            result = scope[name](*deepcopy(arguments))
            if not isinstance(result, Real | np.bool_) or not math.isfinite(result):
                call = self._call(arguments)
                raise ValueError(f"{call} should give a number, and gave {result!r}.")
            return float(result)

        return answer

    def _compare(self, answer: Answer) -> str:
        cases = list(self.exercise.cases())
        for arguments, expected in cases:
            if not math.isclose(given := answer(*arguments), expected, abs_tol=1e-9):
                return _verdict("Not yet.") + _pre(
                    f"{self._call(arguments)}\n"
                    f"yours gives {given:.10g}, and the chapter's {expected:.10g}"
                )
        return _verdict(f"Right, in all {len(cases)} cases.", "right")

    def _call(self, arguments: tuple) -> str:
        def written(value: Any) -> str:
            if not isinstance(value, np.ndarray):
                return repr(value)
            cells = (f"{v:g}" if type(v) is float else str(v) for v in value.tolist())
            return f"[{', '.join(cells)}]"

        return f"{self.exercise.FUNCTION}({', '.join(map(written, arguments))})"


def _verdict(text: str, kind: str = "wrong") -> str:
    return f'<p class="verdict {kind}">{text}</p>'


def _pre(text: str) -> str:
    return f"<pre>{escape(text)}</pre>"


def _trace(error: BaseException) -> str:
    """Return an error, after the last of the reader's own lines that led to it."""
    frames = [
        f for f in traceback.extract_tb(error.__traceback__) if f.filename == FILE
    ]
    lines = [f"Line {frame.lineno}: {frame.line}\n" for frame in frames[-1:]]
    return _pre("".join(lines + traceback.format_exception_only(error)))
