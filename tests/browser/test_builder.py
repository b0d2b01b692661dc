"""The live builder in Jupyter, at 1366 x 768. The tests share one kernel."""

import re

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser.jupyter import LAPTOP, Notebook, jupyter_server
from tests.display.examples import wide_table
from tools.browser import visit

SETUP = """
import numpy as np
import pandas as pd
from cartlit import CARTClassifier
from cartlit.datasets import load_ames, load_penguins
from cartlit.widgets import StaticBuilder, TreeBuilder

X, y = pd.read_pickle("wide.pickle")
big = CARTClassifier(max_leaf_nodes=600).fit(X, y)
"""
BIG = "b = TreeBuilder(X, y, start=big); b"
PENGUINS = "b = TreeBuilder(*load_penguins()); b"
LONG_CATEGORIES = """
codes = np.arange(2000) % 41
names = [f"Regional distribution centre {k:02}" for k in range(40)]
sites = pd.DataFrame({"site": np.array([*names, None])[codes], "age": codes % 7})
b = TreeBuilder(sites, np.random.default_rng(0).random(2000) < codes * 7 % 40 / 40); b
"""


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab")
    pd.to_pickle(wide_table(), folder / "wide.pickle")
    with jupyter_server(folder) as address:
        yield address


@pytest.fixture(scope="module")
def lab(browser, address):
    with visit(browser, address("lab/tree")) as seen:
        notebook = Notebook(seen.page)
        assert notebook.run(SETUP) == ""
        yield notebook


def is_within(inner, outer):
    one, two = inner.bounding_box(), outer.bounding_box()
    return all(
        two[start] - 1 <= one[start] <= two[start] + two[size] - one[size] + 1
        for start, size in (("x", "width"), ("y", "height"))
    )


def test_two_builders_by_mouse_and_by_keyboard(lab):
    one, two = lab.show(
        "one, two = (TreeBuilder(*load_penguins()) for _ in 'ab'); display(one, two)"
    )
    page = lab.page
    threshold = one.threshold
    threshold.fill("9999")
    one.find(".main").click()
    expect(one.root.get_by_role("alert")).to_have_text("The right side would be empty.")

    one.click("body_mass_g")
    best = threshold.input_value()
    one.find(".cut").hover()
    box = one.find(".cut").bounding_box()
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] / 4, box["y"] + 50, steps=5)
    page.mouse.up()
    one.settle()
    dragged = float(threshold.input_value())
    assert 3400 < dragged < 3800 < float(best)
    one.click("Split")
    one.click("Grow one level")
    expect(one.cards).to_have_count(5)
    one.click("Undo")
    expect(one.cards).to_have_count(3)
    expect(two.cards).to_have_count(1)

    two.cards.focus()
    two.press("Enter", *["Tab"] * two.find(".ranking button").count())
    start = two.threshold.input_value()
    two.press("ArrowLeft")
    expect(two.threshold).not_to_have_value(start)
    two.press("Enter")
    expect(two.cards).to_have_count(3)
    two.press("Enter")
    expect(two.cards).to_have_count(5)
    two.find(".cartlit-node[tabindex]").focus()
    two.press("ArrowUp", "ArrowUp", "Delete")
    expect(two.cards).to_have_count(1)
    two.press("Control+z")

    assert lab.run("print(one.n_leaves, two.n_leaves)") == "2 3"
    assert lab.run("print(one.fitted.node(0).split.threshold)") == str(dragged)


def test_a_notebook_shows_the_static_builder_live(lab):
    (builder,) = lab.show("StaticBuilder(*load_penguins())")
    builder.click("Grow one level")
    expect(builder.cards).to_have_count(3)


def edit_the_big_tree(notebook):
    """The main path: unfold a branch, round its cut, and take that back."""
    (builder,) = notebook.show(BIG)
    folded = builder.find('[data-state="folded"]').first.get_attribute("data-node")
    builder.click(builder.card(folded))
    expect(builder.card(int(folded) + 1)).to_be_visible()
    own = notebook.run(f"print(big.fitted_.node({folded}).split.threshold)")
    assert float(builder.threshold.input_value()) == float(own)
    rounded = int(float(own)) + 1
    builder.threshold.fill(f"{rounded:,}")
    builder.click("Move cut")
    asked = f"print(b.n_leaves, b.fitted.node({folded}).split.threshold)"
    assert notebook.run(asked) == f"600 {rounded}.0"
    builder.click("Undo")
    assert notebook.run(asked) == f"600 {own}"


def test_a_fitted_tree_is_edited_in_jupyterlab(lab):
    edit_the_big_tree(lab)


def test_a_fitted_tree_is_edited_in_notebook_7(lab, address, open_page):
    pytest.importorskip("notebook")
    edit_the_big_tree(Notebook(open_page(address("notebooks")).page))


def test_a_node_shows_its_own_cut_and_a_far_move_says_what_it_dropped(lab):
    (builder,) = lab.show(BIG)
    builder.threshold.fill("1,000")
    builder.click("Move cut")
    expect(builder.threshold).to_have_value("1000")
    builder.click("Best")
    expect(builder.threshold).not_to_have_value("1000")
    builder.click("Reset")
    expect(builder.threshold).to_have_value("1000")
    n_leaves = int(lab.run("print(b.n_leaves)"))
    builder.threshold.fill("100")
    builder.click("Move cut")
    dropped = n_leaves - int(lab.run("print(b.n_leaves)"))
    expect(builder.root.get_by_role("alert")).to_contain_text(f"{dropped} splits no")


def test_clicks_reach_a_deep_leaf_and_it_stays_in_view(lab):
    (builder,) = lab.show(BIG)
    paper, selected = (
        builder.find(".paper"),
        builder.find("[aria-current] .cartlit-box"),
    )
    way = lab.run(
        "leaf = big.fitted_.node(big.tree_.nodes['depth'].argmax())\n"
        "print(*[step.number for step in leaf.path()])"
    ).split()
    assert len(way) > 15
    for node in way:
        builder.click(builder.card(node))
        assert is_within(selected, paper)
    expect(builder.find(".trail")).to_contain_text(f"Node {way[-1]}")
    assert is_within(builder.find(".way .test").last, builder.find(".way"))

    width = selected.bounding_box()["width"]
    for _ in range(3):
        builder.click("Zoom in")
    assert selected.bounding_box()["width"] > 2 * width
    assert is_within(selected, paper)
    builder.click("Fit")
    assert is_within(builder.find(".paper svg"), paper)
    builder.click("Zoom in")
    n_cards = builder.cards.count()
    builder.click(builder.card(0, ".handle"))
    expect(builder.cards).to_have_count(1)
    builder.press(" ")
    expect(builder.cards).to_have_count(n_cards)

    lab.run("b.select(1198)")
    expect(builder.find(".trail")).to_contain_text("Node 1198")
    assert is_within(selected, paper)


def test_the_zoom_covers_neither_the_drawing_nor_the_trail(lab):
    (builder,) = lab.show("TreeBuilder(X[:9], y[:9], held_out=None)")
    zoom, name, way = (
        builder.find(part).bounding_box() for part in (".zoom", ".trail > b", ".way")
    )
    assert is_within(builder.find(".zoom"), builder.find(".trail"))
    assert zoom["x"] + zoom["width"] <= way["x"]
    assert zoom["y"] >= name["y"] + 18  # one line of text


def test_long_names_keep_their_ends_and_their_tests(lab):
    (builder,) = lab.show(BIG)
    ranking = builder.find(".ranking")
    texts = ranking.locator("span").all_inner_texts()
    assert len({text.split()[0] for text in texts}) == 60
    assert all(re.search(r" ≤ [\d.]+$", text) for text in texts)
    assert ranking.evaluate(
        """list => [...list.querySelectorAll(".test")].every(test => {
            const box = test.getBoundingClientRect();
            return box.height < 25 && test.scrollWidth <= test.clientWidth
                && box.right < list.getBoundingClientRect().right;
        })"""
    )
    last = ranking.locator("button").last
    builder.click(last)
    assert is_within(last, ranking)
    builder.click(builder.card(1))
    assert ranking.evaluate("list => list.scrollTop") == 0
    end = lab.run("print(b.rule()[0].partition('reporting')[2])")
    expect(builder.find(".way")).to_contain_text(end.replace("<=", "≤"))
    builder.root.get_by_label("Find a column").fill("month_17")
    expect(ranking.locator("button:visible")).to_have_count(1)


def test_forty_levels_are_sorted_searched_and_moved(lab):
    (builder,) = lab.show(
        "codes = np.arange(6000) % 40\n"
        "towns = X.assign(e=[f'town {k:02}' for k in codes])\n"
        "late = np.random.default_rng(0).random(6000) < codes * 7 % 40 / 40\n"
        "model = CARTClassifier(max_depth=3).fit(towns, late)\n"
        "b = TreeBuilder(towns, late, start=model); b"
    )
    left, right = builder.find(".levels").all()
    rates = list(map(float, re.findall(r"True: ([\d.]+)%", right.inner_text())))
    assert len(rates) > 12
    assert rates == sorted(rates, reverse=True)
    builder.root.get_by_label("Sort by").select_option(label="name")
    builder.settle()
    names = right.locator("b").all_inner_texts()
    assert names == sorted(names)

    moved = right.locator("button").nth(12)
    moved.scroll_into_view_if_needed()
    top = right.evaluate("list => list.scrollTop")
    builder.click(moved)
    assert right.evaluate("list => list.scrollTop") == top > 0
    builder.click("Move levels")
    assert lab.run(f"print(b.n_leaves, '{names[12]}' in b.rule(1)[0])") == "8 True"

    builder.click("Move all →")
    expect(right.locator("button")).to_have_count(40)
    builder.root.get_by_label("Find a level").fill("n 1")
    builder.click("← Move all")
    assert sorted(left.locator("b").all_inner_texts()) == [
        f"town 1{k}" for k in range(10)
    ]
    expect(right.locator("button:visible")).to_have_count(0)
    assert is_within(builder.find(".main"), builder.root)


def test_a_skewed_column_fills_its_chart_and_a_double_click_splits_once(lab):
    (builder,) = lab.show("b = TreeBuilder(*load_ames()); b")
    builder.root.get_by_label("Find a column").fill("lot_area")
    builder.click(builder.find(".ranking button:visible"))
    heights = builder.find(".cut rect").evaluate_all(
        "bars => bars.map(bar => bar.height.baseVal.value)"
    )
    assert sum(sorted(heights)[-4:]) < sum(heights) / 2
    builder.find(".main").dblclick(delay=60)
    builder.settle()
    assert lab.run("print(b.n_leaves)") == "2"


def test_one_undo_takes_back_the_slider(lab):
    (builder,) = lab.show(BIG)
    builder.click("Pruning")
    builder.root.get_by_label("Subtree").focus()
    builder.press(*["ArrowLeft"] * 4)
    assert int(lab.run("print(b.n_leaves)")) < 600
    builder.click("Undo")
    assert lab.run("print(b.n_leaves, b.can_undo)") == "600 False"


def test_the_tree_the_editor_and_a_refusal_fit_one_screen(lab):
    (builder,) = lab.show(BIG)
    builder.threshold.fill("much")
    builder.click("Move cut")
    refusal = builder.root.get_by_role("alert")
    expect(refusal).to_contain_text("'much' is not a value")
    for part in refusal, *builder.find(".toolbar, .paper, .cut, .main").all():
        expect(part).to_be_in_viewport(ratio=0.99)


def move_slider(builder):
    builder.click("Pruning")
    builder.click(builder.root.get_by_label("Subtree"))


def pan_drawing(builder):
    builder.find(".paper svg").hover(position={"x": 5, "y": 5})
    builder.page.mouse.down()
    builder.page.mouse.move(500, 300)
    builder.page.mouse.up()


def apply_typed_threshold(builder):
    builder.threshold.fill("200")
    builder.click("Move cut")
    builder.threshold.click()


@pytest.mark.parametrize("interact", [move_slider, pan_drawing, apply_typed_threshold])
def test_undo_and_redo_keys_act_on_the_tree_and_not_the_cell(lab, interact):
    (builder,) = lab.show(PENGUINS)
    builder.click("Grow one level")
    builder.click(builder.card(0))
    interact(builder)
    code = builder.find('[data-region="code"]')
    calls = code.text_content().splitlines()
    builder.press("Control+z")
    assert lab.get_source(0) == PENGUINS
    assert code.text_content().splitlines() == calls[:-1]
    builder.press("Control+y")
    assert code.text_content().splitlines() == calls


def test_undo_key_reverts_typed_text_before_any_edit(lab):
    (builder,) = lab.show(PENGUINS)
    builder.click("Grow one level")
    builder.click(builder.card(0))
    original = builder.threshold.input_value()
    for commit_keys in ([], ["Enter"]):
        builder.threshold.click()
        builder.press("End", "1", *commit_keys, "Control+z")
        expect(builder.threshold).to_have_value(original)
    assert lab.get_source(0) == PENGUINS
    expect(builder.cards).to_have_count(3)


def test_long_category_lists_stay_usable_in_a_short_window(lab):
    (builder,) = lab.show(LONG_CATEGORIES)
    lab.page.set_viewport_size({"width": 1366, "height": 650})
    try:
        builder.root.evaluate("root => root.scrollIntoView()")
        for category_list in builder.find(".levels").all():
            assert category_list.bounding_box()["height"] >= 100
        for part in builder.find(".ranking button:first-child, .levels, .main").all():
            expect(part).to_be_in_viewport(ratio=0.99)
    finally:
        lab.page.set_viewport_size(LAPTOP)


def click_repeatedly(builder, target, click_count):
    """Click one point as a multiple click, with each reply drawn before the next."""
    target.hover()
    for count in range(1, click_count + 1):
        builder.page.mouse.down(click_count=count)
        builder.page.mouse.up(click_count=count)
        builder.settle()


def test_a_double_click_moves_one_category(lab):
    (builder,) = lab.show(LONG_CATEGORIES)
    categories = builder.find(".levels").first.locator("button")
    category_count = categories.count()
    click_repeatedly(builder, categories.first, 2)
    expect(categories).to_have_count(category_count - 1)


def test_every_quick_click_on_grow_and_undo_counts(lab):
    (builder,) = lab.show(PENGUINS)
    for name, expected_depth in ("Grow one level", "3"), ("Undo", "0"):
        click_repeatedly(builder, builder.root.get_by_role("button", name=name), 3)
        assert lab.run("print(b.model.get_depth())") == expected_depth


def test_arrow_presses_count_while_replies_are_late(lab):
    (builder,) = lab.show(BIG)
    keyboard = lab.page.keyboard
    builder.click(builder.card(0))
    with builder.delay_actions():
        keyboard.press("ArrowDown")
        keyboard.press(" ")
    expect(builder.find('[data-node="1"]')).to_have_attribute("data-state", "folded")

    builder.click("Pruning")
    slider = builder.root.get_by_label("Subtree")
    slider.focus()
    start_index = int(slider.input_value())
    with builder.delay_actions() as deliver_action:
        for _ in range(3):
            keyboard.press("ArrowLeft")
        deliver_action()
        keyboard.press("ArrowLeft")
    expect(slider).to_have_value(str(start_index - 4))


def test_notices_do_not_move_the_controls(lab):
    (builder,) = lab.show(PENGUINS)

    def get_boxes():
        controls = builder.find(".toolbar, .zoom, .paper, .ranking, .cut, .main")
        return [control.bounding_box() for control in controls.all()]

    expected = get_boxes()
    with builder.delay_actions():
        builder.root.get_by_role("button", name="Prune").click(force=True)
        builder.find(".silent").wait_for()
        assert get_boxes() == expected
        builder.root.get_by_role("button", name="Copy code").click()
        lab.page.context.grant_permissions(["clipboard-read"])
        copied = lab.page.evaluate("navigator.clipboard.readText()")
        assert "TreeBuilder(X, y)" in copied
    expect(builder.root.get_by_role("alert")).to_contain_text("already a leaf")
    expect(builder.find(".silent")).to_be_hidden()
    assert get_boxes() == expected


def test_after_a_restart_it_says_so_and_its_code_brings_the_tree_back(lab):
    (builder,) = lab.show(
        "b = TreeBuilder(X, y, start=CARTClassifier(max_depth=3).fit(X, y)); b"
    )
    builder.threshold.fill("1,234")
    builder.click("Move cut")
    before = lab.run("print(b.model.to_text())")
    expect(builder.find(".lost")).to_be_hidden()
    lab.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    expect(builder.find(".gone")).to_be_visible()
    builder.root.get_by_role("button", name="Copy code").click()
    lab.page.context.grant_permissions(["clipboard-read"])
    code = lab.page.evaluate("navigator.clipboard.readText()")
    assert lab.run(f"{SETUP}{code}\nprint(builder.model.to_text())") == before

    (builder,) = lab.show("builder")
    lab.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
    expect(builder.find(".gone")).to_be_visible()
