"""Finding and reading things on the site: search, phones, alt text and the dark."""

import io
import re
from collections import Counter

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from cartlit.display.style import BOOK_STYLE
from tools.contents import page_names


@pytest.fixture
def search(open_page, served_site):
    def results(words):
        page = open_page(f"{served_site}/search.html?q={words}").page
        expect(page.locator(".search-summary")).to_contain_text("found", timeout=30_000)
        page.wait_for_load_state("networkidle")
        return page.locator("ul.search > li")

    return results


@pytest.mark.parametrize("word", ["基尼", "缺失", "决策树"])
def test_search_finds_a_chinese_word_or_part_of_one(search, word):
    expect(search(word).filter(has_text="Glossary")).to_contain_text(word)


def test_search_leads_from_export_sql_to_the_api(search):
    assert "API > Export SQL" in search("export SQL").locator("a").all_inner_texts()[:3]


def test_excerpts_hold_no_controls_and_no_tex(search):
    excerpts = search("entropy").locator(".context").all_inner_texts()
    assert len(excerpts) > 5
    unwanted = re.compile(r"\.ipynb|\.pdf|Show the code|\\[(\[]|\\(alpha|frac|sum)")
    assert list(filter(unwanted.search, excerpts)) == []


def test_the_api_takes_no_part_of_a_sentence_for_a_type(open_page, served_site):
    page = open_page(f"{served_site}/book/reference/api.html").page
    entry = page.locator('[id="cartlit.CARTClassifier.classes_"] + dd')
    expect(entry).to_contain_text("The class labels, sorted, in the order")
    expect(page.locator(".py.property .field-list")).to_have_count(0)


def test_every_figure_has_alt_text_of_its_own(built_site):
    pages = [(built_site / f"{name}.html").read_text("utf-8") for name in page_names()]
    figures = re.findall(r"<img [^>]*_images/[^>]*>", "".join(pages))
    texts = Counter(re.search(r'alt="([^"]*)"', figure)[1] for figure in figures)
    assert len(texts) > 10
    assert [text for text, count in texts.items() if count > 1] == []
    assert [text for text in texts if len(text.split()) < 3] == []


def test_the_site_follows_the_devices_dark_setting(open_page, served_site):
    page = open_page(f"{served_site}/book/index.html").page
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme)
        page.reload()
        expect(page.locator("html")).to_have_attribute("data-theme", scheme)


def right_edge(box):
    """Return the median brightness of an element's last pixels."""
    picture = Image.open(io.BytesIO(box.screenshot())).convert("L")
    return np.median(np.asarray(picture)[:, -3:-1])


@pytest.mark.parametrize(
    ("name", "selector", "dark"),
    [
        ("reference/benchmarks", ".pst-scrollable-table-container", False),
        ("guide/credit", "div:has(> table.dataframe)", True),
        ("guide/credit", ".plot", True),
        ("chapters/gini", "cartlit-explorer > .frame", False),
    ],
)
def test_a_phone_shades_the_edge_of_what_is_cut_off(
    open_page, served_site, name, selector, dark
):
    page = open_page(f"{served_site}/book/{name}.html", phone=True, dark=dark).page
    box = page.locator(selector).first
    shaded = right_edge(box)
    assert box.evaluate("box => (box.scrollLeft = box.scrollWidth, box.scrollLeft)") > 0
    assert abs(shaded - right_edge(box)) > 20


def test_a_phone_shows_a_plots_labels_at_eleven_pixels(open_page, served_site):
    page = open_page(f"{served_site}/book/chapters/gini.html", phone=True).page
    scales = page.locator(".plot > img, .frame > svg").evaluate_all(
        """plots => plots.map(plot => plot.getBoundingClientRect().width /
            (plot.naturalWidth ?? plot.width.baseVal.value))"""
    )
    assert len(scales) >= 3
    assert min(scales) * BOOK_STYLE["font.size"] * 96 / 72 >= 11
