import nbformat
import pytest

from tools import lab
from tools.contents import notebooks


@pytest.fixture(scope="module")
def homes():
    return lab.equation_homes()


@pytest.mark.parametrize("path", notebooks(), ids=lambda path: path.stem)
def test_a_fold_holds_one_solution_and_nothing_else(path, homes):
    is_folded = False
    for cell in lab.for_jupyter(path, homes).cells:
        if cell.cell_type == "markdown" and cell.source.startswith("#"):
            is_folded = "jp-MarkdownHeadingCollapsed" in cell.metadata
        else:
            assert is_folded == ("solution" in lab.tags(cell)), cell.source


def test_old_copies_are_renewed_unless_the_reader_has_edited_them(tmp_path):
    assert lab.copy_book(tmp_path) == []
    names = "gini", "twoing", "pruning"
    current, old, both = (tmp_path / "chapters" / f"{name}.ipynb" for name in names)
    for path in (current, old, both):
        notebook = nbformat.read(path, as_version=4)
        if path != current:
            notebook.cells[1].source = "An earlier edition."
            notebook.metadata.cartlit_digest = lab.digest(notebook)
        if path != old:
            notebook.cells[2].source = "My own work."
        nbformat.write(notebook, path)

    assert lab.copy_book(tmp_path) == [both]
    assert "An earlier edition." not in old.read_text(encoding="utf-8")
    for path in (current, both):
        assert "My own work." in path.read_text(encoding="utf-8")
