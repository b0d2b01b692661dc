"""Let pages run Python: put it in the site, and an exercise in each main chapter."""

import inspect
import json
import os
import pickle
import re
import shutil
import sys
from html import escape
from importlib import import_module
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

import nbformat
from docutils import nodes
from nbformat.v4 import new_markdown_cell
from sphinx.application import Sphinx
from sphinx.util import logging
from webassembly import ROOT, numpy_wheel, unpack_pyodide

from cartlit.widgets.builder.markup import view_script

sys.path.append(str(ROOT / "book"))
from exercises import BY_CHAPTER

#: Tests, type stubs, and what only a C or Fortran compiler reads.
UNUSED_NUMPY = re.compile(r"/(tests|f2py|include)/|\.(pyi|pxd|a)$|_tests\.cpython")
ELEMENT = re.compile(r"<cartlit-(builder|exercise)\b")
LESSONS = re.compile(r"^(?=## Lessons$)", re.MULTILINE)


def write_python(folder: Path, npm: str) -> None:
    """Write all that `worker.js` loads into its folder."""
    unpack_pyodide(folder / "pyodide", npm)
    with (
        ZipFile(numpy_wheel()) as wheel,
        ZipFile(folder / "numpy.zip", "w", ZIP_DEFLATED) as lean,
    ):
        for name in wheel.namelist():
            if not UNUSED_NUMPY.search(name):
                lean.writestr(name, wheel.read(name))
    with ZipFile(folder / "cartlit.zip", "w", ZIP_DEFLATED) as ours:
        for package in (ROOT / "cartlit", ROOT / "book" / "exercises"):
            for path in sorted(package.rglob("*.py")):
                ours.write(path, path.relative_to(package.parent))
        tables = import_module("exercises.tables").all_tables()
        ours.writestr("exercises/tables.pickle", pickle.dumps(tables))
    (folder / "builder.js").write_text(view_script(), encoding="utf-8")
    fetched = [path for path in folder.rglob("*") if path.suffix in (".wasm", ".zip")]
    size = sum(path.stat().st_size for path in fetched)
    (folder / "size.json").write_text(json.dumps({"bytes": size}))


def add_python(app: Sphinx, error: Exception | None) -> None:
    if npm := shutil.which("npm"):
        write_python(Path(app.outdir, "_static", "python"), npm)
    else:
        logging.getLogger(__name__).info(
            "npm was not found, so the builder and the exercises will not start."
        )


def exercise_text(name: str) -> str:
    """Return the section of a chapter that sets an exercise, as Markdown."""
    exercise = import_module(f"exercises.{name}")
    starter, solution = exercise.STARTER, inspect.getsource(exercise.solution)
    solution = solution.replace("solution", exercise.FUNCTION, 1)
    return f"""(write-{name})=
## Write it yourself

{exercise.__doc__}

```{{raw}} html
<cartlit-exercise data-name="{name}" class="tex2jax_ignore mathjax_ignore">
<textarea aria-label="Your Python" rows="{starter.count(chr(10)) + 5}" wrap="off"
spellcheck="false" autocapitalize="off" autocorrect="off">{escape(starter)}</textarea>
<div class="report" aria-live="polite"></div></cartlit-exercise>
```

<details class="solution"><summary>One answer</summary>

```python
{solution}```

</details>

"""


def add_exercise(app: Sphinx, docname: str, source: list[str]) -> None:
    """Put a chapter's exercise before its lessons, or else at its end."""
    name = BY_CHAPTER.get(docname.removeprefix("book/chapters/"))
    if name is None:
        return
    notebook, text = nbformat.reads(source[0], as_version=4), exercise_text(name)
    for cell in notebook.cells:
        if cell.cell_type == "markdown" and LESSONS.search(cell.source):
            cell.source = text.join(LESSONS.split(cell.source, maxsplit=1))
            break
    else:
        notebook.cells.append(new_markdown_cell(text))
    source[0] = nbformat.writes(notebook)


def add_elements(
    app: Sphinx,
    page: str,
    template: str,
    context: dict[str, Any],
    doctree: nodes.document | None,
) -> None:
    if ELEMENT.search(context.get("body", "")):
        app.add_js_file("python/elements.js")
        app.add_css_file("python/elements.css")


def setup(app: Sphinx) -> dict[str, bool]:
    os.environ["CARTLIT_PUBLISHING"] = "1"  # for `StaticBuilder`, in the kernels
    app.connect("source-read", add_exercise)
    app.connect("html-page-context", add_elements)
    app.connect("build-finished", add_python)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
