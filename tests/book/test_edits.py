"""A reader's edit to a tangled cell reaches the library's trees, and can be undone."""

import re

import nbformat
import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook

from tools.contents import ROOT
from tools.tangle import module_of

# A piece of a tangled cell, what the reader puts in its place, and a piece of a later
# cell whose last output reaches that function only through the library.
BREAKS = {
    "gini": ("return squares /", "return -1 - squares /", 'print("accuracy:"'),
    "regression-loss": ("target[0] + offset /", "offset /", "plot_partition(CART"),
    "twoing": ("return surplus *", "return -surplus *", 'criterion="twoing"'),
    "surrogates": ("agreement)) / minority", "agreement))", "equal = CART"),
    "missing-values": ("value > split", "value < split", 'trees["surrogate"].predict'),
    "pruning": ("ended[inner] - children", "ended[inner] - children / 2", "explorer("),
}
SCALED_GAIN = """
@formula
def twoing_gain(left, left_weight, total, weight, constants):
    return 1e6 * left_weight
"""
STUMP = """
x = np.arange(1000)
stump = CARTClassifier(criterion="twoing", max_depth=1).fit(x[:, None], x // 100 > 0)
print(stump.split_table()["threshold"][0])
"""


@pytest.fixture(scope="module")
def run():
    """Run code in one real kernel, and return its last output."""
    client = NotebookClient(new_notebook(cells=[new_code_cell()]), allow_errors=True)

    def last_output(source):
        outputs = client.execute_cell(new_code_cell(source), 0).outputs
        if outputs and outputs[-1].output_type == "stream":
            return "".join(each.get("text", "") for each in outputs).splitlines()[-1]
        shown = outputs and (outputs[-1].get("data") or outputs[-1].ename)
        return re.sub("<dc:date>.*?</dc:date>", "", str(shown))

    with client.setup_kernel():
        yield last_output


def run_chapter(run, name, until):
    """Run a chapter's cells, up to the first after a tangled one that holds `until`."""
    notebook = nbformat.read(ROOT / "book/chapters" / f"{name}.ipynb", as_version=4)
    tangled = []
    run("%reset -f")
    for cell in notebook.cells:
        if cell.cell_type == "code" and tangled and until in cell.source:
            return tangled, cell.source
        if cell.cell_type == "code":
            run(cell.source)
        tangled += [cell.source] if module_of(cell) else []
    raise AssertionError(f"no cell holds {until}")


@pytest.mark.parametrize("name", BREAKS)
def test_breaking_a_tangled_function_changes_what_follows(run, name):
    right, wrong, piece = BREAKS[name]
    tangled, later = run_chapter(run, name, piece)
    (source,) = [each for each in tangled if right in each]
    before = run(later)
    assert "Error" not in before[:30]

    assert "now uses your" in run(source.replace(right, wrong))
    after = run(later)
    assert after != before
    assert after == "AssertionError" or "Error" not in after[:30]

    assert "back to the book's" in run(source)
    assert run(later) == before


def test_no_bound_hides_the_best_cut_of_an_edited_gain(run):
    run_chapter(run, "twoing", "splits = []")
    assert run(STUMP) == "99.5"
    run(SCALED_GAIN)
    assert run(STUMP) == "998.5"


def test_an_edited_constant_holds_until_the_chapter_starts_again(run):
    follow = "from cartlit.edits import follow_edits; follow_edits('ties')"
    ask = "from cartlit.core.selection import risk; print(risk.TIE)"
    run(follow)
    assert run("TIE = 1e-10  # as it was") == "[]"
    run("TIE = 0.5")
    assert run(ask) == "0.5"
    run(follow)
    assert run(ask) == "1e-10"


def test_experiments_shrink_only_while_an_edit_stops_the_compiler(run):
    ask = "from cartlit.experiments import sized; print(sized(100, 2))"
    run("from cartlit.edits import follow_edits")
    run("follow_edits('ties', 'selection.risk')")
    run("LUCKS_CHARGED = 1.0")  # which only Python reads
    assert run(ask) == "100"
    run("TIE = 0.5")
    assert run(ask) == "2"
