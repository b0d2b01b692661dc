"""The built site's builder and exercises, under a sub-path and with no network."""

import pytest
from playwright.sync_api import expect

from cartlit.datasets import load_penguins
from cartlit.widgets import TreeBuilder
from exercises import BY_CHAPTER
from tests.browser.jupyter import Builder
from tools.browser import serve
from tools.time_builders import start_builder

FIRST_TREE = "book/chapters/first-tree.html"
STARTING = 120_000  # milliseconds, on a busy machine
FETCHED = "performance.getEntriesByType('resource').map(each => each.name)"


@pytest.fixture(scope="module")
def site(built_site):
    with serve(built_site.parent) as address:
        yield f"{address}/{built_site.name}"


def assert_python_is_not_loaded(page):
    ours = [name for name in page.evaluate(FETCHED) if "/python/" in name]
    assert ours
    assert all("/python/elements." in name for name in ours)
    assert not page.workers


def stop_after_a_while(element, remark):
    element.page.clock.fast_forward(5000)
    expect(element.get_by_role("status")).to_contain_text(remark)
    element.get_by_role("button", name="Stop").click()
    expect(element.get_by_role("status")).to_contain_text("Stopped.")


def test_a_tree_built_in_the_page_is_cpythons(open_page, site):
    seen = open_page(f"{site}/{FIRST_TREE}")
    element = seen.page.locator("cartlit-builder")
    expect(element.locator(".cartlit-node")).to_be_visible()
    assert_python_is_not_loaded(seen.page)
    start_builder(element)
    builder = Builder(element.locator(".live"))
    builder.click("bill_length_mm")
    builder.threshold.fill("44")
    builder.click("Split")
    builder.click(builder.card(0))
    seen.page.clock.install()
    seen.page.workers[0].evaluate("onmessage = null")  # so that it never answers
    element.get_by_role("button", name="Prune").click()
    stop_after_a_while(element, "Still working")
    start_builder(element)
    builder.click("Grow branch")

    ours = TreeBuilder(*load_penguins())
    ours.split(0, "bill_length_mm", threshold=44)
    ours.grow(0)
    assert ours.n_leaves > 4
    text_of = (
        "html => new DOMParser().parseFromString(html, 'text/html').body.textContent"
    )
    builder.find(".handle").evaluate_all("all => all.forEach(each => each.remove())")
    for region in ("tree", "scores", "panel", "editor"):
        shown = builder.find(f'[data-region="{region}"]').text_content()
        assert shown == seen.page.evaluate(text_of, ours.regions[region])
    assert seen.problems() == []


def check(exercise, code=None):
    if code is not None:
        exercise.locator("textarea").fill(code)
    exercise.get_by_role("button", name="Check").click()
    verdict = exercise.locator(".verdict")
    verdict.wait_for(timeout=STARTING)
    return verdict.inner_text()


@pytest.mark.parametrize("chapter", BY_CHAPTER)
def test_an_exercise_is_solved_wrongly_and_then_rightly(chapter, open_page, site):
    seen = open_page(f"{site}/book/chapters/{chapter}.html")
    section = seen.page.locator("#write-it-yourself")
    assert seen.page.locator("#write-it-yourself + #lessons").count() == 1
    assert_python_is_not_loaded(seen.page)
    assert check(section) == "Not yet."
    wrong = section.locator(".cartlit-tree").text_content()
    solution = section.locator(".solution pre").text_content()
    assert check(section, solution).startswith("Right")
    assert section.locator(".cartlit-tree").text_content() != wrong

    if chapter == "gini":  # here, as Python has been started
        assert "error" in check(section, "def gini(counts):\n    return 1 / 0")
        expect(section).to_contain_text("Line 2: return 1 / 0")
        seen.page.clock.install()
        section.locator("textarea").fill("while True: pass")
        section.locator("textarea").press("Control+Enter")
        stop_after_a_while(section, "endless loop?")
        assert check(section, solution).startswith("Right")
    assert seen.errors == []


def test_enter_indents_unless_it_ends_an_input_methods_word(open_page, site):
    editor = open_page(f"{site}/book/chapters/gini.html").page.locator("textarea")
    editor.fill("def gini(counts):")
    editor.dispatch_event("keydown", {"key": "Enter", "isComposing": True})
    editor.press("Enter")
    expect(editor).to_have_value("def gini(counts):\n    ")


def test_a_lost_download_is_reported(open_page, site):
    page = open_page(f"{site}/{FIRST_TREE}").page
    page.context.route("**/*.wasm", lambda route: route.fulfill(status=404))
    page.get_by_role("button", name="Start the builder").click()
    expect(page.locator(".python-bar")).to_contain_text("status 404", timeout=STARTING)
    expect(page.locator(".python-bar progress")).to_be_hidden()


@pytest.mark.parametrize("obstacle", ["WebAssembly", "from disk"])
def test_a_page_that_cannot_run_python_shows_the_picture(
    obstacle, open_page, site, built_site
):
    seen = open_page(
        f"{built_site.as_uri() if obstacle == 'from disk' else site}/{FIRST_TREE}"
    )
    if obstacle == "WebAssembly":
        seen.page.add_init_script("delete window.WebAssembly")
        seen.page.reload()
    builder = seen.page.locator("cartlit-builder")
    expect(builder.locator(".cartlit-node")).to_be_visible()
    expect(builder.get_by_role("status")).to_contain_text(obstacle)
    expect(builder.get_by_role("button")).to_have_count(0)
    assert seen.errors == []


def test_the_front_pages_run_card_leads_to_an_exercise(open_page, site):
    page = open_page(f"{site}/book/index.html").page
    page.locator(".sd-card", has_text="Run").click()
    page.wait_for_url("**/gini.html#*")
    page.evaluate("async () => { await MathJax.startup.promise; }")  # which moves it
    expect(page.locator("cartlit-exercise textarea")).to_be_in_viewport(timeout=30_000)
