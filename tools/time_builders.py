"""Time each builder in the site, from the click until its controls answer."""

import sys
import time
from pathlib import Path

from playwright.sync_api import Locator

from tools.browser import chromium, serve, visit
from tools.site import build


def start_builder(builder: Locator) -> None:
    """Click a `cartlit-builder`'s button, and wait until it is ready."""
    builder.get_by_role("button", name="Start the builder").click()
    builder.locator('.live[aria-busy="false"]:not([inert])').wait_for(timeout=120_000)


def main(site: Path) -> None:
    with serve(site) as address, chromium() as browser:
        for path in sorted(site.glob("book/**/*.html")):
            name = path.relative_to(site).as_posix()
            for k in range(path.read_bytes().count(b"<cartlit-builder>")):
                with visit(browser, f"{address}/{name}") as seen:  # with an empty cache
                    began = time.perf_counter()
                    start_builder(seen.page.locator("cartlit-builder").nth(k))
                    seconds = time.perf_counter() - began
                print(f"{name}, builder {k + 1}: {seconds:.1f} s")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else build())
