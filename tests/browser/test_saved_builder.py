"""What a notebook keeps of a builder after it is saved and reopened in JupyterLab."""

import nbformat
from playwright.sync_api import expect

from tests.browser.jupyter import Builder, Notebook, jupyter_server

SETUP = """
from cartlit.datasets import load_penguins
from cartlit.widgets import TreeBuilder

X, y = load_penguins()
"""
PANEL = "jupyterapp.shell.currentWidget"
OPEN_DOCUMENT = """async path => {
    await jupyterapp.commands.execute("docmanager:open", {path});
}"""


def test_a_reopened_notebook_shows_the_last_tree_and_its_code(open_page, tmp_path):
    def save_and_read_code():
        page.evaluate(f"{PANEL}.context.save()")
        cell = nbformat.read(tmp_path / "work.ipynb", as_version=4).cells[0]
        return cell.outputs[-1].data["text/plain"]

    def reopen_notebook(name):
        page.evaluate(f"{PANEL}.dispose()")
        page.evaluate(OPEN_DOCUMENT, name)
        return Notebook(page)

    with jupyter_server(tmp_path) as address:
        page = open_page(address("lab/tree")).page
        notebook = Notebook(page)
        (builder,) = notebook.show(f"{SETUP}b = TreeBuilder(X, y); b")
        snapshot = page.locator("[data-snapshot]")
        builder.click("Grow one level")
        expect(snapshot).to_be_hidden()
        assert save_and_read_code().endswith("builder.grow(0, levels=1)")

        # The kernel outlives the notebook's tab, and the edits continue.
        notebook = reopen_notebook("work.ipynb")
        builder = Builder(page.locator(".cartlit-builder:not(.waiting)"))
        builder.click("Grow one level")
        assert save_and_read_code().count("builder.grow") == 2
        assert notebook.run("b.prune(1)") == ""
        code = save_and_read_code()
        assert code.endswith("builder.prune(1)")

        page.evaluate(f"{PANEL}.sessionContext.shutdown()")
        reopen_notebook("work.ipynb")
        error = page.get_by_text("model not found")
        error.wait_for(state="attached")
        expect(error).to_be_hidden()
        expect(snapshot.locator(".cartlit-node:visible")).to_have_count(5)
        expect(snapshot.locator("pre")).to_have_text(code)

        # A changed file has no signature, so JupyterLab sanitizes its outputs.
        text = (tmp_path / "work.ipynb").read_text()
        (tmp_path / "untrusted.ipynb").write_text(text.replace("; b", ";  b"))
        page.evaluate(f"{PANEL}.context.save()")
        reopen_notebook("untrusted.ipynb")
        page.get_by_role("img", name="A tree").wait_for()
        expect(page.locator(".jp-RenderedHTML pre")).to_have_text(code)
