"""The package, the notebooks and the table of contents agree with one another."""

import re

import nbformat
import pytest

from tools import refresh, tangle
from tools.contents import ROOT, notebooks, page_names

each_notebook = pytest.mark.parametrize("path", notebooks(), ids=lambda path: path.stem)


def test_the_core_is_exactly_what_the_chapters_give():
    files = tangle.tangle()
    assert tangle.stale(files) == [], "edit the chapter, then run `make tangle`"
    assert tangle.orphans(files) == []


def test_the_contents_list_every_page():
    pages = [
        path.relative_to(ROOT).with_suffix("").as_posix()
        for path in (ROOT / "book").rglob("*")
        if path.suffix in {".md", ".ipynb"} and ".ipynb_checkpoints" not in path.parts
    ]
    assert sorted(pages) == sorted(page_names())


@each_notebook
def test_every_cell_has_been_run_in_order(path):
    # nbval would pass a notebook whose outputs had been cleared.
    cells = nbformat.read(path, as_version=4).cells
    counts = [cell.execution_count for cell in cells if cell.cell_type == "code"]
    assert counts == list(range(1, len(counts) + 1)), "run `make refresh`"


@each_notebook
def test_only_repeatable_text_is_stored(path):
    notebook = nbformat.read(path, as_version=4)
    assert refresh.is_tidy(notebook), "run `make refresh`"
    assert not re.search(r"/(tmp|home|root|Users)/|site-packages", str(notebook))


@each_notebook
def test_every_exercise_has_a_folded_solution(path):
    cells = nbformat.read(path, as_version=4).cells
    for cell, following in zip(cells, [*cells[1:], cells[0]]):
        if ":class: exercise" in cell.source:
            assert "solution" in following.metadata.get("tags", []), cell.source


def test_the_method_tangles_few_lines_before_pruning_and_hides_none():
    paths = notebooks()
    before = paths[: [path.stem for path in paths].index("pruning")]
    cells = [c for path in before for c in nbformat.read(path, as_version=4).cells]
    tangled = [cell for cell in cells if tangle.module_of(cell)]
    assert 0 < sum(len(cell.source.splitlines()) for cell in tangled) <= 900
    assert not any(tag.startswith("hide") for c in tangled for tag in c.metadata.tags)
