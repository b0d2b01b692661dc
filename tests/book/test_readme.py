"""The examples in the README, the docstrings and the API page run as written."""

import doctest
import importlib
import re

import matplotlib.pyplot as plt
import pytest

from tools.contents import ROOT

README = (ROOT / "README.md").read_text(encoding="utf-8")
MODULES_WITH_EXAMPLES = [
    ".".join(path.relative_to(ROOT).with_suffix("").parts)
    for path in sorted((ROOT / "cartlit").rglob("*.py"))
    if ">>> " in path.read_text(encoding="utf-8")
]


def blocks(text, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


def test_the_readme_example_prints_a_rule_for_each_leaf(capsys):
    (example,) = blocks(README, "python")
    names = {}
    exec(example, names)
    n_rules = capsys.readouterr().out.count("then species = ")
    assert n_rules == names["model"].get_n_leaves() >= 3


def test_the_readme_links_to_files_that_exist():
    targets = re.findall(r'(?:\]\(|src=")(?!https?:)([^)"#]+)', README)
    assert targets
    assert [target for target in targets if not (ROOT / target).exists()] == []


@pytest.mark.parametrize("name", MODULES_WITH_EXAMPLES)
def test_docstring_examples(name):
    results = doctest.testmod(importlib.import_module(name), verbose=False)
    assert results.attempted and not results.failed


def test_the_api_page_examples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = (ROOT / "book/reference/api.md").read_text(encoding="utf-8")
    session = "\n".join(blocks(page, "pycon"))
    examples = doctest.DocTestParser().get_doctest(session, {}, "api.md", None, None)
    plt.switch_backend("agg")
    results = doctest.DocTestRunner(verbose=False).run(examples)
    plt.close("all")
    assert results.attempted and not results.failed
