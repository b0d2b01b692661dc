"""Settings and fixtures for every test."""

import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tools.browser import chromium, find_chromium, serve, visit
from tools.contents import ROOT

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="module")
def browser():
    """Playwright's handle on Chromium.

    It lasts for one module, because Playwright holds the thread's event loop.
    """
    if find_chromium() is None and not os.environ.get("CI"):
        pytest.skip("Chromium was not found: install it or set CARTLIT_CHROMIUM")
    with chromium() as launched:
        yield launched


@pytest.fixture
def open_page(browser):
    """`open_page(url, dark=False, phone=False)` gives a `tools.browser.Visit`."""
    with ExitStack() as stack:
        yield lambda url, **view: stack.enter_context(visit(browser, url, **view))


@pytest.fixture(scope="session")
def built_site():
    """The folder of the site, rebuilt first if any source has changed."""
    if given := os.environ.get("CARTLIT_SITE"):
        return Path(given).resolve()
    subprocess.run([sys.executable, "-m", "tools.site"], cwd=ROOT, check=True)
    return ROOT / "_build" / "html"


@pytest.fixture(scope="session")
def served_site(built_site):
    """The address of the site, served on the loopback interface."""
    with serve(built_site) as address:
        yield address
