"""The exercises' marking, under CPython. tests/browser has them in the page."""

import inspect
import re

import pytest

from cartlit.core.engine.growing import grow_tree
from cartlit.display.svg import draw_tree
from exercises import BY_CHAPTER
from exercises.marking import Marker
from exercises.tables import all_tables

TABLES = all_tables()
each_exercise = pytest.mark.parametrize("name", BY_CHAPTER.values())


def picture(html):
    return re.search("<svg.*</svg>", html, re.DOTALL)[0]


def right_answer(exercise):
    return inspect.getsource(exercise.solution).replace("solution", exercise.FUNCTION)


@each_exercise
def test_the_starter_is_wrong_and_grows_another_tree_than_the_solution(name):
    marker = Marker(name, TABLES)
    wrong, right = map(
        marker.report, (marker.exercise.STARTER, right_answer(marker.exercise))
    )
    assert "Not yet" in wrong
    assert "Right, in all" in right
    assert picture(wrong) != picture(right)


@pytest.mark.parametrize("name", sorted({*BY_CHAPTER.values()} - {"weakest_link"}))
def test_a_right_answer_draws_the_engines_tree(name):
    marker = Marker(name, TABLES)
    fitted = marker.training.fitted(grow_tree(*marker.training.prepared()))
    assert picture(marker.report(right_answer(marker.exercise))) == draw_tree(fitted)


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("def gini(counts:", "SyntaxError"),
        ("", "There is no function called gini"),
        (
            "def gini(c):\n    c.sum()",
            "gini([4, 4]) should give a number, and gave None",
        ),
        ("def gini(c):\n    return c", "should give a number"),
        ("def gini(c):\n    return np.nan", "should give a number"),
        ("def gini(c):\n    return c[9]", "Line 2: return c[9]\nIndexError"),
        ("def gini(c):\n    return gini(c)", "RecursionError"),
        ("raise SystemExit", "SystemExit"),
        ("print('<b>'); raise ValueError('<b>')", "It printed:</p><pre>&lt;b&gt;"),
    ],
)
def test_broken_code_gets_a_message(code, message):
    report = Marker("gini", TABLES).report(code)
    assert message in report
    assert "<b>" not in report


@each_exercise
@pytest.mark.parametrize("constant", [-1, 0, 1e9])
def test_an_absurd_answer_gets_a_tree_or_a_reason(name, constant):
    marker = Marker(name, TABLES)
    report = marker.report(f"{marker.exercise.FUNCTION} = lambda *_: {constant}")
    assert "Not yet" in report
    assert re.search("<svg|must be 0 or 1|not one of the nodes", report)


def test_an_answer_may_change_its_arguments():
    code = "def gini(c):\n    c /= c.sum()\n    return 1 - c @ c"
    marker = Marker("gini", TABLES)
    assert marker.report(code) == marker.report(right_answer(marker.exercise))
