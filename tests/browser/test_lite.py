"""JupyterLite as it is published, under a sub-path and with the network blocked.

Pyodide's distribution is then out of reach, so numpy's own wheel stands in for its one.
"""

import ast
import importlib
import json
import sys

import nbformat
import pytest
from playwright.sync_api import expect

from cartlit import CARTClassifier
from cartlit.datasets import load_penguins
from tests.browser.jupyter import Notebook
from tools.browser import serve, visit
from tools.contents import ROOT, page_names

CHAPTERS = [name for name in page_names() if name.startswith("book/chapters/")]
GROW = """
from cartlit.core.criteria.registry import CRITERIA
from cartlit.core.criteria.weights import plain_targets
from cartlit.core.plain.flatten import flatten
from cartlit.core.plain.grower import grow_branch
from cartlit.core.problem import Problem
from cartlit.core.settings import Settings

mine = np.loadtxt("mine.csv", delimiter=",", skiprows=1)
rules = CRITERIA["gini"], Settings(max_depth=2)
problem = Problem(mine[:, :2], np.zeros(2, int), plain_targets(mine[:, 2], 3), *rules)
tree = flatten(grow_branch(problem, np.arange(len(mine))), problem)
print(tree.nodes["count"].tolist())
"""


@pytest.fixture(scope="module")
def lite(browser, built_site):
    """The Gini chapter, opened by its button, once its first cell has been run."""
    with (
        serve(built_site.parent) as home,
        visit(browser, f"{home}/html/book/chapters/gini.html") as seen,
        pytest.MonkeyPatch.context() as patch,
    ):
        loaded = seen.page.evaluate("performance.getEntries().map(each => each.name)")
        assert [url for url in loaded if "pyodide" in url or "/lite/" in url] == []
        assert seen.errors == []
        with seen.page.expect_popup() as opened:
            seen.page.click(".btn-lite")
        notebook = Notebook(opened.value)
        first = code_cells(built_site, "book/chapters/gini")[0]

        patch.syspath_prepend(ROOT / "book" / "_ext")
        numpy = importlib.import_module("webassembly").numpy_wheel()
        address = f"{home}/{numpy.name}"
        opened.value.context.route(address, lambda route: route.fulfill(path=numpy))
        load = f"import pyodide_js; await pyodide_js.loadPackage({address!r})"
        notebook.run(f"{load}\nimport numpy as np", 0)
        assert notebook.run(first.source, 0) == ""
        yield notebook


def code_cells(site, name):
    path = site / "lite" / "files" / f"{name.removeprefix('book/')}.ipynb"
    cells = nbformat.read(path, as_version=4).cells
    return [cell for cell in cells if cell.cell_type == "code"]


def test_a_chapter_opens_typeset(lite):
    expect(lite.page.locator(".jp-Notebook h1")).to_contain_text("Gini")
    expect(lite.page.locator(".jp-Notebook .katex").first).to_be_attached()


def test_a_tree_grows_from_an_uploaded_table(lite, tmp_path):
    X, y = load_penguins()
    X = X[["bill_length_mm", "flipper_length_mm"]].dropna()
    y = y[X.index].factorize()[0]
    X.assign(y=y).to_csv(tmp_path / "mine.csv", index=False)
    with lite.page.expect_file_chooser() as chooser:
        lite.page.get_by_role("button", name="Upload Files").click()
    chooser.value.set_files(tmp_path / "mine.csv")
    expect(lite.page.locator(".jp-CSVViewer")).to_be_visible(timeout=60_000)
    lite.page.get_by_role("tab", name="gini.ipynb").click()
    counts = CARTClassifier(max_depth=2).fit(X, y).tree_.nodes["count"]
    assert lite.run(GROW, 0) == str(counts.tolist())


def test_tangled_cells_run_and_the_library_follows_an_edit(lite, built_site):
    cells = code_cells(built_site, "book/chapters/gini")
    tangled = [cell.source for cell in cells if cell.source.startswith("# → tangled")]
    imports = "import math\nfrom cartlit.jit import Floats, Matrix, formula, kernel"
    assert lite.run("\n".join([imports, *tangled]), 0) == ""
    (surprise,) = [source for source in tangled if "def surprise" in source]
    assert "uses your surprise" in lite.run(surprise.replace("log2", "log10"), 0)
    library = "from cartlit.core.criteria import entropy as e; print(e.surprise(1, 10))"
    assert lite.run(library, 0) == "1.0"


def test_a_widget_is_shown(lite):
    widget = """
import anywidget
class Hello(anywidget.AnyWidget):
    _esm = "export default {render({el}) { el.innerHTML = '<p class=hello>Hi</p>' }}"
Hello()"""
    assert lite.run(widget, 0) == ""
    expect(lite.page.locator(".hello")).to_be_visible(timeout=30_000)


@pytest.mark.parametrize("name", CHAPTERS)
def test_a_chapter_has_its_button_and_every_package_it_imports(name, built_site):
    link = f"../../lite/lab/index.html?path={name.removeprefix('book/')}.ipynb"
    assert link in (built_site / f"{name}.html").read_text(encoding="utf-8")
    lock = json.loads((built_site / "lite/wheels/pyodide-lock.json").read_bytes())
    offered = {top for entry in lock["packages"].values() for top in entry["imports"]}
    code = "\n".join(cell.source for cell in code_cells(built_site, name))
    imported = {
        getattr(node, "module", alias.name).partition(".")[0]
        for node in ast.walk(ast.parse(code))
        if isinstance(node, ast.Import | ast.ImportFrom)
        for alias in node.names
    }
    assert imported - sys.stdlib_module_names <= offered
