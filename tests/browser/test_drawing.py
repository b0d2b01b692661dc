"""The drawing, as Chromium really lays it out."""

import pytest

from cartlit import CARTClassifier, CARTRegressor
from cartlit.datasets import load_ames, load_credit, load_penguins
from tests.display.examples import (
    TARGET_TYPES,
    awkward_table,
    fit_long_names,
    wide_table,
)

COLUMN = 750
each_orientation = pytest.mark.parametrize("orientation", ["vertical", "horizontal"])

# Lines of one paragraph may touch, since a font's box is taller than its letters.
COLLISIONS = """() => [...document.querySelectorAll("svg")].flatMap(svg => {
    const boxOf = each => each.getBoundingClientRect();
    const meet = (a, b) =>
        Math.min(a.right, b.right) - Math.max(a.left, b.left) > 0.5 &&
        Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 2;
    const holds = (a, b) => a.left <= b.left && b.right <= a.right &&
        a.top <= b.top && b.bottom <= a.bottom;
    const parts = [...svg.querySelectorAll("text, .cartlit-box")].map(each => ({
        box: boxOf(each), node: each.closest(".cartlit-node"), text: each.textContent
    }));
    const edges = [...svg.querySelectorAll(":scope > g[fill=none] > path")];
    const page = boxOf(svg), toDrawing = edges[0]?.getScreenCTM().inverse();
    const isCrossed = ({left, right, top, bottom}) => [0, .25, .5, .75, 1].some(t => {
        const point = new DOMPoint(left + t * (right - left), (top + bottom) / 2);
        const inDrawing = point.matrixTransform(toDrawing);
        return edges.some(edge => edge.isPointInStroke(inDrawing));
    });
    return parts.flatMap((a, i) => [
        ...holds(page, a.box) ? [] : [`outside: ${a.text}`],
        ...a.text && isCrossed(a.box) ? [`under an edge: ${a.text}`] : [],
        ...parts.slice(i + 1).filter(b => meet(a.box, b.box) &&
            !(!a.text && a.node === b.node && holds(a.box, b.box))
        ).map(b => `${a.text} meets ${b.text}`),
    ]);
})"""


@pytest.fixture
def show(open_page, tmp_path):
    def show(*drawings):
        html = "".join(drawing._repr_html_() for drawing in drawings)
        file = tmp_path / "page.html"
        file.write_text(
            f'<meta charset="utf-8"><main style="width:{COLUMN}px">{html}</main>',
            encoding="utf-8",
        )
        return open_page(file.as_uri())

    return show


@pytest.mark.parametrize(
    ("kind", "load"),
    [
        (CARTClassifier, load_penguins),
        (CARTClassifier, load_credit),
        (CARTRegressor, load_ames),
        (CARTClassifier, awkward_table),
        (CARTRegressor, awkward_table),
    ],
)
@each_orientation
def test_labels_never_collide(show, kind, load, orientation):
    X, y = load()
    model = kind(prune=None).fit(X, y)
    visit = show(
        model.to_svg(orientation=orientation),
        model.to_svg(max_depth=5, row=X.iloc[3], orientation=orientation),
        model.to_svg(X, y, row=3, max_depth=5, orientation=orientation),
        model.pruned(n_leaves=1).to_svg(X, y, orientation=orientation),
    )
    assert visit.page.evaluate(COLLISIONS) == []
    assert visit.errors == []


@each_orientation
@pytest.mark.parametrize("target_type", TARGET_TYPES)
def test_wrapped_names_never_collide(show, target_type, orientation):
    model, X, y = fit_long_names(target_type)
    visit = show(
        model.to_svg(orientation=orientation),
        model.to_svg(X[:300], y[:300], row=15, orientation=orientation),
        model.to_svg(X, row=15, max_depth=1, orientation=orientation),
    )
    assert visit.page.evaluate(COLLISIONS) == []


def test_long_names_in_a_large_tree_never_collide(show):
    X, y = wide_table()
    model = CARTClassifier(prune=None, max_leaf_nodes=600).fit(X, y)
    visit = show(model.to_svg(), model.to_svg(X, y), model.to_svg(X, y, row=7))
    assert visit.page.evaluate(COLLISIONS) == []


def test_eight_leaves_fit_a_column_and_more_scroll(show):
    X, y = load_ames()
    model = CARTRegressor(max_depth=6).fit(X, y)
    page = show(model.to_svg(X, y, max_depth=3), model.to_svg(max_depth=6)).page
    small, large = page.locator(".cartlit-drawing").all()
    assert small.evaluate("box => box.scrollWidth") == COLUMN
    assert large.evaluate("box => box.scrollWidth") > 2 * COLUMN
    assert large.locator("svg").evaluate("svg => svg.getScreenCTM().a") > 0.75
