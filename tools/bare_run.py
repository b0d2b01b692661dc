"""Run a notebook's cells in this process, with no threads, and count their CPU time.

`tools.uncompiled` runs this in an environment that has little more than IPython.
"""

import argparse
import json
import signal
import sys
import threading
import time
from pathlib import Path
from typing import Any, NoReturn

from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from traitlets.config import Config

CHAPTER_SECONDS = 60
WORTH_NAMING = 3  # seconds


class Shell(InteractiveShell):
    """A shell that notes each error, even one in drawing a cell's result."""

    errors: list[str]

    def enable_gui(self, gui: Any = None) -> None:
        """Inline figures need no event loop."""

    def showtraceback(self, *details: Any, **options: Any) -> None:
        self.errors.append(repr(sys.exception()))


def refuse_thread(thread: threading.Thread) -> NoReturn:
    raise RuntimeError("can't start new thread")  # as Pyodide says


def stop_cell(*details: Any) -> NoReturn:
    raise KeyboardInterrupt("out of time")  # which no `except Exception` swallows


def run_notebook(path: Path, cell_seconds: float, shows_output: bool) -> bool:
    """Name the slow and the failed cells, and return whether the notebook passes."""
    setattr(threading.Thread, "start", refuse_thread)  # noqa: B010
    signal.signal(signal.SIGPROF, stop_cell)
    shell = Shell.instance(config=Config(HistoryManager={"enabled": False}))
    cells = json.loads(path.read_bytes())["cells"]
    is_sound = True
    for number, cell in enumerate((c for c in cells if c["cell_type"] == "code"), 1):
        shell.errors, began = [], time.process_time()
        signal.setitimer(signal.ITIMER_PROF, cell_seconds)
        with capture_output(stdout=not shows_output, display=False):
            shell.run_cell("".join(cell["source"]), store_history=True)
        signal.setitimer(signal.ITIMER_PROF, 0)
        seconds = time.process_time() - began
        if "raises-exception" in cell["metadata"].get("tags", []):
            shell.errors = []
        if shell.errors or seconds > WORTH_NAMING:
            print(f"  cell {number}: {seconds:.0f} s", *shell.errors[:1], flush=True)
        is_sound &= not shell.errors
    is_sound &= time.process_time() < CHAPTER_SECONDS
    print(f"  {time.process_time():.0f} s in all: {'passed' if is_sound else 'FAILED'}")
    return is_sound


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notebook", type=Path)
    parser.add_argument("--cell-seconds", type=float, default=30)
    parser.add_argument("--show", action="store_true", help="print the cells' text")
    given = parser.parse_args()
    sys.exit(not run_notebook(given.notebook, given.cell_seconds, given.show))


if __name__ == "__main__":
    main()
