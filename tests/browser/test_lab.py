"""The chapters in real JupyterLab, as `make lab` opens them."""

import re
import shutil

import nbformat
import pytest
from playwright.sync_api import expect

from tests.browser.jupyter import Notebook, jupyter_server
from tools.browser import visit
from tools.lab import BOOK, copy_book
from tools.refresh import is_tidy

PATIENCE = 60_000  # ms; a long chapter is typeset cell by cell


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("lab")


@pytest.fixture(scope="module")
def page(browser, folder):
    copy_book(folder)
    with (
        jupyter_server(folder) as address,
        visit(browser, address("lab/tree", "chapters/pruning.ipynb")) as seen,
    ):
        Notebook(seen.page).page.set_default_timeout(PATIENCE)
        yield seen.page


def open_file(page, path):
    page.evaluate(
        "path => void jupyterapp.commands.execute('docmanager:open', {path})", path
    )
    return tab(page, path.rpartition("/")[2])


def tab(page, name):
    """Return a notebook's panel, once its prose is drawn."""
    panel = page.get_by_role("tabpanel", name=name, exact=True)
    expect(panel.locator("h1")).to_be_visible(timeout=PATIENCE)
    return panel


def test_a_theorem_is_typeset_and_its_equations_are_numbered(page):
    chapter = open_file(page, "chapters/pruning.ipynb")
    theorem = chapter.locator("aside", has_text="Theorem 2")
    expect(theorem.locator(".katex").first).to_be_visible(timeout=PATIENCE)
    assert "α" in theorem.inner_text()
    raw = re.compile(r"eq-|admonition|\\alpha")
    expect(chapter).not_to_contain_text(raw, use_inner_text=True, timeout=PATIENCE)
    mark = "# → tangled into cartlit/core/selection/risk.py"
    expect(chapter).to_contain_text(mark, timeout=PATIENCE)


def test_a_solution_is_folded_until_it_is_asked_for(page):
    chapter = open_file(page, "chapters/pruning.ipynb")
    solution = chapter.locator("p", has_text="The root is the weakest link")
    expect(chapter.get_by_role("heading", name="Exercise 2")).to_be_visible(
        timeout=PATIENCE
    )
    expect(solution).to_be_hidden()
    chapter.get_by_role("button", name="cells hidden").first.click()
    expect(solution).to_be_visible(timeout=PATIENCE)


def test_links_reach_other_chapters_equations_and_other_folders(page):
    chapter = open_file(page, "chapters/regression-loss.ipynb")
    link = chapter.get_by_role("link", name="of Gini").first
    number = link.inner_text().split()[1]
    link.click()
    equation = tab(page, "gini.ipynb").locator("#eq-gini-squares")
    expect(equation).to_contain_text(f"({number})", timeout=PATIENCE)

    chapter = open_file(page, "chapters/first-tree.ipynb")
    chapter.locator("a[href*='guide/builder']").first.click()
    expect(tab(page, "builder.ipynb").locator("h1")).to_contain_text("builder")


def test_a_source_that_is_opened_and_saved_still_passes_the_tests(page, folder):
    source, saved = BOOK / "chapters" / "twoing.ipynb", folder / "source.ipynb"
    shutil.copy(source, saved)
    open_file(page, saved.name)
    page.wait_for_function(
        "jupyterapp.shell.currentWidget.model.metadata.language_info.version"
    )
    page.evaluate("jupyterapp.shell.currentWidget.context.save()")
    assert saved.read_bytes() != source.read_bytes()
    assert is_tidy(nbformat.read(saved, as_version=4))
