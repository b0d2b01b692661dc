"""Let the search find Chinese words, and quote only a page's prose and code."""

import re
from itertools import combinations

from sphinx.application import Sphinx
from sphinx.search.en import SearchEnglish

CHINESE = re.compile(r"[\u4e00-\u9fff]+")


class EnglishWithChinese(SearchEnglish):
    def split(self, input: str) -> list[str]:
        """Chinese has no spaces, so every part of a phrase counts as a word."""
        return super().split(input) + [
            phrase[start:end]
            for phrase in CHINESE.findall(input)
            for start, end in combinations(range(len(phrase) + 1), 2)
        ]


def tidy_excerpts(app: Sphinx, pagename: str, *page: object) -> None:
    if pagename == "search":
        app.add_js_file("excerpts.js", loading_method="defer")


def setup(app: Sphinx) -> dict[str, bool]:
    app.add_search_language(EnglishWithChinese)
    app.connect("html-page-context", tidy_excerpts)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
