"""Every page of the built site works with no kernel and no network."""

import pytest
import yaml

from tools.browser import PHONE
from tools.contents import ROOT, page_names
from tools.preview import MAX_PAGE_BYTES, page_weight

each_page = pytest.mark.parametrize("name", page_names())


@each_page
def test_page_works_wide_and_on_a_phone(name, open_page, served_site):
    seen = open_page(f"{served_site}/{name}.html")
    assert seen.problems() == []
    seen.page.set_viewport_size(PHONE)
    assert seen.overflow_problems() == []


@each_page
def test_page_is_light(name, built_site):
    assert page_weight(built_site / f"{name}.html") <= MAX_PAGE_BYTES


THE_METHOD = page_names()[1 : page_names().index("book/chapters/importance") + 1]


@pytest.mark.parametrize("name", THE_METHOD)
def test_a_chapter_of_the_method_has_something_to_play_with(name, built_site):
    html = (built_site / f"{name}.html").read_text(encoding="utf-8")
    widgets = ("<cartlit-explorer", "<cartlit-builder", "widget-view+json")
    assert any(widget in html for widget in widgets)


def test_the_root_opens_the_book_from_disk(open_page, built_site):
    seen = open_page((built_site / "book" / "index.html").as_uri())
    seen.page.goto((built_site / "index.html").as_uri())
    seen.page.wait_for_url("**/book/index.html")
    assert seen.errors == []


def test_the_pages_workflow_publishes_the_site_with_its_pythons(built_site):
    workflow = yaml.safe_load((ROOT / ".github/workflows/pages.yml").read_bytes())
    *_, build, upload = workflow["jobs"]["build"]["steps"]
    assert (build["run"], upload["with"]) == ("make book", {"path": "_build/html"})
    for name in ("_static/python/pyodide/pyodide.asm.wasm", "lite/lab/index.html"):
        assert (built_site / name).is_file()
    # The upload leaves out hidden files, and Pages takes at most a gigabyte.
    assert {path.name for path in built_site.rglob(".*")} <= {".buildinfo", ".nojekyll"}
    assert sum(path.stat().st_size for path in built_site.rglob("*")) < 10**9
