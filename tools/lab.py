"""Copy the book for JupyterLab, where a reader may run and edit it freely.

The copies show what the cells' tags mean on the site, which JupyterLab would ignore.
"""

import argparse
import hashlib
import os
import re
import shutil
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from tools.contents import ROOT, notebooks

BOOK = ROOT / "book"
LABEL = re.compile(r"\$\$ \((\S+)\)")
REFERENCE = re.compile(r"\{eq\}`(\S+?)`")
TASK = re.compile(
    r"^```\{admonition\} ([^\n]+)\n:class: (?:exercise|problem)\n(.*?)\n```$",
    flags=re.MULTILINE | re.DOTALL,
)


def tags(cell: NotebookNode) -> list[str]:
    return cell.metadata.get("tags", [])


def equation_homes() -> dict[str, tuple[Path, str]]:
    """Return the notebook that holds each equation, and words that name it there."""
    homes = {}
    for path in notebooks():
        cells = nbformat.read(path, as_version=4).cells
        prose = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
        title = re.findall(r"^# (.+)", prose, flags=re.MULTILINE)[0]
        for label in LABEL.finditer(prose):
            number = prose.count("$$", 0, label.end()) // 2  # all displays are numbered
            homes[label[1]] = path, f"equation {number} of *{title}*"
    return homes


def linked(prose: str, path: Path, homes: dict[str, tuple[Path, str]]) -> str:
    """Turn references to other chapters' equations, which MyST can't see, to links."""

    def link(reference: re.Match[str]) -> str:
        home, words = homes[reference[1]]
        address = Path(os.path.relpath(home, path.parent)).as_posix()
        return reference[0] if home == path else f"[{words}]({address})"

    return REFERENCE.sub(link, prose)


def prepare_code(cell: NotebookNode) -> None:
    """Clear a cell's output, fold it if the site does, and mark it if it is tangled."""
    cell.outputs, cell.execution_count = [], None
    for tag in tags(cell):
        if tag == "hide-input":
            cell.metadata.jupyter = {"source_hidden": True}
        if tag.startswith("tangle-"):
            file = tag.removeprefix("tangle-").replace(".", "/")
            cell.source = f"# → tangled into cartlit/core/{file}.py\n{cell.source}"


def with_folds(cells: list[NotebookNode]) -> Iterator[NotebookNode]:
    """Put each solution under a collapsed heading, which folds all up to the next."""
    for is_solution, run in groupby(cells, lambda cell: "solution" in tags(cell)):
        if is_solution:
            collapsed = {"jp-MarkdownHeadingCollapsed": True}
            yield new_markdown_cell("#### Solution", metadata=collapsed)
        yield from run


def for_jupyter(path: Path, homes: dict[str, tuple[Path, str]]) -> NotebookNode:
    """Return a notebook of the book, as a reader should meet it in JupyterLab."""
    notebook = nbformat.read(path, as_version=4)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            prepare_code(cell)
        else:  # as a heading, an exercise ends the fold of the solution before it
            cell.source = TASK.sub(r"### \1\n\n\2", linked(cell.source, path, homes))
    notebook.cells = list(with_folds(notebook.cells))
    notebook.metadata.cartlit_digest = digest(notebook)
    return notebook


def digest(notebook: NotebookNode) -> str:
    sources = [cell.source for cell in notebook.cells if cell.source]
    return hashlib.sha256(repr(sources).encode()).hexdigest()


def copy_book(folder: Path) -> list[Path]:
    """Bring the copies up to date. Return those left behind, for a reader's edits."""
    skipped = "*.ipynb", "*.py", "_ext", "exercises", "__pycache__", ".*"
    ignore = shutil.ignore_patterns(*skipped)
    shutil.copytree(BOOK, folder, ignore=ignore, dirs_exist_ok=True)
    homes, behind = equation_homes(), []
    for path in notebooks():
        fresh, target = for_jupyter(path, homes), folder / path.relative_to(BOOK)
        if target.exists():
            old = nbformat.read(target, as_version=4)
            copied = old.metadata.get("cartlit_digest")
            if copied == digest(fresh):
                continue
            if copied != digest(old):
                behind.append(target)
                continue
        nbformat.write(fresh, target)
    return behind


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    for path in copy_book(parser.parse_args().folder):
        print(f"{path} keeps your edits. Move it away to get the book's newer version.")


if __name__ == "__main__":
    main()
