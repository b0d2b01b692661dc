"""A page that uses each of the book's devices, and one that gets each of them wrong."""

import subprocess
import sys

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from tools.browser import serve
from tools.contents import ROOT
from tools.refresh import METADATA

EXPLORER = """
from cartlit.widgets import explorer
explorer(lambda a, b: f"<p>{a}{b}</p>", {"a": [1, 2, 3], "b": "xy"}, start={"a": 2})
"""
COUNTER = '''
import anywidget
class Counter(anywidget.AnyWidget):
    _esm = """export default {render({el}) {
        el.innerHTML = "<button class=counter>0</button>";
        el.firstChild.onclick = event => event.target.textContent++;
    }}"""
Counter()
'''
BUILD = """
import sys
from pathlib import Path
from tools.preview import build_page
html, warnings = build_page(Path(sys.argv[1]), Path(sys.argv[1]).parent)
sys.exit("\\n".join(warnings) or None)
"""
PAGE = "book/chapters/one-sweep.html"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    source = tmp_path_factory.mktemp("sample") / "one-sweep.ipynb"
    cells = [
        new_markdown_cell("# Sample\n\n$x^2$"),
        new_code_cell('"""Doc."""\nONE = 1', metadata={"tags": ["tangle-sample"]}),
        new_code_cell(EXPLORER),
        new_code_cell(COUNTER),
        new_markdown_cell("Multiply.", metadata={"tags": ["solution"]}),
        new_code_cell("111 * 111", metadata={"tags": ["solution"]}),
    ]
    nbformat.write(new_notebook(cells=cells, metadata=METADATA), source)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CARTLIT_REPOSITORY", "https://github.com/OWNER/NAME")
        subprocess.run([sys.executable, "-c", BUILD, source], cwd=ROOT, check=True)
    return source.parent / "html"


@pytest.mark.parametrize("served", [True, False], ids=["served", "from disk"])
def test_widgets_answer_with_no_kernel(served, open_page, site):
    with serve(site) as address:
        seen = open_page(f"{address if served else site.as_uri()}/{PAGE}")
        seen.page.click(".counter")
        assert seen.page.inner_text(".counter") == "1"

        assert seen.page.inner_text(".frame") == "2x"
        seen.page.get_by_role("slider", name="a").press("ArrowRight")
        seen.page.get_by_role("slider", name="b").press("End")
        assert seen.page.inner_text(".frame") == "3y"
        assert seen.page.locator("label > output").all_inner_texts() == ["3", "y"]
        assert seen.problems() == []


def test_tags_label_and_fold_cells(open_page, site):
    page = open_page((site / PAGE).as_uri()).page
    assert "cartlit/core/sample.py" in page.inner_text(".tangled")
    assert not page.get_by_text("12321").is_visible()
    page.click(".solution > summary")
    assert page.get_by_text("12321").is_visible()
    assert page.get_by_text("Multiply.").is_visible()


def test_a_repository_address_adds_a_launch_button(site):
    link = "v2/gh/OWNER/NAME/main?urlpath=lab/tree/book/chapters/one-sweep.ipynb"
    assert link in (site / PAGE).read_text(encoding="utf-8")


def test_the_checks_notice_a_broken_page(open_page, site):
    seen = open_page((site / PAGE).as_uri())
    seen.page.evaluate(
        r"""async () => {
            for (const frame of document.querySelectorAll("cartlit-explorer template"))
                frame.innerHTML = "the same";
            document.querySelector("article").insertAdjacentHTML("beforeend", `
                <p class="math">\\(\\nosuchmacro\\)</p><p class="math">\\(x^\\)</p>
                <div style="width: 3000px">wide</div>`);
            await MathJax.typesetPromise();
            console.error("oh dear");
        }"""
    )
    report = "\n".join(seen.problems())
    assert report.count("bad maths") == report.count("changes nothing") == 2
    assert "scrolls sideways" in report
    assert "oh dear" in report
