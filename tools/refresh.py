"""Rerun notebooks and store the outputs that the tests compare."""

import argparse
import copy
import re
import sys
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from nbformat.v4 import new_code_cell

from tools.contents import notebooks
from tools.tangle import module_of

FOLLOWER = """\
# Run this cell first. The library then uses any edit that you make to a tangled cell.
from cartlit.edits import follow_edits"""
IGNORED = "nbval-ignore-output"
ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")
HTML_PICTURE = re.compile(r"<(svg|img|script|cartlit-explorer)\b")
WIDGET = "application/vnd.jupyter.widget-view+json"
METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
}
#: Metadata that editors write unasked, and that nothing here reads.
NOTEBOOK_NOTES = {"jupytext", "language_info", "toc", "vscode"}
CELL_NOTES = {
    "collapsed",
    "deletable",
    "editable",
    "execution",
    "jp-MarkdownHeadingCollapsed",
    "scrolled",
    "slideshow",
    "trusted",
    "user_expressions",
    "vscode",
}


def strip_pictures(data: dict[str, str]) -> bool:
    """Keep only an output's text; return whether a rerun can be compared with it."""
    for kind in [kind for kind in data if kind.startswith("image/")]:
        del data[kind]  # the tests never compare images
    before = dict(data)
    if data.pop(WIDGET, None):
        data["text/plain"] = "<widget>"
    if HTML_PICTURE.search(data.get("text/html", "")):
        del data["text/html"]
    if "text/plain" in data:
        data["text/plain"] = ADDRESS.sub("", data["text/plain"])
    return data == before


def tidy_outputs(cell: nbformat.NotebookNode) -> None:
    """Drop what differs between runs, and tag the cell if that stops a comparison."""
    tags = cell.metadata.get("tags", [])
    comparable = not {"timing", "remove-stderr"} & set(tags)
    kept = []
    for output in [] if "timing" in tags else cell.outputs:
        if output.get("name") == "stderr":
            if "remove-stderr" not in tags:
                print(
                    f"  stderr, which fails the build: {output.text}", file=sys.stderr
                )
            continue
        if "data" in output:
            output.metadata = {}
            comparable &= strip_pictures(output.data)
        if output.output_type == "error":
            output.traceback = []  # it holds the machine's paths
        kept.append(output)
    cell.outputs = kept
    if not comparable and IGNORED not in tags:
        cell.metadata.tags = [*tags, IGNORED]


def tidy(notebook: nbformat.NotebookNode) -> None:
    """Leave nothing that depends on the editor, the machine or the moment."""
    notebook.metadata = nbformat.from_dict(METADATA)
    notebook.nbformat_minor = 5
    for number, cell in enumerate(notebook.cells):
        cell.id = f"cell-{number}"
        if cell.cell_type == "code":
            tidy_outputs(cell)
        kept = {k: v for k, v in cell.metadata.items() if k in {"tags", "mystnb"} and v}
        cell.metadata = nbformat.from_dict(kept)


def without_notes(notebook: nbformat.NotebookNode) -> nbformat.NotebookNode:
    """Return a copy that lacks what an editor adds by merely opening a notebook."""
    bare = copy.deepcopy(notebook)
    bare.metadata.get("kernelspec", {}).pop("display_name", None)
    for part in [bare, *bare.cells]:
        notes = NOTEBOOK_NOTES if part is bare else CELL_NOTES
        part.metadata = {k: v for k, v in part.metadata.items() if v and k not in notes}
    return bare


def is_tidy(notebook: nbformat.NotebookNode) -> bool:
    """Return whether `tidy` would drop nothing but an editor's harmless notes."""
    tidied = copy.deepcopy(notebook)
    tidy(tidied)
    return without_notes(tidied) == without_notes(notebook)


def add_follower(notebook: nbformat.NotebookNode) -> None:
    """Start a chapter with the cell that passes a reader's edits to the library."""
    cells = [cell for cell in notebook.cells if "\nfollow_edits(" not in cell.source]
    if modules := dict.fromkeys(filter(None, map(module_of, cells))):
        names = "".join(f'    "{name}",\n' for name in modules)
        source = f"{FOLLOWER}\n\nfollow_edits(\n{names})"
        cells.insert(0, new_code_cell(source, metadata={"tags": ["remove-cell"]}))
    notebook.cells = cells


def refresh(path: Path) -> None:
    """Rerun one notebook. If a cell fails, the file is left as it was."""
    notebook = nbformat.read(path, as_version=4)
    add_follower(notebook)
    NotebookClient(
        notebook,
        kernel_name="python3",
        timeout=300,
        coalesce_streams=True,
        store_widget_state=False,
        resources={"metadata": {"path": path.parent}},
    ).execute()
    tidy(notebook)
    path.write_text(nbformat.writes(notebook) + "\n", encoding="utf-8", newline="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notebooks", nargs="*", type=Path, help="by default, all")
    for path in parser.parse_args().notebooks or notebooks():
        print("running", path.name, flush=True)
        try:
            refresh(path)
        except CellExecutionError as error:
            sys.exit(f"{path.name} failed and was left as it was.\n{error}")


if __name__ == "__main__":
    main()
