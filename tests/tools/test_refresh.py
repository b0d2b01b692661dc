import shutil
import subprocess
import sys

import nbformat
import pytest
from nbclient.exceptions import CellExecutionError
from nbformat.v4 import new_code_cell, new_notebook, new_output

from tools.contents import ROOT
from tools.refresh import IGNORED, add_follower, is_tidy, refresh, tidy


def write_notebook(path, *cells):
    nbformat.write(new_notebook(cells=list(cells)), path)
    return path


def test_text_is_stored_and_tested_but_pictures_and_timings_are_not(tmp_path):
    path = write_notebook(
        tmp_path / "page.ipynb",
        new_code_cell("111 * 111"),
        new_code_cell("from IPython.display import HTML, SVG\nSVG('<svg></svg>')"),
        new_code_cell("HTML('<svg></svg>')"),
        new_code_cell("object()"),
        new_code_cell("import time\ntime.time()", metadata={"tags": ["timing"]}),
        new_code_cell("'silenced';"),
    )
    refresh(path)
    cells = nbformat.read(path, as_version=4).cells
    stored = [[set(output.data) for output in cell.outputs] for cell in cells]
    assert stored == [[{"text/plain"}]] * 4 + [[], []]
    ignored = [IGNORED in cell.metadata.get("tags", []) for cell in cells]
    assert ignored == [False, False, True, True, True, False]
    assert " at 0x" not in path.read_text()

    # With one stored number edited, that cell fails and no other.
    path.write_text(path.read_text().replace("12321", "12345"))
    shutil.copy(ROOT / "book" / "conftest.py", tmp_path)
    command = [sys.executable, "-m", "pytest", "--nbval", "--nbval-current-env"]
    report = subprocess.run(
        command, cwd=tmp_path, capture_output=True, text=True
    ).stdout
    assert "1 failed, 5 passed" in report
    assert "12345" in report


def test_a_failing_notebook_is_left_alone(tmp_path):
    path = write_notebook(tmp_path / "page.ipynb", new_code_cell("1 / 0"))
    before = path.read_bytes()
    with pytest.raises(CellExecutionError, match="ZeroDivisionError"):
        refresh(path)
    assert path.read_bytes() == before


def test_a_chapter_starts_with_one_cell_that_follows_its_own_modules():
    notebook = new_notebook(cells=[new_code_cell("x = 1")])
    add_follower(notebook)
    assert len(notebook.cells) == 1
    for name in ("ties", "search.sums"):
        notebook.cells.append(new_code_cell(metadata={"tags": [f"tangle-{name}"]}))
        add_follower(notebook)
    assert len(notebook.cells) == 4
    assert notebook.cells[0].source.endswith('"ties",\n    "search.sums",\n)')


@pytest.mark.parametrize(
    ("of_notebook", "of_cell", "is_harmless"),
    [
        ({"kernelspec": {"display_name": "Python 3 (ipykernel)"}}, {}, True),
        ({"language_info": {"version": "3.13.1", "mimetype": "text/x-py"}}, {}, True),
        ({}, {"editable": True, "slideshow": {"slide_type": ""}, "tags": []}, True),
        ({}, {"scrolled": True, "collapsed": True}, True),
        ({"kernelspec": {"name": "my-own"}}, {}, False),
        ({"widgets": {"state": {}}}, {}, False),
        ({}, {"jupyter": {"source_hidden": True}}, False),  # readers' copies keep it
    ],
)
def test_only_metadata_that_does_harm_is_untidy(of_notebook, of_cell, is_harmless):
    notebook = new_notebook(cells=[new_code_cell("1")])
    tidy(notebook)
    for key, values in of_notebook.items():
        notebook.metadata.setdefault(key, {}).update(values)
    notebook.cells[0].metadata.update(of_cell)
    assert is_tidy(notebook) == is_harmless


def test_a_stored_picture_is_untidy():
    notebook = new_notebook(cells=[new_code_cell("plot()")])
    tidy(notebook)
    notebook.cells[0].outputs = [new_output("display_data", {"image/png": "AAAA"})]
    assert not is_tidy(notebook)
