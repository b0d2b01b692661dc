"""The builder's main path in Firefox, which Mozilla's Marionette drives."""

import os
import shutil

import pytest

from tests.browser.jupyter import CONNECTED, LAPTOP, RUN_CELL, jupyter_server

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
BUILDER = """
from cartlit import CARTClassifier
from cartlit.datasets import load_penguins
from cartlit.widgets import TreeBuilder

X, y = load_penguins()
b = TreeBuilder(X, y, start=CARTClassifier(max_depth=2).fit(X, y)); b
"""


@pytest.fixture
def firefox(tmp_path):
    if FIREFOX is None and not os.environ.get("CI"):
        pytest.skip("Firefox was not found")
    marionette = pytest.importorskip("marionette_driver.marionette")
    driver = marionette.Marionette(
        bin=FIREFOX,
        port=0,
        headless=True,
        workspace=str(tmp_path),
        gecko_log=str(tmp_path),
        prefs={"network.dns.disabled": True},  # so it cannot call home
    )
    try:
        driver.start_session()
        driver.set_window_rect(**LAPTOP)
        driver.timeout.implicit = driver.timeout.script = 90
        yield driver
    finally:
        driver.cleanup()


def test_a_fitted_tree_is_edited_in_firefox(firefox, tmp_path):
    from marionette_driver import Wait
    from marionette_driver.keys import Keys

    def call(function, *arguments):
        script = f"return ({function})(arguments)"
        return firefox.execute_script(script, arguments, sandbox=None)

    def find(selector):
        ready = '.cartlit-builder:not(.waiting):not([aria-busy="true"])'
        return firefox.find_element("css selector", f"{ready} {selector}")

    def tree():
        find(".main")
        return call(RUN_CELL, "print(b.n_leaves, b.fitted.node(1).split.threshold)", 1)

    with jupyter_server(tmp_path) as address:
        firefox.navigate(address("lab/tree"))
        Wait(firefox, 90).until(lambda _: call(CONNECTED))
        assert call(RUN_CELL, BUILDER, 0) == ""
        mouse = firefox.actions.sequence("pointer", "mouse", {"pointerType": "mouse"})
        mouse.click(find('[data-node="1"] .cartlit-box')).perform()
        threshold = find('input[aria-label="Threshold"]')
        before = tree()
        assert before == f"4 {threshold.get_property('value')}"
        threshold.send_keys(Keys.CONTROL, "a")
        threshold.send_keys("45")
        find(".main").click()
        assert tree() == "4 45.0"
        find('[data-action*="undo"]').click()
        assert tree() == before
        find('[data-action*="redo"]').click()
        find('input[aria-label="Threshold"]').send_keys(Keys.CONTROL, "z")
        assert tree() == before
