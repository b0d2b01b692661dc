"""Dress a notebook's cells: label tangled ones, fold solutions and frame plots."""

from itertools import groupby
from pathlib import Path
from xml.etree import ElementTree

import nbformat
from docutils import nodes
from nbformat.v4 import new_markdown_cell
from sphinx.application import Sphinx


def tags(cell: nbformat.NotebookNode) -> list[str]:
    return cell.metadata.get("tags", [])


def labelled(cell: nbformat.NotebookNode) -> list[nbformat.NotebookNode]:
    """Return the cell, after a label naming its module if it is tangled."""
    modules = [t.removeprefix("tangle-") for t in tags(cell) if t.startswith("tangle-")]
    files = [f"cartlit/core/{name.replace('.', '/')}.py" for name in modules]
    labels = [f'<p class="tangled">→ {file}</p>' for file in files]
    return [*map(new_markdown_cell, labels), cell]


def decorate(app: Sphinx, docname: str, source: list[str]) -> None:
    if not str(app.env.doc2path(docname)).endswith(".ipynb"):
        return
    notebook = nbformat.reads(source[0], as_version=4)
    cells = []
    for folded, run in groupby(notebook.cells, lambda cell: "solution" in tags(cell)):
        shown = [part for cell in run for part in labelled(cell)]
        if folded:
            opening = '<details class="solution"><summary>Solution</summary>'
            shown = [
                new_markdown_cell(opening),
                *shown,
                new_markdown_cell("</details>"),
            ]
        cells += shown
    notebook.cells = cells
    source[0] = nbformat.writes(notebook)


def frame_plots(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    """Give each plot its SVG's title as alt text, and a box that can scroll."""
    for image in list(doctree.findall(nodes.image)):
        if "cell_output" in image.parent["classes"]:
            file = Path(app.srcdir, image["uri"])
            if file.suffix == ".svg":
                image.setdefault(
                    "alt", ElementTree.parse(file).findtext("{*}title", "")
                )
            box = nodes.container(classes=["plot"], is_div=True)
            image.parent.replace(image, box)
            box += image


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("source-read", decorate)
    app.connect("doctree-resolved", frame_plots)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
